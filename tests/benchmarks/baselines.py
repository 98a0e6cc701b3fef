"""What make24 is measured against. Each runs as a process: baselines.py NAME ARGUMENTS..."""

import random
import re
import sys
import time
from itertools import combinations_with_replacement
from pathlib import Path

REPLIES = 50_000


def floor(database, out):
    """Merely read the finished files and write them again."""
    import pyarrow.parquet as pq

    for path in sorted(Path(database).glob("*/*.parquet")):
        table = pq.ParquetFile(path).read()
        pq.write_table(table, Path(out, "copy.parquet"), compression="zstd", compression_level=1)


def _timed(work, expected):
    """Print the CPU seconds of some calls, imports left out."""
    started = time.process_time()
    if (found := work()) != expected:
        raise SystemExit(f"WRONG: {found}, not {expected}")
    print(time.process_time() - started)


def api_lookups():
    """Each hand of the classic game."""
    from make24 import open

    hands = list(combinations_with_replacement(range(1, 14), 4))
    _timed(lambda: sum(db.solve(hand).solvable for db in [open()] for hand in hands), 1362)


def point_queries():
    """The same, by one DuckDB query a hand."""
    import duckdb

    import make24

    files, connection = make24.open().path / "puzzles" / "*.parquet", duckdb.connect()
    query = f"select solvable from '{files}' where hand_id = ? and target = 24"
    _timed(lambda: sum(connection.execute(query, [n]).fetchone()[0] for n in range(1820)), 1362)


def _replies():
    """Tagged replies that are right, each with a thousand characters of reasoning."""
    chance = random.Random(0)
    for _ in range(REPLIES):
        a, b, c, d = numbers = chance.choices(range(1, 100), k=4)
        reply = f"<think>{'Let me try again. ' * 55}</think><answer>({a}+{b})*{c}-{d}</answer>"
        yield reply, {"numbers": numbers, "target": (a + b) * c - d}


def strict():
    from make24.rewards import compute_score

    replies = list(_replies())
    _timed(lambda: sum(compute_score("", *each, strict=True) for each in replies), len(replies))


def by_eval():
    """The same in the usual way, which is neither exact nor safe."""

    def score(reply, truth):
        text = re.findall(r"<answer>(.*?)</answer>", reply)[-1]
        fair = sorted(map(int, re.findall(r"\d+", text))) == sorted(truth["numbers"])
        return fair and re.fullmatch(r"[-+*/()\d ]+", text) and eval(text) == truth["target"]

    replies = list(_replies())
    _timed(lambda: sum(score(*each) for each in replies), len(replies))


def moves(lowest, highest):
    """10,000 four-card positions. Those of 1..13 recur, and those of -20..59 hardly ever do."""
    from make24 import solve

    chance = random.Random(0)
    hands = [chance.choices(range(int(lowest), int(highest) + 1), k=4) for _ in range(10_000)]

    def counts():
        """Of solvable positions, moves and winning moves. Every release must give the same."""
        solvable, wins = 0, []
        for hand in hands:
            result = solve(hand, moves=True)
            solvable += result.solvable
            wins += [move.solvable for move in result.moves]
        return solvable, len(wins), sum(wins)

    _timed(counts, {"13": (7966, 300_254, 52745), "59": (3297, 348_257, 17140)}[highest])


def self_check(*arguments):
    """A build whose workers print the CPU seconds of each check of their rows."""
    import make24.__main__
    from make24_engine import workers

    serve = workers._serve

    def serve_with_a_stopwatch(parent):
        from make24_engine.builder.checking import SelfCheck

        check = SelfCheck.check

        def timed_check(self, claims):
            started = time.process_time()
            check(self, claims)
            print("checked in", time.process_time() - started, flush=True)

        SelfCheck.check = timed_check
        serve(parent)

    workers._serve = serve_with_a_stopwatch
    sys.argv[1:] = arguments
    make24.__main__.main()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
