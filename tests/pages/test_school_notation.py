"""Decimal points, recurring digits and double factorials, on worksheets and in the report."""

import io
from itertools import groupby

import pytest
from matplotlib.image import imread

import make24
from make24.pages.wording import LANGUAGES, Words, rules_in_words
from make24_engine.game.operators import OPERATORS
from markup import Page

RECURRING_FOUR = ".4\N{COMBINING DOT ABOVE}"
EVERY_OPERATOR = ",".join(OPERATORS)


@pytest.fixture
def sheet(tmp_path):
    def write(**options):
        return Page(make24.worksheet(tmp_path / "sheet.html", force=True, **options).path)

    return write


def unspaced(texts):
    return ["".join(text.split()) for text in texts]


def rules_text(lang="en", **flags):
    return " ".join(" ".join(rules_in_words(make24.Rules(**flags), Words(lang))).split())


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_rules_give_an_example_of_each(lang):
    text = rules_text(lang, ops=EVERY_OPERATOR)
    for example in ("6!! = 6 × 4 × 2", ".4 = 4/10", f"{RECURRING_FOUR} = .444… = 4/9", "1.2", "07"):
        assert example in text
    assert "~" not in text


def test_every_operator_and_phrase_has_its_chinese():
    english, chinese = Words("en").tables, Words("zh").tables
    assert chinese.pop("operators").keys() == OPERATORS.keys()
    assert all(chinese[name].keys() == english[name].keys() for name in chinese)


def test_the_rules_offer_no_numeral_that_is_forbidden():
    assert "1.2" not in rules_text(ops="+,dot")
    assert "Do not join" in rules_text(ops="+,dot")
    assert "A step may give a fraction." in rules_text(ops="+,dot")
    assert "point" not in rules_text(ops="+,join")
    whole = rules_text(ops=EVERY_OPERATOR, whole=True)
    assert "must be whole" in whole
    assert not any(example in whole for example in ("4/10", "4/9", "1.2", "= −3"))


@pytest.mark.parametrize(
    ("hand", "ops", "solution", "steps"),
    [
        ("4 4 = 10", "/,dot", "4 ÷ .4 = 10", [".4 = 2/5", "4 ÷ (2/5) = 10"]),
        (
            "4 4 = 9",
            "/,dot,recur",
            f"4 ÷ {RECURRING_FOUR} = 9",
            [f"{RECURRING_FOUR} = 4/9", "4 ÷ (4/9) = 9"],
        ),
        ("1 5 3 = 2", "/,join,dot", "3 ÷ 1.5 = 2", ["1.5 = 3/2", "3 ÷ (3/2) = 2"]),
        ("6 = 48", "fact,dfact", "6!! = 48", ["6!! = 48"]),
        ("3 = 720", "fact,dfact", "(3!)! = 720", ["3! = 6", "6! = 720"]),
        ("3 = 48", "fact,dfact", "(3!)!! = 48", ["3! = 6", "6!! = 48"]),
    ],
)
def test_a_key_prints_them_as_at_school(sheet, hand, ops, solution, steps):
    page = sheet(hand=hand, ops=ops)
    assert unspaced(page.texts("solution")) == unspaced([solution])
    assert "".join(unspaced(page.texts("step"))) == ";".join(unspaced(steps))


@pytest.mark.slow
def test_the_dot_is_drawn_clear_of_its_digit(browser, tmp_path):
    written = make24.worksheet(tmp_path / "sheet.html", hand="4 4 = 9", ops="/,dot,recur")
    tab = browser.new_page()
    tab.goto(written.path.as_uri())
    box = tab.locator(".solution .recurring").bounding_box()
    around = box | {"y": box["y"] - 3, "height": box["height"] + 3}
    picture = imread(io.BytesIO(tab.screenshot(clip=around, full_page=True)))
    inked_rows = (picture[:, :, 0] < 0.5).any(axis=1)
    marks = [is_inked for is_inked, _ in groupby(inked_rows) if is_inked]
    assert len(marks) == 2


def test_a_sheet_whose_key_has_a_point_does_not_promise_no_fractions(sheet, tmp_path):
    (own := tmp_path / "own.txt").write_text("4 4\n")
    page = sheet(file=own, target=10, ops="/,dot")
    assert page.texts("solution") == ["4 ÷ .4 = 10"]
    assert "A step may give a fraction." in page.text


@pytest.mark.slow
def test_the_year_game(sheet):
    page = sheet(hand="2027", rules="year")
    assert page.texts("cards") == ["2 0 2 7"] * 2
    assert page.texts("line") == [f"{target} =" for target in range(1, 101)]
    for target, answer in zip(range(1, 101), page.texts("solution"), strict=True):
        assert make24.check("2 0 2 7", answer, target=target, rules="year").correct, answer


@pytest.mark.slow
def test_a_report_words_the_rules(built, tmp_path):
    game = built(size=2, range="3..6", targets="8..10", ops="+/,dfact,dot,recur")
    with make24.open(game) as database:
        page = Page(database.report(tmp_path / "report.html"))
    assert "= .444… = 4/9" in page.text
    assert len(page.find("recurring")) == 1
    assert "The commonest shapes" in page.texts("h2")
