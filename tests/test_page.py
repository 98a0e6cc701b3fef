"""The offline page, in a real browser."""

import os
import shutil
from pathlib import Path

import pytest

import make24
from commands import error_of

SHIPPED = Path(__file__).parents[1] / "docs" / "24.html"
PHONE, DESKTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 800}
PLAIN = str.maketrans("×÷−", "*/-", " ")


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        if os.environ.get("MAKE24_REQUIRE_BROWSER"):
            pytest.fail("chromium is required, and is not installed")
        pytest.skip("chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a page offline. It must raise no error, and ask for nothing."""
    contexts, faults = [], []

    def visit(path=SHIPPED, address="", viewport=PHONE, **options):
        contexts.append(
            browser.new_context(viewport=viewport, offline=True, reduced_motion="reduce", **options)
        )
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on(
            "request",
            lambda asked: asked.url.startswith(("file:", "data:")) or faults.append(asked),
        )
        page.goto(path.as_uri() + address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def written(path, db="classic", **options):
    with make24.open(db) as database:
        return database.page(path / "page.html", **options)


def play(page, *taps):
    """Each tap is an operator, or the number on a tile that is not chosen yet."""
    for tap in taps:
        tile = f"#tiles button[aria-label='{tap}'][aria-pressed=false]:enabled"
        page.locator(f"#operators button[value='{tap}']" if tap in "+-*/" else tile).first.click()


def test_the_shipped_page_is_current_and_small(tmp_path):
    assert written(tmp_path).read_bytes() == SHIPPED.read_bytes(), "Run `make docs`."
    assert SHIPPED.stat().st_size < 200_000


def test_every_classic_hand_is_as_the_database_has_it(visit):
    with make24.open("classic") as db:
        hands = db.sql("select hand from hands").fetchall()
        results = [db.solve(hand, all=True) for (hand,) in hands]
    shown = visit(address="#hand=").evaluate(
        """hands => hands.map(hand => {
            history.replaceState = history.pushState = () => {};
            document.querySelector("#typed").value = hand;
            document.querySelector("#typed").dispatchEvent(new Event("input"));
            const texts = tag => [...document.querySelectorAll(tag)].map(each => each.textContent);
            const [all, facts, steps] = ["#found-all li", "#found-all p", "#found-steps li"];
            const { tone } = document.querySelector("#lookup").dataset;
            return [tone, texts(all), texts(facts)[0], texts(steps)];
        })""",
        [",".join(map(str, reversed(result.cards))) for result in results],
    )
    for result, (tone, solutions, facts, steps) in zip(results, shown, strict=True):
        assert tone == ("yes" if result.solvable else "no"), result
        if result.solvable:
            assert [text.translate(PLAIN) for text in solutions] == [
                f"{each}=24" for each in result.solutions
            ]
            assert [text.translate(PLAIN) for text in steps] == [
                step.replace(" ", "") for step in result.steps
            ]
            assert f"{result.difficulty:.1f}" in facts


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=str)
def test_look_up_by_tapping_and_go_back(visit, viewport):
    page = visit(address="#hand=", viewport=viewport)
    for card in (3, 3, 8, 8, 1, 1, 1, 1):
        page.click(f"#keypad button[value='{card}']")
    assert "cannot make" in page.inner_text("#verdict") and page.url.endswith("#hand=1,1,1,1")
    page.go_back()
    page.wait_for_selector("#found:not([hidden])")
    page.click("#found-hint summary")
    assert page.inner_text("#found-hint p") == "Start with 8 ÷ 3 = 8/3"
    page.fill("#typed", "1 2 3 99")
    assert "does not hold" in page.inner_text("#verdict")
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
    boxes = [button.bounding_box() for button in page.locator("button:visible").all()]
    assert min(min(box["width"], box["height"]) for box in boxes) >= 40


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=str)
def test_play_in_fractions_and_remember(visit, viewport):
    page = visit(address="#hand=3,3,8,8", viewport=viewport)
    page.click("#play-this")
    play(page, "3", "+", "3")
    page.click("#hint")
    assert "Undo" in page.inner_text("#message")
    page.click("#undo")
    play(page, "8", "/", "3", "3", "-", "8/3", "8", "/", "1/3")
    assert "You did it" in page.inner_text("#message")
    page.reload()
    assert page.inner_text("#score").strip().startswith("1 of")


def test_the_keyboard_and_no_repeats(visit, tmp_path):
    page = visit(written(tmp_path, where="hand in ('1 2 3 4', '1 1 4 6', '1 1 3 8')"))
    dealt = set()
    for _ in range(3):
        dealt.add(
            tuple(tile.get_attribute("aria-label") for tile in page.locator("#tiles button").all())
        )
        page.keyboard.press("n")
    assert len(dealt) == 3
    page = visit(address="#hand=2,3,5,9")
    page.click("#play-this")
    page.keyboard.type("5*9")
    assert page.inner_text("#working") == "5 × 9 = 45"


def test_chinese_and_a_title_that_stays_text(visit, tmp_path):
    title = "</script><b>&amp;"
    page = visit(written(tmp_path, title=title), locale="zh-CN")
    assert page.inner_text("h1") == page.title() == title
    assert not any(letter.isascii() and letter.isalpha() for letter in page.inner_text("#actions"))


def test_other_games_keep_their_rules(visit, built, tmp_path):
    page = visit(written(tmp_path, built("train")), "#hand=1,2,3,4")
    page.click("#play-this")
    play(page, "1", "+", "3")
    assert "in order" in page.inner_text("#message")
    page = visit(
        written(tmp_path, built(size=2, targets="1..9", whole=True), force=True),
        "#hand=2,7&target=5",
    )
    page.select_option("#target", "6")
    assert "cannot make 6" in page.inner_text("#verdict")


def test_too_large_a_game_is_refused(built, tmp_path):
    assert "--where" in error_of(
        "page", tmp_path / "x.html", "--db", built(targets="1..120", solutions="one")
    )
