import hashlib
import shutil
import subprocess
import sys

import pytest

import make24
from commands import error_of, run
from make24.pages.choosing import Choice, from_database
from make24.pages.wording import Words, rules_in_words
from make24.storage.locations import locate
from make24.storage.store import Store
from make24_engine.game.expression import parse, solves
from make24_engine.spec import make_spec
from markup import Page
from spoiling import plant

ASCII = str.maketrans("−×÷", "-*/", " ")
SMALL_COUNTDOWN = {"size": 3, "deck": "1..4x2,25", "targets": "10..20"}


@pytest.fixture
def sheet(tmp_path):
    def write(db="classic", **options):
        file = tmp_path / "sheet.html"
        return Page(make24.worksheet(file, db=db, force=True, **options).path)

    return write


def test_command_writes_puzzles_then_their_key(tmp_path):
    run("worksheet", "new/sheet.html", cwd=tmp_path)
    page = Page(tmp_path / "new/sheet.html")
    puzzles, key = page.texts("section")
    assert page.self_contained
    assert page.texts("h1") == ["Make 24"]
    assert "Name Date" in puzzles
    assert len(page.texts("cards")) == 10
    assert page.texts("cards") == page.texts("hand")
    assert all(answer in key and answer not in puzzles for answer in page.texts("solution"))
    assert page.texts("key") == [key]
    assert "section + section { break-before: page; }" in page.source


def test_a_term_has_no_puzzle_twice_and_one_key(sheet):
    page = sheet(sheets=12, level="easy,medium")
    assert (len(page.find("sheet")), len(page.find("key"))) == (12, 1)
    assert len(set(page.texts("cards"))) == len(page.texts("solution")) == 120
    assert "Hard" not in page.text


def test_a_game_needs_no_build_and_its_rules_fit_the_sheet(sheet):
    page = sheet(None, range="1..10", ops="+-", whole=True, target=10)
    assert set("".join(page.texts("solution"))) & set("+−×÷") == set("+−")
    assert "fraction" not in page.text
    assert any("−" in cards for cards in sheet(None, range="-9..9").texts("cards"))
    assert "may give a fraction" not in sheet(where="not needs_fraction").text
    assert "may give a fraction" in sheet(where="needs_fraction").text


def test_rules_serve_as_their_flags_do(sheet):
    rules = make24.Rules(ops="+-*", whole=True)
    assert sheet(None, rules=rules).source == sheet(None, ops="+-*", whole=True).source
    assert sheet(None, rules=rules, ops="+*").source == sheet(None, ops="+*", whole=True).source
    with pytest.raises(make24.InputError, match="classic has the rules"):
        sheet("classic", rules=rules)


def test_a_teachers_own_puzzles(tmp_path):
    (tmp_path / "own.txt").write_text("8/3 9\n1 1 1 1\n")
    done = run("worksheet", "own.html", "--file", "own.txt", cwd=tmp_path)
    assert "Unsolvable" in done.stderr
    assert Page(tmp_path / "own.html").texts("solution") == ["9 × (8/3) = 24", "No solution"]


def test_a_files_notes_name_its_rows(tmp_path):
    (own := tmp_path / "own.txt").write_text("3 8\n8 3\n1 1\n1 2\n4 6\n2 12\n")
    done = make24.worksheet(tmp_path / "own.html", file=own, count=2, sheets=2)
    assert Page(done.path).texts("cards") == ["3 8", "1 1", "1 2", "4 6"]
    repeats, unsolvable, taken = done.notes[-3:]
    assert repeats.endswith("Left out as repeats: row 2.")
    assert unsolvable.endswith("as the key says: rows 3, 4.")
    assert taken.endswith("Took 4 of its 5 puzzles.")


def test_a_chinese_sheet_has_no_english(sheet):
    text = sheet(None, lang="zh", sheets=2, rules="fours").text
    assert not [letter for letter in text if letter.isascii() and letter.isalpha()]


