"""Random answers, and a grader for them that shares no code with make24's."""

import ast
import operator
import re
from fractions import Fraction

import make24

OPERATIONS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
FRAMES = [
    "@",
    "Answer: @ = #",
    "# = @",
    "So **@** = #.",
    "<think>1+2 = 3. Impossible?</think>\n<answer>\n@\n</answer>",
    r"Thus $\boxed{@}$.",
    "```\n@\n```",
    "First I tried 1+1 = 2.\nThen @ = #!",
]
STRICT_FRAMES = [
    "<answer>@ = #.</answer>",
    "<answer> # = @ </answer>",
    r"<answer>$@$</answer> So it is \boxed{#}",
    r"<think>\boxed{1}</think> \boxed{\textstyle @}",
]
SPELLINGS = {
    "*": ["*", " * ", "×", " x ", r" \times ", r"\cdot ", "＊"],
    "/": ["/", " / ", "÷", r" \div ", "／"],
    "-": ["-", " - ", "−", " – ", " -\n"],
    "+": ["+", " + ", "＋", " +\n"],
}
BRACKETS = [("(", ")"), ("[", "]"), (r"\left(", r"\right)"), ("（", "）")]
# Each of these changes what an expression means, wherever it is put.
DAMAGE = ["!", "%", "^", "//", "²", "√", "½", "&", "|", "~", "⌊", "@", r"\pi ", "sqrt(", "0.5"]
JUNK = [
    *"0123456789()[]{}+-*/^=.,:;!?\\$`_ \n<>xAKaπ²×−\0\ud800\u200bİſ",
    *["<answer>", "</answer>", r"\boxed{", r"\frac", r"\frac{", "Answer:", "no solution", " if "],
    *["**", " = 24", "8/(3-8/3)", "1/3", " plus ", "mİnus", "tımes", "word ", "- ", "1. ", "≠"],
]


def value(text):
    """By Python's own parser. None if it divides by zero."""

    def worked(node):
        if isinstance(node, ast.Constant):
            return Fraction(node.value)
        return OPERATIONS[type(node.op)](worked(node.left), worked(node.right))

    try:
        return worked(ast.parse(text, mode="eval").body)
    except ZeroDivisionError:
        return None


def expression(rng, cards):
    if len(cards) == 1:
        return str(cards[0])
    cut = rng.randrange(1, len(cards))
    sides = [expression(rng, part) for part in (cards[:cut], cards[cut:])]
    return rng.choice("+-*/").join(f"({s})" if rng.random() < 0.6 else s for s in sides)


def puzzle(rng):
    """Cards, a target, and an expression that makes it."""
    while True:
        cards = [rng.randint(0, 13) for _ in range(rng.randint(3, 6))]
        text = expression(rng, cards)
        if (made := value(text)) is not None and made.denominator == 1:
            return cards, int(made), text


def dressed(rng, text, target, frames=FRAMES):
    spellings = {op: rng.choice(choices) for op, choices in SPELLINGS.items()}
    spellings["("], spellings[")"] = rng.choice(BRACKETS)
    frame = rng.choice(frames)
    if "**" in frame:  # Emphasis does not run over lines.
        spellings = {op: spelling.strip("\n") for op, spelling in spellings.items()}
    written = re.sub(r"//|.", lambda char: spellings.get(char[0], char[0]), text)
    return frame.replace("#", str(target)).replace("@", written)


def try_dressed(rng):
    """However it is written, an expression is correct just when it makes the target."""
    cards, target, text = puzzle(rng)
    if rng.random() < 0.5:
        text = expression(rng, rng.sample(cards, len(cards)))
    answer = dressed(rng, text, target)
    verdict = make24.check(cards, answer, target=target)
    assert verdict.correct == (value(text) == target), (cards, target, answer, verdict)


def try_damaged(rng):
    """A right answer does not pass once something illegal is added to it."""
    cards, target, text = puzzle(rng)
    at = rng.choice([0, len(text), rng.randrange(len(text))])
    answer = dressed(rng, text[:at] + rng.choice(DAMAGE) + text[at:], target)
    assert not make24.check(cards, answer, target=target), (cards, target, answer)


def try_strict(rng):
    """Strict grading passes an expression in any dress, and never once it is damaged."""
    cards, target, text = puzzle(rng)
    at = rng.randint(0, len(text))
    damage = rng.choice(["", rng.choice(DAMAGE)])
    answer = dressed(rng, text[:at] + damage + text[at:], target, STRICT_FRAMES)
    verdict = make24.check(cards, answer, target=target, strict=True)
    assert verdict.correct == (not damage), (cards, target, answer, verdict)


def try_mutated(rng):
    """A slip in a right answer passes only if Python, too, finds that it is still right."""
    cards, target, text = puzzle(rng)
    for _ in range(rng.randint(1, 3)):
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice(["", *"0123456789+-*/() "]) + text[at + rng.randint(0, 1) :]
    if make24.check(cards, f"<answer>{text}</answer>", target=target, strict=rng.random() < 0.5):
        plain = re.sub(r"^(\*+)(.*)\1$", r"\2", text.strip())
        plain = re.sub(r"(?<=[\d)]) *(?=\()|(?<=\)) *(?=\d)", "*", plain)
        assert sorted(map(int, re.findall(r"\d+", text))) == sorted(cards), (cards, text)
        assert value(plain.strip()) == target, (cards, target, text)


def try_junk(rng):
    """Nothing crashes, and on an unsolvable hand nothing passes but saying so."""
    answer = "".join(rng.choices(JUNK, k=rng.randint(1, 30)))
    options = {"subsets": rng.random() < 0.5, "allow_negation": rng.random() < 0.5}
    if rng.random() < 0.3:
        answer, options["strict"] = f"<answer>{answer}</answer>", True
    verdict = make24.check([3, 3, 8, 8], answer, target=1009, **options)
    assert not verdict.correct or verdict.answer == "no solution", answer
    assert verdict.message.isprintable(), answer
    make24.check([3, 3, 8, 8], answer, ops="+-*/^", **options)


TRIALS = [try_dressed, try_damaged, try_strict, try_mutated, try_junk]


HAND = [3, 3, 8, 8]
RIGHT = "8/(3-8/3)"


def reason(answer, cards=HAND, **options):
    return make24.check(cards, answer, **options).reason
