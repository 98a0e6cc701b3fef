"""LaTeX as plain notation. A command that is not known stays, so that its answer is rejected."""

import re

# Control characters stand for what has been recognised. `notation` clears them from users' text.
BOX, END_BOX = "\x03", "\x04"
ORNAMENT = "\x0e"
"""A tick or an emoji, which may stand beside an expression but not inside it."""

_SPACES = "left right big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr displaystyle quad qquad"
_COMMANDS = dict.fromkeys([*_SPACES.split(), *"()[],;:! "], " ") | {
    "times": "*",
    "cdot": "*",
    "ast": "*",
    "div": " / ",
    "approx": "=",
    "ne": "≠",
    "neq": "≠",
    "checkmark": ORNAMENT,
    "\\": "\n",
    "{": "[",
    "}": "]",
    "*": "*",
}
_COMMANDS |= dict.fromkeys(["to", "rightarrow", "Rightarrow", "implies", "therefore"], "->")

# What a command's opening and closing braces become.
_FONTS = "text textbf textit textrm texttt mathrm mathbf mathit mathtt boldsymbol mbox"
_BRACES = dict.fromkeys(_FONTS.split(), (" ", " "))
_BRACES |= dict.fromkeys(["boxed", "fbox"], (f"\n{BOX}", f"{END_BOX}\n"))
_BRACES |= dict.fromkeys(["frac", "dfrac", "tfrac", "cfrac"], ("((", ")/"))
_BRACES["sqrt"] = (" sqrt(", ")")
_DENOMINATOR = ("(", "))")

_ESCAPED_TWICE = re.compile(r"\\\\(?=[a-z]{3}|[()\]]|\[(?![0-9]+[a-z]))")
_LAYOUT = re.compile(r"\\(?:begin|end)\{(?:align|equation|gather|split)[a-z*]{0,3}\}")
_BARE_ARGUMENTS = re.compile(r"(\\[dtc]?frac) *+(?:([0-9])|\{([0-9]++)\}) *+([0-9]|\{[0-9]++\})")
_MIXED_NUMBER = re.compile(r"(?<=[0-9]) *+\\[dtc]?frac\{([0-9]++)\}\{([0-9]++)\}")
_PIECE = re.compile(r"\\([A-Za-z]++|.)( *+\{)?|\}( *+\{)?|\{")


def without_latex(text: str) -> str:
    r"""
    >>> without_latex(r"\frac{8}{3-\frac83}\cdot1")
    '((8)/(3-((8)/(3))))*1'
    """
    text = _LAYOUT.sub("\n", _ESCAPED_TWICE.sub(r"\\", text)).replace("&=", "=")
    text = _BARE_ARGUMENTS.sub(lambda m: f"{m[1]}{{{m[2] or m[3]}}}{{{m[4].strip('{}')}}}", text)
    # 2\frac{1}{3} is a mixed number, not a product.
    text = _MIXED_NUMBER.sub(r" \1/\2", text)
    closers: list[str] = []

    def opened(braces: tuple[str, str]) -> str:
        closers.append(braces[1])
        return braces[0]

    def plain(piece: re.Match[str]) -> str:
        command, argument, next_group = piece.groups()
        if argument and command in _BRACES:
            return opened(_BRACES[command])
        if command:
            text = _COMMANDS.get(command, f"\\{command}")
            opens_group = bool(argument)
        elif piece[0] == "{":
            text = ""
            opens_group = True
        else:
            text = closers.pop() if closers else "}"
            opens_group = bool(next_group)
        if not opens_group:
            return text
        ends_numerator = text == ")/"
        return text + opened(_DENOMINATOR if ends_numerator else ("{", "}"))

    return _PIECE.sub(plain, text)
