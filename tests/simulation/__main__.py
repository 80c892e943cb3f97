"""Runs seeds of the simulation: `python -m tests.simulation --seeds 10000`, or `--first 17 --trace`."""

import argparse
import gc
import os
import sys
from collections import Counter

from tests.simulation.simulation import simulate


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.simulation", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=1, help="how many")
    parser.add_argument("--trace", action="store_true", help="print all that happens")
    options = parser.parse_args()
    if os.environ.get("PYTHONHASHSEED") != "0":  # The order of a set is part of what a seed repeats.
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONHASHSEED": "0"})

    gc.freeze()
    gc.set_threshold(50_000)
    counts: Counter[str] = Counter()
    done = failed = 0
    try:
        for seed in range(options.first, options.first + options.seeds):
            world = simulate(seed, verbose=options.trace)
            counts += world.counts
            done += 1
            if world.violations:
                failed += 1
                print(f"seed {seed}: {world.violations[0]}", flush=True)
    finally:
        print(
            f"{done} seeds, {failed} failed;", ", ".join(f"{what} {n}" for what, n in sorted(counts.items()))
        )
    return int(failed > 0)


sys.exit(main())
