"""Real builds against the Python solver, down every path of the engine and each pair of paths."""

import random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from test_solvers_agree import assert_as_good

import make24
from make24_engine.answers import puzzle_cells, solution_cells
from make24_engine.builder.plan import make_plan
from make24_engine.format.manifest import read_manifest
from make24_engine.game.cards import hand_text
from make24_engine.game.rules import FOUR_OPS
from make24_engine.game.search import Search
from make24_engine.game.solver import Solver
from make24_engine.solve import GameSolver
from make24_engine.spec import deck_of, make_spec, spec_flags
from paths import crossings, is_possible, path_of

# Between them, these take each pair of ways that a build can take, at each depth.
PAIRWISE_GAMES = {
    "all": [
        "size=2 deck=0,2x2,8,9x4,12x4 targets=-17..42 ops=+-*/,sqrt,join",
        "size=2 range=2,6..9,12..13 targets=-18..41,9007199254740992 ops=+-*^,join whole subsets",
        "size=2 range=-9,-1,6,9..10 targets=0 ops=+- subsets",
        "size=3 range=-13,-7,-3,0,2..4,6..7,9,11..12,464158..464159 targets=0 ops=-* whole ordered",
        "size=3 deck=0x2,1x4,2,4x2,5..6,7x2,8,9x4,10,11x4,12..13 targets=9 ops=+- whole",
        "size=3 range=1..2,4..13 targets=-3",
        "size=3 deck=7,10x4 targets=0 subsets ordered",
        "size=4 deck=3,10..11,12x2 targets=-16..183,100000000 ops=+- whole subsets",
        "size=4 range=1,8,13777..13778 targets=-5..54 subsets ordered",
        "size=4 deck=-9,-6,-1,2,8 targets=0 ops=+-*/^,sqrt,join whole subsets ordered",
        "size=4 deck=-11,-3,1,4,5x2,6x4,7,10,3162x2,3163 targets=0",
        "size=4 range=0..7,12..13 targets=0..59 ops=-/",
        "size=4 deck=-6,13x3,3162 targets=-2..1,9007199254740992 ops=+-*/^,sqrt subsets",
        "size=4 range=0,7 targets=-6..53 ops=+-*/^,sqrt whole",
        "size=4 deck=1..2,6,9x2 targets=0 ops=+-",
        "size=5 range=0..1,4,8..11,630..631 targets=17 whole",
        "size=5 range=-11..-10,-8,0,3,7..8,13 targets=-4,9007199254740992 ops=+- subsets",
        "size=5 deck=-10,-7,1..2,6x2,11 targets=-2 ops=-/ subsets ordered",
        "size=5 deck=-3,-2x2,6,12x2 targets=22..81 ops=+- ordered",
        "size=5 deck=0,5x2,7x2,12 targets=0 ops=-*/ whole subsets",
        "size=3 range=1..2,5..11,13,46415..46416 targets=-12 ops=+*/,fact,neg,join",
        "size=5 range=5..6 targets=0..59 ops=+*,join subsets ordered",
        "size=5 deck=-7x4,-6x2,0,6x4,8x4 targets=0 ops=+*,sqrt",
        "size=5 range=3 targets=21 ops=+*^ whole subsets",
        "size=4 deck=0,3x2,5x4 targets=24",
        "size=4 range=1..13 targets=0..3",
        "size=4 deck=0..1,6..7 targets=-5 ops=+-,dfact,join,dot,recur whole subsets ordered",
        "size=3 range=1..2,5,7 targets=0..59,9007199254740992 ops=+-*/,dfact,sqrt,join,dot,recur",
        "size=3 range=-4,3 targets=-5 ops=+-*/,dfact,join,dot,recur subsets",
        "size=5 deck=0x3,7x3 targets=-5,9007199254740992 ops=+,dfact,join,dot,recur whole subsets",
    ],
    "one": [
        "size=3 range=0,6..7,330280..330281 targets=23..222 ordered",
        "size=3 range=1..2,4,6,8..9,12 targets=-28..-25,9007199254740992 ops=+-^,fact,join",
        "size=3 deck=-3,1x2,2,4,7x2,8,11x2,12x4,13x2,464158,464159x2 targets=0..3 ops=+- whole",
        "size=3 range=3..4,10,12 targets=-4..55 whole subsets",
        "size=3 range=1..2,5..13,46415..46416 targets=0 ops=+-*",
        "size=3 deck=5,8..9,12 targets=0..59 ops=-* whole",
        "size=4 deck=-11x2,3,6,13 targets=16..215 ops=+-^,fact,join whole subsets ordered",
        "size=4 deck=0..1,3x2,6,7x4,8x2,9,10x4,11x2,13 targets=-9 ops=+-/",
        "size=4 deck=9..10,11x4 targets=10..209",
        "size=4 range=-10..-9,-7..-6,-3,-1..0,2,4..8,10..13,13777..13778 targets=8 ops=-*/ subsets",
        "size=4 deck=-6..-5,7,10 targets=0..199,9007199254740992 ops=-*/",
        "size=4 range=0..3,5..6,9,11..13 targets=-23 ops=+-*,join ordered",
        "size=3 deck=0,5..6,9 targets=-21..-18 ops=+-",
        "size=4 deck=3,7,8x4,12 targets=17..76 ops=+-*/^ whole",
        "size=4 deck=4x4,7x4,8 targets=19 whole",
        "size=5 range=0..3,7,12 targets=-14 ops=+-*/^,sqrt ordered",
        "size=5 deck=0..1,3,5,7x2,10x2 targets=14..73 ops=+- subsets",
        "size=5 range=-6,-3,1..5 targets=-27..172,9007199254740992 ops=-/ subsets",
        "size=5 deck=0,3x3,4x2 targets=-28..171 ops=-/ whole subsets ordered",
        "size=3 range=6 targets=-23 ops=+-*/,sqrt,neg,join whole subsets ordered",
        "size=5 range=3 targets=-25..34",
        "size=5 deck=-13,-5,-4x4,5,7..8,10x2,13 targets=30 ordered",
        "size=5 deck=2x4,4..5,7x4,9,10x4,630..631 targets=-21..38 ops=+-*,sqrt,join subsets",
        "size=5 deck=-10x4,8..9x4,12x2 targets=4..7 ops=+- subsets ordered",
        "size=5 range=0..9 targets=2..9",
        "size=4 deck=0..1x2 targets=-5..54 ops=+/,dfact,join,dot,recur whole subsets ordered",
        "size=3 range=-1,1..2,6,9 targets=-5 ops=+-*/,dfact,join,dot,recur",
        "size=4 range=-3,2,7..9 targets=24 ops=+-*/^,sqrt",
        "size=5 range=7 targets=0 ops=+,dfact,dot,recur subsets ordered",
        "size=3 deck=2..3,5..8 targets=-5..54,9007199254740992 ops=+-*/^,dfact,join,dot,recur",
    ],
}
# A search for verdicts alone takes nearly the paths of a search for one solution.
PAIRWISE_GAMES["none"] = [
    *PAIRWISE_GAMES["one"],
    "size=5 deck=0,3x2,5x4 targets=24 whole",
    "size=4 range=1..13 targets=0..3",
    "size=4 deck=7,9..10x2 targets=26 ops=+-",
    "size=4 range=0..1,3..4,6,8,10,12..13 targets=-5 whole",
]

