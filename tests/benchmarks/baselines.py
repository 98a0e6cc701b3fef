"""What make24 is measured against. Each runs as a process: baselines.py NAME ARGUMENTS..."""

import sys
import time
from pathlib import Path


def floor(database, out):
    """Merely read the finished files and write them again."""
    import pyarrow.parquet as pq

    for path in sorted(Path(database).glob("*/*.parquet")):
        table = pq.ParquetFile(path).read()
        pq.write_table(table, Path(out, "copy.parquet"), compression="zstd", compression_level=1)


def textbook(database, seconds):
    """Print the CPU seconds that merging two cards at a time would take, from a sample."""
    import random

    import make24
    from make24_engine.spec import deck_of

    with make24.open(database) as db:
        spec, chance, spent, hands = db.spec, random.Random(0), 0, 0
        while spent < float(seconds):
            hand, started = deck_of(spec).hand(chance.randrange(spec.hands)), time.process_time()
            made = set()
            _merge([(card, 1) for card in hand], spec.whole, spec.subsets, made)
            spent, hands = spent + time.process_time() - started, hands + 1
            for target in spec.target_values:
                if db.solve(hand, target=target).solvable != (target in made):
                    raise SystemExit(f"The textbook solver disagrees on {hand} to {target}.")
    print(spent / hands * spec.hands)


def _merge(numbers, whole, subsets, made):
    if subsets or len(numbers) == 1:
        made.update(p // q for p, q in numbers if p % q == 0)
    for i, (a, b) in enumerate(numbers):
        for j, (c, d) in enumerate(numbers[:i]):
            rest = numbers[:j] + numbers[j + 1 : i] + numbers[i + 1 :]
            sums = (a * d + c * b, b * d), (abs(a * d - c * b), b * d)
            for p, q in (*sums, (a * c, b * d), (a * d, b * c), (b * c, a * d)):
                if q and not (whole and p % q):
                    _merge([*rest, (p, q)], whole, subsets, made)


def point_queries(database):
    """Print the seconds for one DuckDB query a hand, and how many were solvable."""
    import duckdb

    files, started = str(Path(database, "puzzles", "*.parquet")), time.perf_counter()
    connection = duckdb.connect()
    query = f"select solution from '{files}' where hand_id = ? and target = 24"
    rows = [connection.execute(query, [hand_id]).fetchone() for hand_id in range(1820)]
    print(time.perf_counter() - started, sum(row[0] is not None for row in rows))


def api_lookups(database):
    """The same through make24. Imports are left out of both."""
    from itertools import combinations_with_replacement

    from make24 import open

    hands, started = list(combinations_with_replacement(range(1, 14), 4)), time.perf_counter()
    with open(database) as db:
        solvable = sum(db.solve(hand).solvable for hand in hands)
    print(time.perf_counter() - started, solvable)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
