"""Choosing a back end, and living with ones that are missing, wrong or short of memory."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest

import gpualign as ga
from gpualign.engine import devices, driver, planner
from gpualign.engine.device import Limits

from conftest import HAS_CUPY
from samples import made_up_words

WORDS = made_up_words(90)
simulated = pytest.mark.skipif(HAS_CUPY, reason="looks inside the simulated CuPy")

#: Large enough for `auto` to want a device. Prints what was used, and what asking by name gives.
BIG_JOB = """
import gpualign as ga
from gpualign.engine.devices import registry
assert ga.cdist(["patakama"] * 900, ["pata"] * 900)[0, 0] == ga.align("patakama", "pata").distance
print([device.api for device in registry.opened()])
try:
    ga.align("a", "a", backend="opencl")
except ga.BackendError as error:
    print(error)
"""


def python(script, **environment):
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@simulated
def test_auto_uses_opencl_for_a_big_job_and_starts_nothing_for_a_small_one(opencl):
    assert python(BIG_JOB) == "['opencl']\n"
    heavy = "{'pyopencl', 'pandas', 'scipy', 'matplotlib', 'pycldf', 'bs4'}"
    assert (
        python(f"import sys, gpualign; gpualign.align('a', 'a'); print({heavy} & set(sys.modules))")
        == "set()\n"
    )


@simulated
@pytest.mark.parametrize(
    ("sabotage", "reason"),
    [
        ("sys.modules['pyopencl'] = None", "pyopencl is not installed"),
        ("import pyopencl; pyopencl.get_platforms = os.abort", "ended the process"),
        (
            "import pyopencl; pyopencl.enqueue_nd_range_kernel = lambda *_: os.abort()",
            "ended the process",
        ),
        ("import pyopencl; pyopencl.enqueue_nd_range_kernel = lambda *_: None", "wrong answers"),
    ],
)
def test_auto_survives_a_broken_runtime(opencl, tmp_path, sabotage, reason):
    (tmp_path / "sitecustomize.py").write_text(f"import os, sys\n{sabotage}\n")
    used, error = python(
        BIG_JOB, PYTHONPATH=str(tmp_path), GPUALIGN_CACHE_DIR=str(tmp_path)
    ).splitlines()
    assert used == "[]" and reason in error and "pocl-opencl-icd" in error


def test_pocl_works_whatever_the_processor(opencl):
    assert not any(i.fault() for i in devices.list_devices("opencl") if "Portable" in i.driver)


def test_a_device_that_is_passed_over_is_reported_once(opencl, monkeypatch, caplog):
    devices_found = devices.list_devices("opencl")
    monkeypatch.setattr(devices, "list_devices", lambda *_, **__: devices_found)
    monkeypatch.setattr(devices.child, "ask", lambda *_, **__: {"error": "it cannot count"})
    registry = devices.Registry()
    for _ in range(2):
        with pytest.raises(ga.BackendError):
            registry.best("opencl", None, insist=False)
    assert len(caplog.records) == 1 and "it cannot count" in caplog.text


@simulated
def test_a_missing_back_end_says_how_to_get_it():
    with pytest.raises(ga.BackendError, match=r"\.\[cuda12\]"):
        ga.align("a", "a", backend="cuda")


@simulated
def test_auto_goes_on_when_a_device_fails_in_mid_job(opencl, monkeypatch, caplog):
    def fail(*_, **__):
        raise ga.BackendError("the compiler gave up")

    monkeypatch.setattr(driver, "registry", type(driver.registry)())
    monkeypatch.setattr(driver, "_CELLS_TO_START_A_DEVICE", 0)
    monkeypatch.setattr(driver.Placement("opencl").open(), "launch", fail)
    assert (ga.pdist(WORDS) == ga.pdist(WORDS, backend="numpy")).all()
    assert "another back end takes over" in caplog.text


@simulated
def test_choosing_among_devices(use_platform, monkeypatch):
    use_platform("cuda")
    for wanted, name in (
        (None, "Hopper"),
        (1, "Turing"),
        ("cuda:1", "Turing"),
        ("turing", "Turing"),
    ):
        assert name in driver.Placement("auto", wanted).open().name
    monkeypatch.setenv("GPUALIGN_DEVICE", "1")
    assert driver.Placement("cuda").open().limits.narrow_width == 0
    with pytest.raises(ga.BackendError, match=r"only cuda:0 \(Simulated Hopper\)"):
        ga.align("a", "a", backend="cuda", device="volta")


def test_device_output(use_platform):
    options = use_platform("cuda") | {"device_output": True}
    matrix, pairs = ga.cdist(WORDS, WORDS, **options), ga.paired(WORDS, WORDS[::-1], **options)
    assert isinstance(matrix, sys.modules["cupy"].ndarray)
    assert (matrix.get() == ga.cdist(WORDS, WORDS, backend="numpy")).all()
    assert (pairs.get() == np.fliplr(matrix.get()).diagonal()).all()


@simulated
def test_running_out_of_device_memory_shrinks_the_work(use_platform, monkeypatch):
    options, memory = use_platform("cuda"), sys.modules["cupy"].memory
    words = WORDS * 3
    for job in (
        lambda **o: ga.cdist(words, words, **o),
        lambda **o: ga.nearest(words, k=2, **o)[0],
    ):
        monkeypatch.setattr(memory, "limit", memory.used + 150_000)
        refusals = memory.refusals
        assert (job(**options) == job(backend="numpy")).all() and memory.refusals > refusals
    monkeypatch.setattr(memory, "limit", 0)
    with pytest.raises(ga.BackendError, match="no memory left"):
        ga.pdist(WORDS, **options)


@simulated
def test_a_band_is_copied_while_the_next_is_computed(use_platform, monkeypatch):
    options, events = use_platform("cuda"), sys.modules["cupy"].events
    monkeypatch.setattr(
        planner.Plan,
        "make",
        lambda limits, strategy: planner.Plan(limits, strategy, 45 * 90 * 4, 10**6, 10**6, 10**9),
    )
    events.clear()
    ga.cdist(WORDS, WORDS, measure="score", **options)
    assert events[-2:] == ["copy"] * 2 and set(events[:-2]) == {"launch"}


def test_the_planner_gives_few_or_long_pairs_to_the_wavefront():
    gpu = planner.Plan.make(Limits(True, 132, 128, 48 << 10, 80 << 30, 80 << 30, 2, 1), "auto")
    assert [gpu.team(*job) for job in ((10**6, 8), (100, 8), (100, 16), (10**6, 1000))] == [
        1,
        8,
        16,
        32,
    ]
    assert (
        planner.Plan.make(Limits(False, 8, 64, 32 << 10, 2 << 30, 8 << 30, 16, 16), "auto").team(
            1, 1000
        )
        == 1
    )


def test_threads(opencl):
    def job(k):
        return ga.cdist(WORDS[k:], WORDS, scheme=("sca", "aline")[k % 2], **opencl)

    with ThreadPoolExecutor(6) as pool:
        assert all((found == job(k)).all() for k, found in enumerate(pool.map(job, range(24))))


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_processes_started_after_a_device_was_used(opencl, method):
    script = f"""
