"""The offline page, in a real browser."""

import pytest

import make24
from commands import error_of
from places import ROOT

SHIPPED = ROOT / "docs" / "24.html"
PHONE, DESKTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 800}
PLAIN = str.maketrans("×÷−", "*/-", " ")


@pytest.fixture
def visit(browser):
    """Opens a page offline. It must raise no error, and ask for nothing."""
    contexts, faults = [], []

    def visit(path=SHIPPED, address="", viewport=PHONE, **options):
        contexts.append(
            browser.new_context(viewport=viewport, offline=True, reduced_motion="reduce", **options)
        )
        page = contexts[-1].new_page()
        # So that a page always deals the last of the puzzles that it has not dealt yet.
        page.add_init_script("Math.random = () => 0.999999")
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


def seen(page, selector):
    """The text of an element, which must be on the screen."""
    assert page.is_visible(selector), selector
    return page.inner_text(selector)


def play(page, *taps):
    """Each tap is an operator, or the number on a tile that is not chosen yet."""
    for tap in taps:
        tile = f"#tiles button[aria-label='{tap}'][aria-pressed=false]:enabled"
        is_operator = tap in ("+", "-", "*", "/", "join", "fact", "dfact")
        page.locator(f"#operators button[value='{tap}']" if is_operator else tile).first.click()


def test_the_shipped_page_is_current_and_small(tmp_path):
    assert written(tmp_path).read_bytes() == SHIPPED.read_bytes(), "Run `make docs`."
    assert SHIPPED.stat().st_size < 200_000


