"""Runs probe.py in a child process, and remembers its answers for as long as they can hold."""

import json
import os
import platform
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gpualign._util.logs import log
from gpualign.engine.runtime import cache
from gpualign.engine.runtime.sources import program_text

_TIME_LIMIT = 180  # seconds for one probe
_VARIABLES = ("OCL", "OPENCL", "POCL", "PYOPENCL", "CUDA", "CUPY", "LD_", "GPUALIGN_OPENCL")


def ask(api: str, index: int | None = None, *, fresh: bool = False) -> dict[str, Any]:
    """An API's devices, or whether one of them works: a dict with a "result" or an "error".

    It is empty if the child could not open the device, as when this process holds it exclusively.
    """
    key = api, index, _circumstances(api)
    if not fresh and (known := cache.recall(key)):
        return known
    if index is not None:
        log.warning("Compiling and checking kernels for %s:%d; this happens once.", api, index)
    if answer := _probe(api, index):
        cache.store(key, answer)
    return answer


def _probe(api: str, index: int | None) -> dict[str, Any]:
    command = [sys.executable, "-P", "-m", "gpualign.engine.choice.probe", api]
    try:
        child = subprocess.run(
            command if index is None else [*command, str(index)],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_TIME_LIMIT,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return {"error": f"trying it failed: {error}"}
    if child.returncode == 0:
        with suppress(ValueError, IndexError):
            return dict(json.loads(child.stdout.splitlines()[-1]))
    said = " ".join(child.stderr.split())[-200:]
    return {"error": f"its runtime ended the process (status {child.returncode}) {said}".strip()}


def _circumstances(api: str) -> list[object]:
    """All that we know can change an answer."""
    specs = map(find_spec, ("pyopencl", "pocl_binary_distribution", "cupy"))
    files = [Path(spec.origin) for spec in specs if spec and spec.origin]
    files += sorted(Path("/etc/OpenCL/vendors").glob("*"))
    return [
        (sys.prefix, platform.node(), platform.release()),
        shutil.which("ld"),  # PoCL links each kernel with it
        sorted(item for item in os.environ.items() if item[0].startswith(_VARIABLES)),
        [(str(file), file.stat().st_mtime) for file in files if file.exists()],
        program_text(api, "listed", {}),
    ]
