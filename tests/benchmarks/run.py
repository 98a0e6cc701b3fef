"""Runs the benchmarks as whole processes, checks their counts, and prints ratios."""

import argparse
import json
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from measure import measure, typical

MAKE24 = [shutil.which("make24", path=Path(sys.executable).parent)]
BASELINE = [sys.executable, str(Path(__file__).with_name("baselines.py"))]
ONE_QUERY = "import typer, duckdb; print(duckdb.sql('select 1').fetchall())"


class Build(NamedTuple):
    flags: str
    expected: dict
    lookup: str = ""


# The solvable counts are from independent programs, but for `tenth` and `trainers`. Those, and the
# counts of solutions, are make24's own, checked by `verify` on a sample.
BUILDS = {
    "six": Build("--size 6", {"solvable": 18_554, "solutions": 2_796_672}),
    "hundred": Build("--range 1..100", {"solvable": 722_562, "solutions": 831_077}),
    "countdown": Build("countdown", {"solvable": 10_871_986}),
    "thousand": Build("--size 6 --targets 1..1000 --solutions one", {"solvable": 15_122_101}),
}
SCALE = {
    "seven": Build("--size 7 --solutions one", {"solvable": 50_386}, "1 2 3 5 7 11 13"),
    "tenth": Build(
        "--range 1..55 --targets 10..100 --solutions one",
        {"solvable": 8_776_252},
        "3 7 25 50 -t 85",
    ),
    "trainers": Build(
        "--range 1..99 --targets 10..100 --solutions one",
        {"solvable": 52_051_069},
        "3 7 25 50 -t 85",
    ),
}
USUAL = [*BUILDS, "lookup", "api", "file"]


class Bench:
    def __init__(self, scratch, repeat, peers):
        self.scratch, self.repeat, self.peers = scratch, repeat, peers
        os.environ["MAKE24_DATA"] = str(scratch)
        # An installed package has its bytecode, so a checkout must be let to keep it too.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

    def database(self, name):
        measure([*MAKE24, "build", name])
        return str(self.scratch / name)

    def timed_build(self, name, build, *extra):
        out = self.scratch / f"timed-{name}"
        costs = []
        for _ in range(self.repeat):
            shutil.rmtree(out, ignore_errors=True)
            costs.append(measure([*MAKE24, "build", *build.flags.split(), "--out", out, *extra]))
        stats = measure([*MAKE24, "stats", "--db", out, "--format", "json"])
        counts = json.loads(stats.output)
        found = {key: counts[key] for key in build.expected}
        require(found == build.expected, f"{name} has {found}, not {build.expected}")
        size = sum(path.stat().st_size for path in out.rglob("*.parquet"))
        cost = typical(costs)
        show(" ".join([name, *extra]), cost, f"{size / counts['puzzles']:.1f} bytes a puzzle")
        return out, cost, stats

    def build(self, name):
        out, ours, _ = self.timed_build(name, BUILDS[name])
        floors = [measure([*BASELINE, "floor", out, self.scratch]) for _ in range(self.repeat)]
        compare("floor", ours, typical(floors))
        if name in self.peers:
            peers = [measure(self.peers[name], shell=True) for _ in range(self.repeat)]
            compare("peer", ours, typical(peers))
            print(f"    it printed: {peers[-1].output.strip()[-200:]}")
        seconds = float(measure([*BASELINE, "textbook", out, "5"]).output)
        print(
            f"  {'textbook':<18}{seconds:>19.0f} s CPU, from a sample: {ratio(ours.cpu, seconds)}"
        )
        shutil.rmtree(out)

    def scale(self, name):
        _, alone, _ = self.timed_build(name, SCALE[name], "--jobs", "1")
        out, pair, stats = self.timed_build(name, SCALE[name], "--jobs", "2")
        print(f"  two workers are {alone.wall / pair.wall:.2f}x as fast as one")
        show("  stats", stats)
        show("  lookup", typical([self.solve(out, SCALE[name].lookup) for _ in range(5)]))
        shutil.rmtree(out)

    def solve(self, database, puzzle):
        arguments = ["solve", *puzzle.split(), "--db", database, "--format", "json"]
        cost = measure([*MAKE24, *arguments], watch=False)
        require(json.loads(cost.output)["source"] != "live", f"{puzzle} was solved live")
        return cost

    def lookup(self):
        for name, puzzle in (("classic", "3 3 8 8"), ("countdown", "3 6 25 50 75 100 -t 952")):
            self.database(name)
            pairs = [
                (self.solve(name, puzzle), measure([sys.executable, "-c", ONE_QUERY], watch=False))
                for _ in range(15 * self.repeat)
            ]
            ours, script = map(typical, zip(*pairs, strict=True))
            show(f"solve, {name}", ours)
            compare("one query", ours, script)

    def api(self):
        best = {}
        for name in ("api_lookups", "point_queries"):
            runs = [measure([*BASELINE, name, self.database("classic")]) for _ in range(5)]
            require(all(run.output.split()[1] == "1362" for run in runs), f"{name} miscounts")
            best[name] = sorted(float(run.output.split()[0]) for run in runs)[2]
        ours, theirs = best.values()
        print(f"{'db.solve, 1,820 hands':<20}{ours:7.3f} s")
        print(f"  {'point queries':<19}{theirs:7.3f} s: {ratio(ours, theirs)}")

    def file(self):
        chance, path = random.Random(0), self.scratch / "puzzles.csv"
        with path.open("w") as file:
            file.write("nums,target\n")
            for _ in range(500_000):
                cards = chance.choices(range(1, 101), k=chance.choice([3, 4]))
                file.write(f"{' '.join(map(str, cards))},{chance.randint(10, 100)}\n")
        empty = os.environ | {"MAKE24_DATA": str(self.scratch / "none")}
        command = [*MAKE24, "solve", "--file", path, "--format", "csv"]
        costs = [measure(command, env=empty) for _ in range(self.repeat + 1)][1:]
        require(costs[-1].output.count("\n") == 500_001, "solve --file lost rows")
        _, countdown, _ = self.timed_build("countdown", BUILDS["countdown"])
        show("solve --file", typical(costs), "500,000 rows")
        compare("countdown build", typical(costs), countdown)


