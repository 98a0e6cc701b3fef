"""The programs that show and print pages. A test that needs a missing one is skipped."""

import os
import shutil
import subprocess

import pytest


def lacking(what):
    if os.environ.get("MAKE24_REQUIRE_BROWSER"):
        pytest.fail(f"{what} is required, and is not installed")
    pytest.skip(f"{what} is not installed")


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        lacking("chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def printer(browser):
    """A tab to print from, on a machine that can read the PDF and has the letters for it."""
    if not shutil.which("pdftotext"):
        lacking("poppler-utils")
    if not (shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=zh"])):
        lacking("a Chinese font")
    return browser.new_context(offline=True).new_page()