@pytest.mark.slow
def test_every_classic_hand_is_as_the_database_has_it(visit):
    with make24.open("classic") as db:
        hands = db.sql("select hand from hands").fetchall()
        results = [db.solve(hand, all=True) for (hand,) in hands]
    shown = visit(address="#hand=").evaluate(
        """hands => hands.map(hand => {
            history.replaceState = history.pushState = () => {};
            document.querySelector("#typed").value = hand;
            document.querySelector("#typed").dispatchEvent(new Event("input"));
            for (const each of document.querySelectorAll("#found details")) each.open = true;
            const texts = tag => [...document.querySelectorAll(tag)]
                .filter(each => each.checkVisibility()).map(each => each.innerText);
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
        else:
            assert (solutions, facts, steps) == ([], None, []), result


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=str)
@pytest.mark.slow
def test_look_up_by_tapping_and_go_back(visit, viewport):
    page = visit(address="#hand=", viewport=viewport)
    for card in (3, 3, 8, 8, 1, 1, 1, 1):
        page.click(f"#keypad button[value='{card}']")
    assert "cannot make" in seen(page, "#verdict") and page.url.endswith("#hand=1,1,1,1")
    page.go_back()
    page.wait_for_selector("#found", state="visible")
    page.click("#found-hint summary")
    assert seen(page, "#found-hint p") == "Start with 8 ÷ 3 = 8/3"
    page.fill("#typed", "1 2 3 99")
    assert "does not hold" in seen(page, "#verdict")
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
    boxes = [button.bounding_box() for button in page.locator("button:visible").all()]
    assert min(min(box["width"], box["height"]) for box in boxes) >= 40


@pytest.mark.parametrize("typed", ["1 1 1 1", "1 2 3 4", "1 2 3 99", "1 2", "1 2 3 4 5", "x", ""])
@pytest.mark.slow_after(1)
def test_a_lookup_shows_nothing_of_the_last_hand(visit, typed):
    fresh, used = visit(address="#hand="), visit(address="#hand=3,3,8,8")
    for summary in used.locator("#found summary").all():
        summary.click()
    assert "8 ÷ (3 − 8 ÷ 3)" in seen(used, "body")
    for page in (fresh, used):
        page.fill("#typed", typed)
    assert seen(used, "body") == seen(fresh, "body")
    assert used.is_visible("#found") == (typed == "1 2 3 4")


@pytest.mark.slow
def test_a_new_round_shows_nothing_of_the_last(visit, tmp_path):
    path = written(tmp_path, where="hand in ('1 2 3 12', '1 1 2 12')")
    fresh, used = visit(path, "#hand=1,1,2,12"), visit(path, "#hand=1,2,3,12")
    used.clock.install()
    used.clock.pause_at("2100-01-01")
    for page in (fresh, used):
        page.click("#play-this")
    play(used, "2", "+", "3")
    used.click("#show")
    used.keyboard.press("1")  # The page waits to see whether this is the start of 12.
    used.click("#next")
    used.clock.run_for(2000)
    assert seen(used, "body") == seen(fresh, "body")


@pytest.mark.slow
def test_what_a_game_lacks_takes_no_room(visit, built, tmp_path):
    page = visit(written(tmp_path, built(size=2, targets=6)))
    assert page.is_visible("#tiles") and not page.is_visible("#lookup")
    assert not page.evaluate("document.querySelector('#levels').checkVisibility()")
    page.click("#to-lookup")
    page.wait_for_selector("#lookup", state="visible")
    assert not any(map(page.is_visible, ("#play", "#targets", "#found")))


@pytest.mark.slow
def test_a_hint_in_order_can_be_played(visit, built, tmp_path):
    page = visit(written(tmp_path, built("train")), "#hand=3,3,2,7")
    page.click("#found-hint summary")
    assert seen(page, "#found-hint p") == "Start with 3 − 2 = 1"
    page.click("#play-this")
    page.click("#hint")
    assert seen(page, "#message") == "Start with 3 − 2 = 1"
    page.locator("#tiles button").nth(1).click()
    play(page, "-", "2")
    assert seen(page, "#working") == "3 − 2 = 1"


@pytest.mark.slow
def test_a_hint_to_join_can_be_played(visit, built, tmp_path):
    page = visit(written(tmp_path, built(size=3, range="1..4", ops="+-*/,join")), "#hand=2,2,2")
    page.click("#found-hint summary")
    assert seen(page, "#found-hint p") == "Start with 2, 2 → 22"
    page.click("#play-this")
    page.click("#hint")
    assert seen(page, "#message") == "Start with 2, 2 → 22"
    play(page, "2", "join", "2")
    page.click("#hint")
    assert "22 + 2 = 24" in seen(page, "#message")


@pytest.mark.slow
def test_a_join_alone_can_win(visit, built, tmp_path):
    page = visit(written(tmp_path, built(size=2, range="1..4", ops="+,join")), "#hand=2,4")
    page.click("#found-hint summary")
    assert seen(page, "#found-hint p") == "Start with 2, 4 → 24"
    page.click("#play-this")
    play(page, "2", "join", "4")
    assert "You did it" in seen(page, "#message")


@pytest.mark.parametrize(
    ("target", "numeral", "value"), [(10, ".4", "2/5"), (9, ".4\N{COMBINING DOT ABOVE}", "4/9")]
)
@pytest.mark.slow
def test_a_point_can_be_looked_up_but_not_played(visit, built, tmp_path, target, numeral, value):
    game = built(size=2, range="4", targets="8..10", ops="+/,dot,recur")
    page = visit(written(tmp_path, game), f"#hand=4,4&target={target}")
    for summary in page.locator("#found summary").all():
        summary.click()
    assert seen(page, "#found-hint p") == f"Start with {numeral} = {value}"
    assert seen(page, "#found-steps ol") == f"{numeral} = {value}\n4 ÷ ({value}) = {target}"
    assert seen(page, "#found-all ul") == f"4 ÷ {numeral} = {target}"
    assert page.locator("#found .recurring").count() == (3 if target == 9 else 0)
    assert not page.is_visible("#play-this")
    page.click("#to-play")
    page.wait_for_selector("#play", state="visible")
    assert seen(page, "#operators").split() == ["+", "÷"]
    assert (seen(page, "#goal"), seen(page, "#score").strip()) == ("Make 8", "0 of 1 solved")
    page.click("#help summary")
    assert "Play has no button to put a decimal point" in seen(page, "#rules")


@pytest.mark.slow
def test_a_double_factorial_can_be_played(visit, built, tmp_path):
    game = built(size=1, range="3", targets="48", ops="fact,dfact")
    page = visit(written(tmp_path, game), "#hand=3")
    page.click("#play-this")
    play(page, "3", "fact")
    page.click("#hint")
    assert seen(page, "#message") == "Go on with 6!! = 48"
    page.keyboard.type("6d")
    assert seen(page, "#message") == "You did it! (3!)!! = 48"
    page.click("#next")
    play(page, "3", "fact", "fact", "dfact")
    assert "too large" in seen(page, "#message")


@pytest.mark.slow
def test_a_join_that_starts_with_zero_is_told_why_not(visit, built, tmp_path):
    game = built(size=2, range="0,7", targets="7", ops="+,join")
    page = visit(written(tmp_path, game), "#hand=0,7")
    page.click("#play-this")
    play(page, "0", "join", "7")
    assert seen(page, "#message") == "A joined number cannot start with 0."


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=str)
@pytest.mark.slow
def test_play_in_fractions_and_remember(visit, viewport):
    page = visit(address="#hand=3,3,8,8", viewport=viewport)
    page.click("#play-this")
    play(page, "3", "+", "3")
    page.click("#hint")
    assert "Undo" in seen(page, "#message")
    page.click("#undo")
    play(page, "8", "/", "3", "3", "-", "8/3", "8", "/", "1/3")
    assert "You did it" in seen(page, "#message")
    page.reload()
    assert seen(page, "#score").strip().startswith("1 of")


@pytest.mark.slow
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
    assert seen(page, "#working") == "5 × 9 = 45"


@pytest.mark.slow
def test_chinese_and_a_title_that_stays_text(visit, tmp_path):
    title = "</script><b>&amp;"
    page = visit(written(tmp_path, title=title), locale="zh-CN")
    assert seen(page, "h1") == page.title() == title
    assert not any(letter.isascii() and letter.isalpha() for letter in seen(page, "#actions"))


@pytest.mark.slow
def test_other_games_keep_their_rules(visit, built, tmp_path):
    page = visit(written(tmp_path, built("train")), "#hand=1,2,3,4")
    page.click("#play-this")
    play(page, "1", "+", "3")
    assert "in order" in seen(page, "#message")
    page = visit(
        written(tmp_path, built(size=2, targets="1..9", whole=True), force=True),
        "#hand=2,7&target=5",
    )
    page.select_option("#target", "6")
    assert "cannot make 6" in seen(page, "#verdict")


@pytest.mark.slow
def test_too_large_a_game_is_refused(built, tmp_path):
    assert "--where" in error_of(
        "page", tmp_path / "x.html", "--db", built(targets="1..120", solutions="one")
    )