def require(condition, fault):
    if not condition:
        raise SystemExit(f"WRONG: {fault}")


def ratio(ours, theirs):
    return f"{ours / theirs:.2f}x" if ours > theirs / 4 else f"1/{theirs / ours:,.1f}"


def show(name, cost, note=""):
    memory = f"{cost.memory / 1e6:6.0f} MB" if cost.memory else " " * 9
    print(f"{name:<20}{cost.wall:7.3f} s wall {cost.cpu:7.2f} s CPU {memory}  {note}", flush=True)


def compare(name, ours, theirs):
    ratios = (
        f"ours: {ratio(ours.cpu, theirs.cpu)} its CPU, {ratio(ours.wall, theirs.wall)} its wall"
    )
    show(f"  {name}", theirs, ratios)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"{', '.join(USUAL)}; {', '.join(SCALE)}")
    parser.add_argument("--repeat", type=int, default=3, help="runs of each; the median counts")
    parser.add_argument("--peer", action="append", default=[], metavar="WORKLOAD=COMMAND")
    arguments = parser.parse_args()
    peers = dict(peer.partition("=")[::2] for peer in arguments.peer)
    if unknown := {*arguments.workloads} - {*USUAL, *SCALE} | peers.keys() - BUILDS.keys():
        parser.error(f"no such workload: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory(prefix="make24-bench-") as scratch:
        bench = Bench(Path(scratch), arguments.repeat, peers)
        measure([*MAKE24, "build", "--size", "5", "--out", Path(scratch, ".compile", "five")])
        for name in arguments.workloads or USUAL:
            if name in BUILDS or name in SCALE:
                (bench.build if name in BUILDS else bench.scale)(name)
            else:
                getattr(bench, name)()
            print()


if __name__ == "__main__":
    main()
