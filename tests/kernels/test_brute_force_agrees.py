"""The door and the Python solver against a brute force, on seeded random mixes of all the rules."""

from fractions import Fraction
from itertools import count

import pytest

import brute_force
from make24_engine import solve as door
from make24_engine.game.clock import Clock
from make24_engine.game.rules import Rules
from make24_engine.game.search import Search
from make24_engine.game.solver import Solver
from make24_engine.progress import Progress
from random_games import OPERATORS, POOLS, random_games, seeds

HUGE = [1, 2, 19, 3 * 10**9, 2**32, 10**18 - 1, 10**18]
QUIET = Progress(False)


def some_targets(made, chance):
    """A few that the hand makes, most of them small, and a few that it may not."""
    makes = sorted((target for target in made if abs(target) <= brute_force.LIMIT), key=abs)
    chosen = chance.choices(makes[:40], k=3) + chance.choices(makes, k=1) if makes else []
    return sorted({*chosen, chance.randint(-3, 3), chance.randint(-30, 30)})


def read_back(text, hand, target, rules):
    trees = brute_force.readings(text, hand, target, rules)
    assert trees, f"{text} does not make {target} from {hand} under {rules}"
    return trees


def assert_answer(text, hand, target, rules, made):
    """A solution is there if the brute force has one, and is as good as its best."""
    puzzle = f"{hand} to {target} under {rules}: {text}"
    if text is None:
        assert target not in made, puzzle
        return
    trees = read_back(text, hand, target, rules)
    if not any(map(brute_force.passes_the_limit, trees)):
        assert min(map(brute_force.merit, trees)) == made[target], puzzle


def class_of(tree):
    return brute_force.class_of(brute_force.form(tree))


def assert_listing(texts, hand, target, rules):
    """One text for each class, best first. A text such as 2/(8/3) may stand for two."""
    puzzle = f"{hand} to {target} under {rules}: {texts}"
    best = {}
    for tree in brute_force.solutions(hand, target, rules):
        kind, merit = class_of(tree), brute_force.merit(tree)
        best[kind] = min(best.get(kind, merit), merit)
    readings = [read_back(text, hand, target, rules) for text in texts]
    classes = [set(map(class_of, trees)) for trees in readings]
    assert len(set(texts)) == len(texts), puzzle
    assert set().union(*classes) >= set(best), puzzle
    if all(len(kinds) == 1 for kinds in classes):
        merits = [min(map(brute_force.merit, trees)) for trees in readings]
        assert len(set().union(*classes)) == len(texts), puzzle
        assert merits == sorted(merits), puzzle
        for (kind,), merit, trees in zip(classes, merits, readings, strict=True):
            assert best.get(kind) == merit or brute_force.passes_the_limit(trees[0]), puzzle


@seeds(6, 60)
@pytest.mark.slow_after(2)
def test_one_solution(seed):
    for hand, rules, chance in random_games(seed, [*POOLS, HUGE]):
        made = brute_force.made(hand, rules)
        targets = some_targets(made, chance)
        search = Search(rules, table_size=chance.choice([1, 2, 3]))
        puzzles = [(hand, target) for target in targets]
        answers = door.first_solutions(puzzles, rules, timeout=None, progress=QUIET)
        for target, (solvable, text) in zip(targets, answers, strict=True):
            assert solvable == (text is not None)
            found = search.solution(hand, target)
            for each in (
                text,
                door.one_solution(hand, target, rules, Clock()),
                found and str(found),
            ):
                assert_answer(each, hand, target, rules, made)


@seeds(6, 60)
@pytest.mark.slow
def test_distinct_solutions(seed):
    for hand, rules, chance in random_games(seed):
        solver = Solver(rules, table_size=chance.choice([1, 2, 3]))
        for target in some_targets(brute_force.made(hand, rules), chance):
            texts = door.distinct_solutions(hand, target, rules, Clock()).solutions
            assert texts == list(map(str, solver.distinct(hand, target))), (hand, target, rules)
            assert_listing(texts, hand, target, rules)


@seeds(2, 20)
@pytest.mark.slow_after(1)
def test_every_form_is_a_solution_and_the_distinct_ones_are_among_them(seed):
    for hand, rules, chance in random_games(seed):
        for target in some_targets(brute_force.made(hand, rules), chance):
            forms = door.all_forms(hand, target, rules, Clock())
            distinct = door.distinct_solutions(hand, target, rules, Clock()).solutions
            assert len(set(forms)) == len(forms), (hand, target, rules)
            assert set(forms) >= set(distinct), (hand, target, rules)
            for text in forms:
                read_back(text, hand, target, rules)


