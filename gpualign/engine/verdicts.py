"""Asks probe.py about devices, and remembers its answers for as long as they can hold."""

import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gpualign.engine.device import log
from gpualign.engine.sources import program_text
from gpualign.version import __version__

_TIME_LIMIT = 180  # seconds for one probe
_FAILURE_KEPT = 24 * 3600  # seconds; a failure may have had a passing cause
_VARIABLES = ("OCL", "OPENCL", "POCL", "PYOPENCL", "CUDA", "CUPY", "LD_", "GPUALIGN_OPENCL")


def ask(api: str, index: int | None = None, *, fresh: bool = False) -> dict[str, Any]:
    """An API's devices, or whether one of them works: a dict with a "result" or an "error"."""
    import platformdirs

    folder = os.environ.get("GPUALIGN_CACHE_DIR") or platformdirs.user_cache_dir("gpualign")
    path = Path(folder, f"{api}-{'list' if index is None else index}-{_fingerprint(api)}.json")
    with suppress(OSError, ValueError):
        answer: dict[str, Any] = json.loads(path.read_text("utf-8"))
        recent = time.time() - path.stat().st_mtime < _FAILURE_KEPT
        if not fresh and ("result" in answer or (recent and "error" in answer)):
            return answer

    if index is not None:
        log.warning("Compiling and checking kernels for %s:%d; this happens once.", api, index)
    answer = _probe(api, index)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(answer), "utf-8")
    return answer


def _probe(api: str, index: int | None) -> dict[str, Any]:
    command = [sys.executable, "-P", "-m", "gpualign.engine.probe", api]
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


def _fingerprint(api: str) -> str:
    """Changes with anything that we know can change a verdict."""
    specs = map(find_spec, ("pyopencl", "pocl_binary_distribution", "cupy"))
    files = [Path(spec.origin) for spec in specs if spec and spec.origin]
    files += sorted(Path("/etc/OpenCL/vendors").glob("*"))
    facts = [
        (__version__, sys.prefix, platform.node(), platform.release()),
        shutil.which("ld"),  # PoCL links each kernel with it
        sorted(item for item in os.environ.items() if item[0].startswith(_VARIABLES)),
        [(str(file), file.stat().st_mtime) for file in files if file.exists()],
        program_text(api, "listed", {}),
    ]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
