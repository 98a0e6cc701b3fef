"""Worksheets and reports, printed to PDF by a real browser and read back page by page."""

import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest

import make24
from markup import Page

PAPERS = ["A4", "Letter"]
MARGIN_MM = 13
NARROWEST_PRINT_PIXELS = 688  # A4, less its margins.
NAME = {"en": "Name", "zh": "姓名"}
# The digits are in another font than the Chinese, and may come after it in the PDF's text.
SHEET = {"en": re.compile(r"Sheet\d+"), "zh": re.compile(r"第(?:\d+份|份\d+)")}
KEY = {"en": "Answerkey", "zh": "参考答案"}
LONG_TITLE = "Year 7 Mathematics, Autumn Term: Friday Puzzles for the Whole Class to Take Home"
HUGE = 10**18

on_each_paper = pytest.mark.parametrize("paper", PAPERS)
in_each_language = pytest.mark.parametrize("lang", ["en", "zh"])


class Printout(NamedTuple):
    html: Page
    pdf: Path
    pages: list[str]
    """The text of each page, laid out in lines."""

    def sheets_and_key(self, lang):
        """The pages of each, without spaces, which a PDF does not keep faithfully."""
        pages = [unspaced(page) for page in self.pages]
        start = next(number for number, page in enumerate(pages) if KEY[lang] in page)
        return pages[:start], pages[start:]

    def filled_shares(self):
        """How far down each page's printable part the ink goes."""
        shares = []
        for number in range(1, len(self.pages) + 1):
            pixel_a_mm = ["pdftoppm", "-gray", "-r", "25.4", "-f", str(number), "-singlefile"]
            _, size, _, pixels = subprocess.check_output([*pixel_a_mm, self.pdf]).split(b"\n", 3)
            width, height = map(int, size.split())
            lowest = len(pixels.rstrip(b"\xff")) / width
            shares.append((lowest - MARGIN_MM) / (height - 2 * MARGIN_MM))
        return shares


def unspaced(text):
    return "".join(text.split())


@pytest.fixture
def printed(printer):
    def print_out(path, paper):
        pdf = path.with_suffix(".pdf")
        printer.goto(path.as_uri())
        printer.pdf(path=pdf, format=paper)
        text = subprocess.check_output(["pdftotext", "-layout", pdf, "-"], encoding="utf-8")
        return Printout(Page(path), pdf, text.split("\f")[:-1])

    return print_out


@pytest.fixture
def worksheet(printed, tmp_path):
    def print_out(paper, **options):
        return printed(make24.worksheet(tmp_path / "sheet.html", **options).path, paper)

    return print_out


def cases(*options):
    return pytest.mark.parametrize("options", options, ids=lambda each: str(each)[:60])


@in_each_language
@on_each_paper
@cases(
    {"sheets": 3, "level": "medium"},
    {"size": 6},
    {"size": 10, "count": 4},
    {"rules": "countdown"},
    {"range": "-13..-9", "targets": "-30..-1"},
    {"size": 2, "range": "999999999991..999999999999", "ops": "+-", "targets": "1..3"},
)
@pytest.mark.slow_after(1)
def test_no_word_hand_or_number_is_broken_in_a_key(worksheet, options, paper, lang):
    printout = worksheet(paper, lang=lang, **options)
    text = "\n".join(printout.pages)
    lines = [unspaced(line) for line in text.splitlines()]
    for place, hand in zip(printout.html.texts("place"), printout.html.texts("hand"), strict=True):
        assert any(re.match(re.escape(unspaced(place + hand)) + ".*=", line) for line in lines)
    cells = " ".join(printout.html.texts("td"))
    # Lone digits cannot break, and the PDF's text may run them together.
    words = re.compile(r"[A-Za-z]+|简单|中等|困难|\d\d+")
    key = text[re.search(r"Answer key|参考答案", text).start() :]
    assert not Counter(words.findall(cells)) - Counter(words.findall(key))


@in_each_language
@on_each_paper
@cases(
    {"count": 13},
    {"size": 6},
    {},
    {"count": 21},
    {"rules": "countdown"},
    {"rules": "fours"},
    {"rules": "year", "size": 3, "targets": "1..20"},
    {"title": LONG_TITLE},
)
@pytest.mark.slow_after(1)
def test_a_sheet_fits_its_page_where_it_can(worksheet, options, paper, lang):
    sheets, _ = worksheet(paper, lang=lang, sheets=2, **options).sheets_and_key(lang)
    assert len(sheets) == 2


