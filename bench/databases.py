"""Whole databases: neighbours of all NorthEuraLex, LDND of all ASJP, and the Madang matrix."""

import random
import sys
import tempfile
import time
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import gpualign as ga

from common import (
    Results,
    command_seconds,
    data,
    lingpy_rate,
    measured,
    northeuralex,
    rapidfuzz_rate,
    sample,
)

GPUALIGN = (sys.executable, "-m", "gpualign")


def main() -> None:
    results = Results("Whole databases through OpenCL, each as a whole process")
    rapidfuzz = rapidfuzz_rate(*(sample(northeuralex(), 20_000, seed) for seed in (1, 2)))
    results.note("RapidFuzz, 20,000 by 20,000", rapidfuzz / 1e6, "million pairs a second")
    with tempfile.TemporaryDirectory() as folder:
        words, out = data("northeuralex", "words.txt"), Path(folder)
        tenth = out / "tenth.txt"
        tenth.write_text("".join(" ".join(word) + "\n" for word in northeuralex()[::10]), "utf-8")
        for scheme, least in (("sca", 7), ("aline", 3)):
            options = ("--scheme", scheme, "--backend", "opencl", "-o", out / "near.tsv")
            _, (_, small) = (measured(*GPUALIGN, "nearest", tenth, *options) for _ in range(2))
            took, peak = measured(*GPUALIGN, "nearest", words, *options)
            results.at_least(
                f"10 nearest of 121,614 words, {scheme} ({took:.0f} s), over RapidFuzz",
                len(northeuralex()) ** 2 / took / rapidfuzz,
                least,
            )
            results.at_most("  peak memory", peak, 1500, "MB")
            results.at_most("  over that for a tenth of the words", peak / small, 10, "times")

        lists = data("asjp", "lists.txt")
        options = (
            "--scheme",
            "levenshtein",
            "--synonyms",
            "mean",
            "--backend",
            "opencl",
            "-o",
            out / "d.npy",
        )
        took, _ = measured(*GPUALIGN, "distances", lists, *options)
        results.note("LDN of all ASJP lists", took, "s")
        took, peak = measured(*GPUALIGN, "distances", lists, "--chance-corrected", *options)
        pairs = len(ga.read_wordlist(lists)) ** 2 / 2
        results.at_least(
            f"LDND of all ASJP lists ({took:.0f} s), over RapidFuzz", pairs / took / rapidfuzz, 2
        )
        results.at_most("  peak memory", peak, 2000, "MB")

    madang = data("cldf", "zgraggenmadang")
    words, by_concept = ga.read_wordlist(madang), defaultdict(list)
    for row, form in enumerate(words.forms):
        by_concept[words.concept_of[row]] += [(words.language_of[row], form.split())] * bool(
            form.strip("+ ")
        )
    pairs = [
        (a[1], b[1]) for own in by_concept.values() for a, b in combinations(own, 2) if a[0] != b[0]
    ]
    started = time.perf_counter()
    import lingpy

    lingpy.Wordlist.from_cldf(madang / "cldf-metadata.json")
    # LingPy would take minutes, so its time is that of loading, and of a sample scaled up.
    peer = (
        time.perf_counter()
        - started
        + len(pairs) / lingpy_rate(*zip(*random.Random(0).sample(pairs, 10_000), strict=True))
    )
    took = command_seconds(*GPUALIGN, "distances", madang)
    results.at_least(
        f"gpualign distances zgraggenmadang ({took:.2f} s), over LingPy", peer / took, 100
    )
    results.finish()


if __name__ == "__main__":
    main()
