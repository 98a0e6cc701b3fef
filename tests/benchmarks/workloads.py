"""What is timed: a command each, and how to tell that its result is right."""

import csv
import json
import random
import shlex
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

import make24

HARD = "100 75 50 25 9 8 7 3"
TO_NINE = " ".join(map(str, range(1, 10)))


class Workload(NamedTuple):
    command: str
    """Run in an empty folder, and split as a shell would. A build goes to `db`."""
    is_right: Callable[[str], bool]
    """From what it printed, and the files that it left."""
    in_release: bool = True
    """Whether an earlier release can do it in a few minutes."""
    needs: tuple[str, ...] = ()
    """Functions below, or commands, that make its input."""
    against: tuple[tuple[str, str], ...] = ()
    """Other commands to compare it with, each after its label."""
    stand_in: str | None = None
    """What an earlier release runs in its place."""


def build(flags, solvable, solutions=None):
    def is_right(_):
        with make24.open("./db") as db:
            stats = db.stats(why=False)
            return (stats.solvable, stats.solutions) == (solvable, solutions)

    return Workload(f"build {flags} --out db --force", is_right)


def answer(command, **expected):
    def is_right(printed):
        return json.loads(printed).items() >= expected.items()

    return Workload(f"{command} --timeout 7200 --format json", is_right)


def least_missing(cards, expected, flags=""):
    cards = " ".join(map(str, cards))
    return answer(f"reach {cards} {flags} --least-missing", least_missing=expected)


def rows_in(*names):
    return [pq.read_metadata(f"{name}.parquet").num_rows for name in names]


def column(printed, name):
    return [row[name] for row in csv.DictReader(printed.splitlines())]


def claims():
    """10,000 answers of "no solution", to puzzles of four cards."""
    _write_puzzles("claims.csv", 10_000, [4], ",No solution")


def puzzles():
    _write_puzzles("puzzles.csv", 500_000, [3, 4], ",")


def _write_puzzles(name, count, sizes, ending):
    chance = random.Random(0)
    with open(name, "w") as file:  # noqa: PTH123
        file.write("nums,target,answer\n")
        for _ in range(count):
            cards = chance.choices(range(1, 101), k=chance.choice(sizes))
            file.write(f"{' '.join(map(str, cards))},{chance.randint(10, 100)}{ending}\n")


def many_cards():
    """Fifty hands of 16 to 100 cards, each with a target near 10^9."""
    lines = (f"{' '.join(map(str, cards))} = {target}\n" for cards, target in _many_cards())
    Path("many.txt").write_text("".join(lines))


def _many_cards():
    chance = random.Random(0)
    for size in (16, 16, 16, 17, 20, 25, 30, 50, 75, 100) * 5:
        yield chance.choices(range(1, 101), k=size), 10**9 + chance.randint(-(10**6), 10**6)


def solved_many(**flags):
    def is_right(printed):
        answers = zip(_many_cards(), column(printed, "solution"), strict=True)
        return all(
            make24.check(cards, solution, target=target, **flags).correct
            for (cards, target), solution in answers
        )

    options = " ".join(f"--{flag}" for flag in flags)
    command = f"solve --file many.txt {options} --format csv"
    return Workload(command, is_right, in_release=False, needs=(many_cards,))


def equal_cards(n, expected):
    return least_missing([n] * n, expected, "--subsets --whole")._replace(in_release=False)


def _unsolvable_claims():
    return sum(not row.solvable for row in make24.solve_file("claims.csv").rows)


def query(sql, flags=""):
    return f"sql {shlex.quote(sql)} --format csv {flags}"


def misses(condition):
    miss = "least(abs(closest(cards, target) - target), 11)"
    counts = "count(*) AS puzzles, count(*) FILTER (target > 100) AS past_100"
    rows = f"FROM puzzles WHERE {condition} GROUP BY miss"
    return query(f"SELECT {miss} AS miss, {counts} {rows}", "--db db")


def has_the_known_misses(printed):
    past_100 = dict(zip(column(printed, "miss"), column(printed, "past_100"), strict=True))
    known = {"1": "744561", "2": "100767", "3": "36158", "11": "104889"}
    total = sum(map(int, column(printed, "puzzles")))
    return total == 1_046_714 and past_100.items() >= known.items()


def solved(last_target):
    rows = f"FROM hands, generate_series(1, {last_target}) AS targets(target) GROUP BY target"
    return query(f"SELECT target, count(solve(cards, target)) AS hands {rows}")


def has_the_known_hands(printed):
    hands = dict(zip(column(printed, "target"), map(int, column(printed, "hands")), strict=True))
    with make24.open("./db") as db:
        return (hands["2"], hands["24"], sum(hands.values())) == (1758, 1362, db.stats().solvable)


def has_the_known_rescues(printed):
    words = Counter(word for cell in column(printed, "rescued_by") for word in json.loads(cell))
    known = {"fact": 407, "sqrt": 311, "subsets": 202, "join": 100, "pow": 54}
    return words == known | {"dfact": 307, "dot": 276}


ONE, NONE = "--solutions one", "--solutions none"
FORTY_WITH_ONE = f"build --size 5 --range 1..40 {ONE} --out db --force"
COUNTDOWN = "build countdown --out db --force"
HUNDRED_TARGETS = "build classic --targets 1..100 --out db --force"
POWERS = "--targets 1..100 --ops +-*/^"
DRAWN = "--range 1..100 --targets 10..100 --force --count"
SPLIT = "{split}.parquet --split train=0.98,test=0.02"

