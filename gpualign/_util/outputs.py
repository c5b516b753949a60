"""Writing any file safely. Every writer goes through `replacing` or `new_folder`."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gpualign._util.inputs import is_input, remember_input, separate_inputs
from gpualign._util.marked_sheet import is_candidate_sheet
from gpualign._util.textfiles import PathLike, file_errors
from gpualign.errors import InputError, check_choice

PICTURE_EXTENSIONS = (".png", ".svg", ".pdf")
_XLSX_ROWS, _XLSX_COLUMNS = 1 << 20, 1 << 14
_LONGEST_NAME = 50  # characters of a file's name that its temporary name repeats

#: The files that this program has written, each with the state in which it left it. While one is
#: still in that state it holds nobody's work, so a loop may write it, read it and write it again.
_written: dict[Path, tuple[int, ...]] = {}


def check_outputs(
    outputs: Iterable[tuple[Path | None, Iterable[str]]], inputs: Iterable[Path | None]
) -> None:
    """Before a command does any work: each output has a known extension and may be written."""
    for source in filter(None, inputs):
        remember_input(source)
    taken: set[Path] = set()
    for path, extensions in outputs:
        if path is None:
            continue
        check_writable(path)
        if real_path(path) in taken:
            raise InputError(f"{path} is named for two outputs.")
        taken.add(real_path(path))
        check_choice(f"The extension of {path.name}", path.suffix.lower(), tuple(extensions))


@contextmanager
def separate_run() -> Iterator[None]:
    """A command knows nothing of what earlier ones in the same process have read or written."""
    _written.clear()
    with separate_inputs():
        yield


def check_writable(path: PathLike, size: int = 0, alternative: str = "") -> None:
    """Refuse now an output that could not be written later. `size` is the bytes that it needs."""
    check_replaceable(path)
    with file_errors("write", path):
        trial = _temporary(real_path(path))
        try:
            trial.write_bytes(b"\n")  # a full disk may still have room for an empty file
        finally:
            trial.unlink(missing_ok=True)
        free = shutil.disk_usage(trial.parent).free
    if size > free:
        raise InputError(
            f"{path} would take {size / 1e9:,.1f} GB, "
            f"and the disk has {free / 1e9:,.1f} GB free. {alternative}"
        )


def check_table_fits(path: PathLike | None, rows: int, columns: int = 1) -> None:
    """Refuse a table that is too large for its format. `rows` does not count the header."""
    if path is None or Path(path).suffix.lower() != ".xlsx":
        return
    for count, most, what in ((rows, _XLSX_ROWS - 1, "rows"), (columns, _XLSX_COLUMNS, "columns")):
        if count > most:
            raise InputError(
                f"This table is too large for xlsx: {path} would have {count:,} {what}, "
                f"and the limit is {most:,}. Write it as .tsv."
            )


def check_replaceable(path: PathLike) -> None:
    """Refuse to replace anything but an earlier result."""
    target = real_path(path)
    with file_errors("write", path):
        if target.exists() and (reason := _reason_to_keep(target)):
            raise InputError(f"{path} {reason}, and is not written over. Choose another name.")


def _reason_to_keep(file: Path) -> str:
    if not file.is_file():
        return "is a folder" if file.is_dir() else "is not an ordinary file"
    # The superuser has access to every file, but the mode still says what its owner wants.
    if not file.stat().st_mode & 0o222 or not os.access(file, os.W_OK):
        return "is write-protected"
    if _written.get(file) == _state(file):
        return ""
    if is_input(file):
        return "is an input"
    if is_candidate_sheet(file):
        return "is a candidate sheet, which may hold someone's marks"
    return ""


def allow_replacing_sheet(path: PathLike) -> None:
    """The user has agreed to lose the marks on the candidate sheet at `path`, if it is one."""
    target = real_path(path)
    with file_errors("write", path):
        if target.is_file() and is_candidate_sheet(target):
            _written[target] = _state(target)


def real_path(path: PathLike) -> Path:
    """The file that a write changes. A symbolic link stays, and its target is replaced."""
    return Path(os.path.realpath(path))


def _state(file: Path) -> tuple[int, ...]:
    found = file.stat()
    return found.st_ino, found.st_size, found.st_mtime_ns


def _temporary(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(4)}-{path.name[-_LONGEST_NAME:]}")


def create_like(new: Path, target: Path) -> None:
    """Make an empty file that is to replace `target`, with the permissions and owner of that.

    It has them before anything is written, so private data are never readable by others.
    """
    if not target.exists():
        new.touch(exist_ok=False)
        return
    old = target.stat()
    new.touch(0o600, exist_ok=False)
    with suppress(AttributeError, OSError):  # Windows has no owners, and few may give a file away
        os.chown(new, -1, old.st_gid)
        os.chown(new, old.st_uid, -1)
    with suppress(OSError):  # some file systems have no modes
        new.chmod(stat.S_IMODE(old.st_mode))


def move_into_place(new: Path, path: PathLike) -> None:
    """The check is made again, because the file may have been marked or protected in the meantime."""
    check_replaceable(path)
    target = real_path(path)
    with file_errors("write", path):
        new.replace(target)
        _written[target] = _state(target)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A temporary name to write to, which becomes `path` only if all goes well."""
    check_replaceable(path)
    target = real_path(path)
    temporary = _temporary(target)
    try:
        with file_errors("write", path):
            create_like(temporary, target)
            yield temporary
        move_into_place(temporary, path)
    finally:
        with suppress(OSError):  # it has been moved, or could never be made
            temporary.unlink()


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, "utf-8", newline="")


def check_unused(path: PathLike) -> None:
    """A folder of results never replaces anything: what is in it could be anyone's."""
    if os.path.lexists(path):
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
