"""The forks in a build. Each choice has two or more ways, and a path is the ways that it takes."""

from functools import cache
from itertools import combinations, product

import numpy as np

from make24_engine.builder.plan import make_plan
from make24_engine.driver.decks import deck_engine
from make24_engine.driver.engine import NumberKind
from make24_engine.driver.method import kind_for
from make24_engine.game.rules import FOUR_OPS, Rules
from make24_engine.kernels.tables import fill
from make24_engine.spec import deck_of

_WIDER = ["power", "unary", "double factorial", "join", "point", "recurring digit"]

CHOICES = [
    # What the spec asks for.
    ["up to three cards", "four cards", "five cards or more"],
    ["range", "deck"],
    ["natural cards", "cards of both signs"],
    ["a zero", "no zero"],
    ["whole", "not whole"],
    ["subsets", "all cards"],
    ["ordered", "any order"],
    ["the four operators", "fewer operators", "minus without plus", *_WIDER],
    ["one target", "many targets"],
    ["a negative target", "no negative target"],
    # What the engine makes of it.
    ["narrow", "wide"],
    ["small numbers", "large numbers"],
    ["negative steps in no hand", "negative steps in some hands", "negative steps in every hand"],
    ["shared tables", "own tables"],
    ["tables for all cards but one", "smaller tables"],
    ["tables of fractions", "no tables of fractions"],
    ["sweep alone", "sweep and search", "no sweep"],
    ["sifted", "not sifted"],
    ["joined", "not joined"],
]

_SIGNED_RULES = ["ordered", "minus without plus", *_WIDER]
_NEED_WIDE = ["cards of both signs", "large numbers", *_SIGNED_RULES]
_NEGATIVE_STEPS = ["negative steps in some hands", "negative steps in every hand"]
_TABLES = ["shared tables", "own tables", "tables for all cards but one", "smaller tables"]
_FRACTIONS = ["tables of fractions", "no tables of fractions"]
_SEARCHES = ["sweep alone", "sweep and search", "no sweep", "sifted", "not sifted"]

# No build takes a way from each list of a row.
IMPOSSIBLE = {
    "The narrow kernels take only small natural cards, under rules that need no negative step": (
        ["narrow"],
        _NEED_WIDE,
    ),
    "Only the narrow kernels sift, or sweep alone": (
        ["sifted", "sweep alone"],
        ["wide", *_NEED_WIDE],
    ),
    "Sifting is for one target, made of all of three or four cards": (
        ["sifted"],
        ["many targets", "subsets", "five cards or more"],
    ),
    "A join is for four or five natural cards, all used, under the four operators": (
        ["joined"],
        [
            *("up to three cards", "subsets", "fewer operators", "a negative target", "wide"),
            *_NEED_WIDE,
            *_NEGATIVE_STEPS,
        ],
    ),
    "A join is for fewer targets than a sweep alone": (["joined"], ["sweep alone"]),
    "A join leaves nothing to do at depth none": (
        ["depth none"],
        ["joined"],
        [*_TABLES, *_FRACTIONS, *_SEARCHES, "negative steps in no hand"],
    ),
    "A sweep finds one solution each for many targets": (
        ["sweep alone", "sweep and search"],
        ["depth all", "one target", "sifted"],
    ),
    "What smaller tables miss must be searched for": (["sweep alone"], ["smaller tables"]),
    "A whole step is neither a fraction nor negative": (
        ["whole"],
        ["tables of fractions", *_NEGATIVE_STEPS],
    ),
    "Hands differ in their steps only at depth all, and only by their cards' signs": (
        ["negative steps in some hands"],
        ["depth one", "depth none", "natural cards", *_SIGNED_RULES],
    ),
    "At depth all, a negative target needs no negative steps, and all else that does is wide": (
        ["depth all"],
        _NEGATIVE_STEPS,
        ["narrow", "sifted"],
    ),
    "At depth all, only --whole keeps fractions out of tables": (
        ["depth all"],
        ["not whole", *_NEGATIVE_STEPS],
        ["no tables of fractions"],
    ),
}

_PROBED_HANDS = 6


def crossings(depth):
    """Each pair of ways of two choices, with the depth, since each depth has its own code."""
    return [
        {f"depth {depth}", *pair}
        for one, other in combinations(CHOICES, 2)
        for pair in product(one, other)
    ]


