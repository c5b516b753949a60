"""Remembers which files this program has read words from, so that no result replaces one.

The record belongs to the process and not to a result, because words lose their origin as soon as
the user puts them into a list of their own.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

#: The files of a data set that no metadata file needs to list.
_USUAL_NAMES = ("forms.csv", "languages.csv", "parameters.csv", "cognates.csv", "borrowings.csv")
_USUAL_ENDINGS = ("-metadata.json", ".msa", ".msq", ".psa", ".psq")

_sources: set[Path] = set()


def remember_input(source: str | os.PathLike[str]) -> None:
    """`source` is a file, or a data set's folder or metadata file."""
    # Both are kept, because the tables of a metadata file that is a link lie beside the link.
    _sources.update([Path(source).absolute(), Path(os.path.realpath(source))])


@contextmanager
def separate_inputs() -> Iterator[None]:
    """A command has only its own inputs, even when one process runs several commands."""
    earlier = _sources.copy()
    _sources.clear()
    try:
        yield
    finally:
        _sources.clear()
        _sources.update(earlier)


def is_input(path: Path) -> bool:
    """Whether an existing file has been read, or belongs to a data set that has, by any name."""
    for source in _sources.copy():
        for file in _files_of(source):
            with suppress(OSError):  # it has been removed since
                if path.samefile(file):
                    return True
    return False


def _files_of(source: Path) -> Iterator[Path]:
    yield source
    if source.is_dir():
        # A release has its data under cldf/, perhaps within one more folder.
        for folder in (source, *source.glob("*/"), *source.glob("*/cldf/")):
            yield from _data_set_in(folder)
    elif source.suffix.lower() == ".json":
        yield from _described_by(source)
    elif source.name.removesuffix(".zip") == "forms.csv":
        yield from _data_set_in(source.parent)


def _data_set_in(folder: Path) -> Iterator[Path]:
    for file in folder.glob("*"):
        name = file.name.lower().removesuffix(".zip")
        if name in _USUAL_NAMES or name.endswith(_USUAL_ENDINGS):
            yield file
        if name.endswith("-metadata.json"):
            yield from _described_by(file)


def _described_by(metadata: Path) -> list[Path]:
    """The tables and the bibliography that CLDF metadata name, each plain and zipped."""
    names: list[Any] = []

    def collect(entry: dict[str, Any]) -> None:
        names.extend([entry.get("url"), entry.get("dc:source")])

    with suppress(OSError, ValueError):  # the reader says what is wrong with it
        json.loads(metadata.read_bytes(), object_hook=collect)
    return [
        metadata.parent / (name + ending)
        for name in names
        if isinstance(name, str)
        for ending in ("", ".zip")
    ]
