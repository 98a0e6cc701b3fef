"""Runs the benchmarks as whole processes, checks their results, and prints ratios."""

import argparse
import contextlib
import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from itertools import product
from pathlib import Path
from statistics import median

from baselines import REPLIES
from measure import measure, typical
from workloads import LONG, USUAL

import make24
from make24_engine.builder.plan import make_plan

MAKE24 = shutil.which("make24", path=Path(sys.executable).parent)
BASELINE = [sys.executable, str(Path(__file__).resolve().with_name("baselines.py"))]
ONE_QUERY = "import typer, duckdb; print(duckdb.sql('select 1').fetchall())"
LOOKUPS = {"classic": "3 3 8 8", "countdown": "3 6 25 50 75 100 -t 952"}


def timed(name, workload, options):
    """Ours, and whatever there is to compare it with, in turns so that noise falls on all alike."""
    for need in workload.needs:
        need() if callable(need) else measure([MAKE24, *need.split()])
    command, peer = shlex.split(workload.command), options.peer.get(name)
    others = {"peer": ["sh", "-c", peer]} if peer else {}
    if options.release and workload.in_release:
        others["release"] = [options.release, *shlex.split(workload.stand_in or workload.command)]
    if name in ("seven", "trainers"):
        others["one worker"] = [MAKE24, *command, "--jobs", "1"]
    others |= {label: [MAKE24, *shlex.split(other)] for label, other in workload.against}
    costs = {each: [] for each in ("ours", *others, "floor")}
    for _ in range(options.repeat):
        for each, other in others.items():
            if sum(cost.wall for cost in costs[each]) < options.patience:
                costs[each].append(measure(other))
        costs["ours"].append(measure([MAKE24, *command]))
        require(workload.is_right(costs["ours"][-1].output), f"{name} has a wrong result")
        if command[0] == "build":
            costs["floor"].append(measure([*BASELINE, "floor", "db", "."]))
    ours = typical(costs.pop("ours"))
    show(name, ours, about_build(ours) if command[0] == "build" else "")
    for each, theirs in costs.items():
        if theirs:
            compare(each, ours, typical(theirs))


def about_build(cost):
    manifest = json.loads(Path("db/manifest.json").read_text())
    size = sum(file["size"] for file in manifest["files"]) / manifest["rows"]["puzzles"]
    return f"wall: {cost.wall / cost.cpu:.2f} of its CPU; {size:.2f} bytes a puzzle"


def lookup(options):
    for name, puzzle in LOOKUPS.items():
        measure([MAKE24, "build", name])
        commands = (
            [MAKE24, "solve", *puzzle.split(), "--db", name, "--format", "json"],
            [sys.executable, "-c", ONE_QUERY],
        )
        pairs = [
            [measure(each, watch=False) for each in commands] for _ in range(15 * options.repeat)
        ]
        ours, script = map(typical, zip(*pairs, strict=True))
        require(json.loads(ours.output)["source"] == name, f"{puzzle} was solved live")
        show(f"lookup, {name}", ours)
        compare("one query", ours, script)


def api(options):
    """Calls from Python, each beside what a user would otherwise do."""
    for ours, theirs in (("api_lookups", "point_queries"), ("strict", "by_eval")):
        for name in (ours, theirs):
            runs = (float(measure([*BASELINE, name]).output) for _ in range(options.repeat))
            seconds = median(runs)
            rate = f"{REPLIES / seconds:10,.0f} replies a second" if ours == "strict" else ""
            print(f"{'' if name == ours else '  '}{name:<18}{seconds:9.3f} s CPU{rate}")


def moves(options):
    """The calls alone are timed. An earlier release makes them in the Python beside it."""
    pythons = [sys.executable]
    if options.release:
        pythons.append(shutil.which("python", path=Path(options.release).parent))
    for cards in ("1..13", "-20..59"):
        arguments = [BASELINE[1], "moves", *cards.split("..")]
        runs = [
            [float(measure([python, *arguments]).output) for python in pythons]
            for _ in range(options.repeat)
        ]
        ours, *theirs = map(median, zip(*runs, strict=True))
        print(f"{f'moves, {cards}':<18}{ours:9.3f} s CPU")
        for seconds in theirs:
            print(f"  {'release':<16}{seconds:9.3f} s CPU  ours: {ratio(ours, seconds)} its CPU")


