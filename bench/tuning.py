"""The genetic algorithm: its speed beside LingPy, the paper's simulation, and held-out accuracy."""

import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import gpualign as ga
from gpualign.formats.lingpy.alignment_files import psa_text

from common import Results, data, lingpy_job, lingpy_rate, measured, seconds, times_as_fast

PAIRS = data("bdpa", "pairs.psa")
PAPER_PAIRS = 203


def speed(results: Results, gold: list[ga.Alignment]) -> None:
    words = list(zip(*(pair.words for pair in gold), strict=True))
    lingpy = lingpy_rate(*words)
    population = np.random.default_rng(0).uniform(0, 100, (4096, 13))
    for backend, members, target in (("opencl", 4096, 10_000), ("numpy", 1024, 300)):
        fitness = ga.Fitness(gold, scheme="aline", backend=backend)
        rate = (
            members
            * len(fitness)
            / seconds(lambda fitness=fitness, members=members: fitness(population[:members]))
        )
        results.at_least(
            f"{members:,} members, {backend} ({rate / 1e6:.1f} million a second), over LingPy",
            rate / lingpy,
            target,
        )
    one_call = partial(ga.fitness, population, gold, scheme="aline")
    ratio = times_as_fast(one_call, lingpy_job(*words), 5) * len(population)
    results.at_least("4,096 members as one call of fitness, over LingPy", ratio, 15_000)
    script = (
        "import gpualign as ga, numpy; "
        f"ga.fitness(numpy.ones((4096, 13)), {str(PAIRS)!r}, scheme='aline', backend='opencl')"
    )
    results.at_most(
        "  peak memory with OpenCL", measured(sys.executable, "-c", script)[1], 1000, "MB"
    )

    with tempfile.TemporaryDirectory() as folder:
        few = [replace(pair, label="") for pair in gold[:: len(gold) // PAPER_PAIRS][:PAPER_PAIRS]]
        Path(folder, "gold.psa").write_text(psa_text(few, "A sample"), "utf-8")
        sizes = ("--population", 100, "--generations", 100, "--replicates", 1, "--folds", "loo")
        arguments = (
            "optimize",
            Path(folder, "gold.psa"),
            "-o",
            Path(folder, "s.json"),
            "--scheme",
            "aline",
            "--method",
            "paper",
        )
        command = partial(measured, sys.executable, "-m", "gpualign", *arguments, *sizes)
        ratio, took = times_as_fast(command, lingpy_job(*words), 5), command()[0]
    # The paper counts every member in every generation; kept ones are not scored again here.
    aligned = (PAPER_PAIRS + 1) * PAPER_PAIRS * (100 + 99 * 75)
    results.at_least(
        f"the paper's leave-one-out study as a command ({took:.1f} s), over LingPy",
        ratio * aligned / len(gold),
        5000,
    )


def simulation(gold: list[ga.Alignment], method: str) -> int:
    """Trials in which all alignments that hidden weights made are reproduced."""
    scheme, recovered = ga.load_scheme("aline"), 0
    for trial in range(100):
        rng = np.random.default_rng([1, trial])
        hidden = scheme.replace(
            **dict(zip(scheme.parameters, rng.uniform(0, 100, 13), strict=True))
        )
        words = zip(
            *(gold[k].words for k in rng.choice(len(gold), PAPER_PAIRS, replace=False)), strict=True
        )
        made = ga.align_pairs(*words, scheme=hidden)
        recovered += (
            ga.optimize(made, scheme=scheme, method=method, seed=trial).fitness == PAPER_PAIRS
        )
    return recovered


def main() -> None:
    results, gold = Results("Tuning on the 5,674 BDPA pairs"), ga.read_alignments(PAIRS)
    speed(results, gold)
    results.at_least("the paper's simulation", simulation(gold, "genetic"), 95, "of 100 trials")
    results.note("  with the paper's own algorithm", simulation(gold, "paper"), "of 100 trials")
    for scheme in ("aline", "sca"):
        report, paper = (
            ga.optimize(gold, scheme=scheme, method=m, folds=5).report for m in ("genetic", "paper")
        )
        untuned = round(100 * report.default.value, 1)
        results.at_least(
            f"{scheme}, held out in five folds (untuned {untuned}%)",
            100 * report.held_out.value,
            max(86, untuned),
            "%",
        )
        results.note("  with the paper's own algorithm", 100 * paper.held_out.value, "%")
    results.finish()


if __name__ == "__main__":
    main()
