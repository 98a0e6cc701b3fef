"""Unicode, LaTeX, HTML and Markdown as plain notation.

What is not known stays as it is, for an answer must never pass by losing a part of itself.
"""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

from make24.grading.decimals import with_points_attached, with_tildes
from make24.grading.language import any_of
from make24.grading.verdict import Question

_SPELLINGS = {
    "*": r"× ✕ ✖ ⨉ ⨯ ∗ · ⋅ ∙ • ・ \times \cdot \ast \*",
    " / ": r"÷ ➗ \div",
    "/": r"∕ ⁄ \slash",
    "-": "− – ‐ ‑ ‒ ﹣ ➖",
    "—": "― ─ ｰ",
    "+": "➕ ﹢",
    "=": r"≈ \approx &=",
    "≠": r"\ne \neq",
    "!": "❗ ❕",
    "!!": "‼",
    "(": r"\lparen",
    ")": "\\rparen \u20e3",
    "[": r"【 〔 \{ \lbrack \lbrace",
    "]": r"】 〕 \} \rbrack \rbrace",
    "'": "’",
    ",": "{,} ٬",
    "，": "，",
    ": ": "：",
    "; ": "。 … ∴ ¿ ¡ " + " ".join(map(chr, range(ord("①"), ord("⒛") + 1))),
    "->": r"→ ⇒ ⟹ ⟶ ➡ \to \rightarrow \Rightarrow \implies \therefore",
    "✓": r"\checkmark",
    "^(": "<sup>",
    "_(": "<sub>",
    ") ": "</sup> </sub>",
    "; no solution; ": "<no_solution> <no_solution/>",
    "\n": r"\\ \newline \begin \end",
    " ": r"“ ” ‘ « » 「 」 ♠ ♥ ♦ ♣ ♤ ♡ ♢ ♧ \( \) \[ \] \, \; \: \quad \qquad \hspace \thinspace"
    r" \middle \big \Big \bigg \Bigg \bigl \bigr \Bigl \Bigr \biggl \biggr \Biggl"
    r" \Biggr \displaystyle \textstyle \scriptstyle \scriptscriptstyle \bf \rm \it \tt \sf"
    r" \color \tag \tiny \small \normalsize \large \Large \LARGE \huge \Huge",
    "": "\ufe0e \ufe0f \\! \\left \\right",
}
_PLAIN = {each: plain for plain, written in _SPELLINGS.items() for each in written.split()}
_PLAIN |= dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n") | {"\\ ": " "}

# What a command's opening and closing braces become.
_END_OF_NUMERATOR = ")/"
_ARGUMENTS = {
    (" ", " "): "text textbf textit textrm texttt textsf textnormal textcolor emph mbox mathrm"
    " mathbf mathit mathtt mathsf mathbin boldsymbol bm underline",
    ("<box>", "</box>"): "boxed fbox",
    ("((", _END_OF_NUMERATOR): "frac dfrac tfrac cfrac",
    (" sqrt(", ")"): "sqrt",
}
_BRACES = {f"\\{name}": braces for braces, names in _ARGUMENTS.items() for name in names.split()}