# Tables of three cards are built on those of two, which are also searched for their own sake.
BOTH_SIGNS = {
    "shared tables",
    "cards of both signs",
    "the four operators",
    "not whole",
    "four cards",
    "tables for all cards but one",
}

# What pairs leave out: each game with its depth, and the ways that it is here to take.
FURTHER_GAMES = [
    ("all", "size=4 range=-4..5 targets=-30..30", BOTH_SIGNS | {"negative steps in some hands"}),
    ("one", "size=4 range=-4..5 targets=0..60", BOTH_SIGNS),
    ("all", "size=3 range=-9..20 targets=1..250", {"several shards", "shared tables"}),
    ("one", "size=4 range=1..13 targets=1..600", {"several shards", "sweep alone"}),
    ("one", "size=5 range=1..2,4..5,8 targets=0..3", {"tables of two sizes", "shared tables"}),
    ("one", "size=5 deck=3x2,5x4 targets=0..3", {"tables of two sizes", "own tables"}),
    ("one", "size=4 range=0,2,7 targets=1..100 ops=+-*/^,fact,dfact,sqrt,neg,join,dot", {"point"}),
    (
        "all",
        "size=4 deck=1,2x2,3,9007199254740995 targets=2,4503599627370499",
        {"a hand left to Python", "shared tables"},
    ),
    ("all", "size=3 range=-1,2,3000000000..3000000001 targets=-1..2", {"no kernels"}),
    ("one", "size=3 range=-1,2,3000000000..3000000001 targets=-1..2", {"no kernels"}),
    ("none", "size=3 range=-1,2,3000000000..3000000001 targets=-1..2", {"no kernels"}),
    ("none", "size=4 range=1..13 targets=1..600", {"several shards", "sweep alone"}),
    ("one", "size=4 range=0..60 targets=24", {"several shards", "joined", "sifted"}),
]