import functools, multiprocessing, gpualign as ga
words = ["patakama", "tuki"] * 500
expected = ga.cdist(words, words, backend="opencl")
with multiprocessing.get_context("{method}").Pool(2) as pool:
    results = pool.map(functools.partial(ga.cdist, words), [words] * 2)
    print([bool((found == expected).all()) for found in results])
"""
    assert python(script) == "[True, True]\n"


def test_an_interrupt_stops_the_job_and_leaves_the_device_usable(where):
    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ga.cdist(WORDS, WORDS, progress=interrupt, **where)
    assert (ga.pdist(WORDS, **where) == ga.pdist(WORDS, backend="numpy")).all()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_refusals_under_a_memory_cap():
    script = """
import resource, gpualign as ga
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
for job in (lambda: ga.pdist(["pata"] * 30_000), lambda: ga.align("pa" * 50_000, "a")):
    try:
        job()
    except ga.InputError as error:
        print(error)
"""
    too_large, too_long = python(script, OPENBLAS_NUM_THREADS="1").splitlines()
    assert "1.8 GB" in too_large and "limit is 4,096" in too_long


@pytest.mark.parametrize("call", [ga.paired, ga.align_pairs])
def test_a_client_does_not_undo_the_choice_of_device_for_local_work(call):
    with pytest.raises(ga.BackendError):
        call(["pa"], ["ba"], backend="opencl", device="no such device", client=Mock())