_MARKUP = re.compile(
    r"""(?=[^\n -%'-;=-\[\]-z])(?:
        (?: \\ (?= \\[a-z]{3} | \\[()\]] | \\\[(?![0-9]+[a-z]) ) )?  # JSON doubles a backslash.
        (?P<command> \\(?:[A-Za-z]++|.) )
        (?: (?<=color|space) \{[^{}]{1,20}\} | (?<=tag) \{[0-9]\}
          | \{(?:align|equation|gather|split)[a-z*]{0,3}\} )?
        (?P<argument> \ *+\{ )?
      | (?P<tag> </?\ ?[A-Za-z_]{1,20}\ ?/?> | <\|[^<>\n]{1,40}\|> )
      | \{,\} | \{ | (?P<closer> \} (?:\ *+\{)? )
      | &= | \x1b\[[0-9;]*+m | [⁰¹²³⁴-⁻⁽⁾]++ | [^\n -~]
    )""",
    re.VERBOSE,
)
_SHORT_FRACTION = re.compile(
    r"(?P<mixed>(?<=[0-9]) *+)?\\\\?[dtc]?frac *+([0-9]|\{[0-9]++\}) *+([0-9]|\{[0-9]++\})"
)
# Stars or underscores that pair up on a line, where they cannot be operators.
_EMPHASIS = re.compile(
    r"""(?=[*_]) (?<![-+/^*_(\d)\]}）AJQKT]) (?<![(\d)\]}）AJQKT][ !！‼~])
    (?<![\d)\]}）AJQKT][!！]{2}) (\*{1,3}+|_{1,3}+) (?![\s)}])
    (.{1,500}?) (?<![\s*_]) \1 (?![-+/^*_\d(\[{（√AJQKT])""",
    re.VERBOSE,
)
_NUMBER = re.compile(
    r"""(?<![0-9.])(?P<first>[0-9]{1,19}+)
    (?: (?P<thousands> (?P<mark>[,，.'_ ]) [0-9]{3} (?:(?P=mark)[0-9]{3}){0,5} (?![0-9]) )
      | [ 又] (?P<top>[0-9]{1,9}) / (?P<bottom>[1-9][0-9]{0,8}) (?![0-9]) )?
    (?=(?P<operator>\ ?[-+*/=x])?)""",
    re.VERBOSE,
)
_NUMBER_IN_PARTS = re.compile(r"[0-9][,，.'_ 又][0-9]")
_BULLET = re.compile(r"^ *+(?:[-+] |\*(?!\*) ?)(?=[^\n=]*?(?:=|[^\W\d]))", re.MULTILINE)
_LONE_BULLET = re.compile(r":\s*\n *+[-*] |\A\s*+\* ")
_ITEM = re.compile(
    r"""(^|[;,，:.]|=[-\d/ ]{1,20}(?=[\ (]))\ *+ [(\[]? ([0-9]{1,2}) [)\]]
    (?=\ ++[^-+*/^=)x\n] | [^\W\dx] | [0-9][^=\n]{1,30}=)""",
    re.MULTILINE | re.VERBOSE,
)
_TABLE_ROW = re.compile(r"^ *+\|.*", re.MULTILINE)
_HEADING = re.compile(
    r"^[ #]*+(?:[-*_=]{3,}+ *+$|>|(?:[0-9]{1,2}(?:\.?\)|\.)|[a-h]\)) ++(?![-+*/^=)x]))"
    rf"|{any_of('heading')} ?[0-9]{{1,2}}(?: *+:|[.)] | ++[-—] | ++(?=[0-9(]))",
    re.MULTILINE | re.IGNORECASE,
)


def plain_notation(text: str, question: Question, *, is_prose: bool = False) -> str:
    r"""
    >>> from make24_engine.game.rules import Rules
    >>> plain_notation(r"\frac{８}{3−\frac83}×2² = 1{,}000", Question((), 24, Rules()))
    '((8)/(3-((8)/(3))))*2^(2) = 1000'
    """
    has_points = "dot" in question.rules.operators
    text = _EMPHASIS.sub(_unemphasised, with_tildes(text) if has_points else text)
    if "frac" in text:
        text = _SHORT_FRACTION.sub(_braced, text)
    closers: list[str] = []
    text = _MARKUP.sub(lambda markup: _plain(markup, closers), text)
    if has_points:
        text = with_points_attached(text)
    if is_prose:
        text = _without_lists(text, question)
    return _with_numbers_joined(text, question) if _NUMBER_IN_PARTS.search(text) else text


def _without_lists(text: str, question: Question) -> str:
    """A semicolon stands for each bullet, numbering and table bar, lest it pass for mathematics."""
    due = 1

    def numbering(item: re.Match[str]) -> str:
        nonlocal due
        if int(item[2]) not in (1, due):
            return item[0]
        due = int(item[2]) + 1
        return f"{item[1]}; "

    if any("---" in row for row in _TABLE_ROW.findall(text)):
        text = _TABLE_ROW.sub(lambda row: row[0].replace("|", ";"), text)
    # A dash that opens a line is a minus, unless it is plainly a bullet.
    unlisted, bullets = _BULLET.subn("; ", text)
    text = _LONE_BULLET.sub(":; ", unlisted if bullets > 1 else text)
    if 1 not in question.hand or len(_ITEM.findall(text)) > 1:
        text = _ITEM.sub(numbering, text)
    return _HEADING.sub("; ", text)


