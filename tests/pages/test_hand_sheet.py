"""The sheet for one hand."""

import pytest

import make24
from commands import error_of, run
from make24_engine import solve
from make24_engine.errors import TimeLimitError
from markup import Page

ASCII = str.maketrans("−×÷", "-*/")


@pytest.fixture
def sheet(tmp_path):
    def write(hand, **options):
        written = make24.worksheet(tmp_path / "sheet.html", hand=hand, force=True, **options)
        return Page(written.path)

    return write


def numbers(texts):
    return [int(text.translate(ASCII)) for text in texts]


def test_command_writes_rules_lines_and_a_key(tmp_path):
    done = run("worksheet", "fours.html", "--hand", "4 4 4 4", "--rules", "fours", cwd=tmp_path)
    assert done.stderr.endswith("101 puzzles on 1 sheet.\n")
    page = Page(tmp_path / "fours.html")
    lines, key = page.texts("section")
    assert page.self_contained
    assert page.texts("title") == ["Make 0 to 100"]
    assert page.texts("line") == [f"{target} =" for target in range(101)]
    assert "factorial" in lines and "Some numbers may be impossible" in lines
    assert "39 ✗ Cannot be made" in page.texts("tr")
    assert "Solved here: 80 of 101. Impossible: 21." in key
    assert not any(answer in lines for answer in page.texts("solution"))


@pytest.mark.parametrize(
    ("hand", "targets", "rules"),
    [
        ("4 4 4 4", "30..45", {"rules": "fours"}),
        ("7 2 0 2", "0..20", {"ordered": True}),
        ("9 2 5", "1..20", {"subsets": True}),
        ("3 3 8 8", "20..30", {"whole": True}),
        ("100 75 50 25 6 3", "990..999", {"rules": "countdown"}),
        ("5 -3 8/3 0.5", "-12..12", {}),
        ("7", "6..8", {}),
        ([2, 3, 4], [5, 10, 1000], {"rules": make24.Rules(ops="+*")}),
    ],
)
def test_the_key_is_right_in_any_game(tmp_path, hand, targets, rules):
    written = make24.worksheet(tmp_path / "sheet.html", hand=hand, targets=targets, **rules)
    page = Page(written.path)
    asked = numbers(page.texts("target"))
    solvable = [each for each in asked if make24.solve(hand, target=each, **rules).solvable]
    impossible = [each for each in asked if each not in solvable]
    assert solvable and impossible
    marked = [row.split()[0] for row in page.texts("tr") if row.endswith("Cannot be made")]
    assert numbers(marked) == list(written.impossible) == impossible
    for target, answer in zip(solvable, page.texts("solution"), strict=True):
        assert make24.check(hand, answer, target=target, **rules).correct, answer


@pytest.mark.parametrize(
    ("hand", "options", "cards", "targets"),
    [
        ("8 3 8 3", {}, "8 3 8 3", [24]),
        ("8511", {"rules": "make10"}, "8 5 1 1", [10]),
        ("K A 2 = 15", {"rules": "krypto"}, "13 1 2", [15]),
        ("K A 2", {"faces": "ten", "target": 0}, "10 1 2", [0]),
        ("5 4 3 2 1", {"rules": "krypto"}, "5 4 3 2 1", list(range(1, 26))),
        ("1 2", {"rules": "krypto", "targets": "9,-1..1"}, "1 2", [-1, 0, 1, 9]),
    ],
)
def test_cards_keep_their_order_and_targets_are_the_games(sheet, hand, options, cards, targets):
    page = sheet(hand, **options)
    assert page.texts("cards") == [cards]
    assert numbers(page.texts("target")) == numbers(page.texts("goal")) == targets


def test_a_database_gives_its_rules_and_targets(sheet, built, tmp_path):
    game = built(size=2, range="1..3", targets="1..6", whole=True)
    with make24.open(game) as database:
        page = Page(database.worksheet(tmp_path / "own.html", hand="9 3"))
        chosen = Page(database.worksheet(tmp_path / "chosen.html", hand="9 3", targets="12"))
    assert page.source == sheet("9 3", whole=True, targets="1..6").source
    assert chosen.texts("solution") == ["9 + 3 = 12"]
    with pytest.raises(make24.InputError, match="has the rules"):
        sheet("9 3", db=game, ops="+")


