"""What the benchmarks share: the data, timing, and a table of results against targets."""

import gc
import logging
import os
import platform
import random
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import gpualign as ga

warnings.simplefilter("ignore", ga.InputNotice)
logging.disable(logging.WARNING)  # LingPy is talkative

Segments = list[str]


def data(*parts: str) -> Path:
    if "GPUALIGN_DATA" not in os.environ:
        sys.exit(
            "Set GPUALIGN_DATA to the folder of real data; docs/benchmarks.md lists what it holds."
        )
    return Path(os.environ["GPUALIGN_DATA"], *parts)


@cache
def northeuralex() -> list[Segments]:
    lines = data("northeuralex", "words.txt").read_text("utf-8").splitlines()
    return [line.split() for line in lines]


def lexicon() -> list[Segments]:
    """Words from other data sets than NorthEuraLex, on which the kernels were tuned."""
    lists = (
        ga.read_wordlist(data("cldf", name))
        for name in ("iecor", "walworthpolynesian", "zgraggenmadang")
    )
    return [form.split() for words in lists for form in words.forms if "/" not in form]


def sample(words: list[Segments], count: int, seed: int) -> list[Segments]:
    """Without empty words, and with replacement only where there are too few."""
    rng, full = random.Random(seed), [word for word in words if word]
    return rng.sample(full, count) if count <= len(full) else rng.choices(full, k=count)


def seconds(job: Callable[[], Any], repeats: int = 3, *, warm: bool = True) -> float:
    """The least of a few runs, after one that compiles. A short job runs many times in each."""

    gc.freeze()  # or the collector would keep walking through the benchmark's own data

    def once(times: int) -> float:
        started = time.perf_counter()
        for _ in range(times):
            job()
        return (time.perf_counter() - started) / times

    times = int(0.05 / min(once(1), once(1) if repeats > 1 else 1)) + 1 if warm else 1
    return min(once(times) for _ in range(repeats))


def times_as_fast(own: Callable[[], Any], peer: Callable[[], Any], rounds: int = 7) -> float:
    """The median of rounds that time both, so that a busy spell of the machine slows both."""
    ratios = [seconds(peer, 1, warm=False) / seconds(own, 1, warm=False) for _ in range(1 + rounds)]
    return float(np.median(ratios[1:]))


@contextmanager
def peak_memory() -> Iterator[Callable[[], float]]:
    """Gives a function for the most that this process has held, in MB."""
    process, done, peak = psutil.Process(), threading.Event(), 0

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.01):
            peak = max(peak, process.memory_info().rss)

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield lambda: max(peak, process.memory_info().rss) / 1e6
    finally:
        done.set()
        thread.join()


def measured(*command: object) -> tuple[float, float]:
    """A whole process's seconds, and its peak memory in MB."""
    started, peak = time.perf_counter(), 0
    child = psutil.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while child.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, child.memory_info().rss)
        # Look less often as the run grows, so that watching takes little from it.
        time.sleep(min(0.1, 0.005 + (time.perf_counter() - started) / 200))
    if child.returncode:
        sys.exit(f"This failed: {' '.join(map(str, command))}")
    return time.perf_counter() - started, peak / 1e6


def command_seconds(*command: object, repeats: int = 3) -> float:
    """After one run that fills the caches."""
    return min([measured(*command)[0] for _ in range(1 + repeats)][1:])


def rapidfuzz_rate(a: list[Any], b: list[Any]) -> float:
    """Pairs a second of normalised Levenshtein, on all cores, to float32."""
    from rapidfuzz import process
    from rapidfuzz.distance import Levenshtein

    scorer = Levenshtein.normalized_distance
    return (
        len(a)
        * len(b)
        / seconds(
            lambda: process.cdist(a, b, scorer=scorer, dtype=np.float32, workers=-1), warm=False
        )
    )


def stringzilla_rate(a: list[Segments], b: list[Segments], **scope: int) -> float:
    """Affine gaps and a table of 32 classes. It is given its words already as bytes."""
    import stringzilla
    import stringzillas

    device = stringzillas.DeviceScope(**scope)
    classes = (np.arange(256) % 32).astype(np.uint8)
    engine = stringzillas.NeedlemanWunschScores(
        classes, (11 * np.eye(32) - 1).astype(np.int8), -2, -1, device
    )
    letters: dict[str, str] = {}
    one, other = (
        stringzilla.Strs(
            [
                "".join(letters.setdefault(s, chr(64 + len(letters) % 32)) for s in word)
                for word in side
            ]
        )
        for side in (a, b)
    )
    return len(a) * len(b) / seconds(lambda: engine(one, other, device=device), 2, warm=False)


def lingpy_job(a: list[Segments], b: list[Segments]) -> Callable[[], Any]:
    """Aligning these pairs with `Pairwise`, which has one thread."""
    from lingpy import Pairwise

    pairs = [(" ".join(one), " ".join(other)) for one, other in zip(a, b, strict=True)]
    return lambda: Pairwise(pairs).align(distance=True)


def lingpy_rate(a: list[Segments], b: list[Segments]) -> float:
    """In pairs a second."""
    return len(a) / seconds(lingpy_job(a, b))


class Results:
    """Prints each figure beside its target. The exit status says whether all were met."""

    def __init__(self, title: str) -> None:
        self._missed = 0
        print(
            f"{title}\ngpualign {ga.__version__}, Python {platform.python_version()}, "
            f"{os.cpu_count()} cores\n"
        )

    def note(self, name: str, value: float, unit: str = "") -> None:
        print(f"{name:66}{value:12,.{2 if abs(value) < 100 else 0}f} {unit}", flush=True)

    def at_least(self, name: str, value: float, target: float, unit: str = "times") -> None:
        self._check(name, value, f"{unit}; target at least {target:,g}", value >= target)

    def at_most(self, name: str, value: float, target: float, unit: str) -> None:
        self._check(name, value, f"{unit}; target at most {target:,g}", value <= target)

    def _check(self, name: str, value: float, target: str, met: bool) -> None:
        self._missed += not met
        self.note(name, value, target + "  MISSED" * (not met))

    def finish(self) -> None:
        sys.exit(bool(self._missed))