@pytest.mark.parametrize(
    ("preset", "flags"),
    [
        ("countdown", SMALL_COUNTDOWN),
        (None, {"size": 3, "range": "1..5", "targets": "-9..-1,40"}),
        (None, {"size": 3, "range": "1..4", "targets": "8,9,64", "ops": "+-*/^"}),
        (None, {"size": 1, "range": "1..30", "targets": "1..20"}),
    ],
)
@pytest.mark.slow_after(2)
def test_each_answer_is_right_in_print(sheet, built, preset, flags):
    page = sheet(built(preset, **flags), count=20)
    rows = list(zip(*map(page.texts, ["cards", "answer", "solution"]), strict=True))
    assert len(set(rows)) == 20
    for cards, goal, answer in rows:
        assert not set(answer) & set("-*/")
        assert answer.endswith(goal)
        text, target = answer.translate(ASCII).split("=")
        hand = tuple(map(int, cards.split()))
        assert solves(parse(text), hand, int(target), make_spec(preset, **flags).rules)


@pytest.mark.parametrize("seed", [0, 7, -1])
def test_the_seed_alone_decides_the_puzzles(sheet, seed):
    with make24.open() as db:
        hands = [hand for (hand,) in db.sql("select hand from puzzles where solvable").fetchall()]
    hands.sort(key=lambda hand: hashlib.md5(f"{seed}:{hand}:24".encode()).digest())
    page = sheet(seed=seed)
    assert set(page.texts("cards")) == set(hands[:10])
    assert sheet(seed=seed).source == page.source


@pytest.mark.parametrize(("level", "count"), [("easy", 455), ("medium", 453), ("hard", 454)])
@pytest.mark.slow_after(1)
def test_a_level_has_all_its_puzzles_once_and_easiest_first(sheet, level, count):
    results = [make24.solve(hand) for hand in sheet(level=level, count=count).texts("cards")]
    assert len({result.cards for result in results}) == count
    assert {result.level for result in results} == {level}
    assert results == sorted(results, key=lambda result: result.difficulty)
    with pytest.raises(make24.QueryError, match=f"{count} solvable puzzles for --level {level}"):
        sheet(level=level, count=count + 1)


@pytest.mark.parametrize("where", ["needs_fraction -- a remark", "not solvable or needs_fraction"])
def test_where_chooses_among_solvable_puzzles(sheet, where):
    assert "3 3 8 8" in sheet(where=where, count=16).texts("cards")
    with pytest.raises(make24.QueryError, match=r"16 solvable puzzles for --where.*Lower --count"):
        sheet(where=where, count=17)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": 0}, "1 to 500"),
        ({"count": 501}, "1 to 500"),
        ({"count": 2.5}, "--count takes a whole number"),
        ({"seed": "0, 1"}, "--seed takes a whole number"),
        ({"seed": 10**30}, "--seed is out of range"),
        ({"level": "tricky"}, "easy, medium or hard"),
        ({"where": ""}, "--where is empty"),
        ({"where": "colour = 3"}, "(?s)colour.*n_solutions"),
        ({"where": "true; drop view puzzles"}, "--where cannot be used.*syntax error"),
        ({"where": "false"}, "0 solvable puzzles.*Loosen"),
    ],
)
@pytest.mark.slow_after(7)
def test_bad_options_leave_the_old_sheet(sheet, tmp_path, options, message):
    old = sheet().source
    with pytest.raises(make24.Make24Error, match=message):
        sheet(**options)
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == [old]


@pytest.mark.parametrize("source", [[], ["--db", "classic"], ["--file", "own.txt"]])
def test_a_huge_target_is_blamed_on_its_flag(tmp_path, source):
    (tmp_path / "own.txt").write_text("3 8\n")
    message = error_of("worksheet", "a.html", "--target", 10**30, *source, cwd=tmp_path)
    assert message.startswith("Error: --target is out of range")


