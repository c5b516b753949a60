"""The speed targets for listed pairs, single queries, long words and sequences and starting."""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from lingpy import Pairwise
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

import gpualign as ga

from common import Results, command_seconds, lexicon, lingpy_job, sample, seconds, times_as_fast

LINGPY_SCRIPT = (
    "import lingpy; pair = lingpy.Pairwise('tɔxtər', 'dɔːtər'); "
    "pair.align(distance=True); print(pair)"
)


def as_strings(*lists: list[list[str]]) -> list[list[str]]:
    """With one character for each segment, which is RapidFuzz's quickest input."""
    letters: dict[str, str] = {}
    return [
        ["".join(letters.setdefault(s, chr(len(letters) + 33)) for s in word) for word in words]
        for words in lists
    ]


def listed_pairs(results: Results, words: list[list[str]]) -> None:
    a, b = (sample(words, 10**6, seed) for seed in (1, 2))
    lingpy = lingpy_job(a[:3000], b[:3000])

    def over_lingpy(pairs: int, job: Callable[[], Any]) -> float:
        return times_as_fast(job, lingpy) * pairs / 3000

    encoded = ga.encode(a), ga.encode(b)
    raw_a, raw_b = (["".join(word) for word in side] for side in (a, b))
    coded = as_strings(a, b)
    cpdist = partial(
        process.cpdist, *coded, scorer=Levenshtein.normalized_distance, dtype=np.float32, workers=-1
    )
    ratio = times_as_fast(lambda: ga.paired(*encoded), cpdist)
    results.at_least("paired, a million encoded pairs, over RapidFuzz's cpdist", ratio, 1)
    ratio = over_lingpy(10**6, lambda: ga.paired(raw_a, raw_b))
    results.at_least("paired, a million pairs of raw strings, over LingPy", ratio, 100)

    a, b = a[:100_000], b[:100_000]
    ratio = over_lingpy(len(a), lambda: ga.align_pairs(a, b))
    results.at_least("align_pairs, 100,000 pairs, over LingPy", ratio, 100)
    ratio = over_lingpy(len(a), lambda: [one.rows for one in ga.align_pairs(a, b)])
    results.at_least("  with every row as a tuple", ratio, 10)
    encoded = ga.encode(a), ga.encode(b)
    ratio = over_lingpy(len(a), lambda: ga.align_pairs(*encoded))
    results.note("  from encoded words", ratio, "times")
    batches = [(a[k : k + 200], b[k : k + 200]) for k in range(0, 10_000, 200)]
    ratio = over_lingpy(10_000, lambda: [ga.align_pairs(*batch) for batch in batches])
    results.at_least("align_pairs, 200 pairs, over LingPy", ratio, 8)

    pairs = list(zip(a[:1000], b[:1000], strict=True))
    texts = [tuple(map(" ".join, pair)) for pair in pairs]
    ratio = times_as_fast(
        lambda: [ga.align(*pair) for pair in pairs],
        lambda: [Pairwise(*pair).align(distance=True) for pair in texts],
    )
    results.at_least("align, one pair, over LingPy with one pair", ratio, 0.5)


def one_query(results: Results, words: list[list[str]]) -> None:
    lexicon, queries = sample(words, 100_000, 3), sample(words, 40, 4)
    encoded, (coded, coded_queries) = ga.encode(lexicon), as_strings(lexicon, queries)

    def rapidfuzz() -> None:
        for query in coded_queries:
            process.extract(query, coded, scorer=Levenshtein.normalized_distance, limit=10)

    for call in (ga.nearest, partial(ga.within, max_distance=0.2), ga.cdist):
        ratio = times_as_fast(lambda call=call: [call([q], encoded) for q in queries], rapidfuzz)
        name = getattr(call, "func", call).__name__
        results.at_least(f"{name}, one query in 100,000 words, over RapidFuzz's extract", ratio, 2)


def longer_words(results: Results, words: list[list[str]]) -> None:
    """Compounds of 7 or 8 segments, which have few homophones."""
    short = [word for word in words if 3 <= len(word) <= 4]
    joined = map(list.__add__, sample(short, 80_000, 5), sample(short, 80_000, 6))
    compounds = [word for word in joined if len(word) >= 7]
    a, b = compounds[:20_000], compounds[20_000:40_000]
    scorer, coded = Levenshtein.normalized_distance, as_strings(a, b)
    peer = partial(process.cdist, *coded, scorer=scorer, dtype=np.float32, workers=-1)
    for call, scheme, least in (
        (ga.cdist, "sca", 3.5),
        (ga.cdist, "aline", 2.5),
        (ga.nearest, "sca", 4),
    ):
        ratio = times_as_fast(partial(call, a, b, scheme=scheme), peer, rounds=3)
        name = f"{call.__name__}, {scheme}, 20,000 by 20,000 compounds, over RapidFuzz"
        results.at_least(name, ratio, least)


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


def main() -> None:
    results = Results("Each call, on words of IE-CoR, Polynesian and Madang")
    listed_pairs(results, lexicon())
    one_query(results, lexicon())
    longer_words(results, lexicon())
    long_sequences(results)
    starting(results)
    results.finish()


if __name__ == "__main__":
    main()
