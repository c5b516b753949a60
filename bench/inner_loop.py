"""What the CPU kernel takes for 16 cells, without the work around it.

Longer targets add rows of cells and nothing else, so the time that they add is the inner loop's.
"""

import argparse
import os

import numpy as np

import gpualign as ga

from common import Results, seconds

QUERIES, TARGETS, COLUMNS, LANES = 8000, 1000, 8, 16
SHORT, LONG = 40, 140


def words(count: int, length: int, scheme: str) -> ga.EncodedWords:
    sounds = np.random.default_rng(length).choice(list("ptkbdmnslraeiou"), (count, length))
    return ga.encode(sounds.tolist(), scheme=scheme)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigahertz", type=float, help="the clock under load, to get cycles")
    clock, results = parser.parse_args().gigahertz, Results("The inner loop, on one core")
    vectors = QUERIES / LANES * COLUMNS * TARGETS * (LONG - SHORT) / os.cpu_count()
    for scheme in ("sca", "aline", "levenshtein"):
        queries = words(QUERIES, COLUMNS, scheme)
        short, long = (
            seconds(lambda q=queries, t=targets: ga.cdist(q, t, backend="opencl"), 7)
            for targets in (words(TARGETS, SHORT, scheme), words(TARGETS, LONG, scheme))
        )
        nanoseconds = (long - short) / vectors * 1e9
        results.note(scheme, nanoseconds * (clock or 1), "cycles" if clock else "ns")
    results.finish()


if __name__ == "__main__":
    main()