def is_possible(ways):
    return not any(all(ways & {*each} for each in lists) for lists in IMPOSSIBLE.values())


@cache
def path_of(spec):
    """The ways that a build takes: those of `CHOICES`, and a few that are too rare to cross."""
    plan = make_plan(spec)
    if plan.method is None:
        return frozenset(["no kernels"])  # It must not count as a test of any pair.
    if plan.method.joins and spec.solutions == "none":
        return frozenset([*_asked(spec), "joined", "narrow", "small numbers"])
    return frozenset([*_asked(spec), *_planned(plan), *_observed(plan), _negative_steps(plan)])


def _asked(spec):
    values, targets = deck_of(spec).values, spec.target_values
    yield f"depth {spec.solutions}"
    if spec.size <= 3:
        yield "up to three cards"
    else:
        yield "four cards" if spec.size == 4 else "five cards or more"
    yield "range" if spec.range else "deck"
    if values[0] >= 0:
        yield "natural cards"
    elif values[-1] > 0:
        yield "cards of both signs"
    yield "a zero" if 0 in values else "no zero"
    yield "whole" if spec.whole else "not whole"
    yield "subsets" if spec.subsets else "all cards"
    yield "ordered" if spec.ordered else "any order"
    yield from _operators(spec.rules)
    yield "one target" if len(targets) == 1 else "many targets"
    yield "a negative target" if targets[0] < 0 else "no negative target"


def _operators(rules):
    if rules.operators == FOUR_OPS:
        yield "the four operators"
    elif {*rules.operators} < {*FOUR_OPS}:
        yield "minus without plus" if Rules(ops=rules.ops).signed else "fewer operators"
    if "^" in rules.operators:
        yield "power"
    if {"fact", "sqrt", "neg"} & {*rules.operators}:
        yield "unary"
    ways = {"dfact": "double factorial", "join": "join", "dot": "point", "recur": "recurring digit"}
    yield from (way for op, way in ways.items() if op in rules.operators)


def _planned(plan):
    spec, method = plan
    yield "wide" if method.wide else "narrow"
    # Numbers are large if their size alone, under the plainest rules, calls for the wide kernels.
    farthest = max(map(abs, spec.target_values))
    by_size = kind_for(deck_of(spec).extremes[0], farthest, Rules(whole=spec.whole))
    yield "small numbers" if by_size is NumberKind.NARROW else "large numbers"
    yield "joined" if method.joins else "not joined"
    yield "shared tables" if method.shared else "own tables"
    if min(method.whole_size, method.fraction_size) >= spec.size - 1:
        yield "tables for all cards but one"
    else:
        yield "smaller tables"
    yield "tables of fractions" if method.fractions else "no tables of fractions"
    if method.whole_size != method.fraction_size:
        yield "tables of two sizes"
    if plan.shards > 1:
        yield "several shards"


def _observed(plan):
    """What is decided only once hands are in play, so the build's engine is run on a few."""
    spec, engine = plan.spec, _lone_engine(plan)
    hands = np.array(deck_of(spec).sample(min(_PROBED_HANDS, spec.hands)), np.int64)
    engine.space.load(hands, np.array(spec.target_values, np.int64), len(spec.target_values))
    engine.solve_rows(None, lambda: None)
    work = engine.work
    if work.sweep.always:
        yield "sweep alone"
    else:
        yield "sweep and search" if work.sweep.made.used else "no sweep"
    yield "sifted" if work.sieve.end else "not sifted"
    if work.declined:
        yield "a hand left to Python"


def _negative_steps(plan):
    """Hands with and without them use different tables for the same cards."""
    deck, engine, allowed = deck_of(plan.spec), _lone_engine(plan), []
    engine.set_table_sizes(1)
    for hand_id in (0, deck.count - 1):
        engine.space.load_hand(deck.hand(hand_id), plan.spec.target_values)
        engine.run(fill)
        allowed.append(engine.work.arithmetic.negatives)
    if all(allowed):
        return "negative steps in every hand"
    return "negative steps in some hands" if any(allowed) else "negative steps in no hand"


def _lone_engine(plan):
    """The build's engine, but that it fills its own tables."""
    return deck_engine(plan.spec, plan.method._replace(shared=False))
