"""Every variant of every kernel: run on each platform, compiled by NVRTC, and checked by Oclgrind."""

import os
import re
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest

from gpualign.engine import made_up, selftest
from gpualign.engine.driver import Placement
from gpualign.engine.recurrence import Recurrence, Variant
from gpualign.engine.sources import program_text

DEVICE_PLATFORMS = ["opencl", "opencl-gpu-shape", "cuda", "cuda-without-dpx"]
each_check = pytest.mark.parametrize("check", selftest.CHECKS, ids=lambda check: check.name)


def failures(check, device, variants):
    return [
        name
        for name, tables in variants
        if not check.passes(device, tables, made_up.trying_words())
    ]


def can_occur(variant):
    if variant.local:  # only boundaries make a gap depend on its place, and they bar extending
        return variant.extension_costs or not variant.placed_gaps
    if variant.placed_gaps:
        return variant.extension_costs or variant.affine
    return not variant.extension_costs  # global mode moves those into the match scores


def test_the_variants_are_all_that_tables_can_need():
    found = {Recurrence(tables).variant for _, tables in made_up.every_variant()}
    switches = map(Variant._make, product((False, True), repeat=5))
    assert found == set(filter(can_occur, switches))


@each_check
@pytest.mark.parametrize("platform", DEVICE_PLATFORMS)
def test_one_variant_of_each_kernel(use_platform, platform, check):
    assert not failures(check, Placement(**use_platform(platform)).open(), check.variants()[:1])


@pytest.mark.exhaustive
@each_check
@pytest.mark.parametrize("platform", DEVICE_PLATFORMS)
def test_every_variant(use_platform, platform, check):
    assert not failures(check, Placement(**use_platform(platform)).open(), check.variants())


def programs(name, architecture):
    """The switches of each variant of a program that the launch code can ask a CUDA device for."""
    lanes = [{"width": 1, "narrow": False}] + [{"width": 2, "narrow": True}] * (architecture >= 90)
    variants = [Recurrence(tables).variant._asdict() for _, tables in made_up.every_variant()]
    if name == "sweep_threads":
        return [
            v | lane | {"shared_profile": shared}
            for v in variants
            for lane in lanes
            for shared in (True, False)
        ]
    if name in ("listed", "wavefront"):
        own = [
            v | {"paths": True, "own_scores": True}
            for v in variants
            if not v["local"] and not v["expansions"]
        ]
        return [
            v | lanes[0]
            for v in own + [v | {"paths": paths} for v in variants for paths in (False, True)]
        ]
    if name == "population":
        return [
            v | lanes[0] | {"gold": True, "divisor": d}
            for v in variants
            if v["placed_gaps"]
            for d in (1, 1200)
        ]
    return lanes if name == "finish" else [{}]


@pytest.mark.exhaustive
@pytest.mark.parametrize("architecture", [75, 80, 90])
@pytest.mark.parametrize(
    "name", ["sweep_threads", "listed", "wavefront", "population", "finish", "select", "group_sums"]
)
def test_nvrtc_compiles_every_variant_without_spills(name, architecture):
    nvrtc = pytest.importorskip("cuda.bindings.nvrtc")
    # CuPy adds -ftz. Without the cache, ptxas always runs and reports.
    options = [
        b"--std=c++17",
        b"-ftz=true",
        b"-arch=sm_%d" % architecture,
        b"--ptxas-options=-v",
        b"--no-cache",
    ]
    for switches in programs(name, architecture):
        text = program_text("cuda", name, {"gpu_shape": True, "group_size": 128, **switches})
        _, program = nvrtc.nvrtcCreateProgram(text.encode(), b"kernel.cu", 0, [], [])
        (status,) = nvrtc.nvrtcCompileProgram(program, len(options), options)
        log = b" " * nvrtc.nvrtcGetProgramLogSize(program)[1]
        nvrtc.nvrtcGetProgramLog(program, log)
        assert status == nvrtc.nvrtcResult.NVRTC_SUCCESS, log.decode()
        frames = re.findall(rb"(\d+) bytes stack frame, (\d+) bytes spill stores", log)
        assert len(frames) == text.count("\nKERNEL ")
        assert set(frames) == {(b"0", b"0")}, (
            switches
        )  # a stack frame would mean a row outside the registers
        if name == "sweep_threads" and switches["narrow"] and switches["affine"]:
            ptx = b" " * nvrtc.nvrtcGetPTXSize(program)[1]
            nvrtc.nvrtcGetPTX(program, ptx)
            assert b"max.s16x2" in ptx
        nvrtc.nvrtcDestroyProgram(program)


UNDER_OCLGRIND = """
import sys
import pyopencl
from gpualign.engine import made_up, opencl, selftest

devices = [device for platform in pyopencl.get_platforms() for device in platform.get_devices()]
index = next(k for k, device in enumerate(devices) if "Oclgrind" in device.name)
assert (devices[index].local_mem_size, devices[index].max_work_group_size) == (32768, 256)
check = selftest.CHECKS[int(sys.argv[1])]
device = opencl.OpenCLDevice(index, gpu_shape=True)
for name, tables in check.variants():
    assert check.passes(device, tables, made_up.trying_words(34)), name
print("passed")
"""


@pytest.mark.exhaustive
@each_check
def test_no_races_or_stray_accesses_within_apples_limits(check, tmp_path):
    if not shutil.which("oclgrind"):
        pytest.skip("needs oclgrind")
    runtime = next(Path("/usr/lib").glob("**/liboclgrind-rt-icd.so"))
    (tmp_path / "oclgrind.icd").write_text(f"{runtime}\n")
    settings = {
        "BUILD_OPTIONS": "-Dalways_inline=noinline",  # inlining adds an intrinsic that it lacks
        "DATA_RACES": 1,
        "LOCAL_MEM_SIZE": 32768,
        "MAX_WGSIZE": 256,
        "LOG": tmp_path / "log",
    }
    environment = {f"OCLGRIND_{name}": str(value) for name, value in settings.items()}
    done = subprocess.run(
        [sys.executable, "-c", UNDER_OCLGRIND, str(selftest.CHECKS.index(check))],
        env={
            **os.environ,
            **environment,
            "OCL_ICD_VENDORS": str(tmp_path),
            "PYOPENCL_NO_CACHE": "1",
        },
        capture_output=True,
        text=True,
    )
    assert done.stdout == "passed\n", done.stderr[-3000:]
    assert (tmp_path / "log").read_text()[:3000] == ""


def test_kernels_use_no_doubles():
    """Apple's GPUs have none, and a literal without its f would be one."""
    for name in (
        "sweep_threads",
        "listed",
        "wavefront",
        "population",
        "finish",
        "select",
        "group_sums",
    ):
        code = re.sub(r"//.*", "", program_text("opencl", name, {}))
        assert not re.search(r"\bdouble|\b\d+\.\d*(?![\df])", code)
