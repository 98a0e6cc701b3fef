"""The kernels, the Python solvers and a brute force, on seeded random games."""

import random
import re
from itertools import combinations

import pyarrow as pa
import pytest

import brute_force
import make24
from make24_engine.builder.kernel_rows import KernelRows
from make24_engine.builder.loose import first_solutions
from make24_engine.builder.plan import kernel_options, kernels_are_exact, make_plan, python_plan
from make24_engine.builder.python_rows import python_batches
from make24_engine.builder.table_files import write_tables
from make24_engine.format.schema import stored_columns
from make24_engine.game.rules import Rules
from make24_engine.game.search import Search
from make24_engine.game.solver import Solver
from make24_engine.progress import Progress
from make24_engine.spec import deck_of, make_spec

ALL_OPS = ["".join(ops) for size in range(1, 6) for ops in combinations("+-*/^", size)]
UNSIGNED_OPS = [ops for ops in ALL_OPS if not Rules(ops=ops).signed]
HUGE = [3 * 10**9, 2**32, 10**18 - 1, 10**18]


def random_rules(chance, ops):
    return Rules(ops=ops, whole=chance.random() < 0.3, subsets=chance.random() < 0.3)


def random_puzzles(chance, rules, count):
    for _ in range(count):
        pool = chance.choice([range(4), range(10), range(1, 14), [0, 1, 2, *HUGE]])
        hand = tuple(sorted(chance.choices(pool, k=chance.choice([1, 2, 3, 4, 4, 4]))))
        order = tuple(chance.sample(hand, len(hand)))
        made = [int(tree[0]) for tree in brute_force._trees(order, rules.ops, False)]
        for target in (chance.randint(-3, 3), chance.randint(-24, 24), chance.choice(made or [0])):
            yield hand, target


def assert_well_written(text, rules):
    """No bracket can go without changing the steps, and forward members come first."""
    tree = brute_force.read(text)
    for _, op, left, right in brute_force.steps_of(tree):
        for forward, inverse in ("+-", "*/"):
            if forward in rules.ops and op in (forward, inverse):
                assert right[1] not in (forward, inverse), text
                assert not (op == forward and left[1] == inverse), text
        if not rules.signed and tree[0] >= 0:
            assert min(left[0], right[0]) >= 0, text
    opened = []
    for bracket in re.finditer(r"[()]", text):
        if bracket[0] == "(":
            opened.append(bracket.start())
            continue
        start, end = opened.pop(), bracket.start()
        bare = text[:start] + text[start + 1 : end] + text[end + 1 :]
        assert brute_force.read(bare) != tree, text


@pytest.mark.parametrize("ops", ALL_OPS)
def test_search_matches_brute_force(ops):
    chance = random.Random(ops)
    for _ in range(4):
        rules = random_rules(chance, ops)
        search = Search(rules, table_size=chance.choice([1, 2, 3]))
        for hand, target in random_puzzles(chance, rules, 4):
            expected, found = (
                brute_force.solutions(hand, target, rules),
                search.solution(hand, target),
            )
            assert bool(found) == bool(expected), (hand, target, rules)
            if found:
                tree = brute_force.read(str(found))
                assert brute_force.obeys(tree, hand, target, rules)
                assert brute_force.merit(tree) == min(map(brute_force.merit, expected))
                assert_well_written(str(found), rules)


@pytest.mark.parametrize("ops", UNSIGNED_OPS * 2 + ["+-*/"] * 4)
def test_distinct_solutions_match_brute_force(ops, request):
    chance = random.Random(request.node.name)
    rules = random_rules(chance, ops)
    solver = Solver(rules, table_size=chance.choice([1, 2, 3]))
    for hand, target in random_puzzles(chance, rules, 12):
        expected = brute_force.solutions(hand, target, rules)
        texts = list(map(str, solver.distinct(hand, target)))
        trees = list(map(brute_force.read, texts))
        classes = {brute_force.class_of(brute_force.form(tree)) for tree in expected}
        assert sorted(brute_force.class_of(brute_force.form(t)) for t in trees) == sorted(classes)
        assert all(brute_force.obeys(tree, hand, target, rules) for tree in trees)
        merits = list(map(brute_force.merit, trees))
        assert merits == sorted(merits)
        assert merits[:1] == sorted(map(brute_force.merit, expected))[:1]
        for text in texts:
            assert_well_written(text, rules)
        if 0 not in hand and target > 0 and len(set(hand)) == len(hand):
            forms = {brute_force.reversal_free(brute_force.form(tree)) for tree in expected}
            assert len(solver.forms(hand, target)) == len(forms), (hand, target, rules)


@pytest.mark.parametrize("ops", ["+-*/", "*/", "-/", "+-*/^"])
def test_closest_matches_brute_force(ops):
    chance = random.Random(ops)
    rules = random_rules(chance, ops)
    for _ in range(10):
        hand, target = tuple(sorted(chance.choices(range(1, 9), k=3))), chance.randint(-20, 90)
        found = Search(rules).closest(hand, target)
        if found:
            distance = abs(found.value - target)
            nearer = range(target - distance + (found.value <= target), target + distance)
            assert not any(brute_force.solutions(hand, each, rules) for each in nearer)
            assert brute_force.obeys(brute_force.read(str(found)), hand, found.value, rules)
        else:
            assert not any(brute_force.solutions(hand, each, rules) for each in range(600))


