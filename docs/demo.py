"""A short tour of make24. What it builds is thrown away."""

import os
import subprocess
import sys
import tempfile

TOUR = [
    "solve 3 3 8 8 --steps",
    "stats",
    "unsolvable --containing K,K,K",
    "build countdown",
    "solve 3 6 25 50 75 100 --target 952 --db countdown --steps",
]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"MAKE24_DATA": scratch}
        for command in TOUR:
            print(f"\n$ make24 {command}", flush=True)
            make24 = [sys.executable, "-m", "make24", *command.split()]
            subprocess.run(make24, env=environment, check=True)


if __name__ == "__main__":
    main()
