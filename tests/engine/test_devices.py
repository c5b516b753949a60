"""Choosing a back end, and living with ones that are missing, wrong or short of memory."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest

import gpualign as ga
from gpualign.engine import Placement
from gpualign.engine.choice import devices, runner
from gpualign.engine.launch import plan
from gpualign.engine.runtime.device import Limits

from conftest import HAS_CUPY, TESTS
from samples import made_up_words

WORDS = made_up_words(90)
simulated = pytest.mark.skipif(HAS_CUPY, reason="looks inside the simulated CuPy")

#: Large enough for `auto` to want a device. Prints what was used, and what asking by name gives.
BIG_JOB = """
import gpualign as ga
from gpualign.engine.choice.devices import registry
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
    found = [info for info in devices.list_devices("opencl") if info.pocl_version]
    if not found:
        pytest.skip("needs PoCL")
    assert [info.fault() for info in found] == [None] * len(found)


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

    monkeypatch.setattr(devices, "registry", type(devices.registry)())
    monkeypatch.setattr(runner, "_CELLS_TO_START_A_DEVICE", 0)
    monkeypatch.setattr(Placement("opencl").open(), "launch", fail)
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
        assert name in Placement("auto", wanted).open().name
    monkeypatch.setenv("GPUALIGN_DEVICE", "1")
    assert Placement("cuda").open().limits.narrow_width == 0
    with pytest.raises(ga.BackendError, match=r"only cuda:0 \(Simulated Hopper\)"):
        ga.align("a", "a", backend="cuda", device="volta")


@simulated
def test_a_second_gpu_leaves_the_first_unopened_and_the_callers_choice_as_it_was(use_platform):
    use_platform("cuda")
    cupy = sys.modules["cupy"]

    def in_a_new_thread(chosen):
        cupy.opened.clear()
        if chosen is not None:
            cupy.cuda.runtime.setDevice(chosen)
        ga.pdist(WORDS, device="cuda:1")
        return cupy.opened.copy(), cupy.cuda.runtime.getDevice()

    for chosen, expected in ((None, ({1}, 1)), (0, ({0, 1}, 0))):
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(in_a_new_thread, chosen).result() == expected


@simulated
def test_exclusive_gpus_are_opened_here_and_one_that_is_taken_is_passed_over(
    use_platform, monkeypatch
):
    use_platform("cuda")
    runtime, ask = sys.modules["cupy"].cuda.runtime, devices.child.ask
    set_device = runtime.setDevice

    def only_the_second(index):
        if index == 0:
            raise RuntimeError("cudaErrorDevicesUnavailable")
        set_device(index)

    monkeypatch.setattr(runtime, "setDevice", only_the_second)
    monkeypatch.setattr(  # a child can list the devices, but open none
        devices.child, "ask", lambda api, *index, **_: {"error": "busy"} if index else ask(api)
    )
    with ThreadPoolExecutor(1) as pool:
        assert (
            "Turing"
            in pool.submit(devices.Registry().best, "cuda", None, insist=True).result().name
        )


@simulated
def test_an_old_card_with_cuda_13_is_told_to_take_cuda_12(use_platform, monkeypatch):
    use_platform("cuda")
    cupy = sys.modules["cupy"]
    monkeypatch.setitem(cupy.DEVICES[1], "major", 6)
    assert devices.open_device("cuda", 1).name
    monkeypatch.setattr(cupy.cuda.nvrtc, "getVersion", lambda: (13, 0))
    with pytest.raises(ga.BackendError, match=r"capability 6\.5.*\[cuda12\]"):
        devices.open_device("cuda", 1)


def test_gpus_of_different_makers_are_ranked_by_their_lanes(opencl, monkeypatch):
    import pyopencl as cl

    module = devices.api_module("opencl")

    def device(name, vendor, units, integrated=False, kind=cl.device_type.GPU):
        facts = {"vendor_id": vendor, "max_compute_units": units, "host_unified_memory": integrated}
        fake = Mock(type=kind, driver_version="1", **facts)
        fake.name = fake.platform.name = name
        return fake

    found = [
        device("EPYC", 0x1022, 128, True, cl.device_type.CPU),
        device("Iris Xe", 0x8086, 96, integrated=True),
        device("Arc A310", 0x8086, 96),
        device("RTX 4060", 0x10DE, 24),
    ]
    monkeypatch.setattr(module, "_all_devices", lambda: found)
    monkeypatch.setattr(
        devices.child, "ask", lambda *_, **__: {"result": module.describe_devices()}
    )
    ranked = [info.name for info in devices.list_devices("opencl")]
    assert ranked == ["RTX 4060", "Arc A310", "Iris Xe", "EPYC"]

    found[:] = [device("Portable Computing Language", 0, 8, kind=cl.device_type.CPU) for _ in "abc"]
    for one, version in zip(found, ("3.0-rc2", "10.0", "7.1"), strict=True):
        one.driver_version = version
    assert [info.index for info in devices.list_devices("opencl")] == [1, 2, 0]