def random_spec(chance, solutions):
    size = chance.choice([1, 2, 3, 3, 4, 4, 4, 5, 5, 6])
    pool = chance.choice([range(4), range(14), range(1, 14), [0, 1, 2, 50, 99, 100]])
    values = chance.sample(pool, 2 if size > 4 else 4)
    deck = ",".join(f"{value}x{chance.randint(size // 2 + 1, 4)}" for value in values)
    cards = chance.choice([{"range": values}, {"deck": deck}])
    targets = chance.sample(range(chance.choice([-12, 0, 0]), 30), 3 if size > 4 else 12)
    rules = random_rules(chance, chance.choice(UNSIGNED_OPS + ["+-*/"] * 12))
    return make_spec(size=size, targets=targets, solutions=solutions, **cards, **vars(rules))


def rows_of(batches, spec):
    rows = {dataset: [] for dataset in stored_columns(spec.solutions)}
    for dataset, columns in batches:
        names = list(stored_columns(spec.solutions)[dataset])
        rows[dataset] += pa.table(columns).select(names).to_pylist()
    return rows


def assert_kernels_agree(spec, folder, options=None):
    assert kernels_are_exact(spec)
    hand_ids = range(spec.hands)
    expected = rows_of(python_batches(python_plan(spec), hand_ids), spec)
    for index, plan in enumerate(options or kernel_options(spec)):
        write_tables(plan, folder / str(index))
        found = rows_of(KernelRows(plan, folder / str(index)).batches(hand_ids), spec)
        if spec.solutions == "all":
            assert found == expected, plan
            continue
        assert found["hands"] == expected["hands"]
        for row, twin in zip(found["puzzles"], expected["puzzles"], strict=True):
            assert row | {"solution": None} == twin | {"solution": None}, plan
            if row["solvable"]:
                hand = deck_of(spec).hand(row["hand_id"])
                assert_as_good(row["solution"], twin["solution"], hand, row["target"], spec.rules)


def assert_as_good(text, twin, hand, target, rules):
    tree = brute_force.read(text)
    assert brute_force.obeys(tree, hand, target, rules), text
    assert brute_force.merit(tree) == brute_force.merit(brute_force.read(twin)), text
    assert_well_written(text, rules)


@pytest.mark.parametrize("solutions", ["all", "one"])
@pytest.mark.parametrize("seed", range(40))
def test_kernels_match_python(seed, solutions, tmp_path):
    assert_kernels_agree(random_spec(random.Random(seed), solutions), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("solutions", ["all", "one"])
@pytest.mark.parametrize("seed", range(40, 300))
def test_kernels_match_python_on_many_more(seed, solutions, tmp_path):
    assert_kernels_agree(random_spec(random.Random(seed), solutions), tmp_path)


@pytest.mark.parametrize(
    "flags",
    [
        {"size": 6, "deck": "2,3,4,6,8,12", "targets": "-24,0,1,24"},
        {"size": 4, "range": "0..7", "targets": "0,1"},
        {"size": 4, "deck": "2,3,4,5,6,9,13", "targets": "0,1", "subsets": True},
        {"size": 5, "deck": "0,2,3,5,7,11", "targets": "-1..1"},
        {"size": 7, "deck": "1,2x2,3,5,7,11", "targets": "997"},
        {"size": 8, "deck": "1x3,2x3,3x2", "targets": "150"},
        {"size": 7, "deck": "0,1x2,2x2,7,13", "targets": "-5..5,200..210", "solutions": "one"},
        {"size": 8, "deck": "1x4,2x2,5,9", "targets": "0,301..304", "solutions": "one"},
        # Just within the bound on exact doubles, where cross products pass 2^53.
        {"size": 3, "range": "99998..100001", "targets": "-1..3"},
        {"size": 4, "range": "6001..6003", "targets": "0..2", "solutions": "one"},
        {"size": 2, "range": "1,40000", "targets": "1..3,39999..40001,80000", "solutions": "one"},
    ],
    ids=str,
)
def test_kernels_match_python_at_the_edges(flags, tmp_path):
    assert_kernels_agree(make_spec(**flags), tmp_path)


@pytest.mark.parametrize("ops", UNSIGNED_OPS)
def test_loose_puzzles_on_the_kernels_match_python(ops):
    chance = random.Random(ops)
    rules = random_rules(chance, ops)
    puzzles = list(random_puzzles(chance, rules, 30))
    puzzles += [(tuple(sorted(chance.choices(range(9), k=k))), 24) for k in (5, 6, 7, 8, 9)]
    answers = first_solutions(puzzles, rules, timeout=None, progress=Progress(False), compiled=True)
    for (hand, target), (solvable, text) in zip(puzzles, answers, strict=True):
        twin = Search(rules).solution(hand, target)
        assert solvable == bool(twin)
        if twin:
            assert_as_good(text, str(twin), hand, target, rules)


def test_cards_that_overflow_int64_go_to_the_exact_solver(tmp_path):
    flags = {"size": 3, "range": [1, *HUGE], "targets": [-1, 0, 1, 10**18]}
    assert not make_plan(make_spec(range=range(10**6, 10**6 + 60))).compiled
    with make24.build(out=tmp_path / "huge", progress=False, **flags) as db:
        rows = db.sql("select cards, target, solvable, solution from puzzles").fetchall()
    assert len(rows) == 35 * 4
    for cards, target, solvable, text in rows:
        assert solvable == bool(brute_force.solutions(cards, target, Rules()))
        assert not solvable or brute_force.obeys(brute_force.read(text), cards, target, Rules())
