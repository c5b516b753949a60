"""Reading text, JSON and delimited files."""

import csv
import io
import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gpualign.errors import InputError

PathLike = str | os.PathLike[str]

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_SAMPLE_LINES = 200


@contextmanager
def file_errors(verb: str, path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot {verb} {path}: {error.strerror or error}.") from error


def decode(data: bytes, name: PathLike) -> str:
    """UTF-8, UTF-16 with a byte order mark, or Windows-1252, with line ends as \\n."""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(
            f"{name} is not text, or is UTF-16 without a byte order mark. Save it as UTF-8."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: PathLike) -> str:
    with file_errors("read", path):
        return decode(Path(path).read_bytes(), path)


def read_json(path: PathLike) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not JSON: {error}.") from None


@dataclass(frozen=True)
class Sheet:
    """The rows of a table that hold anything, and the line that each starts on."""

    rows: list[list[str]]
    lines: list[int]
    delimiter: str = ""

    @classmethod
    def of(
        cls, rows: list[list[str]], lines: list[int] | None = None, delimiter: str = ""
    ) -> "Sheet":
        kept = [k for k, row in enumerate(rows) if any(row) and "".join(row).strip()]
        return cls([rows[k] for k in kept], [lines[k] if lines else k + 1 for k in kept], delimiter)


def parse_sheet(text: str, name: PathLike, delimiter: str | None = None) -> Sheet:
    """Split on tabs, semicolons or commas. Between tabs a quote is text, unless it wraps a cell."""
    if hint := re.match(r"sep=(.)\n", text):  # Excel's own way to say which
        text, delimiter = text[hint.end() - 1 :], hint[1]
    delimiter = delimiter or _delimiter(text)
    if delimiter == "\t":
        rows = [line.split("\t") for line in text.split("\n")]
        if '"' in text:
            rows = [[_unquoted(cell) if '"' in cell else cell for cell in row] for row in rows]
        return Sheet.of(rows, None, delimiter)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, lines = [], [1]
    try:
        for row in reader:
            rows.append(row)
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        raise InputError(
            f"{name}, line {lines[-1]}: check the quotation marks ({error})."
        ) from None
    return Sheet.of(rows, lines, delimiter)


def _unquoted(cell: str) -> str:
    match = _QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def _delimiter(text: str) -> str:
    """The one that cuts the most lines into the same number of cells, or into the most cells."""
    lines = [line for line in text[: 1 << 20].split("\n") if line.strip() and line[0] not in "#@<"]
    lines = [_QUOTED.sub("", line) if "\t" not in line else line for line in lines[:_SAMPLE_LINES]]

    def evidence(delimiter: str) -> tuple[int, int]:
        counts = Counter(filter(None, (line.count(delimiter) for line in lines)))
        if 2 * counts.total() < min(len(lines), 2 * len(lines) - 8):  # title rows need not have it
            return 0, 0
        return max(((times, count) for count, times in counts.items()), default=(0, 0))

    return "\t" if evidence("\t")[0] else max("\t;,", key=evidence)