@pytest.mark.parametrize(
    ("call", "message"), [("enqueue_nd_range_kernel", "too slow"), ("Buffer", "no memory left")]
)
def test_out_of_resources_means_memory_only_when_allocating(opencl, monkeypatch, call, message):
    import pyopencl as cl

    ga.pdist(WORDS, **opencl)
    failing = Mock(
        side_effect=cl.RuntimeError(cl._cl._ErrorRecord(call, cl.status_code.OUT_OF_RESOURCES, ""))
    )
    monkeypatch.setattr(cl, call, failing)
    with pytest.raises(ga.BackendError, match=message):
        ga.pdist(WORDS, **opencl)
    assert (failing.call_count > 1) == (call == "Buffer")


def test_devices_mends_a_damaged_cache(opencl, tmp_path):
    job = "import gpualign as ga; print(ga.paired(['hant'], ['hant'], backend='opencl'))"
    cache = {"GPUALIGN_CACHE_DIR": str(tmp_path)}
    assert python(job, **cache) == "[0.]\n"
    files = [file for file in tmp_path.rglob("*") if file.is_file() and file.suffix != ".txt"]
    assert files
    for file in files:
        file.write_bytes(file.read_bytes()[:100])
    listing = python("from gpualign.cli import app; app(['devices'])", **cache)
    assert re.search(r"^opencl:.*works$", listing, re.MULTILINE)
    assert python(job, **cache) == "[0.]\n"


@pytest.mark.parametrize("client", ["tcp://scheduler:8786", True, 4, object()])
def test_a_client_that_is_none_is_named(client):
    with pytest.raises(ga.InputError, match="client must be a Dask client"):
        ga.pdist(WORDS, client=client)


@simulated
def test_a_large_result_arrives_in_chunks(use_platform, monkeypatch):
    options = use_platform("cuda")
    monkeypatch.setattr(devices.api_module("cuda"), "_CHUNK_BYTES", 1000)
    monkeypatch.setattr(devices, "registry", devices.Registry())
    assert (ga.pdist(WORDS, **options) == ga.pdist(WORDS, backend="numpy")).all()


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
        plan.Plan,
        "make",
        lambda limits, strategy: plan.Plan(limits, strategy, 45 * 90 * 4, 10**6, 10**6, 10**9),
    )
    ga.cdist(
        WORDS, WORDS, measure="score", **options
    )  # checks the programs, with copies of its own
    events.clear()
    ga.cdist(WORDS, WORDS, measure="score", **options)
    assert events[-2:] == ["copy"] * 2 and set(events[:-2]) == {"launch"}


def test_the_planner_gives_few_or_long_pairs_to_the_wavefront():
    gpu = plan.Plan.make(Limits(True, 132, 128, 48 << 10, 80 << 30, 80 << 30, 2, 1), "auto")
    assert [gpu.team(*job) for job in ((10**6, 8), (100, 8), (100, 16), (10**6, 1000))] == [
        1,
        8,
        16,
        32,
    ]
    assert (
        plan.Plan.make(Limits(False, 8, 64, 32 << 10, 2 << 30, 8 << 30, 16, 16), "auto").team(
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


SEARCH_UNDER_CAPS = """
import resource, psutil, gpualign as ga
from samples import made_up_words
words, options = ga.encode(made_up_words(2500)), {"backend": "numpy"}
ga.count_within(words, max_distance=2, **options)  # so that the threads have their stacks
for search, size in (
    (lambda: ga.within(words, max_distance=2, **options), 20),
    (lambda: ga.nearest(words, k=2499, **options), 12),
):
    for times in (0.9, 1.3, 1.7, 2.2, 3, 5.5):
        cap = psutil.Process().memory_info().vms + int(times * size * 2500**2)
        resource.setrlimit(resource.RLIMIT_AS, (cap, -1))
        try:
            print(search()[0].size == 2500 * 2499, end=" ")
        except ga.TooLargeError:
            print("refused", end=" ")
    print()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_a_search_under_a_memory_cap_finishes_or_is_refused():
    path = os.pathsep.join([str(TESTS), *sys.path])
    for line in python(SEARCH_UNDER_CAPS, PYTHONPATH=path, MALLOC_ARENA_MAX="1").splitlines():
        assert re.fullmatch("(refused )+(True )+", line)
