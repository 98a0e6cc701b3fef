"""Playing on the web page, in real browsers."""

import re

import pytest
from browsing import (
    DESKTOP,
    EIGHT_CARDS,
    EVERY_OP,
    PHONE,
    SHIPPED,
    play,
    seen,
    start_playing,
    switch_to,
    tap,
    texts,
    tiles_shown,
)

pytestmark = pytest.mark.slow

WIDE = {"size": 2, "range": "1..2", "targets": 3, "ops": EVERY_OP}
NUMBER = r"−?\d+(/\d+)?"
SIGNS = {r" \+ ": "+", " − ": "-", "×": "*", "÷": "/", r"\^": "^", ",": "join"}
SIGNS |= {"!!": "dfact", "!": "fact", "√": "sqrt", r"^\.": "dot", "^−": "neg"}


def playing(page, puzzle):
    """Start a round of any puzzle that has a solution."""
    switch_to(page, "lookup")
    page.fill("#typed", puzzle)
    return start_playing(page)


def hinted(page):
    tap(page, "#hint")
    return seen(page, "#message")


def follow_hint(page):
    """Take the step that it names, with the tiles that it marks."""
    sum_, value = re.fullmatch(r"(?:Start|Go on) with (.*) [=→] (.*)", hinted(page)).groups()
    op = next(op for sign, op in SIGNS.items() if re.search(sign, sum_))
    marked = page.locator("#tiles [data-hinted]").element_handles()
    marked.sort(key=lambda tile: tile.get_attribute("aria-label") != re.search(NUMBER, sum_)[0])
    marked[0].click()
    play(page, op)
    for tile in marked[1:]:
        tile.click()
    assert texts(page, "#working li")[-1] in (f"{sum_} = {value}", f"{sum_} → {value}")


def chosen_tiles(page):
    return ["/".join(face.split()) for face in texts(page, "#tiles [aria-pressed=true] b")]


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=str)
def test_play_in_fractions_and_remember(visit, viewport):
    page = playing(visit(viewport=viewport), "3 3 8 8")
    play(page, "3 + 3")
    assert hinted(page) == "24 cannot be made from here. Undo a step."
    tap(page, "#undo")
    play(page, "8 / 3 3 - 8/3 8 / 1/3")
    assert seen(page, "#message") == "You did it! 8 ÷ (3 − 8 ÷ 3) = 24"
    page.reload()
    assert seen(page, "#score").startswith("1 of")


def test_a_new_round_shows_nothing_of_the_last(visit, page_for):
    path = page_for(where="hand in ('1 2 3 12', '1 1 2 12')")
    fresh, used = playing(visit(path), "1 1 2 12"), playing(visit(path), "1 2 3 12")
    play(used, "2 + 3")
    tap(used, "#show")
    used.keyboard.press("h")
    used.keyboard.press("1")  # The page waits to see whether this is the start of 12.
    tap(used, "#next")
    used.wait_for_timeout(1000)
    assert chosen_tiles(used) == []
    for page in (fresh, used):
        page.keyboard.press("u")  # It clears the news of the deal.
    assert seen(used, "body") == seen(fresh, "body")


def test_no_puzzle_comes_again_until_all_have_been_dealt(visit, page_for):
    page = visit(page_for(where="hand in ('1 2 3 4', '1 1 4 6', '1 1 3 8')"))
    dealt = set()
    for _ in range(3):
        dealt.add(tuple(tiles_shown(page)))
        page.keyboard.press("n")
    assert len(dealt) == 3 and "seen every hand" in seen(page, "#message")


def test_wins_in_two_tabs_both_count(visit, page_for):
    path = page_for(where="hand in ('1 2 3 4', '1 1 4 6', '1 1 3 8')")
    first = playing(visit(path), "1 1 4 6")
    second = playing(visit(path, beside=first), "1 1 3 8")
    first.bring_to_front()
    play(first, "4 * 6 * 1 * 1")
    second.bring_to_front()
    second.wait_for_selector("#score:has-text('1 of 3 solved')")
    play(second, "3 * 8 * 1 * 1")
    first.bring_to_front()
    first.wait_for_selector("#score:has-text('2 of 3 solved')")
    tap(first, "#next")
    assert seen(visit(path, beside=first), "#score") == "2 of 3 solved"


@pytest.mark.parametrize("stored", ["{", "7", '{"seen": 1, "solved": null}'])
def test_garbled_progress_is_no_obstacle(visit, stored):
    page = visit()
    page.evaluate("text => localStorage.setItem(localStorage.key(0), text)", stored)
    page.reload()
    assert seen(page, "#score").startswith("0 of")


