"""Looking a hand up on the web page, in real browsers."""

import pytest
from browsing import (
    DESKTOP,
    NARROW,
    PHONE,
    PLAIN,
    SHIPPED,
    hand_shown,
    keypad_box,
    open_answers,
    seen,
    settle,
    start_playing,
    tap_cards,
    texts,
    tiles_shown,
)

import make24

HARD_FOR_ANY_SEARCH = "3 4 5 7 8 9 = 98877123"
WIDE_GAME = {"preset": "fours", "ops": "+-*/^,fact,dfact,sqrt,neg,join,dot"}


@pytest.mark.slow
def test_every_classic_hand_is_as_the_database_has_it(visit):
    with make24.open("classic") as db:
        hands = db.sql("select hand from hands").fetchall()
        results = [db.solve(hand, all=True) for (hand,) in hands]
    shown = visit(address="#hand=").evaluate(
        """hands => hands.map(hand => {
            history.replaceState = history.pushState = () => {};
            Worker = class { postMessage() {} terminate() {} };
            document.querySelector("#typed").value = hand;
            document.querySelector("#typed").dispatchEvent(new Event("input"));
            for (const each of document.querySelectorAll("#found details")) each.open = true;
            const texts = tag => [...document.querySelectorAll(tag)]
                .filter(each => each.checkVisibility()).map(each => each.innerText);
            const [all, facts, steps] = ["#found-all li", "#found-all p", "#found-steps li"];
            return [texts("#verdict")[0], texts(all), texts(facts)[0], texts(steps)];
        })""",
        [",".join(map(str, reversed(result.cards))) for result in results],
    )
    for result, (verdict, solutions, facts, steps) in zip(results, shown, strict=True):
        assert verdict.startswith("✓ Yes" if result.solvable else "✗ No"), result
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


def test_a_hand_that_the_page_does_not_hold(visit):
    page = visit(address="#hand=")
    page.fill("#typed", "3 3 8 8 = -24")
    open_answers(page)
    assert seen(page, "#verdict") == "✓ Yes, they make −24"
    assert seen(page, "#found-hint p") == "Start with 8 ÷ 3 = 8/3"
    steps = ["8 ÷ 3 = 8/3", "(8/3) − 3 = −1/3", "8 ÷ (−1/3) = −24"]
    assert texts(page, "#found-steps li") == steps
    assert seen(page, "#found-all").splitlines() == ["One solution", "8 ÷ (8 ÷ 3 − 3) = −24"]
    page.fill("#typed", "3 3 8 8 = 36")
    open_answers(page)
    assert seen(page, "#verdict").splitlines() == [
        "✗ No, they cannot make 36",
        "Nearest: 35 (1 away)",
    ]
    assert seen(page, "#found-all ul") == "3 × 8 + 3 + 8 = 35"
    assert not page.is_visible("#play-this") and not page.is_visible("#found-hint")
    page.fill("#typed", "14 2 1 7 9 = 24")
    assert tiles_shown(start_playing(page)) == ["14", "2", "1", "7", "9"]


@pytest.mark.slow
def test_a_stored_hand_with_no_solution_gets_its_nearest(visit):
    assert seen(visit(address="#hand=1,1,1,1"), "#verdict").endswith("Nearest: 4 (20 away)")


@pytest.mark.slow
def test_a_long_search_leaves_the_page_free_and_never_ends_in_no(visit, page_for):
    page = visit(page_for(**WIDE_GAME), "#hand=")
    page.fill("#typed", HARD_FOR_ANY_SEARCH)
    assert page.inner_text("#verdict") == "Searching…"
    page.fill("#typed", "1 2 3 4 = 10")
    assert seen(page, "#verdict") == "✓ Yes, they make 10"
    page.fill("#typed", HARD_FOR_ANY_SEARCH)
    assert seen(page, "#verdict") == "This page cannot tell whether they make 98877123."
    assert not page.is_visible("#found")


@pytest.mark.slow
def test_a_search_that_lacks_an_operator_never_says_no(visit, page_for, tmp_path):
    text = page_for(size=2, range="2..4", targets=8, ops="+^").read_text(encoding="utf-8")
    path = tmp_path / "page.html"
    # The page of a game with an operator that the engine has and the script has not.
    path.write_text(text.replace('\n"^": {', '\n"unknown": {'), encoding="utf-8")
    page = visit(path, "#hand=2,5&target=32")
    assert seen(page, "#verdict") == "This page cannot tell whether they make 32."
    page.fill("#target", "7")
    assert seen(page, "#verdict") == "✓ Yes, they make 7"
    page.fill("#typed", "2 3 = 8")
    assert seen(page, "#verdict") == "✓ Yes, they make 8" and not page.is_visible("#play-this")
    page.click("#help summary")
    assert "This page cannot take exact powers" in seen(page, "#rules")