def test_the_sheet_warns_only_if_a_target_may_be_impossible(sheet):
    assert "impossible" not in sheet("1 2 3 4", targets="1..28").text.lower()
    assert "write “no solution”" in sheet("1 1 1 1").text


@pytest.mark.parametrize("decided", [0, 3])
def test_an_undecided_target_is_never_called_impossible(monkeypatch, tmp_path, decided):
    whole_reach = solve.reach

    def cut_short(hand, targets, *others):
        if not decided:
            raise TimeLimitError
        yield from whole_reach(hand, targets[:decided], *others)
        yield from ((target, None, None) for target in targets[decided:])

    monkeypatch.setattr(solve, "reach", cut_short)
    written = make24.worksheet(tmp_path / "sheet.html", hand="2 3", targets="1..6")
    page = Page(written.path)
    assert written.undecided == tuple(range(decided + 1, 7))
    assert written.impossible == ((2, 3) if decided else ())
    assert len(page.find("undecided")) == len(written.undecided)
    assert len(page.find("impossible")) == len(written.impossible)


@pytest.mark.slow
def test_the_command_says_when_time_ran_out(tmp_path):
    hand = "101 203 307 409 503 601 701 809 907"
    flags = ["--hand", hand, "--targets", "987654321987..987654321989", "--timeout", "0.01"]
    done = run("worksheet", "sheet.html", *flags, status=3, cwd=tmp_path)
    assert "3 targets as undecided. Try a longer --timeout." in done.stderr
    assert "Cannot be made" not in Page(tmp_path / "sheet.html").text


@pytest.mark.parametrize(
    "options",
    [
        {"count": 10},
        {"sheets": 1},
        {"level": "easy"},
        {"where": "solvable"},
        {"seed": 0},
        {"file": "own.txt"},
        {"size": 4},
        {"range": "1..9"},
        {"deck": "1..9x2"},
        {"cards_column": "a"},
        {"target_column": "b"},
        {"encoding": "gbk"},
    ],
    ids=str,
)
def test_what_chooses_hands_is_refused(sheet, tmp_path, options):
    [flag] = (name.replace("_", "-") for name in options)
    with pytest.raises(make24.InputError, match=f"--{flag} cannot be used with --hand"):
        sheet("1 2 3 4", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("hand", "options", "message"),
    [
        ("", {}, "--hand: "),
        ("1 2 x", {}, "--hand: "),
        ("1 2 joker", {}, "one value for each card"),
        ("1 2", {"target": 3, "targets": "1..5"}, "Give just one"),
        ("1 2 = 3", {"targets": "1..5"}, "Give just one"),
        ("1 2 = 3", {"target": 4}, "Give just one"),
        ("1 2", {"targets": "1..1001"}, "at most 1,000 targets"),
        ("1 2", {"targets": ""}, "--targets is empty"),
    ],
)
def test_a_bad_hand_or_target_is_explained(sheet, hand, options, message):
    with pytest.raises(make24.InputError, match=message):
        sheet(hand, **options)


def test_the_command_refuses_a_default_that_was_typed(tmp_path):
    message = error_of("worksheet", "a.html", "--hand", "-3 8", "--seed", "0", cwd=tmp_path)
    assert "--seed cannot be used with --hand" in message


def test_chinese_and_a_title_that_stays_text(sheet):
    page = sheet("4 4 4 4", rules="fours", lang="zh")
    assert "39 ✗ 无解" in page.texts("tr")
    assert not [letter for letter in page.text if letter.isascii() and letter.isalpha()]
    title = "</title><script>alert(1)</script> & {{ 7*7 }}"
    page = sheet("3 8", title=title)
    assert page.texts("title") == page.texts("h1") == [title]
    assert page.self_contained
