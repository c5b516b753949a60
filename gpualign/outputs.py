"""Writing any file safely."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gpualign.errors import InputError
from gpualign.textfiles import PathLike, file_errors

PICTURE_EXTENSIONS = (".png", ".svg", ".pdf")


def check_writable(path: PathLike, size: int = 0, alternative: str = "") -> None:
    """Refuse now an output that could not be written later."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    with file_errors("write", path):
        trial = _temporary(path)
        trial.touch()
        trial.unlink()
        free = shutil.disk_usage(path.parent).free
    if size > free:
        raise InputError(
            f"{path} would take {size / 1e9:,.1f} GB, "
            f"and the disk has {free / 1e9:,.1f} GB free. {alternative}"
        )


def _temporary(path: Path) -> Path:
    return path.with_name(f".{os.getpid()}-{path.name}")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A temporary name to write to, which becomes `path` only if all goes well."""
    target = Path(path).resolve()
    temporary = _temporary(target)
    try:
        with file_errors("write", path):
            yield temporary
            temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, "utf-8", newline="")


def check_unused(path: PathLike) -> None:
    """A folder of results never replaces anything: what is in it could be anyone's."""
    if Path(path).exists():
        raise InputError(
            f"{path} would be a folder of files, and exists. Remove it, or choose another name."
        )


@contextmanager
def new_folder(path: PathLike) -> Iterator[Path]:
    """A temporary folder to fill, which becomes `path` only if all goes well."""
    check_unused(path)
    temporary = _temporary(Path(path))
    try:
        with file_errors("write", path):
            temporary.mkdir()
            yield temporary
            temporary.rename(path)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)
