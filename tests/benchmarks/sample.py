"""What a job that is too large to run here would cost, from a seeded sample of its shards."""

import argparse
import random
import tempfile
import time
from pathlib import Path

from make24_engine.builder.kernel_rows import KernelRows, load_kernels
from make24_engine.builder.table_files import write_tables

from make24_engine.builder.parquet import write_shard
from make24_engine.builder.plan import kernel_plan
from make24_engine.format.manifest import shard_hands
from make24_engine.format.schema import COLUMNS
from make24_engine.spec import make_spec


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--size", "--range", "--targets", "--solutions"):
        parser.add_argument(flag)
    plan, count = kernel_plan(make_spec(**vars(parser.parse_args()))), 20
    load_kernels(compile=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder, parts = Path(scratch), []
        for dataset in COLUMNS:
            (folder / dataset).mkdir()
        write_tables(plan, folder / "tables")
        started = time.process_time()
        for shard in random.Random(0).choices(range(plan.shards), k=count):
            hands = shard_hands(plan.spec, plan.hands_per_shard, shard)
            batches = KernelRows(plan, folder / "tables").batches(hands)
            parts += write_shard(batches, plan.spec.solutions, shard, folder)
    scale = plan.shards / count
    hours = (time.process_time() - started) * scale / 3600
    solutions = sum(part.rows for part in parts if part.dataset == "solutions") * scale
    size = sum(part.size for part in parts) * scale
    print(f"{plan.spec.puzzles:,} puzzles in {plan.shards:,} shards: {hours:.1f} core-hours,")
    print(f"{size / 1e9:.1f} GB, {solutions:,.0f} rows of solutions")


if __name__ == "__main__":
    main()
