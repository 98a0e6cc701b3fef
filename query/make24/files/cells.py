"""The cards, target or answer in a cell, whatever a spreadsheet or a data frame has made of it."""

import ast
import datetime
import json
import math
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any

from make24_engine.errors import InputError
from make24_engine.game.cards import MAX_CARDS, Hand, parse_cards, parse_integer
from make24_engine.game.rules import RULE_NAMES, Rules

MAX_ROWS = 2**20
"""The most rows that a spreadsheet holds."""
EXACT_DIGITS = 15
"""A spreadsheet rounds a number that has more digits than this."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# Excel's limits are 8,192 characters a formula and 255 a string, where an emoji counts as two.
_LONGEST_FORMULA = 4000
_PIECES = re.compile(r"[^\r\n]{1,120}|[\r\n]")
_MOMENTS = (datetime.date, datetime.time, datetime.timedelta)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}([ T][\d:]+)?|\d+[- ]{_MONTH}([- ]\d+)?|{_MONTH}[- ]\d+"
    r"|(\d+年)?\d+月(\d+日)?",
    re.IGNORECASE,
)
# A date such as 8/4/2 may be meant as arithmetic. One with a word, a time or a year is not.
_NOT_ARITHMETIC = re.compile(r"[^-/.\d ]|\b(?:19|20)\d\d\b(?:-0\d)?")
_ERROR = re.compile(r"#(?:REF!|N/A|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!)")
_CELL_NAME = re.compile(r"[A-Za-z]\$?[0-9]")
_BEFORE_TARGET = re.compile(r"(?<=[^=\s])\s*+(?:=>|->|→|=|[:：])")
_PAIR = re.compile(r"[\[(]\s*([\[(][^\[\]()]*[\])])\s*,\s*(-?\d+)\s*[\])]")
_LONGEST_HAND = 10_000
# What can only be the label of an item in a list, with cards after it.
_LABEL = re.compile(
    r"""\s* (?: [-*•]\s | [①-⑳] | \#\d+[.:)\s]
              | [(\[（]? (?:\d+|[a-z]|[ivx]+) (?: \.?[)\]）] | \.\s | ． )  # 1) or (a) or ii.
              | \d+、 (?!.*、) (?=.*\w[\s,，]+-?\w)  # 1、3 8, but not 1、3、8
              | (?: q | no\. | puzzle | problem | question | exerci[sc]e | hand | game | round
                  | 第 | 問 | ข้อ ) \s* \d+ [题問]? \s? [.:：)]
            )
        \s* (?= [(\[{（]? \s* -?\w ) (?! [(\[]\w+[)\]] )  # Cards follow, but not as in (3) (8)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_DIGITS = re.compile(r"(\d+)(?:\.0+)?")
_DECIMAL_COMMA = re.compile(r"(?<=\d),00?$")
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}([,\s'’][0-9]{3})+")
_EXPONENT = re.compile(r"-?[0-9](\.[0-9]{1,20})?e\+?[01]?[0-9]", re.IGNORECASE)
_PIECE = re.compile(r'"((?:[^"]|"")*+)"|CHAR\((1[03])\)')
_TEXT_FORMULA = re.compile(rf"=(?:{_PIECE.pattern})(?:&(?:{_PIECE.pattern}))*")
_QUOTED = re.compile(r"""("(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?)(\s+(?=["']))?""", re.DOTALL)
_PRINTED_LIST = re.compile(r"""\s*\[[\s\[{]*["']""")
_TRUTHS = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}
_NOTHING = {"", "na", "n/a", "nan", "null", "none", r"\n"}
# Nearly every word in a large file is one of these, and a look-up is far quicker than parsing.
_USUAL = {str(number): number for number in range(1000)}
_usual_number = _USUAL.__getitem__


class Spread(tuple[object, ...]):
    """The cells of a hand that has a column for each card."""


class SheetFormula(str):
    """A spreadsheet's formula. Its text is the saved value, or what was typed if none is."""

    typed: str

    @classmethod
    def of(cls, typed: str, value: object) -> "SheetFormula":
        formula = cls(unwrapped(typed) if value is None else exact(value))
        formula.typed = typed
        return formula


def puzzle_in(
    hand: object, goal: object, faces: str | None = None, digits: int = 0
) -> tuple[Hand, int | None]:
    """The target is in its own cell or beside the cards. What is not there is () or None."""
    hand, beside = cards_and_target(hand)
    target, cards, other = target_in(goal), cards_in(hand, faces, digits), target_in(beside)
    if None not in (target, other) and target != other:
        raise InputError(f"Its target is both {other} and {target}.")
    return cards, other if target is None else target


def cards_and_target(cell: object) -> tuple[object, object]:
    """Split a cell that holds both. The target is None if it holds only cards.

    >>> [cards_and_target(cell) for cell in ("3 8 = 24", "3, 8 : 24", [[3, 8], 24], "3 8")]
    [('3 8', ' 24'), ('3, 8', ' 24'), ([3, 8], 24), ('3 8', None)]
    """
    if isinstance(cell, list) and len(cell) == 2 and not isinstance(cell[1], list):
        hand, target = cell
        if isinstance(hand, list) or (is_several(hand) and type(target) is int):
            return hand, target
    if isinstance(cell, Spread):
        last, target = cards_and_target(cell[-1])
        return Spread([_unlabelled(cell[0]), *cell[1:-1], last]), target
    if not isinstance(cell, str) or len(cell) > _LONGEST_HAND or _DATE.fullmatch(cell):
        return cell, None
    text = _unlabelled(cell)
    if pair := _PAIR.fullmatch(text.strip()):
        return pair[1], pair[2]
    cards, *target = _BEFORE_TARGET.split(text, maxsplit=1)
    return cards, next(iter(target), None)


def is_several(item: object) -> bool:
    """Whether an item of a list is too much for one card."""
    return isinstance(item, list | dict) or bool(re.search(r"\w[ ,、]+-?\w", str(item)))


def _unlabelled(cell: Any) -> Any:
    """
    >>> _unlabelled("2) 3 8"), _unlabelled("b. 3 8"), _unlabelled("(2) (3)")
    ('3 8', '3 8', '(2) (3)')
    """
    label = _LABEL.match(cell, endpos=200) if isinstance(cell, str) else None
    return cell[label.end() :] if label else cell


def usual_cards(cell: Any) -> Hand | None:
    """A quick way to the cards of a cell that holds only small numbers. None for any other."""
    kind = type(cell)
    if kind is list:
        usual = 0 < len(cell) <= MAX_CARDS and all(
            type(card) is int and 0 <= card < 2**32 for card in cell
        )
        return tuple(cell) if usual else None
    if kind is Spread or (kind is str and len(cell) < _LONGEST_HAND and "\n" not in cell):
        words = cell if kind is Spread else cell.strip("[]").replace(",", " ").split()
        try:
            if 1 < len(words) <= MAX_CARDS:
                return tuple(map(_usual_number, words))
        except (KeyError, TypeError):
            pass
    return None


def cards_in(cell: object, faces: str | None = None, digits: int = 0) -> Hand:
    """() for an empty cell. If a hand is so many `digits`, they may be run together.

    >>> cards_in('="8 3 K"'), cards_in([8.0, 3]), cards_in(Spread(["8", "3,0", ""]))
    ((8, 3, 13), (8, 3), (8, 3))
    """
    cells = trimmed(cell if isinstance(cell, Spread) else [cell])
    if not cells:
        return ()
    if any(map(is_empty, cells)):
        raise InputError("One of its cards is missing.")
    hand: Any = map(_number, cells) if isinstance(cell, Spread) else _hand(cell, digits)
    return parse_cards(hand, faces)


def target_in(cell: object) -> int | None:
    """None for an empty cell."""
    if type(cell) is str and cell in _USUAL:
        return _USUAL[cell]
    if type(cell) is int and abs(cell) < 2**32:
        return cell
    if is_empty(cell):
        return None
    number = _number(cell)
    if isinstance(number, str) and _THOUSANDS.fullmatch(number):
        number = re.sub("[^-0-9]", "", number)
    return parse_integer(number)


def answer_in(cell: object, cards: Hand) -> str:
    """One answer, as it was typed."""
    if isinstance(cell, _MOMENTS):
        raise _turned_into_date(cell)
    if isinstance(cell, SheetFormula):
        cell = _formula_answer(cell)
    if not isinstance(cell, str):
        return "" if is_empty(cell) else str(exact(cell))
    text = cell.strip() if len(cell) < 30 else ""
    if _DATE.fullmatch(text) and set(_NOT_ARITHMETIC.findall(text)) - set(map(str, cards)):
        raise _turned_into_date(text)
    if _ERROR.fullmatch(text):
        raise InputError(f"Its answer is the spreadsheet's error {text}.")
    return cell


def unprinted(cell: object) -> object:
    """The list in a cell that shows one, as JSON, Python or NumPy prints it. Any other as it is.

    >>> unprinted("['4*6' '6*4']"), unprinted('[{"text": "4*6"}]'), unprinted("[4*6]")
    (['4*6', '6*4'], [{'text': '4*6'}], '[4*6]')
    """
    if not isinstance(cell, str) or not _PRINTED_LIST.match(cell):
        return cell
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    # NumPy leaves out the commas, and Python would join such strings into one.
    with_commas = _QUOTED.sub(lambda text: f"{text[1]}," if text[2] else text[0], cell.strip())
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        with warnings.catch_warnings(action="ignore"):  # Of escapes that Python does not know.
            value = ast.literal_eval(with_commas)
        return value if isinstance(value, list) else cell
    return cell


def carried_rules(record: Mapping[str, object]) -> Rules:
    """The rules in a row of an export. One that the row does not give has its default.

    >>> carried_rules({"ops": "+*", "whole": "TRUE", "subsets": None})
    Rules(ops='+*', whole=True, subsets=False, ordered=False)
    """
    cells = map(record.get, RULE_NAMES)
    return _rules(*(None if is_empty(cell) else unwrapped(str(cell).strip()) for cell in cells))


def is_empty(cell: object) -> bool:
    if isinstance(cell, str):
        return cell.isspace() or (len(cell) < 100 and cell.strip().lower() in _NOTHING)
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def exact(cell: object) -> object:
    """A sheet or a data frame may hold an integer as a float."""
    if isinstance(cell, Decimal):
        return str(cell)
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return cell


def trimmed(cells: Sequence[object]) -> list[object]:
    """Without the empty cells at the end."""
    cells = list(cells)
    while cells and is_empty(cells[-1]):
        cells.pop()
    return cells


def hand_in(cell: object, digits: int = 0) -> Hand:
    """The cards of a cell, which may hold a target too. () if it holds anything else."""
    try:
        return cards_in(cards_and_target(cell)[0], digits=digits)
    except InputError:
        return ()


def count_cards(cell: object, digits: int = 0) -> int:
    """Any integer counts as one, though it may be too ambiguous for a hand."""
    return len(hand_in(cell, digits)) or int(is_integer(cards_and_target(cell)[0]))


def is_integer(cell: object) -> bool:
    try:
        return target_in(cell) is not None
    except InputError:
        return False


def defused(text: str) -> str:
    """Text that a spreadsheet cannot take for a formula.

    >>> defused("=1+2"), defused("1+2")
    ("'=1+2", '1+2')
    """
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text


def as_text(text: str) -> str:
    """A cell that shows just this text: never a date, a number or the result of a formula.

    >>> print(as_text("12/4"), as_text("two\\nlines"))
    ="12/4" ="two"&CHAR(10)&"lines"
    """
    pieces = (
        f"CHAR({ord(piece)})" if piece in "\r\n" else '"' + piece.replace('"', '""') + '"'
        for piece in _PIECES.findall(text)
    )
    formula = "=" + ("&".join(pieces) or '""')
    return formula if len(formula) <= _LONGEST_FORMULA else defused(text)


def unwrapped(text: str) -> str:
    """Text without the marks that make a spreadsheet keep it as text.

    >>> unwrapped('="12/4"'), unwrapped("'-3")
    ('12/4', '-3')
    """
    if not _TEXT_FORMULA.fullmatch(text):
        return text[1:] if defused(text[1:]) == text else text
    pieces = _PIECE.findall(text)
    return "".join(chr(int(code)) if code else piece.replace('""', '"') for piece, code in pieces)


def _formula_answer(formula: SheetFormula) -> str:
    """An answer that was typed with = in front is what was typed, not what it came to."""
    text = formula.typed
    names_a_cell = _CELL_NAME.search(text) and not _TEXT_FORMULA.fullmatch(text)
    if names_a_cell and is_integer(formula):
        raise InputError(f"Its answer is the formula {text[:40]}. Type the answer as text.")
    if names_a_cell or '"' in text:
        # This formula is not arithmetic: it fetches or builds the answer's text.
        return str(formula)
    return text[1:]


def _hand(cell: object, digits: int) -> Any:
    hand = _plain(cell)
    if isinstance(hand, str) and "\n" in hand and not hand.startswith("["):
        raise InputError("Its cards run over several lines. Look for a stray quotation mark.")
    if isinstance(hand, str) and hand.count(")") > hand.count("(") and hand[-1] != ")":
        raise InputError("A ) in it closes nothing. Give each hand of a list a line of its own.")
    if isinstance(hand, Mapping) or not isinstance(hand, Iterable):
        hand = str(hand)
    if digits and isinstance(hand, str) and (number := _DIGITS.fullmatch(hand)):
        if len(number[1]) < digits:
            raise InputError(
                f"{hand} is not {digits} digits. If a spreadsheet made it of "
                f"{number[1].zfill(digits)}, format the column as text, and type it again."
            )
        if len(number[1]) == digits:
            return list(number[1])
    return hand


def _number(cell: object) -> object:
    value = _plain(cell)
    if not isinstance(value, str):
        return value
    if _EXPONENT.fullmatch(value):
        # A spreadsheet shows 1253 as 1.25E+03, so a large number must have all its digits.
        number = Decimal(value)
        return f"{number:f}" if abs(number) < 1000 or "E" not in str(number) else value
    return _DECIMAL_COMMA.sub("", value.lstrip("'"))


def _plain(cell: object) -> object:
    if isinstance(cell, str) and len(cell) > _LONGEST_HAND:
        raise InputError(f"Too many cards, or too long a number: a hand holds at most {MAX_CARDS}.")
    value = unwrapped(cell.strip().lstrip("\ufeff")) if isinstance(cell, str) else exact(cell)
    if isinstance(value, _MOMENTS) or (isinstance(value, str) and _DATE.fullmatch(value)):
        raise _turned_into_date(value)
    return value


def _turned_into_date(cell: object) -> InputError:
    return InputError(
        f"{str(cell).removesuffix(' 00:00:00')} is a date, which a spreadsheet may have made of "
        "what was typed. Format the column as text, and type it again."
    )


@lru_cache(maxsize=256)
def _rules(*texts: str | None) -> Rules:
    flags: dict[str, Any] = {}
    for name, text in zip(RULE_NAMES, texts, strict=True):
        if text is not None and name != "ops" and text.lower() not in _TRUTHS:
            raise InputError(f"The column {name} must hold true or false, not {text[:40]!r}.")
        flags[name] = text if text is None or name == "ops" else _TRUTHS[text.lower()]
    return Rules().changed(**flags)
