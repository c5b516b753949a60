"""Lets the PoCL that pip installs compile for processors newer than its compiler.

That build has LLVM 14, which calls a processor that it does not know "generic" (AMD's from Zen 5
on), and then refuses that name as a target. It has no setting for the name, so we write another
over it in the device's record. `probe.py` tries the outcome in a process of its own first.
"""

import ctypes
import re
from pathlib import Path
from typing import Any

#: The one build whose layout is known, and where its device record points to the name.
_BUILD = "OpenCL 3.0 PoCL 3.0-rc2  Linux, Release, RELOC, LLVM 14.0.6, SLEEF, DISTRO, POCL_DEBUG"
_NAME_OFFSET = 0x280
_UNKNOWN = b"generic"
#: Targets, best first, with the flags that they need. No name is longer than the one it replaces.
_TARGETS = {
    b"skx": {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"},
    b"haswell": {"avx2", "bmi2", "fma"},
    b"x86-64": set(),
}


def is_pocl(device: Any) -> bool:
    return bool(device.platform.name == "Portable Computing Language")


def pocl_version(device: Any) -> list[int]:
    """Its major and minor numbers; or nothing, if this is another runtime."""
    numbers = re.findall(r"\d+", device.driver_version) if is_pocl(device) else []
    return [int(number) for number in numbers[:2]]


def name_processor(device: Any) -> None:
    if device.platform.version != _BUILD or not device.version.endswith(
        "x86_64-unknown-linux-gnu-generic"
    ):
        return
    name = ctypes.c_void_p.from_address(device.int_ptr + _NAME_OFFSET).value
    if name and ctypes.string_at(name) == _UNKNOWN:
        flags = set(Path("/proc/cpuinfo").read_text("utf-8").split())
        target = next(target for target, needed in _TARGETS.items() if needed <= flags)
        ctypes.memmove(name, target + b"\0", len(target) + 1)
