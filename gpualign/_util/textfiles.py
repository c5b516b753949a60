"""Reading text, JSON and delimited files."""

import codecs
import csv
import io
import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate, compress
from pathlib import Path
from typing import Any, NamedTuple

from gpualign.errors import InputError, notify

PathLike = str | os.PathLike[str]

#: This encoding accepts any bytes. Listing it last keeps the library from guessing at others.
_LAST_RESORT = "latin-1"
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
#: A whole cell in quotation marks, with line breaks in it or with tabs, but not with both.
_SPREAD_CELL = re.compile(
    r'"(?<![^\t\n]")(?:(?:[^"\t\n]|"")*+\n(?:[^"\t]|"")*+|(?:[^"\t\n]|"")*+\t(?:[^"\n]|"")*+)"(?![^\t\n])'
)
#: Stand-ins for the line breaks and tabs within a cell. Decoded text has no NUL of its own.
_BREAK, _TAB = "\0n", "\0t"
_SAMPLE_LINES = 200


@contextmanager
def file_errors(verb: str, path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot {verb} {path}: {error.strerror or error}.") from error


class Decoded(NamedTuple):
    #: With \n for every line end.
    text: str
    encoding: str
    #: Whether the bytes are not Unicode, and Windows-1252 was taken because no encoding was named.
    assumed: bool


def decode(data: bytes, name: PathLike, encoding: str | None = None) -> Decoded:
    """Decode by a byte order mark, or else in the named encoding, or else as UTF-8 or Windows-1252."""
    from bs4.dammit import UnicodeDammit

    if data in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return Decoded("", "utf-8", False)
    allowed = [_codec(encoding)] if encoding else ["utf-8", "windows-1252"]
    found = UnicodeDammit(data, user_encodings=[*allowed, _LAST_RESORT])
    text, taken = found.unicode_markup or "", str(found.original_encoding)
    assumed = not encoding and taken == "windows-1252"
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{name} is not text, or is UTF-16 without a byte order mark: line {line} has a NUL. "
            "Save it as UTF-8, or name its encoding with `encoding`."
        )
    if taken == _LAST_RESORT or assumed:
        _check_bytes(data, name, encoding, readable=assumed)
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n"), taken, assumed)


def _codec(encoding: str) -> str:
    try:
        "x".encode(encoding)
    except (LookupError, TypeError, UnicodeError):
        raise InputError(
            f"encoding cannot be {encoding!r}. Give a name such as utf-8, windows-1250 or mac-roman."
        ) from None
    return codecs.lookup(encoding).name


def _check_bytes(data: bytes, name: PathLike, encoding: str | None, *, readable: bool) -> None:
    """Refuse a file that none of the allowed encodings fits, or UTF-8 with stray bytes in it."""
    text = data.decode(encoding or "utf-8", "replace")
    bad = text.count("\ufffd")
    good = len(text) - len(text.encode("ascii", "ignore")) - bad
    if readable and good < bad:
        return
    line = len((text[: text.find("\ufffd")] + "x").splitlines())
    if encoding:
        reason = f"it is not {encoding}. Name the right encoding with `encoding`."
    elif good >= bad:
        reason = "a byte is not UTF-8, though the rest of the file is. Type that letter again."
    else:
        reason = (
            "it is neither UTF-8 nor Windows-1252. "
            "Save it as UTF-8, or name its encoding with `encoding`."
        )
    raise InputError(f"{name}, line {line}: {reason}")


def read_text(path: PathLike) -> str:
    """Read a file of settings, for which there is no option that names the encoding."""
    with file_errors("read", path):
        found = decode(Path(path).read_bytes(), path)
    if found.assumed:
        notify(f"{path} is not Unicode, and was read as Windows-1252. Save it as UTF-8.")
    return found.text


def read_json(path: PathLike) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not JSON: {error}.") from None


def count_lines(text: str) -> int:
    return text.count("\n") + (text[-1:] not in ("", "\n"))


@dataclass(frozen=True)
class Sheet:
    """The rows of a table that hold anything, and the line that each starts on."""

    rows: list[list[str]]
    lines: list[int]
    delimiter: str = ""
    #: How many lines there are in all, and how many of them continue a cell of the line before.
    length: int = 0
    continued: int = 0

    @classmethod
    def of(
        cls, rows: list[list[str]], lines: Sequence[int] | None = None, delimiter: str = ""
    ) -> "Sheet":
        """`lines` has the line of each row, and then the line after the last."""
        lines = range(1, len(rows) + 2) if lines is None else lines
        filled = list(map(bool, map(str.strip, map("".join, rows))))
        length = lines[-1] - 1
        kept = list(compress(rows, filled)), list(compress(lines, filled))
        return cls(*kept, delimiter, length, length - len(rows))

    def where(self, keep: Sequence[bool]) -> "Sheet":
        rows, lines = list(compress(self.rows, keep)), list(compress(self.lines, keep))
        return replace(self, rows=rows, lines=lines)


