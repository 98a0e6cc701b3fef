"""The web page as a file: what it holds, and how it looks."""

import json
import re

import pytest
from browsing import (
    DESKTOP,
    EIGHT_CARDS,
    EVERY_OP,
    NARROW,
    SHIPPED,
    VISIBLE,
    open_answers,
    seen,
    start_playing,
    switch_to,
    tap,
    texts,
    tiles_shown,
)

import make24
from commands import run
from make24.pages.wording import LANGUAGES, Words

FINGER = 44

FAULTS_OF_LAYOUT = """() => {
    const visible = VISIBLE;
    const faults = [];
    for (const each of visible("button, a, input, summary")) {
        const { width, height } = each.getBoundingClientRect();
        if (Math.min(width, height) < FINGER) faults.push(`small: ${each.outerHTML}`);
    }
    for (const each of visible("html, button, summary, .felt, #verdict, .cards")) {
        if (each.scrollWidth > each.clientWidth) faults.push(`too wide: ${each.innerText}`);
    }
    for (const each of visible("#verdict")) {
        if (each.scrollHeight > each.clientHeight) faults.push(`cut off: ${each.innerText}`);
    }
    for (const each of visible(".card b")) {
        if (parseFloat(getComputedStyle(each).fontSize) < 9) faults.push(`tiny: ${each.innerText}`);
    }
    const walker = document.createTreeWalker(document.querySelector("body"), NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const node = walker.currentNode;
        if (node.parentElement.closest("script, .spoken, [data-wraps]")) continue;
        for (const word of node.data.matchAll(/[A-Za-z]+|\\d+/g)) {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            if (range.getClientRects().length > 1) faults.push(`broken: ${word[0]}`);
        }
    }
    return faults;
}""".replace("FINGER", str(FINGER)).replace("VISIBLE", VISIBLE)


def game_in(path):
    return json.loads(re.search(r'id="game">(.*?)</script>', path.read_text(encoding="utf-8"))[1])


def rows_of_tiles(page):
    tops = [tile.bounding_box()["y"] for tile in page.locator("#tiles button").all()]
    return [tops.count(top) for top in dict.fromkeys(tops)]


def test_the_shipped_page_is_current_and_small(page_for):
    assert page_for().read_bytes() == SHIPPED.read_bytes(), "Run `make docs`."
    assert SHIPPED.stat().st_size < 200_000


def test_each_language_has_every_phrase_with_the_same_blanks():
    blanks = [
        {key: {*re.findall(r"{\w+}", text)} for key, text in Words(each).tables["page"].items()}
        for each in LANGUAGES
    ]
    assert all(each == blanks[0] for each in blanks)


@pytest.mark.slow
def test_countdown_gives_the_same_small_sample_each_time(built, page_for, tmp_path):
    path = tmp_path / "countdown.html"
    said = run("page", path, "--db", built("countdown")).stderr
    assert "a sample of 5,000 out of 11,918,700 puzzles" in said
    assert path.stat().st_size < 1_000_000
    assert path.read_bytes() == page_for("countdown").read_bytes()


@pytest.mark.slow
def test_countdown_says_that_it_is_a_sample_and_deals_the_large_tiles_asked_for(visit, page_for):
    page = visit(page_for("countdown"))
    assert "a sample of 5,000 out of 11,918,700 puzzles" in seen(page, "#sample")
    for count in (4, 0, 1, 2, 3):
        tap(page, f"#levels button[value='{count}']")
        assert seen(page, "#score") == "0 of 1000 solved"
        for _ in range(3):
            assert sum(int(tile) > 10 for tile in tiles_shown(page)) == count
            tap(page, "#next")
    page.reload()
    assert texts(page, "#levels [aria-pressed=true]") == ["3"]


@pytest.mark.parametrize(
    "game",
    [
        {"size": 6},
        {"targets": "1..120"},
        {"size": 5, "range": "1..30", "solutions": "none"},
        {"size": 1, "range": "1..100000", "targets": "7..9", "solutions": "one"},
        {"size": 1, "range": "3", "targets": "1..250000", "ops": "fact"},
        {"size": 1, "range": "3", "targets": "4..250000"},
    ],
    ids=["long lists", "levels", "verdicts", "cards", "targets", "no solution"],
)
@pytest.mark.slow
def test_any_game_that_is_too_large_gives_a_small_page(page_for, game):
    path = page_for(**game)
    assert path.stat().st_size < 1_000_000
    held = game_in(path)
    assert held["sampled_from"] > len(held["puzzles"])


@pytest.mark.slow
def test_a_page_with_nothing_to_play_does_not_speak_of_playing(visit, built, tmp_path):
    path = tmp_path / "page.html"
    said = run("page", path, "--db", built(size=1, range="3", targets="4..250000")).stderr
    assert "none of the 249,997 puzzles" in said and "sample" not in said
    page = visit(path, "#hand=4,6&target=24")
    assert seen(page, "#verdict") == "✓ Yes, they make 24"
    tap(page, "#help summary")
    assert page.is_visible("#rules")
    assert not any(word in seen(page, "main") for word in ("sample", "keyboard", "undoes"))


@pytest.mark.slow
def test_a_sample_of_long_entries_is_cut_short_in_every_level(built, tmp_path, monkeypatch):
    monkeypatch.setattr("make24.pages.holding._SAMPLE_BYTES", 30_000)
    with make24.open(built(targets="1..120")) as db:
        held = game_in(db.page(tmp_path / "page.html", progress=False))["puzzles"]
    assert 20_000 < len(json.dumps(held, separators=(",", ":"))) < 30_000
    levels = [entry[3] for entry in held.values()]
    assert min(map(levels.count, range(3))) >= len(levels) // 3


