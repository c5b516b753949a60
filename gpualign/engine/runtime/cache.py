"""The folder of compiled kernels and of what is known about devices. All of it can be made again."""

import hashlib
import json
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from gpualign.version import __version__

_FAILURE_KEPT = 24 * 3600  # seconds; a failure may have had a passing cause
_FOLDER_KEPT = 30 * 24 * 3600


def _generations() -> tuple[Path, list[Path]]:
    """The cache's root, and its numbered folders from the oldest to the one in use."""
    import platformdirs

    root = Path(os.environ.get("GPUALIGN_CACHE_DIR") or platformdirs.user_cache_dir("gpualign"))
    return root, sorted(root.glob("kernels-" + "[0-9]" * 6))


def kernel_folder() -> Path | None:
    """The folder in use, or None if there is no place to write to."""
    with suppress(OSError):
        root, folders = _generations()
        folder = folders[-1] if folders else root / "kernels-000000"
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    return None


def renew_cache() -> None:
    """Start an empty folder. Recent ones stay, since a running job may still compile into them."""
    with suppress(OSError):
        root, folders = _generations()
        if folders:
            (root / f"kernels-{int(folders[-1].name[-6:]) + 1:06}").mkdir()
        for folder in folders[:-1]:
            if time.time() - folder.stat().st_mtime > _FOLDER_KEPT:
                shutil.rmtree(folder, ignore_errors=True)


def recall(key: object) -> dict[str, Any] | None:
    """The answer that was stored for `key`, unless its file is damaged or it is an old failure."""
    if path := _path_of(key):
        with suppress(OSError, ValueError):
            checksum, text = path.read_text("utf-8").split("\n")
            recent = time.time() - path.stat().st_mtime < _FAILURE_KEPT
            if checksum == _digest((key, text)):
                answer: dict[str, Any] = json.loads(text)
                return answer if recent or "error" not in answer else None
    return None


def store(key: object, answer: dict[str, Any]) -> None:
    """`answer` has a "result" or an "error"."""
    if path := _path_of(key):
        text = json.dumps(answer)
        with suppress(OSError):
            path.write_text(f"{_digest((key, text))}\n{text}", "utf-8")


def _path_of(key: object) -> Path | None:
    folder = kernel_folder()
    return folder and folder / f"{_digest(key)}.txt"


def _digest(value: object) -> str:
    return hashlib.sha256(repr((__version__, value)).encode()).hexdigest()[:32]
