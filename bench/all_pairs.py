"""All pairs of 20,000 by 20,000 words, beside RapidFuzz, StringZilla and LingPy.

With --chart FILE it also draws the README's chart.
"""

import argparse
import os
import time
from pathlib import Path

import gpualign as ga

from common import (
    Results,
    lingpy_rate,
    northeuralex,
    peak_memory,
    rapidfuzz_rate,
    sample,
    seconds,
    stringzilla_rate,
)

COUNT, NUMPY_COUNT = 20_000, 4_000
SCHEMES = ("sca", "aline", "levenshtein")


def nltk_rate() -> float:
    """On plain letters, since it rejects most of the IPA."""
    from nltk.metrics import aline

    words = [
        word
        for word in map("".join, northeuralex())
        if word and set(word) <= set("ptkbdmnslraeiou")
    ]
    started = time.perf_counter()
    for a, b in zip(words[:300], words[300:], strict=False):
        aline.align(a, b)
    return 300 / (time.perf_counter() - started)


def draw(path: Path, rates: dict[str, float]) -> None:
    from gpualign.formats.results.figures import MUTED, picture

    names = sorted(rates, key=rates.get)
    with picture(path, (7, 3), f"gpualign {ga.__version__}, bench/all_pairs.py") as figure:
        axes = figure.subplots()
        colours = [MUTED if name.startswith("gpualign") else "#aaaaaa" for name in names]
        millions = [rates[name] / 1e6 for name in names]
        axes.bar_label(
            axes.barh(names, millions, color=colours),
            [f"{rate:,.0f}" if rate > 1 else f"{rate:.2g}" for rate in millions],
            padding=3,
        )
        axes.set_xlabel("million pairs of words a second, on two processor cores")
        axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chart", type=Path)
    chart = parser.parse_args().chart
    results = Results(
        "All pairs of NorthEuraLex words, from the user's words to float32 in their order"
    )
    a, b = (sample(northeuralex(), COUNT, seed) for seed in (11, 12))
    raw_a, raw_b = (["".join(word) for word in side] for side in (a, b))
    with peak_memory() as peak:
        for scheme in SCHEMES:
            ga.cdist(a, b, scheme=scheme, backend="opencl")
        results.at_most(
            "peak memory of the process, beyond the result", peak() - 4 * COUNT**2 / 1e6, 500, "MB"
        )

    rates = {
        "RapidFuzz, unweighted Levenshtein": (rapidfuzz := rapidfuzz_rate(a, b)),
        "StringZilla, Needleman-Wunsch": (
            stringzilla := stringzilla_rate(a[:4000], b, cpu_cores=os.cpu_count())
        ),
        "LingPy, SCA": (lingpy := lingpy_rate(a[:3000], b[:3000])),
        "NLTK, ALINE": nltk_rate(),
    }
    for name, rate in rates.items():
        results.note(name, rate / 1e3, "thousand pairs a second")
    for scheme in SCHEMES:
        options = {"scheme": scheme, "backend": "opencl"}
        rate = rates[f"gpualign, {scheme}"] = COUNT**2 / seconds(
            lambda o=options: ga.cdist(a, b, **o)
        )
        results.note(f"{scheme}, OpenCL", rate / 1e6, "million pairs a second")
        results.at_least("  over RapidFuzz", rate / rapidfuzz, 2)
        results.at_least("  over StringZilla", rate / stringzilla, 10)
        rate = COUNT**2 / seconds(lambda o=options: ga.cdist(raw_a, raw_b, **o))
        results.at_least("  from raw strings, over RapidFuzz", rate / rapidfuzz, 2)
        rate = COUNT**2 / 2 / seconds(lambda o=options: ga.pdist(a, **o))
        results.at_least("  pdist, counting each pair once, over RapidFuzz", rate / rapidfuzz, 2)
        few = a[:NUMPY_COUNT], b[:NUMPY_COUNT]
        rate = NUMPY_COUNT**2 / seconds(
            lambda s=scheme, few=few: ga.cdist(*few, scheme=s, backend="numpy"), 2, warm=False
        )
        results.at_least(
            f"  NumPy alone ({rate / 1e6:.1f} million a second), over LingPy", rate / lingpy, 500
        )
    if chart:
        draw(chart, rates)
    results.finish()


if __name__ == "__main__":
    main()