@pytest.mark.slow
def test_a_sample_keeps_to_where_and_has_each_level(page_for):
    held = game_in(page_for(targets="1..120", where="target > 2"))["puzzles"]
    assert min(int(key.partition("=")[2]) for key in held) == 3
    levels = [entry[3] for entry in held.values()]
    assert [levels.count(level) for level in range(3)] == [1000] * 3


@pytest.mark.slow
def test_a_sample_does_not_pass_a_short_list_off_as_all(visit, built, page_for):
    path = page_for(size=6)
    page = visit(path, "#hand=")
    assert not page.is_visible("#levels")
    with make24.open(built(size=6)) as db:
        hands = [key.partition("=")[0] for key in game_in(path)["puzzles"]]
        counts = {hand: db.solve(hand).n_solutions for hand in hands}
    for count in (min(counts.values()), 12, 13, max(counts.values())):
        page.fill("#typed", next(hand for hand in hands if counts[hand] == count))
        open_answers(page)
        assert f"{count} distinct solution" in seen(page, "#found-all p")
        shown = seen(page, "#found-all summary"), len(texts(page, "#found-all li"))
        assert shown == (("All solutions", count) if count <= 12 else ("One solution", 1))


@pytest.mark.slow
def test_what_a_game_lacks_takes_no_room(visit, page_for):
    page = visit(page_for(size=2, targets=6))
    assert page.is_visible("#tiles")
    absent = ("#lookup", "#levels", "#nearest", "#sample", "#no-script")
    assert not any(map(page.is_visible, absent))
    switch_to(page, "lookup")
    assert not any(map(page.is_visible, ("#play", "#found", "#just-these")))


@pytest.mark.slow
def test_with_scripts_off_the_page_says_so(visit):
    page = visit(scripts=False)
    assert "needs JavaScript" in page.inner_text("#no-script") and page.is_visible("#no-script")
    assert "需要 JavaScript" in page.inner_text("#no-script")
    assert not page.is_visible("nav") and not page.is_visible("#help")


@pytest.mark.slow
def test_chinese_and_a_title_that_stays_text(visit, tmp_path):
    title = "</script><b>&amp;"
    with make24.open("classic") as db:
        page = visit(db.page(tmp_path / "page.html", title=title), locale="zh-CN")
    assert seen(page, "h1") == page.title() == title
    assert not any(letter.isascii() and letter.isalpha() for letter in seen(page, "#actions"))


@pytest.mark.slow
def test_cards_with_no_fixed_order_take_two_rows_on_a_phone(visit, page_for):
    tall = {"width": 390, "height": 800}
    page = visit(viewport=tall)
    assert rows_of_tiles(page) == [2, 2]
    for hand, rows in (("1 2 3 4 5", [3, 2]), ("1 2 3 4 5 6", [3, 3])):
        switch_to(page, "lookup")
        page.fill("#typed", hand)
        assert rows_of_tiles(start_playing(page)) == rows
    assert rows_of_tiles(visit(page_for(**EIGHT_CARDS), viewport=tall)) == [4, 4]
    assert rows_of_tiles(visit(page_for("train"), viewport=tall)) == [4]


@pytest.mark.parametrize(
    ("game", "hand"),
    [
        ({}, "3 3 8 8"),
        ({"preset": "countdown"}, "3 6 25 50 75 100 = 952"),
        ({"preset": "fours", "ops": EVERY_OP}, "4 4 4 4 = 73"),
        (EIGHT_CARDS, "6 6 7 7 8 8 9 9"),
        (EIGHT_CARDS | {"range": "8..9", "targets": 24, "ordered": True}, "8 8 8 8 8 8 9 9"),
    ],
    ids=["classic", "countdown", "fours", "eight", "eight in order"],
)
@pytest.mark.parametrize("locale", ["en-GB", "zh-CN"])
@pytest.mark.slow
def test_nothing_is_broken_or_too_small_for_a_finger(visit, page_for, game, hand, locale):
    page = visit(page_for(**game), "#hand=", locale=locale)
    tap(page, "#help summary")
    for viewport in (NARROW, DESKTOP):
        page.set_viewport_size(viewport)
        switch_to(page, "lookup")
        for typed in ("1 2", "1 2 1.5", "11123", "1 2 3 4 = 9999", "1 2 3 4 5 14", hand):
            page.fill("#typed", typed)
            open_answers(page)
            assert page.evaluate(FAULTS_OF_LAYOUT) == [], (viewport, typed)
        tap(start_playing(page), "#show")
        assert page.evaluate(FAULTS_OF_LAYOUT) == [], viewport


@pytest.mark.slow
def test_the_longest_numbers_can_be_read_on_a_narrow_screen(visit):
    big = 10**18
    page = visit(address=f"#hand={big - 1},{big - 2},3,4&target={-big}", viewport=NARROW)
    assert "2 away" in seen(page, "#verdict")
    assert page.evaluate(FAULTS_OF_LAYOUT) == []


@pytest.mark.slow
def test_a_long_title_and_a_long_target_stay_whole_on_a_narrow_screen(visit, tmp_path):
    with make24.open("classic") as db:
        path = db.page(tmp_path / "page.html", title="Mathematics Championship")
    page = visit(path, "#hand=", NARROW)
    for target in ("24", "123456", "-1234567890"):
        page.fill("#typed", f"1 2 3 4 = {target}")
        assert target.lstrip("-") in seen(page, "#verdict")
        assert page.evaluate(FAULTS_OF_LAYOUT) == []
        assert page.eval_on_selector("#target", "field => field.scrollWidth <= field.clientWidth")
