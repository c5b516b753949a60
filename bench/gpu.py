"""On a GPU: the self-test and all timings, as one block of text to send us.

Kernels are timed by the device's own events. Without GPUALIGN_DATA the words are made up.
"""

import argparse
import os
import random
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

import gpualign as ga
from gpualign.engine import Placement
from gpualign.engine.checks import selftest
from gpualign.engine.launch.sizes import GPU

from common import (
    Results,
    Segments,
    data,
    northeuralex,
    rapidfuzz_rate,
    sample,
    seconds,
    stringzilla_rate,
)

HAS_DATA = "GPUALIGN_DATA" in os.environ
ALIGNING = ("sweep", "listed", "wavefront")


def made_up_lexicon() -> list[Segments]:
    rng, consonants, vowels = random.Random(0), "ptkbdgmnŋszʃlrwjhf", "aeiouə"
    lengths = rng.choices(range(2, 12), [2, 8, 18, 22, 20, 14, 8, 4, 2, 1], k=120_000)
    return [[rng.choice(vowels if k % 2 else consonants) for k in range(n)] for n in lengths]


class Bench:
    """`scale` divides the size of every job."""

    def __init__(self, where: dict[str, str], scale: int) -> None:
        self.where, self.scale, self.device = where, scale, Placement(**where).open()
        self.words = (northeuralex() if HAS_DATA else made_up_lexicon())[::scale]
        self.encoded = cache(lambda scheme: ga.encode(self.words, scheme=scheme))
        self.results = Results(
            f"{self.device.name}, through {self.device.api}\n{self.device.toolchain}\n"
            f"{'NorthEuraLex, ASJP and BDPA' if HAS_DATA else 'Made-up words'}"
        )

    def kernel_seconds(self, job: Callable[[], Any]) -> Counter[str]:
        spent: Counter[str] = Counter()
        self.device.timeline = []
        job()
        timeline, self.device.timeline = self.device.timeline, None
        for _, kernel, timer in timeline:
            spent[kernel] += timer()
        return spent

    def time(
        self, name: str, call: Callable[..., Any], *arguments: Any, most: float = 0, **options: Any
    ) -> tuple[float, Counter[str]]:
        """Print the milliseconds of a whole call, and of its kernels."""
        job = partial(call, *arguments, **options, **self.where)
        took, spent = seconds(job), self.kernel_seconds(job)
        unit = f"ms ({1e3 * spent.total():,.2f} in kernels)"
        if most:
            self.results.at_most(name, 1e3 * took, most, unit)
        else:
            self.results.note(name, 1e3 * took, unit)
        return took, spent

    def self_test(self) -> None:
        found = selftest.self_test(self.device, lambda *_: None, quick=True)
        failures = [f"{result.name}: {failure}" for result in found for failure in result.failures]
        self.results.at_most(
            "Failures in the quick self-test", len(failures), 0, "; ".join(failures)
        )

    def all_pairs(self) -> None:
        a, b = (sample(self.words, 20_000 // self.scale, seed) for seed in (1, 2))
        pairs = len(a) * len(b)
        print(f"\ncdist, {len(a):,} by {len(b):,}")
        for scheme in ("sca", "aline", "levenshtein") * (self.device.api == "cuda"):
            both = [ga.encode(side, scheme=scheme) for side in (a, b)]
            self.time(
                f"  {scheme}, encoded words, left on the GPU", ga.cdist, *both, device_output=True
            )
        self.time("  sca, encoded words, to the host", ga.cdist, ga.encode(a), ga.encode(b))
        took, _ = self.time("  sca, lists of segments, to the host", ga.cdist, a, b)
        wrong = ga.cdist(a, b, **self.where)[::100] != ga.cdist(a[::100], b, backend="numpy")
        self.results.at_most("  values unlike NumPy's, in every 100th row", wrong.sum(), 0, "")
        for peer, rate, least in (
            ("stringzillas-cuda", partial(stringzilla_rate, gpu_device=0), 10),
            ("RapidFuzz on all cores", rapidfuzz_rate, 2),
        ):
            try:
                self.results.at_least(f"  over {peer}", pairs / took / rate(a, b), least)
            except Exception as error:
                print(f"  {peer} did not run: {error}")

    def searches(self) -> None:
        print(f"\nThe 10 nearest among {len(self.words):,} encoded words")
        for scheme in ("sca", "aline", "levenshtein"):
            words = self.encoded(scheme)
            _, spent = self.time(f"  of every word, {scheme}", ga.nearest, words, most=1000)
            # Words that encode alike are aligned once, so only the distinct ones' cells count.
            cells = int(words.symbols.lengths[words.symbols.distinct()[0]].sum()) ** 2
            rate = cells / sum(spent[kernel] for kernel in ALIGNING) / 1e9
            self.results.at_least("    real cells a second while aligning", rate, 1000, "billion")
        self.time("  of one query, sca", ga.nearest, self.words[:1], self.encoded("sca"))

    def listed_pairs(self) -> None:
        print("\nListed pairs of encoded words")
        for call, count in ((ga.paired, 1_000_000), (ga.align_pairs, 100_000)):
            sides = [ga.encode(sample(self.words, count // self.scale, seed)) for seed in (3, 4)]
            self.time(f"  {call.__name__}, {len(sides[0]):,}", call, *sides)

    def languages(self) -> None:
        lists = ga.read_wordlist(data("asjp", "lists.txt"))
        lists = lists.select(languages=lists.languages[:: self.scale])
        print(f"\nDistances between {len(lists.languages):,} ASJP lists")
        call = partial(ga.language_distances, lists, scheme="levenshtein")
        self.time("  LDN", call)
        self.time("  LDND", call, chance_corrected=True)

    def generations(self) -> None:
        made_up = (sample(self.words, 5000, seed) for seed in (5, 6))
        gold = (
            ga.read_alignments(data("bdpa", "pairs.psa")) if HAS_DATA else ga.align_pairs(*made_up)
        )
        gold, members = gold[:: self.scale], 4096 // self.scale
        print(f"\nA generation of {members:,} members on {len(gold):,} pairs")
        for scheme in ("aline", "sca"):
            fitness = ga.Fitness(gold, scheme=scheme, **self.where)
            start = np.array(list(fitness.scheme.parameters.values()))
            population = start * np.random.default_rng(0).uniform(0.5, 1.5, (members, len(start)))
            self.time(f"  {scheme}", lambda f, p, **_: f(p), fitness, population, most=10)

    def crossover(self) -> None:
        """Of the kernels alone, for pairs with paths."""
        units, rng = self.device.limits.units, np.random.default_rng(0)
        shares = (1, 8, 32, 64, 128, 256, 512, 2048)
        print(
            "\nThe wavefront's time over that of lanes, by length and pairs a unit. "
            f"The planner takes lanes from {GPU.lanes_from_pairs_a_unit}."
        )
        print(" " * 8 + "".join(f"{share:8}" for share in shares))
        for length in (6, 16, 32, 64, 256):
            ratios = []
            for count in (
                units * n for n in shares if units * n * length * self.scale <= 2_200_000
            ):
                words = ga.encode(rng.choice(list("ptkmnsaiu"), (count, length)).tolist())
                times = []
                for strategy in ("wavefront", "lanes"):
                    job = partial(ga.align_pairs, words, words, strategy=strategy, **self.where)
                    times.append(min(self.kernel_seconds(job).total() for _ in range(3)))
                ratios.append(times[0] / times[1])
            print(f"{length:8}" + "".join(f"{ratio:8.2f}" for ratio in ratios), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="cuda")
    parser.add_argument("--device", default="0")
    parser.add_argument("--small", action="store_true", help="tiny jobs, to try this without a GPU")
    options = parser.parse_args()
    bench = Bench(
        {"backend": options.backend, "device": options.device}, 100 if options.small else 1
    )
    bench.self_test()
    bench.all_pairs()
    bench.searches()
    bench.listed_pairs()
    if HAS_DATA:
        bench.languages()
    bench.generations()
    bench.crossover()
    bench.results.finish()


if __name__ == "__main__":
    main()