@in_each_language
@on_each_paper
@cases(
    {"count": 40},
    {"count": 100, "title": LONG_TITLE},
    {"count": 25, "title": "七年级数学秋季学期每周五的课后练习：全班同学带回家完成的趣味算题"},
    {"size": 10, "count": 12},
    {"rules": "fours", "count": 30},
    {"size": 3, "range": f"{HUGE - 9}..{HUGE}", "ops": "+-", "target": HUGE - 4, "count": 20},
)
@pytest.mark.slow_after(1)
def test_a_further_page_says_whose_and_which_sheet_it_is(worksheet, options, paper, lang):
    printout = worksheet(paper, lang=lang, sheets=2, **options)
    sheets, _ = printout.sheets_and_key(lang)
    assert len(sheets) > 2
    title = unspaced(printout.html.texts("title")[0])
    for page in sheets:
        assert title[:8] in page and NAME[lang] in page
        assert SHEET[lang].search(page)
    assert sum(page.count("=") for page in sheets) >= 2 * options["count"]


@in_each_language
@on_each_paper
@cases(
    {"sheets": 2, "count": 40},
    {"sheets": 3, "count": 31},
    {"sheets": 12},
    {"sheets": 7, "count": 16},
    {"sheets": 4, "count": 12, "size": 8},
    {"sheets": 30, "count": 1},
)
@pytest.mark.slow_after(1)
def test_a_keys_heading_stays_with_its_table(worksheet, options, paper, lang):
    _, key = worksheet(paper, lang=lang, **options).sheets_and_key(lang)
    for page in key:
        before, *tables = SHEET[lang].split(page)
        assert "=" not in before, "A page of the key does not say which sheet it is for."
        assert tables
        assert all("=" in table for table in tables)


@in_each_language
@on_each_paper
@pytest.mark.parametrize(
    ("options", "pages"),
    [
        ({"hand": "4 4 4 4", "rules": "fours"}, 2),
        ({"hand": "2 0 2 7", "rules": "year"}, 2),
        ({"hand": "1 2 3 4", "targets": "1..60"}, 1),
        ({"hand": "3 3 8 8"}, 1),
        ({"hand": "3 6 25 50 75 100", "rules": "countdown", "targets": "100..299"}, 4),
    ],
)
@pytest.mark.slow_after(1)
def test_each_page_for_one_hand_has_its_cards_and_a_name(worksheet, options, pages, paper, lang):
    printout = worksheet(paper, lang=lang, **options)
    sheet, key = printout.sheets_and_key(lang)
    cards = unspaced(options["hand"])
    assert len(sheet) == pages
    assert all(NAME[lang] in page and cards in page for page in sheet)
    assert all(cards in page for page in key)
    assert all(f"{target}=" in "".join(sheet) for target in printout.html.texts("goal"))


@cases(
    {"size": 10, "range": f"{HUGE - 3}..{HUGE}", "ops": "+-", "target": 1, "count": 2},
    {"size": 10, "count": 3},
    {"count": 18, "range": "100..120", "targets": "-120..-100"},
    {"title": "W" * 90},
    {"hand": f"{HUGE} {HUGE - 1} -1/3", "targets": f"1..40,{HUGE}"},
)
@pytest.mark.slow
def test_nothing_is_wider_than_the_paper(browser, tmp_path, options):
    tab = browser.new_page(viewport={"width": NARROWEST_PRINT_PIXELS, "height": 900})
    tab.emulate_media(media="print")
    tab.goto(make24.worksheet(tmp_path / "sheet.html", **options).path.as_uri())
    overflowing = tab.eval_on_selector_all(
        "html, .puzzle, td", "all => all.filter(each => each.scrollWidth > each.clientWidth).length"
    )
    assert overflowing == 0


@on_each_paper
@cases(
    {},
    {"size": 3, "range": "1..9", "targets": "1..12"},
    {"range": "1..6", "targets": "1..30"},
    {"range": "1..9", "solutions": "one"},
    {"range": "1..9", "solutions": "none"},
    {"preset": "fours"},
    {"preset": "year", "size": 2, "targets": "1..20"},
    {"preset": "countdown", "size": 3, "deck": "1..4x2,25", "targets": "10..20"},
)
@pytest.mark.slow
def test_a_report_fills_its_pages_and_keeps_each_part_whole(
    printed, built, tmp_path, options, paper
):
    with make24.open(built(**options) if options else "classic") as database:
        printout = printed(database.report(tmp_path / "report.html", progress=False), paper)
    assert all(share > 2 / 3 for share in printout.filled_shares()[:-1]), printout.filled_shares()
    pages = [unspaced(page) for page in printout.pages]
    for table in printout.html.texts("tbody"):
        rows = [row for row in printout.html.texts("tr") if row in table]
        assert any(all(unspaced(row) in page for row in rows) for page in pages)
    for page in printout.pages:
        assert page.strip().splitlines()[-1].strip() not in printout.html.texts("h2")


@pytest.mark.slow
def test_a_recurring_dot_and_the_steps_survive_copying(worksheet):
    printout = worksheet("A4", hand="4 4 = 9", ops="/,dot,recur")
    row = next(line for line in printout.pages[-1].splitlines() if "÷" in line)
    _, solution, steps = re.split(r"\s{2,}", row.strip(), maxsplit=2)
    for copied in (solution, steps):
        assert make24.check("4 4 = 9", copied, ops="/,dot,recur").correct, copied