def test_the_working_is_the_players_own_after_a_solution(visit):
    page = playing(visit(), "3 3 8 8")
    tap(page, "#show")
    assert seen(page, "#message") == "8 ÷ (3 − 8 ÷ 3) = 24" and texts(page, "#working li") == []
    play(page, "8 + 8")
    assert texts(page, "#working li") == ["8 + 8 = 16"]
    assert "from the cards as dealt" in seen(page, "#solution")
    assert texts(page, "#solution li") == ["8 ÷ 3 = 8/3", "3 − (8/3) = 1/3", "8 ÷ (1/3) = 24"]
    tap(page, "#undo")
    play(page, "8 / 3 3 - 8/3 8 / 1/3")
    assert "You did it" in seen(page, "#message") and seen(page, "#score").startswith("0 of")


def test_countdown_tells_how_near_the_player_came(visit, page_for):
    page = playing(visit(page_for("countdown")), "3 6 25 50 75 100 = 952")
    play(page, "3 + 6 * 100 + 50")
    assert seen(page, "#nearest") == "Your nearest so far: 950 (2 away)"
    play(page, "+ 25 + 75")
    assert "That makes 1050, not 952" in seen(page, "#message")
    assert seen(page, "#nearest") == "Your nearest so far: 950 (2 away)"
    assert texts(page, "#levels [aria-pressed=true]") == ["4"]
    tap(page, "#next")
    assert page.inner_text("#nearest") == ""
    play(playing(page, "3 6 25 50 75 100 = 101"), "100 * 75")
    assert seen(page, "#nearest") == "Your nearest so far: 100 (1 away)"


@pytest.mark.parametrize(
    ("game", "puzzle", "opening"),
    [
        (EIGHT_CARDS, "6 6 7 7 8 8 9 9", "6 + 6"),
        ({"preset": "countdown"}, "3 6 25 50 75 100 = 952", ""),
        ({"preset": "train"}, "3 3 2 7", ""),
        ({"preset": "train"}, "2 3 2 3 = 15", ""),
        ({"preset": "train"}, "2 3 2 3 = -13", ""),
        ({"size": 3, "range": "1..4", "ops": "+-*/,join"}, "2 2 2", ""),
        (WIDE, "2 0 2 7 = 1775", "0 fact"),
        ({"size": 2, "range": "2..5", "targets": 8, "ops": "+-*/,dot"}, "4 5", ""),
    ],
    ids=["eight", "countdown", "train", "twins", "other twins", "join", "wide", "point"],
)
def test_hints_lead_to_a_win(visit, page_for, game, puzzle, opening):
    page = playing(visit(page_for(**game)), puzzle)
    play(page, opening)
    for _ in range(12):
        follow_hint(page)
        if "You did it" in seen(page, "#message"):
            break
    assert "You did it" in seen(page, "#message")


def test_a_hint_that_is_beyond_the_search_says_so(visit, page_for):
    page = playing(visit(page_for(**WIDE)), "83 89 97 79 73 71 = 293391909323")
    play(page, "83 dot")
    assert hinted(page) == "I cannot tell whether 293391909323 can be made from here."


@pytest.mark.parametrize(
    ("game", "refusals"),
    [
        (
            WIDE,
            {
                "0 3 = 3": {
                    "3 / 0": "You cannot divide by zero.",
                    "3 neg 0 ^ -3": "You cannot divide by zero.",
                    "0 join 3": "A joined number cannot start with 0.",
                    "3 sqrt": "That square root does not come out exactly.",
                    "3 neg sqrt": "A number below zero has no square root.",
                    "3 neg fact": "A factorial needs a whole number, 0 or more.",
                    "3 dot dfact": "A factorial needs a whole number, 0 or more.",
                    "3 fact fact fact": "That is too large: factorials stop at 19!",
                    "3 fact dfact dfact": "That is too large: double factorials stop at 31!!",
                    "3 fact join 0": "Only cards as they were dealt can be joined.",
                    "3 fact dot": "Only cards as they were dealt can have a point.",
                    "3 dot dot": "A number can have only one point.",
                    "3 recur": "Only a digit after a point can recur.",
                    "3 dot recur join 0": "Nothing can follow a digit that recurs.",
                },
                "0 0 = 0": {"0 ^ 0": "0 ^ 0 has no value."},
                "19 -2 5 = 22": {
                    "5 dot 19 ^ 1/2": "That power does not come out exactly.",
                    "5 dot -2 ^ 1/2": "A number below zero can only have a whole power.",
                    "5 fact 19 ^ 120": "That number has too many digits for this game.",
                    "5 fact 19 fact * 120": "That number has too many digits for this game.",
                    "-2 join 5": "A card below zero cannot be joined or have a point.",
                },
            },
        ),
        (
            WIDE | {"whole": True},
            {
                "2 9 = 11": {
                    "2 / 9": "That gives a fraction. Each step must give a whole number.",
                    "2 - 9": "That is below zero. Each step must give 0 or more.",
                    "2 dot 9 / 1/5": "Here a number with a point must be whole before it is used.",
                },
            },
        ),
        (
            {"preset": "train"},
            {
                "1 2 3 4": {
                    "1 + 3": "Keep the cards in order: take two neighbours.",
                    "2 - 1": "Keep the cards in order: take the left one first.",
                },
            },
        ),
    ],
    ids=["wide", "whole", "ordered"],
)
def test_each_refusal_names_its_own_cause(visit, page_for, game, refusals):
    page = visit(page_for(**game))
    for puzzle, moves in refusals.items():
        playing(page, puzzle)
        for taps, cause in moves.items():
            play(page, taps)
            assert seen(page, "#message") == cause, taps
            assert texts(page, "#play :is(#tiles, #operators) [aria-pressed=true]") == [], taps
            page.keyboard.type("uuuu")