# The counts of solvable puzzles before `powers4` are from independent programs. The other counts
# are make24's own, which `verify` bears out.
USUAL = {
    "six": build("--size 6", 18_554, 2_796_672),
    "hundred": build("--range 1..100", 722_562, 831_077),
    "countdown": build("countdown", 10_871_986),
    "thousand": build(f"--size 6 --targets 1..1000 {ONE}", 15_122_101),
    "seven": build("countdown --size 7 --targets 101..999", 24_691_553),
    "forty": build(f"--size 5 --range 1..40 {ONE}", 1_018_796),
    "forty-none": build(f"--size 5 --range 1..40 {NONE}", 1_018_796)._replace(
        stand_in=FORTY_WITH_ONE
    ),
    "hundred-none": build(f"--size 5 --range 1..100 {NONE}", 58_105_917)._replace(
        stand_in=FORTY_WITH_ONE
    ),
    "countdown-none": build(f"countdown {NONE}", 10_871_986)._replace(stand_in=COUNTDOWN),
    "nine-none": build(f"--size 9 {NONE}", 293_930)._replace(in_release=False),
    "powers4": build(POWERS, 104_803),
    "powers5": build(f"--size 5 {POWERS}", 588_043),
    "year": build("year", 69_761)._replace(in_release=False),
    "year-hand": Workload(
        "reach 2 0 2 7 --rules year --format csv",
        lambda printed: column(printed, "target")[:100] == [str(n) for n in range(1, 101)],
        in_release=False,
    ),
    "hard": answer(f"solve {HARD} --target 72361 --rules countdown", solvable=False),
    "nine": answer("solve 3 5 7 17 23 41 59 83 97 --target 98765432123", solvable=False),
    "all": answer("solve 1 2 3 4 5 6 7 --all", n_solutions=11_663),
    "closest": answer("solve 17 23 41 59 83 97 --target 987654 --closest", closest=987_690),
    "missing9": least_missing(range(1, 10), 38_103, "--subsets --whole"),
    "many": solved_many(),
    "many-subsets": solved_many(subsets=True, whole=True),
    "equal16": equal_cards(16, 20_870),
    "euler": Workload(
        f"reach {TO_NINE} --ordered --ops +-*/,join --format csv",
        lambda printed: sum(map(int, column(printed, "target"))) == 20_101_196_798,
    ),
    "claims": Workload(
        "check --file claims.csv --format csv",
        lambda printed: column(printed, "correct").count("true") == _unsolvable_claims(),
        needs=(claims,),
    ),
    "claims-solved": Workload(
        "solve --file claims.csv --format csv",
        lambda printed: printed.count("\n") == 10_001,
        needs=(claims,),
    ),
    "file": Workload(
        "solve --file puzzles.csv --format csv",
        lambda printed: printed.count("\n") == 500_001,
        needs=(puzzles,),
    ),
    "sample": Workload(
        f"export {SPLIT} --db db --sample 1000 --force",
        lambda _: rows_in("train", "test") == [980, 20],
        needs=(COUNTDOWN,),
    ),
    "verify": Workload(
        "verify --db db --full --format json",
        lambda printed: json.loads(printed).items() >= {"ok": True, "checked": 11_918_700}.items(),
        in_release=False,
        needs=(COUNTDOWN,),
        against=(("its build", COUNTDOWN),),
    ),
    "sql-closest": Workload(
        misses("NOT solvable"),
        has_the_known_misses,
        in_release=False,
        needs=(COUNTDOWN,),
        against=(
            ("its build", COUNTDOWN),
            ("a tenth of it", misses("NOT solvable AND hand_id % 10 = 0")),
        ),
    ),
    "sql-solve": Workload(
        solved(100),
        has_the_known_hands,
        in_release=False,
        needs=(HUNDRED_TARGETS,),
        against=(
            ("its build", HUNDRED_TARGETS),
            ("with one each", f"{HUNDRED_TARGETS} {ONE}"),
            ("ten times it", solved(1000)),
        ),
    ),
    "why": Workload(
        "unsolvable --why --format csv",
        has_the_known_rescues,
        in_release=False,
        needs=(f"build classic --targets 19..26 {ONE} --out db",),
        against=(
            ("stats", "stats"),
            ("stats --no-why", "stats --no-why"),
            ("ten times it", "unsolvable --why --format csv --db db"),
        ),
    ),
    "tinyzero": Workload(
        f"generate {SPLIT} --size 3..4 --layout verl {DRAWN} 490000",
        lambda _: rows_in("train", "test") == [480_200, 9800],
    ),
    "large-hands": Workload(
        f"generate large.parquet --size 6..8 {DRAWN} 10000",
        lambda _: rows_in("large") == [10_000],
    ),
}
LONG = {
    "trainers": build(f"--range 1..99 --targets 10..100 {ONE}", 52_051_069),
    "tenfold": Workload(
        f"generate {SPLIT} --size 4 --layout verl {DRAWN} 4900000",
        lambda _: rows_in("train", "test") == [4_802_000, 98_000],
    ),
    "equal18": equal_cards(18, 161_629),
    "missing10": least_missing(range(1, 11), 231_051, "--subsets"),
    "missing11": least_missing(range(1, 12), 1_765_186, "--subsets --whole"),
}