def test_hands_are_as_large_as_the_help_says(sheet):
    assert "Cards in a hand, 1 to 10." in run("worksheet", "--help").stdout
    page = sheet(None, size=10, count=3)
    for cards, answer in zip(page.texts("cards"), page.texts("solution"), strict=True):
        hand = tuple(map(int, cards.split()))
        assert len(hand) == 10
        assert solves(parse(answer.translate(ASCII).removesuffix("=24")), hand, 24, make24.Rules())
    with pytest.raises(make24.InputError, match="--size 11 is out of range: it takes 1 to 10"):
        sheet(None, size=11)
    with pytest.raises(make24.InputError, match="--where takes hands of at most 8 cards"):
        sheet(None, size=9, where="true")


def test_what_a_database_lacks_is_named(sheet, built):
    one_each = built(range="1..3", solutions="one")
    for options in ({"level": "easy"}, {"where": "difficulty < 50"}, {"where": "n_solutions = 1"}):
        with pytest.raises(make24.QueryError, match="--solutions all"):
            sheet(one_each, **options)
    with pytest.raises(make24.QueryError, match="hands of 4 cards"):
        sheet(built("countdown", **SMALL_COUNTDOWN), level="easy")
    with pytest.raises(make24.QueryError, match="another game"):
        sheet(built(range="1..2", targets="100,200"))


def test_a_title_stays_text(sheet):
    title = '</title><script>alert("x")</script> & {{ 7*7 }} 三年级'
    page = sheet(title=title)
    assert page.texts("title") == page.texts("h1") == [title]
    assert page.self_contained
    assert sheet(title="caf\udce9").texts("h1") == ["caf?"]


def test_the_rules_are_those_in_force():
    def words(*preset, **flags):
        return " ".join(rules_in_words(make_spec(*preset, **flags).rules, Words("en")))

    assert "every card exactly once" in words()
    assert "A step may give a fraction or a number below zero." in words()
    assert "no card twice" in words("countdown")
    assert "No step may give a fraction or a number below zero." in words("countdown")
    assert "You may add (+), multiply (×) and" in words(ops="+*")
    assert "step" not in words(ops="+*")
    assert "powers" in words(ops="+^")


def test_a_wrong_stored_solution_is_never_printed(built, tmp_path):
    folder = shutil.copytree(built(range="3", solutions="one"), tmp_path / "copy")
    plant(folder, "puzzles", 0, solution="3*3*3+3")
    store = Store(folder)
    with pytest.raises(make24.DatabaseError, match="is wrong"):
        from_database(store, Choice(total=1, levels=(), where=None, seed=0))


@pytest.mark.parametrize("command", ["worksheet", "report"])
@pytest.mark.slow_after(1)
def test_nothing_is_replaced_without_force(tmp_path, command):
    (file := tmp_path / "page.html").write_text("mine")
    assert "--force" in error_of(command, file)
    assert file.read_text() == "mine"
    run(command, file, "--force", "--title", "New")
    assert Page(file).texts("h1") == ["New"]
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.posix
def test_places_that_a_page_cannot_go(tmp_path):
    store = Store(shutil.copytree(locate("classic"), tmp_path / "copy"))
    (tmp_path / "link").symlink_to(store.folder)
    (tmp_path / "folder.html").mkdir()
    (tmp_path / "file").touch()
    before = sorted(tmp_path.rglob("*"))
    for name, message in [
        ("copy/sheet.html", "inside the database"),
        ("link/hands/new/sheet.html", "inside the database"),
        ("folder.html", "is not a file"),
        ("sheet.pdf", "print the page from a browser"),
        ("file/sheet.html", "Cannot write"),
    ]:
        with pytest.raises(make24.InputError, match=message):
            make24.worksheet(tmp_path / name, db=store.folder, force=True)
    assert sorted(tmp_path.rglob("*")) == before


def test_only_the_report_needs_matplotlib(tmp_path):
    def without_matplotlib(*arguments):
        code = "import sys; sys.modules['matplotlib'] = None; from make24.cli import main; main()"
        command = [sys.executable, "-c", code, *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path)

    assert without_matplotlib("worksheet", "sheet.html").returncode == 0
    refused = without_matplotlib("report", "report.html")
    assert refused.returncode == 2
    assert "make24[plot]" in refused.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["sheet.html"]