def test_a_refused_move_is_no_part_of_the_next(visit):
    page = playing(visit(), "4 5 5 6")
    page.keyboard.type("5-5")
    page.keyboard.type("4/0")
    page.keyboard.type("6*4")
    assert texts(page, "#working li") == ["5 − 5 = 0", "6 × 4 = 24"]


@pytest.mark.parametrize(
    ("flags", "puzzle", "taps", "answer"),
    [
        ({}, "2 4 = 24", "2 join 4", "24"),
        ({}, "3 0 = 48", "3 + 0 fact dfact", "((3 + 0)!)!!"),
        ({}, "4 4 = 9", "4 dot recur 4 / 4/9", "4 ÷ .4\N{COMBINING DOT ABOVE}"),
        ({}, "2 5 4 = 10", "5 dot 2 join 1/2 * 4", "2.5 × 4"),
        ({}, "0 5 2 = 40", "0 dot join 5 2 / 1/20", "2 ÷ .05"),
        ({"whole": True}, "2 9 = 3", "9 dot recur 2 join 1", "2.9\N{COMBINING DOT ABOVE}"),
    ],
)
def test_the_wider_operators_can_be_played(visit, page_for, flags, puzzle, taps, answer):
    page = playing(visit(page_for(**WIDE | flags)), puzzle)
    play(page, taps)
    assert seen(page, "#message") == f"You did it! {answer} = {puzzle.split()[-1]}"


@pytest.mark.parametrize(
    ("puzzle", "keys", "working"),
    [
        ("2 3 5 9", "5*9", ["5 × 9 = 45"]),
        ("A 2 Q K", "k-q+a", ["13 − 12 = 1", "1 + 1 = 2"]),
        ("3 3 8 8", "8/33-8/38/1/3", ["8 ÷ 3 = 8/3", "3 − (8/3) = 1/3", "8 ÷ (1/3) = 24"]),
        ("3 3 8 8 = 0", "8/3\x1b8\n/3", ["8 ÷ 3 = 8/3", "8 ÷ 3 = 8/3"]),
        ("2 3 8 8 = 0", "8/3\x1b8/2", ["8 ÷ 3 = 8/3", "8 ÷ 2 = 4"]),
        ("3 -3 8 1 = 9", "8*-3-3", ["8 × (−3) = −24", "(−24) − 3 = −27"]),
        ("3 -3 8 1 = 9", "-3+1\x1b3--2", ["(−3) + 1 = −2", "3 − (−2) = 5"]),
        ("3 -3 8 1 = 9", "8+-1", ["8 − 1 = 7"]),
        ("1 2 12 13 = 28", "12+1+2", ["12 + 1 = 13", "13 + 2 = 15"]),
    ],
)
def test_any_tile_can_be_typed(visit, puzzle, keys, working):
    page = playing(visit(SHIPPED), puzzle)
    # With no pauses, however slow the machine is.
    page.evaluate("() => { setTimeout = () => 0 }")
    for key in keys:
        page.keyboard.press({"\x1b": "Escape", "\n": "Enter"}.get(key, key))
    assert texts(page, "#working li") == working


def test_a_pause_ends_a_number_and_arrows_reach_every_tile(visit):
    page = playing(visit(), "1 1 2 12")
    page.keyboard.press("1")
    page.wait_for_selector("#tiles [aria-pressed=true]")
    assert chosen_tiles(page) == ["1"]
    for key in ("+", "ArrowLeft", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    assert tiles_shown(page) == ["1", "3", "12"]
    tap(page, "#help summary")
    assert all(each in seen(page, "#keys") for each in ("8/3", "-3", "←", "* for ×"))


def test_enter_after_a_number_presses_no_button(visit):
    page = playing(visit(), "1 2 3 4")
    page.keyboard.type("1+2+4")
    tap(page, "#undo")
    page.keyboard.type("4\n")
    assert (texts(page, "#working li"), chosen_tiles(page)) == (["1 + 2 = 3"], ["4"])


def test_typing_takes_the_equal_card_that_is_meant(visit, page_for):
    page = playing(visit(page_for("train")), "2 2 2 1")
    assert hinted(page) == "Start with 2 + 2 = 4"
    page.keyboard.type("2+2")
    assert tiles_shown(page) == ["2", "4", "1"]
    playing(page, "1 7 1 3 = 11").keyboard.type("11*3")
    assert tiles_shown(page) == ["1", "7", "3"]
    playing(page, "2 1 2 5 = 10").keyboard.type("5*2")
    assert tiles_shown(page) == ["2", "1", "10"]