def _unemphasised(emphasis: re.Match[str]) -> str:
    """Emphasis does not end inside a bracket that it opened, as in *1+(7*)."""
    if emphasis[2].count("(") > emphasis[2].count(")"):
        return emphasis[0]
    return f" {_EMPHASIS.sub(_unemphasised, emphasis[2])} "


def _braced(fraction: re.Match[str]) -> str:
    """A fraction of two numbers, which may lack braces. After a number, it makes a mixed one."""
    top, bottom = fraction[2].strip("{}"), fraction[3].strip("{}")
    return rf"\frac{{{top}}}{{{bottom}}}" if fraction["mixed"] is None else f" {top}/{bottom}"


def _plain(markup: re.Match[str], closers: list[str]) -> str:
    """`closers` holds what the closing brace of each open group will become."""

    def opened(opener: str = "{", closer: str = "}") -> str:
        closers.append(closer)
        return opener

    if command := markup["command"]:
        if markup["argument"] and command in _BRACES:
            return opened(*_BRACES[command])
        is_unknown = command in (r"\begin", r"\end") and "}" not in markup[0]
        plain = command if is_unknown else _PLAIN.get(command, command)
        return plain + opened() if markup["argument"] else plain
    if markup["closer"]:
        plain = closers.pop() if closers else "}"
        if markup[0] == "}":
            return plain
        return plain + (opened("(", "))") if plain == _END_OF_NUMERATOR else opened())
    if markup["tag"]:
        return _PLAIN.get(markup[0].lower().replace(" ", ""), "\n")
    return opened() if markup[0] == "{" else _plain_symbol(markup[0])


@lru_cache(maxsize=4096)
def _plain_symbol(symbol: str) -> str:
    """NFKC alone would not do: it turns ² into a digit, and ½ into two."""
    if symbol in _PLAIN:
        return _PLAIN[symbol]
    compatible, category = unicodedata.normalize("NFKC", symbol), unicodedata.category(symbol[0])
    if symbol[0] in "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾":
        return f"^({compatible.replace('−', '-')})"
    if symbol[0] == "\x1b":
        return ""  # A terminal's colour.
    if category == "Nd":
        return str(unicodedata.decimal(symbol))
    if "！" <= symbol <= "～" or category in ("Lu", "Ll"):
        return compatible
    return {"Cf": "", "Cc": " ", "Zs": " ", "Cs": "\ufffd"}.get(category, symbol)


def _with_numbers_joined(text: str, question: Question) -> str:
    """2,500 and 4 4/5 may each be two numbers. What else the reply and the puzzle hold decides."""
    known = {str(abs(number)) for number in (*question.hand, question.target)}
    marks: set[str] = set()

    def read(number: re.Match[str]) -> str:
        joined, mark = _joined(number), number["mark"]
        if mark == "." and "dot" in question.rules.operators:
            return number[0]
        step = text[max(number.start() - 80, 0) : number.start()].rpartition("\n")[2]
        is_result = step.rstrip(" -").endswith("=")
        if is_result and number["operator"]:
            known.add(number["first"])  # It may end one step, and what follows start the next.
        if mark == ".":
            # With no division, power or decimal before it, a result has no decimals.
            is_whole = is_result and {*"/^."}.isdisjoint(step.replace(". ", ""))
            is_one = is_whole or mark in marks
        else:
            has_strange_part = mark is not None and not known >= {*number[0].split(mark)}
            is_one = has_strange_part or (is_result and not number["operator"])
        if not (is_one or joined in known):
            return number[0]
        known.add(joined)
        marks.add(mark)
        return joined

    return _NUMBER.sub(read, text)


def _joined(number: re.Match[str]) -> str:
    first = number["first"]
    if number["thousands"] and len(first) <= 3 and first[0] != "0":
        return number[0].replace(number["mark"], "")
    if number["top"] and (part := Fraction(int(number["top"]), int(number["bottom"]))) < 1:
        return f"({int(first) + part})"
    return number[0]