@pytest.mark.slow
def test_where_workers_are_forbidden_the_page_cannot_tell(visit, tmp_path):
    path = tmp_path / "page.html"
    path.write_bytes(SHIPPED.read_bytes().replace(b"worker-src blob:", b"worker-src 'none'"))
    page = visit(path, "#hand=3,3,8,8&target=36", expected_error="blocked a worker")
    assert "cannot tell" in seen(page, "#verdict")
    page.fill("#typed", "1 1 1 1 = 24")
    assert "cannot make 24" in seen(page, "#verdict")


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=str)
@pytest.mark.slow
def test_look_up_by_tapping_and_go_back(visit, viewport):
    page = visit(address="#hand=", viewport=viewport)
    tap_cards(page, 3, 3, 8, 8, 1, 1, 1, 1)
    assert "cannot make" in seen(page, "#verdict") and page.url.endswith("#hand=1,1,1,1")
    page.go_back()
    page.click("#found-hint summary")
    assert seen(page, "#found-hint p") == "Start with 8 ÷ 3 = 8/3"


@pytest.mark.parametrize("viewport", [NARROW, PHONE, DESKTOP], ids=str)
@pytest.mark.slow
def test_the_keypad_stays_under_the_finger(visit, viewport):
    page = visit(address="#hand=", viewport=viewport)
    start = keypad_box(page)
    for card in (2, 4, 8, 10):
        tap_cards(page, card)
        assert keypad_box(page) == start
    for typed in ("1 2 3 4 5 6", "1 1 1 1", "1.5 2 3", "1 2 3 4 = " + "9" * 18, "2 4 8 10 = 24"):
        page.fill("#typed", typed)
        settle(page)
        assert keypad_box(page) == start
    page.dispatch_event("#found-all summary", "click")  # A tap would have to scroll to it.
    assert keypad_box(page) == start
    # The list is gone after the next tap, and the page would have too little left to scroll.
    page.evaluate("scrollTo(0, 200)")
    scrolled = keypad_box(page)
    assert scrolled["top"] < start["top"]
    tap_cards(page, 7)
    assert (keypad_box(page), hand_shown(page)) == (scrolled, "7 _ _ _")


@pytest.mark.slow
def test_a_card_that_is_taken_back_leaves_its_place_open(visit, page_for):
    page = visit(page_for("train"), "#hand=1,1,5,8")
    page.locator("#hand button").first.click()
    assert hand_shown(page) == "_ 1 5 8"
    page.reload()
    tap_cards(page, 2)
    assert hand_shown(page) == page.input_value("#typed") == "2 1 5 8"
    for _ in range(2):
        page.locator("#hand button").nth(1).click()
    tap_cards(page, 3, 4)
    assert hand_shown(page) == "2 3 4 8"


@pytest.mark.slow
def test_the_target_is_in_sight_and_can_be_changed(visit):
    page = visit(address="#hand=")
    page.type("#typed", "3 3 8 8 = 36")
    page.click("#clear")
    tap_cards(page, 1, 2, 3, 4)
    assert page.is_visible("#target") and page.input_value("#target") == "36"
    assert seen(page, "#verdict") == "✓ Yes, they make 36"
    page.fill("#target", "24")
    assert seen(page, "#verdict") == "✓ Yes, they make 24"
    page.fill("#typed", "1 2 3 4 = 10")
    for _ in " = 10":
        page.press("#typed", "Backspace")
    assert (page.input_value("#target"), seen(page, "#verdict")) == ("24", "✓ Yes, they make 24")
    for target in ("", "2.5", "2 4"):
        page.fill("#target", target)
        assert "whole number" in seen(page, "#verdict") and not page.is_visible("#found")


@pytest.mark.slow
def test_a_short_hand_is_answered_only_when_it_is_meant(visit):
    page = visit(address="#hand=")
    tap_cards(page, 3, 8)
    assert seen(page, "#verdict") == "Choose 4 cards. Can they make 24?"
    page.click("#just-these")
    assert (hand_shown(page), seen(page, "#verdict")) == ("3 8", "✓ Yes, they make 24")
    page.fill("#typed", "4 6")
    assert hand_shown(page) == "4 6 _ _"
    page.press("#typed", "Enter")
    page.reload()
    assert (hand_shown(page), seen(page, "#verdict")) == ("4 6", "✓ Yes, they make 24")
    page.fill("#typed", "24 = 24")
    assert seen(page, "#verdict") == "✓ Yes, they make 24"
    page.fill("#typed", "3-3-8 = -6")
    assert (hand_shown(page), seen(page, "#verdict")[0]) == ("3 3 8", "✗")
    for doubtful in ("1.5 = 6", "338 = 6"):
        page.fill("#typed", doubtful)
        assert "a space between" in seen(page, "#verdict")
    page.fill("#typed", "[3388] = 24")
    page.reload()
    page.fill("#target", "3388")
    assert (hand_shown(page), seen(page, "#verdict")) == ("3388", "✓ Yes, they make 3388")