def self_check(options):
    """The share of a build that goes on checking its own rows."""
    for name in ("six", "hundred", "countdown", "thousand", "seven"):
        command = [*BASELINE, "self_check", *USUAL[name].command.split()]
        costs = [measure(command) for _ in range(options.repeat)]
        require(USUAL[name].is_right(""), f"{name} has a wrong result")
        share = median(seconds_checking(cost.output) / cost.cpu for cost in costs)
        require(share > 0, f"{name} did not check itself")
        show(f"self-check, {name}", typical(costs), f"checking: {share:.1%} of its CPU")


def dry_run(options):
    """What `--dry-run` says of each build, at each depth, over what the build then takes.

    Both get one job, so that CPU time stands for the wall time of a quiet machine.
    """
    builds = {
        re.sub(r" --solutions \w+", "", workload.command): name
        for name, workload in (USUAL | LONG).items()
        if workload.command.startswith("build")
    }
    for (build, name), depth in product(builds.items(), ("all", "one", "none")):
        if name == "nine-none" and depth != "none":
            continue  # No other depth takes so many cards.
        command = [MAKE24, *shlex.split(build), "--solutions", depth, "--jobs", "1"]
        trial = measure([*command, "--dry-run", "--format", "json"])
        said = json.loads(trial.output)
        show(f"{name}, {depth}", trial, f"says {said['seconds']:,} s")
        if said["refusal"] or said["seconds"] > options.patience:
            print("  not built: it would be refused, or would outlast --patience")
            continue
        built = measure(command)
        info = make24.open("./db").info
        plan = make_plan(info.spec)
        tables = plan.table_bytes if plan.shares_tables else 0
        ratios = {
            "its wall": said["seconds"] / built.wall,
            "its CPU": said["seconds"] / built.cpu,
            "its disk": (said["disk_bytes"] - tables) / info.bytes,
            "its memory": said["memory_bytes"] / max(built.memory, 1),
        }
        shares = ", ".join(f"{share:.2f}x {of}" for of, share in ratios.items())
        show("  built", built, f"{info.bytes / info.puzzles:.2f} bytes a puzzle; said {shares}")


def seconds_checking(printed):
    return sum(map(float, re.findall(r"checked in ([-+.e\d]+)", printed)))


def require(condition, fault):
    if not condition:
        raise SystemExit(f"WRONG: {fault}")


def ratio(ours, theirs):
    return f"{ours / theirs:.2f}x" if ours > theirs / 4 else f"1/{theirs / ours:,.1f}"


def show(name, cost, note=""):
    memory = f"{cost.memory / 1e6:6.0f} MB" if cost.memory else " " * 9
    print(f"{name:<22}{cost.wall:7.2f} s wall {cost.cpu:7.2f} s CPU {memory}  {note}", flush=True)


def compare(name, ours, theirs):
    ratios = f"{ratio(ours.cpu, theirs.cpu)} its CPU, {ratio(ours.wall, theirs.wall)} its wall"
    show(f"  {name}", theirs, f"ours: {ratios}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    own = {
        "lookup": lookup,
        "api": api,
        "moves": moves,
        "self-check": self_check,
        "dry-run": dry_run,
    }
    usual = [*USUAL, *own]
    parser.add_argument("workloads", nargs="*", help=f"{', '.join(usual)}; {', '.join(LONG)}")
    parser.add_argument("--repeat", type=int, default=3, help="runs of each; the median counts")
    parser.add_argument("--patience", type=float, default=15, help="seconds, to repeat a slow peer")
    parser.add_argument("--release", metavar="PROGRAM", help="an earlier make24, to compare with")
    parser.add_argument("--peer", action="append", default=[], metavar="WORKLOAD=COMMAND")
    options = parser.parse_args()
    options.peer = dict(peer.partition("=")[::2] for peer in options.peer)
    if unknown := {*options.workloads, *options.peer} - {*usual, *LONG}:
        parser.error(f"no such workload: {', '.join(unknown)}")
    # An installed package has its bytecode, so a checkout must be let to keep it too.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for name in options.workloads or usual:
        with tempfile.TemporaryDirectory(prefix="make24-") as folder, contextlib.chdir(folder):
            os.environ["MAKE24_DATA"] = str(Path(folder, "data"))
            own[name](options) if name in own else timed(name, (USUAL | LONG)[name], options)


if __name__ == "__main__":
    main()
