"""On a GPU: the self-test and all timings, within five minutes. Options: --backend, --device."""

import argparse
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable

import numpy as np

import gpualign as ga
from gpualign.engine.device import Device
from gpualign.engine.driver import Placement
from gpualign.engine.planner import LANES_FROM_PAIRS_A_UNIT

from common import Results, data, northeuralex, sample, seconds, stringzilla_rate


def kernel_seconds(device: Device, job: Callable[[], object]) -> Counter[str]:
    """The time in each kernel, with the device idle before and after every launch."""
    spent: Counter[str] = Counter()
    launch = device.launch

    def timed(program: str, kernel: str, *arguments: object, **options: object) -> None:
        device.mark()()
        started = time.perf_counter()
        launch(program, kernel, *arguments, **options)
        device.mark()()
        spent[kernel] += time.perf_counter() - started

    device.launch = timed
    try:
        job()
    finally:
        del device.launch
    return spent


def all_pairs(results: Results, device: Device, where: dict[str, str], count: int) -> None:
    words = ga.encode(northeuralex()[:count])
    took = seconds(lambda: ga.nearest(words, **where), 2)
    results.at_most(f"10 nearest of all {len(words):,} words", took, 1, "s")

    # Words that encode alike are aligned once, so only the distinct ones' cells count.
    distinct = words.symbols.lengths[words.symbols.distinct()[0]]
    spent = kernel_seconds(device, lambda: ga.nearest(words, **where))
    cells = int(distinct.sum()) ** 2 / (spent["sweep"] + spent["listed"] + spent["wavefront"])
    results.at_least("  real cells a second in the alignment kernels", cells / 1e9, 1000, "billion")
    print(
        "  seconds by kernel: "
        + ", ".join(f"{name} {value:.3f}" for name, value in spent.most_common())
    )

    a, b = (sample(northeuralex(), min(count, 20_000), seed) for seed in (1, 2))
    own = seconds(lambda: ga.cdist(a, b, **where))
    results.note(
        "cdist, from segments to the host", len(a) * len(b) / own / 1e6, "million pairs a second"
    )
    try:
        peer = stringzilla_rate(a, b, gpu_device=0)
    except Exception as error:
        print(f"stringzillas-cuda did not run: {error}")
    else:
        results.at_least("  over stringzillas-cuda", len(a) * len(b) / own / peer, 10)


def crossover(device: Device, where: dict[str, str], most_cells: int) -> None:
    counts, rng = (
        [device.limits.units << shift for shift in (1, 3, 5, 7, 9, 11, 13)],
        np.random.default_rng(0),
    )
    print(
        f"\nthe wavefront's time over that of lanes; "
        f"the planner takes lanes from {LANES_FROM_PAIRS_A_UNIT} pairs a unit"
    )
    print(
        "length, and pairs a unit"
        + "".join(f"{count // device.limits.units:8}" for count in counts)
    )
    for length in (4, 8, 16, 32, 64, 256, 1024):
        ratios = []
        for count in (count for count in counts if count * length**2 <= most_cells):
            words = ga.encode(rng.choice(list("ptkmnsaiu"), (count, length)).tolist())
            times = []
            for strategy in ("wavefront", "lanes"):

                def job(strategy: str = strategy, words: ga.EncodedWords = words) -> None:
                    ga.paired(words, words, measure="score", strategy=strategy, **where)

                job()
                times.append(kernel_seconds(device, job).total())
            ratios.append(times[0] / times[1])
        print(f"{length:<24}" + "".join(f"{ratio:8.2f}" for ratio in ratios), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="cuda")
    parser.add_argument("--device", default="0")
    parser.add_argument(
        "--small", action="store_true", help="tiny sizes, to try this script without a GPU"
    )
    options = parser.parse_args()
    where = {"backend": options.backend, "device": options.device}
    subprocess.run(
        [
            sys.executable,
            "-m",
            "gpualign",
            "selftest",
            "--quick",
            *(f"--{k}={v}" for k, v in where.items()),
        ],
        check=True,
    )

    device = Placement(**where).open()
    results = Results(f"\n{device.name}, through {device.api}")
    all_pairs(results, device, where, 1000 if options.small else len(northeuralex()))
    judge = ga.Fitness(data("bdpa", "pairs.psa"), scheme="aline", **where)
    population = np.random.default_rng(0).uniform(0, 100, (16 if options.small else 4096, 13))
    results.at_most(
        f"a generation of {len(population):,} members on {len(judge):,} pairs",
        1e3 * seconds(lambda: judge(population)),
        10,
        "ms",
    )
    crossover(device, where, 10**5 if options.small else 3 * 10**8)
    results.finish()


if __name__ == "__main__":
    main()