@pytest.mark.parametrize(
    ("game", "hands", "refusals"),
    [
        (
            {},
            {
                "3 3 8 8": [
                    "3-3-8-8",
                    "3 - 3 - 8 - 8",
                    "3.3.8.8",
                    "3/3/8/8",
                    "3388",
                    "３、３、８、８",
                ],
                "1 2 10 10": ["121010", "A2TT", "a♠ 2♥ 10h 10.0", "1–2–10–10", "1。2。10。10"],
                "3 −3 8 14": ["3 -3 8 14", "[3, −3, 8, 14]"],
            },
            {
                "could be 1 1 12 3 or 1 11 2 3": ["11123"],
                "with a space between": ["1.5 2 3 4", "8/3 1 2 3", "1,000 2 3", "1-2.3-4"],
                "is not 4 cards of this game": ["99999", "14141414"],
                "up to 6": ["1 2 3 4 5 6 7"],
                "too large": [f"1 2 3 {10**18 + 1}", f"1 2 3 4 = {10**19}"],
            },
        ),
        (
            {"range": "-3..3"},
            {"−1 2 −3 3": ["-1 2 -3 3"], "1 2 3 3": ["1.2.3.3", "1233"]},
            {"with a space between": ["1-2-3-3", "-1-2-3-3"]},
        ),
        (
            {"preset": "countdown"},
            {"25 50 75 100 3 6": ["25507510036"], "100 _ _ _ _ _": ["100"]},
            {"is not 6 cards of this game": ["2550750"]},
        ),
        (
            {"size": 2},
            {"1 5": ["15", "1-5"], "12 _": ["12", "12.0"], "15 _": ["[15]"]},
            {"with a space between": ["1.5", "0.5", "1/5"]},
        ),
    ],
    ids=["classic", "negative", "countdown", "two cards"],
)
@pytest.mark.slow
def test_typing_is_read_if_it_has_one_meaning(visit, page_for, game, hands, refusals):
    page = visit(page_for(**game), "#hand=")
    for hand, spellings in hands.items():
        for typed in spellings:
            page.fill("#typed", typed)
            assert hand_shown(page) == hand, typed
            assert seen(page, "#verdict")[0] in ("C" if "_" in hand else "✓✗"), typed
    for advice, spellings in refusals.items():
        for typed in spellings:
            page.fill("#typed", typed)
            assert advice in seen(page, "#verdict") and not page.is_visible("#found"), typed


@pytest.mark.slow
def test_a_lookup_shows_nothing_of_the_last_hand(visit):
    fresh, used = visit(address="#hand="), visit(address="#hand=")
    for typed in ("1 1 1 1", "1 2 3 4", "1 2 3 99", "1 2", "1 2 3 4 5", "x", ""):
        fresh.click("#clear")
        used.fill("#typed", "3 3 8 8")
        open_answers(used)
        assert "8 ÷ (3 − 8 ÷ 3)" in seen(used, "body")
        for page in (fresh, used):
            page.fill("#typed", typed)
        assert seen(used, "body") == seen(fresh, "body")


@pytest.mark.parametrize("is_stored", [True, False])
@pytest.mark.slow
def test_a_point_is_written_as_at_school(visit, page_for, is_stored):
    game = page_for(size=2, range="4" if is_stored else "5", targets="8..10", ops="+/,dot,recur")
    page = visit(game, "#hand=4,4")
    for target, numeral, value in ((10, ".4", "2/5"), (9, ".4\N{COMBINING DOT ABOVE}", "4/9")):
        page.fill("#target", str(target))
        open_answers(page)
        assert seen(page, "#found-hint p") == f"Start with {numeral} = {value}"
        assert seen(page, "#found-steps ol") == f"{numeral} = {value}\n4 ÷ ({value}) = {target}"
        assert seen(page, "#found-all ul") == f"4 ÷ {numeral} = {target}"
        assert page.locator("#found .recurring").count() == (3 if target == 9 else 0)
