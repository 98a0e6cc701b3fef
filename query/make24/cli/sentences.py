"""`--why`, for people to read."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from make24.solving.why import CLOSEST, SWAPS, Loosening, Stock, Why
from make24_engine.ranges import numbers_text


def why_sentences(
    why: Why, target: int, loosenings: Sequence[Loosening], stock: Stock
) -> Iterator[str]:
    """All but the closest value itself, which `solve` shows as `--closest` does."""
    if CLOSEST in why.undecided:
        yield "How near it comes is undecided."
    elif why.closest is None:
        yield "It makes no whole number at all."
    examples = dict(why.rescues)
    in_vain = []
    for word, wording, _ in loosenings:
        if word in examples:
            yield f"If you may {wording} ({word}): {examples[word]} = {target}"
        elif word not in why.undecided:
            in_vain.append(word)
    if in_vain:
        yield f"It stays unsolvable with {_one_of(in_vain)}."
    if undecided := why.undecided_loosenings:
        yield f"With {_one_of(undecided)}, it is undecided."
    for card, group in groupby(why.swaps or (), key=lambda swap: swap[0]):
        others = [other for _, other in group]
        choice = _one_of(numbers_text(others).split(","))
        which = f", say {others[0]}" if len(others) > 1 else ""
        yield f"If you swap {card} for {choice}{which}: {examples[card, others[0]]} = {target}"
    if SWAPS in why.undecided:
        yield f"Whether any {'other ' if why.swaps else ''}swap of one card helps is undecided."
    elif not why.swaps:
        yield f"No swap of one card for another of {numbers_text(list(stock))} helps."


def _one_of(words: Sequence[str]) -> str:
    """
    >>> _one_of(["pow"]), _one_of(["pow", "neg", "join"])
    ('pow', 'pow, neg or join')
    """
    *others, last = words
    return f"{', '.join(others)} or {last}" if others else last
