"""The kernels against the Python solver, on seeded random games, by every method of building."""

import random
import re
from itertools import combinations

import pyarrow as pa
import pytest

import brute_force
import make24
from make24_engine.builder.plan import Plan, make_plan
from make24_engine.builder.shards import shard_rows, solver_for
from make24_engine.format.schema import stored_columns
from make24_engine.game.rules import Rules
from make24_engine.game.search import THRIFTY_CARDS, Search
from make24_engine.progress import Progress
from make24_engine.solve import first_solutions, has_kernels, write_tables
from make24_engine.spec import deck_of, make_spec
from random_games import OPERATORS

ALL_OPS = ["".join(ops) for size in range(1, 5) for ops in combinations("+-*/", size)]
UNSIGNED_OPS = [ops for ops in ALL_OPS if not Rules(ops=ops).signed]
HUGE = [3 * 10**9, 2**32, 10**18 - 1, 10**18]


def slow(flags):
    return pytest.param(flags, marks=pytest.mark.slow)


def random_spec(chance, solutions, *, wide):
    size = chance.choice([1, 2, 3, 3, 3, 4, 4] if wide else [1, 2, 3, 3, 4, 4, 4, 5, 5, 6])
    pool = chance.choice([range(4), range(14), range(-5, 6) if wide else [0, 1, 2, 50, 99, 100]])
    values = chance.sample(pool, 2 if size > 4 - wide else 4 - wide)
    deck = ",".join(f"{value}x{chance.randint(size // 2 + 1, 4)}" for value in values)
    ops = ",".join(chance.sample(OPERATORS, chance.randint(1, 4 if size > 3 else 7)))
    return make_spec(
        size=size,
        targets=chance.sample(
            range(chance.choice([-12, 0, 0]), 30), chance.choice([1, 3, 30 // size])
        ),
        solutions=solutions,
        ops=ops if wide else chance.choice(UNSIGNED_OPS + ["+-*/"] * 12),
        whole=chance.random() < 0.3,
        subsets=chance.random() < 0.3,
        ordered=wide and chance.random() < 0.4,
        **chance.choice([{"range": values}, {"deck": deck}]),
    )


def rows_of(plan, folder):
    folder.mkdir()
    if plan.shares_tables:
        write_tables(plan.spec, plan.method, folder)
    stored = stored_columns(plan.spec.solutions)
    rows = {dataset: [] for dataset in stored}
    for dataset, columns in shard_rows(solver_for(plan, folder), range(plan.spec.hands)):
        rows[dataset] += pa.table({name: columns[name] for name in stored[dataset]}).to_pylist()
    return rows


def methods(spec):
    chosen = make_plan(spec).method
    yield chosen
    for size in range(
        max(spec.size // 2, 1), min(max(spec.size, 2), 6 - (spec.solutions == "all"))
    ):
        yield chosen._replace(
            whole_size=size, fraction_size=size, sweeps=False, shared=size % 2 == 0
        )
    yield chosen._replace(shared=not chosen.shared)
    yield chosen._replace(joins=False)


def assert_kernels_agree(spec, folder):
    expected = rows_of(Plan(spec, None), folder / "python")
    for index, method in enumerate(dict.fromkeys(methods(spec))):
        found = rows_of(Plan(spec, method), folder / str(index))
        if spec.solutions == "all":
            assert found == expected, (str(spec), method)
            continue
        assert found["hands"] == expected["hands"]
        for row, twin in zip(found["puzzles"], expected["puzzles"], strict=True):
            assert row | {"solution": None} == twin | {"solution": None}, (str(spec), method)
            if row["solvable"]:
                hand = deck_of(spec).hand(row["hand_id"])
                assert_as_good(row["solution"], twin["solution"], hand, row["target"], spec.rules)


def assert_as_good(text, twin, hand, target, rules):
    ours, theirs = (brute_force.readings(each, hand, target, rules) for each in (text, twin))
    assert ours, (text, hand, target, rules)
    merits = [min(map(brute_force.merit, trees)) for trees in (ours, theirs)]
    if len(hand) > THRIFTY_CARDS:
        merits = [(fraction, cards, wider > 0) for fraction, cards, wider in merits]
    assert merits[0] == merits[1], (text, twin)
    if not rules.signed and min(hand) >= 0:
        assert_well_written(text, rules)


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


def test_this_install_has_its_kernels():
    assert has_kernels(), "Run `make test`, which compiles them."


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("solutions", ["all", "one"])
@pytest.mark.parametrize(
    "seed", [*range(20), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(20, 120))]
)
@pytest.mark.slow_after(24)
def test_kernels_match_python(seed, solutions, wide, tmp_path):
    assert_kernels_agree(random_spec(random.Random(seed), solutions, wide=wide), tmp_path)


@pytest.mark.parametrize(
    "flags",
    [
        slow({"size": 6, "deck": "2,3,4,6,8,12", "targets": "-24,0,1,24"}),
        {"size": 4, "range": "0..7", "targets": "0,1"},
        {"size": 4, "deck": "2,3,4,5,6,9,13", "targets": "0,1", "subsets": True},
        {"size": 5, "deck": "0,2,3,5,7,11", "targets": "-1..1"},
        slow({"size": 7, "deck": "1,2x2,3,5,7,11", "targets": "997"}),
        slow({"size": 8, "deck": "1x6,2,3", "targets": "45"}),
        {"size": 7, "deck": "0,1x2,2x2,7,13", "targets": "-5..5,200..210", "solutions": "one"},
        {"size": 8, "deck": "1x4,2x2,5,9", "targets": "0,301..304", "solutions": "one"},
        # Just within the bound on exact doubles, where cross products pass 2^53.
        {"size": 3, "range": "99998..100001", "targets": "-1..3"},
        {"size": 4, "range": "6001..6003", "targets": "0..2", "solutions": "one"},
        {"size": 2, "range": "1,40000", "targets": "1..3,39999..40001,80000", "solutions": "one"},
        # Just past it, where a double would round a card.
        {"size": 2, "deck": [0, 2**53 + 1], "targets": "0"},
        {"size": 3, "deck": [0, 1, 2**54 + 1], "targets": "0", "solutions": "one"},
        {"size": 3, "deck": f"3,{2**24 + 1}x2", "targets": [2**48 + 2**25 + 4], "whole": True},
        # One target, so that rows are sifted.
        {"size": 4, "range": "0..6", "targets": "6"},
        {"size": 4, "range": "0..5", "targets": "0", "solutions": "one"},
        {"size": 3, "range": "0..9", "targets": "-3", "solutions": "one"},
        # Enough targets to sweep, and tables long enough to be sorted.
        {"size": 5, "deck": "2,3,7,10,25,50", "targets": "0..199", "solutions": "one"},
        {"size": 4, "deck": "-3,2,5,7,9", "targets": "-60..60", "solutions": "one"},
        # Runs whose members, once sorted, pass 64 bits.
        {"size": 5, "deck": "2x2,58,59,3", "targets": "6", "ops": "*/^", "solutions": "all"},
    ],
    ids=str,
)
@pytest.mark.slow_after(1)
def test_kernels_match_python_at_the_edges(flags, tmp_path):
    assert_kernels_agree(make_spec(**flags), tmp_path)


@pytest.mark.parametrize("ops", UNSIGNED_OPS)
@pytest.mark.slow_after(6)
def test_large_loose_puzzles_match_python(ops):
    chance = random.Random(ops)
    rules = Rules(ops=ops, whole=chance.random() < 0.3, subsets=chance.random() < 0.3)
    puzzles = [(tuple(sorted(chance.choices(range(9), k=k))), 24) for k in (5, 6, 7, 8, 9)]
    answers = first_solutions(puzzles, rules, timeout=None, progress=Progress(False))
    for (hand, target), (solvable, text) in zip(puzzles, answers, strict=True):
        twin = Search(rules).solution(hand, target)
        assert solvable == bool(twin)
        if twin:
            assert_as_good(text, str(twin), hand, target, rules)


def test_cards_that_overflow_int64_go_to_the_exact_solver(tmp_path):
    flags = {"size": 3, "range": [1, *HUGE], "targets": [-1, 0, 1, 10**18]}
    assert make_plan(make_spec(**flags)).method is None
    with make24.build(out=tmp_path / "huge", progress=False, **flags) as db:
        rows = db.sql("select cards, target, solvable, solution from puzzles").fetchall()
    assert len(rows) == 35 * 4
    for cards, target, solvable, text in rows:
        assert solvable == bool(brute_force.solutions(cards, target, Rules()))
        assert not solvable or brute_force.obeys(brute_force.read(text), cards, target, Rules())
