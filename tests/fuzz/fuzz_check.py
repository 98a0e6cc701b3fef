"""A long run of the grader's property tests, and a search for text that it reads slowly.

python tests/fuzz/fuzz_check.py [SECONDS] [SEED]
"""

import random
import sys
import time
from collections import Counter
from pathlib import Path

import make24

SMALL, GROWTH = 2_000, 8


def seconds_for(text):
    start = time.process_time()
    make24.check([3, 3, 8, 8], text, subsets=True)
    return time.process_time() - start


def try_repeated(rng, junk):
    """Time grows no faster than the text."""
    head, middle, tail = ("".join(rng.choices(junk, k=rng.randint(1, 3))) for _ in range(3))
    times = SMALL // len(head + tail)
    short, long = (seconds_for(head * n + middle + tail * n) for n in (times, times * GROWTH))
    assert long < 3 * GROWTH * short + 0.02, (head, middle, tail, short, long)


def main(seconds=300, seed=0):
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from answers import JUNK, TRIALS

    rng, counts, failures = random.Random(seed), Counter(), 0
    trials = [*TRIALS * 100, lambda rng: try_repeated(rng, JUNK)]
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        for trial in trials:
            counts[trial.__name__] += 1
            try:
                trial(rng)
            except Exception as error:
                failures += 1
                print(trial.__name__, ascii(error))
    print(f"{counts.total():,} trials, {failures:,} failures")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
