"""The programs that show and print pages. A test that needs a missing one is skipped."""

import os
import shutil
import subprocess
from functools import cache

import pytest
from browsing import PHONE, SHIPPED

import make24

LOCAL = ("file:", "data:", "blob:")


def lacking(what):
    if os.environ.get("MAKE24_REQUIRE_BROWSER"):
        pytest.fail(f"{what} is required, and is not installed")
    pytest.skip(f"{what} is not installed")


def program_named(*names):
    return next(filter(None, map(shutil.which, names)), None) or lacking(names[0])


@pytest.fixture(scope="module")
def playwright():
    program_named("chromium", "chromium-browser")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(playwright):
    return playwright.chromium.launch(executable_path=program_named("chromium", "chromium-browser"))


@pytest.fixture(scope="module")
def start_firefox(playwright, tmp_path_factory):
    """Playwright cannot emulate much in a stock Firefox, so that takes preferences instead."""

    @cache
    def start(*, scripts=True):
        return playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=program_named("firefox-esr", "firefox"),
            # Even with a profile of its own, it writes in the home folder.
            env=os.environ | {"HOME": str(tmp_path_factory.mktemp("home"))},
            firefox_user_prefs={"ui.prefersReducedMotion": 1, "javascript.enabled": scripts},
        )

    return start


@pytest.fixture(params=["chromium", pytest.param("firefox", marks=pytest.mark.slow)])
def visit(request):
    """Opens a page offline, in each browser. It must raise no error, and ask for nothing."""
    contexts, faults = [], []

    def new_context(scripts, **options):
        if request.param == "firefox":
            browser = request.getfixturevalue("start_firefox")(scripts=scripts)
        else:
            browser = request.getfixturevalue("browser")
        return browser.new_context(
            offline=True, reduced_motion="reduce", java_script_enabled=scripts, **options
        )

    def visit(
        path=SHIPPED,
        address="",
        viewport=PHONE,
        *,
        beside=None,
        scripts=True,
        expected_error=None,
        **options,
    ):
        """`beside` is a tab of the browser to open it in."""

        def note_error(error):
            if expected_error is None or expected_error not in error.message:
                faults.append(error)

        if beside is None:
            contexts.append(new_context(scripts, viewport=viewport, **options))
        page = (beside.context if beside else contexts[-1]).new_page()
        # So that a page always deals the last of the puzzles that it has not dealt yet.
        page.add_init_script("Math.random = () => 0.999999")
        page.on("pageerror", note_error)
        page.on("request", lambda asked: asked.url.startswith(LOCAL) or faults.append(asked))
        page.goto(path.as_uri() + address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def page_for(built, tmp_path_factory):
    """Writes the page of a game once, and gives its path."""

    @cache
    def write(preset=None, *, where=None, **flags):
        db = built(preset, **flags) if preset or flags else "classic"
        with make24.open(db) as database:
            path = tmp_path_factory.mktemp("page") / "page.html"
            return database.page(path, where=where, progress=False)

    return write


@pytest.fixture(scope="module")
def printer(browser):
    """A tab to print from, on a machine that can read the PDF and has the letters for it."""
    if not shutil.which("pdftotext"):
        lacking("poppler-utils")
    if not (shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=zh"])):
        lacking("a Chinese font")
    return browser.new_context(offline=True).new_page()
