"""Every variant of every kernel: run on each platform, and checked by Oclgrind."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest

from gpualign.engine import Placement
from gpualign.engine.checks import made_up, selftest
from gpualign.engine.model.recurrence import Recurrence, Variant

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


@pytest.mark.parametrize("width", [16, 32])
def test_both_widths_of_a_cpus_vectors_whatever_this_processor_has(opencl, monkeypatch, width):
    device = Placement(**opencl).open()
    if "PoCL" not in device.toolchain:
        pytest.skip("needs PoCL")
    monkeypatch.setattr(device, "limits", replace(device.limits, narrow_width=width))
    for check in selftest.CHECKS:
        if check.work in (selftest.many_rows, selftest.population):
            assert not failures(check, device, check.variants()[-1:])


@pytest.mark.exhaustive
@each_check
@pytest.mark.parametrize("platform", DEVICE_PLATFORMS)
def test_every_variant(use_platform, platform, check):
    assert not failures(check, Placement(**use_platform(platform)).open(), check.variants())


UNDER_OCLGRIND = """
import sys
import pyopencl
from gpualign.engine.checks import made_up
from gpualign.engine.runtime import opencl
from gpualign.engine.checks import programs
from gpualign.engine.checks import selftest

devices = [device for platform in pyopencl.get_platforms() for device in platform.get_devices()]
index = next(k for k, device in enumerate(devices) if "Oclgrind" in device.name)
assert (devices[index].local_mem_size, devices[index].max_work_group_size) == (32768, 256)
check = selftest.CHECKS[int(sys.argv[1])]
device = opencl.OpenCLDevice(index, gpu_shape=True)
device.is_right = programs.agrees if check.work is selftest.reductions else device.is_right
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
    root = Path(__file__).parents[2]
    files = [*root.glob("kernels_cl/*.[ch]*"), *root.glob("gpualign/engine/kernels/*.h")]
    assert files
    for file in files:
        code = re.sub(r"//.*", "", file.read_text("utf-8"))
        assert not re.search(r"\bdouble|\b\d+\.\d*(?![\df])", code)