PUZZLES_COMPARED = {1: 1000, 2: 1000, 3: 1000, 4: 500, 5: 100, 6: 30}
"""By the size of a hand. A build with no more than these is compared in full."""


def game(depth, text):
    """The spec for flags such as `size=4 range=1..9 whole`."""
    flags = (word.partition("=") for word in text.split())
    return make_spec(solutions=depth, **{name: value or True for name, _, value in flags})


def random_game(chance):
    size = chance.choice([2, 3, 3, 4, 4, 4, 5, 5, 6])
    plain = chance.random() < 0.4  # Or else few games would be narrow.
    values = chance.sample(range(1, 14), chance.randint(1, 13 if size <= 4 else 6))
    if chance.random() < 0.4:
        values.append(0)
    if not plain and chance.random() < 0.5:
        values += chance.sample(range(-13, 0), chance.randint(1, len(values) // 2 + 1))
    targets = random_targets(chance)
    if chance.random() < 0.25:
        # Two neighbours, so that they can cancel out. Together they pass what a double holds.
        large = chance.choice([10**14, 2**55, 10**17, 10**19]) ** (1 / size)
        values += [int(large), int(large) + 1]
    if chance.random() < 0.15:
        targets.append(chance.choice([10**8, 2**53]))
    if chance.random() < 0.5:
        cards = {"range": values}
    else:
        deck = [value for value in values for _ in range(chance.choice([1, 1, 2, 4]))]
        deck += chance.choices(values, k=max(size - len(deck), 0))
        cards = {"deck": chance.sample(deck, min(len(deck), chance.choice([size + 1, 99])))}
    return make_spec(
        size=size,
        targets=targets,
        solutions=chance.choice(["all", "one", "none"]),
        ops=random_operators(chance, plain=plain),
        whole=chance.random() < 0.35,
        subsets=chance.random() < 0.35,
        ordered=not plain and chance.random() < 0.35,
        **cards,
    )


def random_targets(chance):
    lowest = chance.choice([chance.randint(-30, -1), 0, chance.randint(2, 30)])
    return list(range(lowest, lowest + chance.choice([1, 1, 1, 4, 60, 60, 200])))


def random_operators(chance, *, plain):
    ops = chance.choice(["+-*/"] * 6 + ["+-*", "+*/", "+-", "+*", "+-/"])
    if plain or chance.random() < 0.4:
        return ops
    if chance.random() < 0.3:
        return chance.choice(["-*/", "-*", "-/"])
    choices = ["^", "fact", "dfact", "sqrt", "neg", "join", "dot", "dot,recur"]
    wider = chance.sample(choices, chance.randint(1, 3))
    return ",".join([ops, *wider])


def is_modest(spec):
    """Whether the Python solver takes no more than seconds over a sample."""
    most_cards = 5 if {*spec.rules.operators} <= {*FOUR_OPS} else 3
    if spec.solutions != "all":
        most_cards += 1
    elif len(spec.rules.wider_operators) > 3:
        most_cards -= 1
    return spec.size <= most_cards and spec.puzzles <= 200_000


def stored_tables(spec, folder):
    make24.build(out=folder, jobs=1, progress=False, **spec_flags(spec)).close()
    manifest = read_manifest(folder)
    return {
        dataset: pa.concat_tables(
            pq.ParquetFile(folder / part.path).read() for part in manifest.parts_of(dataset)
        )
        for dataset in manifest.rows
    }


def sampled_rows(puzzles, count, chance):
    """As many of each verdict as can be, since either may be rare."""
    solvable = puzzles["solvable"].to_numpy()
    rare, common = sorted([solvable.nonzero()[0], (~solvable).nonzero()[0]], key=len)
    rows = []
    for group, share in [(rare, count // 2), (common, count)]:
        picks = chance.sample(range(len(group)), min(len(group), share - len(rows)))
        rows += group[picks].tolist()
    return sorted(rows)


def suspect_rows(spec, puzzles):
    """Where the kernels differ with no shared tables or join, whose faults spoil few rows."""
    method = make_plan(spec).method
    if not (method and (method.shared or method.joins)):
        return []
    deck, every = deck_of(spec), spec.solutions == "all"
    hands = np.array([deck.indexes(hand) for hand in deck.hands(range(spec.hands))])
    names = ["solvable"] if spec.solutions == "none" else ["solvable", "needs_fraction"]
    if every:
        names += ["solution", "n_solutions", "difficulty"]
    rows, start, solver = set(), 0, GameSolver.for_draws(spec)
    for solved in solver.solve(hands, np.array([spec.target_values])):
        count = solved.hands * len(spec.target_values)
        for name in names:
            stored, found = puzzles[name].slice(start, count), solved.puzzles[name]
            if not stored.equals(pa.chunked_array([found])):
                cells = zip(stored.to_pylist(), found.to_pylist(), strict=True)
                rows |= {row for row, (one, other) in enumerate(cells, start) if one != other}
        start += count
    return sorted(rows)


def assert_rows_are_right(spec, tables, rows):
    deck, targets = deck_of(spec), spec.target_values
    keys = [(row // len(targets), targets[row % len(targets)]) for row in rows]
    search, solver = Search(spec.rules), Solver(spec.rules)
    listed = listed_solutions(tables, rows) if spec.solutions == "all" else None
    stored_hands = tables["hands"].take([hand_id for hand_id, _ in keys]).to_pylist()
    stored_puzzles = tables["puzzles"].take(rows).to_pylist()
    for at, (hand_id, target) in enumerate(keys):
        hand, puzzle = deck.hand(hand_id), stored_puzzles[at]
        key, where = {"hand_id": hand_id, "target": target}, f"{hand} to {target} in {spec}"
        described = {"hand_id": hand_id, "hand": hand_text(hand), "deals": deck.deals(hand)}
        assert stored_hands[at] == described, where
        if spec.solutions == "all":
            found = solver.distinct(hand, target)
            assert puzzle == key | puzzle_cells(hand, found), where
            assert listed[at] == [
                key | {"rank": rank} | solution_cells(each) for rank, each in enumerate(found, 1)
            ], where
        elif spec.solutions == "none":
            assert puzzle == key | {"solvable": search.solution(hand, target) is not None}, where
        elif twin := search.solution(hand, target):
            verdict = {"solvable": True, "needs_fraction": twin.uses_fraction}
            assert puzzle == key | verdict | {"solution": puzzle["solution"]}, where
            assert_as_good(puzzle["solution"], str(twin), hand, target, spec.rules)
        else:
            verdict = {"solvable": False, "needs_fraction": None}
            assert puzzle == key | verdict | {"solution": None}, where


def listed_solutions(tables, rows):
    """The rows of `solutions` for some rows of `puzzles`. The two are stored in one order."""
    counts = tables["puzzles"]["n_solutions"].to_numpy()
    assert counts.sum() == len(tables["solutions"])
    starts = counts.cumsum() - counts
    return [tables["solutions"].slice(starts[row], counts[row]).to_pylist() for row in rows]


def assert_build_is_right(spec, folder, thoroughness=1):
    assert is_possible(path_of(spec)), "IMPOSSIBLE names ways that this build takes together"
    tables = stored_tables(spec, folder / "game")
    suspects = suspect_rows(spec, tables["puzzles"])
    count = int(thoroughness * PUZZLES_COMPARED[spec.size])
    if spec.rules.wider_operators:
        count //= 5  # The Python solver is far slower with these.
    sample = sampled_rows(tables["puzzles"], count, random.Random(str(spec)))
    assert_rows_are_right(spec, tables, suspects + sample)
    assert not suspects, "These rows are right, so the kernels are wrong without shared tables."


@pytest.mark.parametrize("depth", PAIRWISE_GAMES)
def test_the_games_take_every_possible_pair_of_ways(depth):
    paths = [path_of(game(depth, text)) for text in PAIRWISE_GAMES[depth]]
    missed = [
        sorted(ways)
        for ways in crossings(depth)
        if is_possible(ways) and not any(ways <= path for path in paths)
    ]
    assert not missed, "Add games that take these ways, or say in IMPOSSIBLE why none can."


@pytest.mark.parametrize(
    ("depth", "text"), [(depth, text) for depth, texts in PAIRWISE_GAMES.items() for text in texts]
)
@pytest.mark.parametrize("thoroughness", [0.25, pytest.param(1, marks=pytest.mark.slow)])
def test_pairwise_builds_match_python(depth, text, thoroughness, tmp_path):
    assert_build_is_right(game(depth, text), tmp_path, thoroughness)


@pytest.mark.parametrize(
    ("depth", "text", "ways"),
    [pytest.param(*row, id=f"{row[0]}-{row[1]}") for row in FURTHER_GAMES],
)
@pytest.mark.slow
def test_further_builds_match_python(depth, text, ways, tmp_path):
    spec = game(depth, text)
    assert ways <= path_of(spec)
    assert_build_is_right(spec, tmp_path)


@pytest.mark.parametrize("depth", ["all", "one", "none"])
def test_four_cards_of_minus_13_to_13(depth, built):
    with make24.open(built(size=4, range="-13..13", solutions=depth)) as db:
        solvable = {
            hand for (hand,) in db.sql("select hand from puzzles where solvable").fetchall()
        }
    assert len(solvable) == 18_402
    assert "-10 1 9 13" in solvable


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(90))
def test_random_builds_match_python(seed, tmp_path):
    chance = random.Random(seed)
    spec = random_game(chance)
    while not is_modest(spec):
        spec = random_game(chance)
    assert_build_is_right(spec, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("depth", "text"),
    [
        ("all", "size=4 range=-13..13 targets=24"),
        ("one", "size=4 range=-13..13 targets=24"),
        ("all", "size=5 range=-6..9 targets=24"),
        ("one", "size=5 range=-6..9 targets=-50..50"),
        ("none", "size=5 range=0..24 targets=0..1,24,360"),
        ("one", "size=5 range=0..16 targets=0..1,24,360 whole"),
        ("one", "size=5 range=1..13 targets=1..1000"),
        ("none", "size=6 range=1..7 targets=-100..900"),
        ("none", "size=6 deck=1..6x2,25,50,100 targets=100..999 whole subsets"),
        ("one", "size=6 range=-3..6 targets=24,500"),
        ("one", "size=6 deck=1..6x2,25,50,100 targets=100..999 whole subsets"),
    ],
)
def test_large_builds_match_python(depth, text, tmp_path):
    assert_build_is_right(game(depth, text), tmp_path, thoroughness=4)