@seeds(3, 30)
@pytest.mark.slow_after(1)
def test_closest(seed):
    for hand, rules, chance in random_games(seed):
        made = brute_force.made(hand, rules)
        for target in (0, chance.randint(-40, 40), chance.randint(-2000, 2000)):
            nearest = min(made, key=lambda value: (abs(value - target), value), default=None)
            value, text = door.closest(hand, target, rules, Clock()) or (None, None)
            assert value == nearest, (hand, target, rules)
            if text:
                assert_answer(text, hand, value, rules, made)


@seeds(3, 30)
@pytest.mark.slow_after(1)
def test_reach(seed):
    for hand, rules, chance in random_games(seed):
        made = brute_force.made(hand, rules)
        everything = list(door.reach(hand, None, rules, Clock(), QUIET))
        listed = [target for target, _, _ in everything]
        assert listed == sorted(set(listed)) and all(target > 0 for target in listed)
        assert set(listed) >= {target for target in made if target > 0}, (hand, rules)
        targets = some_targets(made, chance)
        asked = list(door.reach(hand, targets, rules, Clock(), QUIET))
        assert [target for target, _, _ in asked] == targets
        for target, solvable, text in everything + asked:
            assert solvable == (text is not None)
            assert_answer(text, hand, target, rules, made)
        missing = next(target for target in count(1) if target not in made)
        assert door.least_missing(hand, rules, Clock(), QUIET) == missing, (hand, rules)


@seeds(2, 20)
def test_one_more_operator_never_makes_a_solvable_puzzle_unsolvable(seed):
    for hand, rules, chance in random_games(seed, [*POOLS, HUGE, HUGE, HUGE]):
        targets = some_targets(brute_force.made(hand, rules), chance)
        solvable = [each for each in targets if door.one_solution(hand, each, rules, Clock())]
        for op in OPERATORS:
            wider = rules.changed(ops=f"{rules.ops},{op}")
            for target in solvable:
                assert door.one_solution(hand, target, wider, Clock()), (hand, target, wider)


@pytest.mark.parametrize("op", ["^", "fact"])
def test_a_step_past_the_bound_is_kept_where_plain_arithmetic_needs_it(op):
    hand = (10**18 - 1, 10**18 - 1, 10**18 - 2, 10**18)
    rules = Rules(ops=f"-*,{op}", ordered=True)
    read_back(door.one_solution(hand, 1, rules, Clock()), hand, 1, rules)


@pytest.mark.parametrize(
    ("text", "hand", "target", "rules", "fair"),
    [
        ("44/44", (4, 4, 4, 4), 1, Rules(ops="/,join"), True),
        ("44/44", (4, 4, 4, 4), 1, Rules(), False),
        ("109", (9, 10), 109, Rules(ops="join"), True),
        ("109", (9, 10), 109, Rules(ops="join", ordered=True), False),
        ("-2^2", (2, 2), -4, Rules(ops="^,neg"), True),
        ("(-2)^2", (2, 2), 4, Rules(ops="^-"), False),
        ("(-2)^2", (-2, 2), 4, Rules(ops="^"), True),
        ("(3!)!", (3,), 720, Rules(ops="fact"), True),
        ("3!!", (3,), 720, Rules(ops="fact,dfact"), False),
        ("6!!", (6,), 48, Rules(ops="dfact"), True),
        ("4/.4~", (4, 4), 9, Rules(ops="/,dot,recur"), True),
        ("4/.4~", (4, 4), 9, Rules(ops="/,dot"), False),
        ("4/.4", (4, 4), 10, Rules(ops="/,dot", whole=True), False),
        ("2/.02", (0, 2, 2), 100, Rules(ops="/,dot,join"), True),
        ("2/.02", (2, 2), 100, Rules(ops="/,dot,join"), False),
        ("13/1.3", (13, 13), 10, Rules(ops="/,dot,join"), False),
        ("sqrt(1/4)*2", (1, 2, 4), 1, Rules(ops="*/,sqrt"), True),
        ("sqrt(1/4)*2", (1, 2, 4), 1, Rules(ops="*/,sqrt", whole=True), False),
        ("(8/3)*3", (Fraction(8, 3), 3), 8, Rules(ops="*", whole=True), True),
        ("3-1", (3, 2, 1), 2, Rules(ordered=True, subsets=True), True),
        ("3-1", (1, 2, 3), 2, Rules(ordered=True, subsets=True), False),
    ],
)
def test_the_brute_force_reads_fairly(text, hand, target, rules, fair):
    assert bool(brute_force.readings(text, hand, target, rules)) == fair
