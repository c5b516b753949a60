"""Every way in, at small and large sizes, on words that no tuning has used.

First the targets, beside the fastest peer. Then, with --survey, every call on every back end.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from lingpy import Pairwise
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

import gpualign as ga

from common import Results, command_seconds, data, lingpy_rate, peak_memory, sample, seconds

LINGPY_SCRIPT = (
    "import lingpy; pair = lingpy.Pairwise('tɔxtər', 'dɔːtər'); "
    "pair.align(distance=True); print(pair)"
)


def lexicon() -> list[list[str]]:
    lists = (
        ga.read_wordlist(data("cldf", name))
        for name in ("iecor", "walworthpolynesian", "zgraggenmadang")
    )
    return [form.split() for words in lists for form in words.forms if "/" not in form]


def listed_pairs(results: Results, words: list[list[str]]) -> None:
    a, b = (sample(words, 10**6, seed) for seed in (1, 2))
    lingpy = lingpy_rate(a[:3000], b[:3000])
    encoded = ga.encode(a), ga.encode(b)
    raw_a, raw_b = (["".join(word) for word in side] for side in (a, b))
    letters: dict[str, str] = {}
    coded = [
        ["".join(letters.setdefault(s, chr(len(letters) + 33)) for s in word) for word in side]
        for side in (a, b)
    ]
    peer = seconds(
        lambda: process.cpdist(
            *coded, scorer=Levenshtein.normalized_distance, dtype=np.float32, workers=-1
        )
    )
    results.at_least(
        "paired, a million encoded pairs, over RapidFuzz's cpdist",
        peer / seconds(lambda: ga.paired(*encoded)),
        1,
    )
    results.at_least(
        "paired, a million pairs of raw strings, over LingPy",
        1e6 / seconds(lambda: ga.paired(raw_a, raw_b)) / lingpy,
        100,
    )

    a, b = a[:100_000], b[:100_000]
    results.at_least(
        "align_pairs, 100,000 pairs, over LingPy",
        1e5 / seconds(lambda: ga.align_pairs(a, b)) / lingpy,
        100,
    )
    results.at_least(
        "  with every row as a tuple",
        1e5 / seconds(lambda: [one.rows for one in ga.align_pairs(a, b)]) / lingpy,
        10,
    )
    batches = [(a[k : k + 200], b[k : k + 200]) for k in range(0, 10_000, 200)]
    results.at_least(
        "align_pairs, 200 pairs, over LingPy",
        1e4 / seconds(lambda: [ga.align_pairs(*batch) for batch in batches]) / lingpy,
        5,
    )
    one = seconds(lambda: [ga.align(*pair) for pair in zip(a[:500], b[:500], strict=True)]) / 500
    texts = [(" ".join(x), " ".join(y)) for x, y in zip(a[:500], b[:500], strict=True)]
    peer = seconds(lambda: [Pairwise(*pair).align(distance=True) for pair in texts]) / 500
    results.at_most(
        f"align, one pair ({one * 1e6:,.0f} µs), over LingPy's time for one", one / peer, 2, "times"
    )


def long_sequences(results: Results) -> None:
    import pyopal

    rng, letters = random.Random(0), "ARNDCQEGHILKMFPSTWYV"
    sounds = dict(zip(letters, "a i u e o p t k b d m n s z l r f v x h".split(), strict=True))
    proteins = ["".join(rng.choices(letters, k=rng.randint(950, 1050))) for _ in range(128)]
    words, database = (
        [[sounds[letter] for letter in protein] for protein in proteins],
        pyopal.Database(proteins),
    )
    peer = seconds(
        lambda: [
            list(pyopal.align(query, database, algorithm="nw", threads=0)) for query in proteins
        ],
        2,
    )
    cells = sum(map(len, words)) ** 2
    results.note(
        "PyOpal, global, 128 by 128 sequences of 1,000",
        cells / peer / 1e9,
        "billion cells a second",
    )
    own = seconds(lambda: ga.cdist(words, words, measure="score"), 2)
    results.at_least("cdist with sca on the same, over PyOpal", peer / own, 1)


def starting(results: Results) -> None:
    peer = command_seconds(sys.executable, "-c", LINGPY_SCRIPT)
    own = command_seconds(sys.executable, "-m", "gpualign", "align", "tɔxtər", "dɔːtər")
    results.at_least(f"gpualign align A B ({own:.2f} s), over a LingPy script", peer / own, 2)

    script = "import gpualign as ga; ga.cdist(['patakama', 'tuki'] * 1000, ['mana', 'sira'] * 1000)"
    with tempfile.TemporaryDirectory() as folder:
        fresh = os.environ | dict.fromkeys(
            ("XDG_CACHE_HOME", "GPUALIGN_CACHE_DIR", "POCL_CACHE_DIR"), folder
        )
        times = []
        for _ in range(2):
            started = time.perf_counter()
            subprocess.run(
                [sys.executable, "-c", script], env=fresh, check=True, capture_output=True
            )
            times.append(time.perf_counter() - started)
    results.at_most(
        f"the first big call after installing, beyond the next ({times[1]:.1f} s)",
        times[0] - times[1],
        5,
        "s",
    )


def survey(words: list[list[str]]) -> None:
    calls = {
        "cdist": (2, lambda a, b, **o: ga.cdist(a, b, **o)),
        "pdist": (2, lambda a, b, **o: ga.pdist([*a, *b[: len(b) * 2 // 5 + 1]], **o)),
        "nearest": (2, lambda a, b, **o: ga.nearest(a, b, **o)),
        "within": (2, lambda a, b, **o: ga.within(a, b, max_distance=0.1, **o)),
        "count_within": (2, lambda a, b, **o: ga.count_within(a, b, max_distance=0.1, **o)),
        "paired": (1, lambda a, b, **o: ga.paired(a, b, **o)),
        "align_pairs": (1, lambda a, b, **o: ga.align_pairs(a, b, **o)),
    }
    sizes = (1, 200, 10**5, 10**8)
    print(
        f"\n{'milliseconds (peak MB) for so many pairs':44}"
        + "".join(f"{size:>18,}" for size in sizes)
    )
    for backend in ("cuda", "opencl", "numpy"):
        try:
            ga.align("a", "a", backend=backend)
        except ga.BackendError:
            continue
        for name, (axes, call) in calls.items():
            cells = []
            for size in sizes[: 2 + axes]:
                a, b = (sample(words, round(size ** (1 / axes)), seed) for seed in (3, 4))
                with peak_memory() as peak:
                    took = seconds(
                        lambda c=call, a=a, b=b, backend=backend: c(a, b, backend=backend),
                        1,
                        warm=size < 10**8,
                    )
                cells.append(f"{took * 1e3:,.1f} ({peak():,.0f})")
            print(
                f"{name + ', ' + backend:44}" + "".join(f"{cell:>18}" for cell in cells), flush=True
            )

    print("\nseconds for each command, as a whole process")
    madang, pairs = data("cldf", "zgraggenmadang"), data("bdpa", "pairs.psa")
    with tempfile.TemporaryDirectory() as folder:
        polynesian, out = data("cldf", "walworthpolynesian"), Path(folder)
        (out / "pairs.tsv").write_text(
            "".join(
                f"{' '.join(a)}\t{' '.join(b)}\n"
                for a, b in zip(sample(words, 200, 5), sample(words, 200, 6), strict=True)
            ),
            "utf-8",
        )
        for arguments in [
            ("demo",),
            ("check", madang),
            ("distances", madang),
            ("align", "--pairs", pairs),
            ("evaluate", pairs),
            ("matrix", polynesian, "-o", out / "m.npy"),
            ("nearest", madang, "-o", out / "n.tsv"),
            ("msa", polynesian, "-o", out / "a.tsv"),
            (
                "candidates",
                out / "pairs.tsv",
                "--scheme",
                "aline",
                "-o",
                out / "c.tsv",
                "--overwrite",
            ),
            ("optimize", pairs, "--scheme", "aline", "-o", out / "s.json"),
        ]:
            shown = " ".join(getattr(argument, "name", argument) for argument in arguments)
            print(
                f"{shown:72}{command_seconds(sys.executable, '-m', 'gpualign', *arguments, repeats=1):8.2f}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--survey", action="store_true")
    wanted, words = parser.parse_args(), lexicon()
    results = Results("Each door, on words of IE-CoR, Polynesian and Madang")
    listed_pairs(results, words)
    long_sequences(results)
    starting(results)
    if wanted.survey:
        survey(words)
    results.finish()


if __name__ == "__main__":
    main()