def parse_sheet(text: str, name: PathLike, delimiter: str | None = None) -> Sheet:
    """Split on tabs, semicolons or commas. Between tabs a quote is text, unless it wraps a cell."""
    if hint := re.match(r"sep=(.)\n", text):  # Excel's own way to say which
        text, delimiter = text[hint.end() - 1 :], hint[1]
    delimiter = delimiter or _delimiter(text)
    if delimiter == "\t":
        return Sheet.of(*_split_at_tabs(text), delimiter)
    rows, lines = split_csv(text, name, delimiter=delimiter, skipinitialspace=True, strict=True)
    return Sheet.of(rows, lines, delimiter)


def split_csv(text: str, name: PathLike, **dialect: Any) -> tuple[list[list[str]], list[int]]:
    """The rows, and the line on which each starts, followed by the line after the last row."""
    reader = csv.reader(io.StringIO(text), **dialect)
    rows, lines = [], [1]
    try:
        for row in reader:
            rows.append(row)
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        raise InputError(
            f"{name}, line {lines[-1]}: check the quotation marks ({error})."
        ) from None
    return rows, lines


def _split_at_tabs(text: str) -> tuple[list[list[str]], list[int] | None]:
    text = _with_whole_cells(text) if '"' in text and "\t" in text else text
    records = text.removesuffix("\n").split("\n") if text else []
    rows = [record.split("\t") for record in records]
    if '"' in text:
        for k, record in enumerate(records):
            if '"' in record:
                rows[k] = [_unquoted(cell) if '"' in cell else cell for cell in rows[k]]
    if "\0" not in text:
        return rows, None
    return rows, list(accumulate((1 + record.count(_BREAK) for record in records), initial=1))


def _with_whole_cells(text: str) -> str:
    """Protect the line breaks and tabs in quoted cells, if the row then has no surplus cells.

    LingPy does not quote, and in X-SAMPA and ASJP code a quotation mark may start or end a word.
    """
    sample = _SPREAD_CELL.sub("", text[: 1 << 20]).split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    usual = max(line.count("\t") for line in sample)

    def protected(cell: re.Match[str]) -> str:
        start, stop = text.rfind("\n", 0, cell.start()) + 1, text.find("\n", cell.end())
        tabs = text.count("\t", start, len(text) if stop < 0 else stop)
        fits = tabs <= usual if "\n" in cell[0] else tabs > usual
        return cell[0].replace("\n", _BREAK).replace("\t", _TAB) if fits else cell[0]

    return _SPREAD_CELL.sub(protected, text)


def _unquoted(cell: str) -> str:
    if cell[0] == '"' == cell[-1] and cell.count('"') == 2 and "\0" not in cell:
        return cell[1:-1]
    match = _QUOTED.fullmatch(cell)
    return match[1].replace('""', '"').replace(_BREAK, "\n").replace(_TAB, "\t") if match else cell


def _delimiter(text: str) -> str:
    """The delimiter that gives the most lines the same number of cells. More cells break a tie."""
    lines = [line for line in text[: 1 << 20].split("\n", 2000)[:2000] if line.strip()]
    # Lines that may be comments are not counted, unless there are no others.
    lines = [line for line in lines if not line.startswith(("#", "@", "<", ";;;", "```"))] or lines
    lines = [
        _QUOTED.sub("", line) if "\t" not in _QUOTED.sub("", line) else line
        for line in lines[:_SAMPLE_LINES]
    ]

    def evidence(delimiter: str) -> tuple[int, int]:
        counts = Counter(filter(None, (line.count(delimiter) for line in lines)))
        if 2 * counts.total() < min(len(lines), 2 * len(lines) - 8):  # title rows need not have it
            return 0, 0
        return max(((times, count) for count, times in counts.items()), default=(0, 0))

    best = max("\t;,", key=evidence)
    with_tabs = sum("\t" in line for line in lines)
    return "\t" if evidence("\t")[0] and 2 * with_tabs > evidence(best)[0] else best
