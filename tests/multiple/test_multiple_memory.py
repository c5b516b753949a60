"""The memory guard of multiple alignment, against measured peaks and under a real cap."""

import random
import subprocess
import sys
import tracemalloc

import pytest

import gpualign as ga
from gpualign._util.ragged import Ragged
from gpualign.multiple.memory_need import bytes_needed


def random_set(count, shortest, longest):
    rng = random.Random(0)
    sounds = "ptkbdgmnŋslrfvzxaeiouəɛ"
    words = {tuple(rng.choices(sounds, k=rng.randint(shortest, longest))) for _ in range(count)}
    return sorted(words)


@pytest.mark.parametrize(
    "shape", [(500, 1, 3), (250, 2, 14), (2, 900, 900), (4, 200, 250)], ids=str
)
def test_the_estimate_covers_the_peak(shape):
    words = random_set(*shape)
    ga.align_multiple(words[:3], scheme="levenshtein", backend="numpy")  # imports
    tracemalloc.start()
    try:
        ga.align_multiple(words, scheme="levenshtein", backend="numpy")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak <= bytes_needed(Ragged.of([list(map(len, words))]))


CAPPED = """
import resource, sys, psutil, gpualign as ga
words, room = eval(sys.stdin.read())
options = {"scheme": "levenshtein", "backend": "numpy", "refinement": "outliers"}
ga.align_multiple(words[:60], **options)
cap = psutil.Process().memory_info().vms + room
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
try:
    print(len(ga.align_multiple(words, **options).rows), "rows")
except ga.TooLargeError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on the address space")
@pytest.mark.parametrize(("share", "expected"), [(1.05, " rows"), (0.9, "Split the largest set")])
def test_under_a_cap_a_set_is_aligned_or_refused_at_once(share, expected):
    words = random_set(600, 2, 10)
    room = int(share * bytes_needed(Ragged.of([list(map(len, words))])))
    done = subprocess.run(
        [sys.executable, "-c", CAPPED], input=ascii((words, room)), capture_output=True, text=True
    )
    assert done.returncode == 0 and expected in done.stdout, done.stderr
