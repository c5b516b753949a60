"""The sheet on which a linguist marks the best alignment of each pair.

A candidate takes two rows, with a cell for each column. Every row says which pair, candidate and
side it is, so the sheet can be sorted, and its word stands once more in one cell, so a segment that
a spreadsheet takes for a number or a date loses nothing.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from gpualign.alignment import GAP, JOIN, Alignment
from gpualign.errors import InputError
from gpualign.formats.long_table import Table, key_of
from gpualign.formats.report import Report
from gpualign.formats.sheets import Columns, Tabular
from gpualign.textfiles import PathLike, Sheet

VERSION = 1
_GAP = "·"  # a hyphen would start a formula
_KEYS = ("pair", "candidate", "side", "best", "word")
_VERSION = re.compile(r"gpualign candidates v(\d+)")
_NOT_MARKS = ("", "0", "no", "n", "false", "-")


class Choice(NamedTuple):
    #: The pair's place in the input, from 1.
    number: int
    label: str
    #: The one that the most members gave comes first.
    alignments: list[Alignment]


@dataclass(frozen=True, repr=False)
class Candidates(Tabular):
    """What `candidates` returns. `save` writes the sheet."""

    choices: list[Choice]
    made_with: str = ""

    def __len__(self) -> int:
        return len(self.choices)

    def __iter__(self) -> Iterator[Choice]:
        return iter(self.choices)

    def __repr__(self) -> str:
        return f"<{sum(len(choice.alignments) for choice in self):,} candidates for {len(self):,} pairs>"

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write xlsx, CSV or TSV. A file that is there already may hold someone's marks, so it stays."""
        if Path(path).exists() and not overwrite:
            raise InputError(f"{path} exists. Choose another name, or pass overwrite=True.")
        super().save(path)

    def columns(self) -> Columns:
        rows: list[Sequence[Any]] = []
        for number, label, alignments in self:
            for k, alignment in enumerate(alignments, 1):
                for side, word, row in zip("ab", alignment.words, alignment.rows, strict=True):
                    rows.append(
                        [
                            number,
                            label,
                            k,
                            side,
                            " ".join(word),
                            "",
                            *(_GAP if c == GAP else c for c in row),
                        ]
                    )
                rows.append([])
        names = ["pair", "label", "candidate", "side", "word", "best"]
        names += [str(k + 1) for k in range(max(map(len, rows), default=0) - len(names))]
        names.append(f"Put x under best, once for each pair. (gpualign candidates v{VERSION})")
        cells = zip(*(row + [""] * (len(names) - len(row)) for row in map(list, rows)), strict=True)
        return dict(zip_longest(names, cells, fillvalue=()))  # type: ignore[arg-type]


def find_header(sheet: Sheet) -> int | None:
    return next(
        (k for k, row in enumerate(sheet.rows[:100]) if {*_KEYS} <= {*map(key_of, row)}), None
    )


def read(sheet: Sheet, header: int, report: Report) -> list[Alignment]:
    """The marked candidates."""
    if (version := _VERSION.search(" ".join(sheet.rows[header]))) and int(version[1]) > VERSION:
        raise report.refusal(
            "this candidate sheet is in a later format. Upgrade gpualign to read it."
        )
    table = Table.below(sheet, header, report)
    pairs, numbers, sides, marks, words = (table.get([key]) or [] for key in _KEYS)
    labels = table.get(["label"]) or [""] * len(pairs)
    cells = [column for name, column in table.columns.items() if name.isdecimal()]

    rows: defaultdict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    marked: dict[str, dict[str, int]] = {pair: {} for pair in pairs if pair}
    astray = []
    for row, (pair, number, side, mark) in enumerate(
        zip(pairs, numbers, sides, marks, strict=True)
    ):
        rows[pair, number][side.lower()] = row
        if mark.casefold() not in _NOT_MARKS:
            marked[pair].setdefault(number, row) if pair else astray.append(table.lines[row])
    report.note_lines(
        "Marks that are on no candidate's row",
        astray,
        "Move each onto one of its two rows.",
        fatal=True,
    )
    report.note(
        "A pair may have one mark, but there are more in",
        [
            f"pair {pair} (rows {' and '.join(str(table.lines[row]) for row in own.values())})"
            for pair, own in marked.items()
            if len(own) > 1
        ],
        "Keep the best.",
        fatal=True,
    )
    if not any(marked.values()):
        raise report.refusal(
            "no candidate is marked. Put an x in the column best, once for each pair."
        )
    unmarked = [pair for pair, own in marked.items() if not own]
    report.note(f"Pairs without a mark are skipped ({len(unmarked):,})", unmarked)

    found, damaged = [], []
    for pair, own in marked.items():
        for number, row in own.items():
            both = [rows[pair, number].get(side) for side in "ab"]
            read = [
                None if k is None else _row(words[k], [column[k] for column in cells]) for k in both
            ]
            if read[0] is None or read[1] is None:
                damaged.append(table.lines[row])
                continue
            columns = [
                column for column in zip(read[0], read[1], strict=True) if column != (GAP, GAP)
            ]
            found.append(
                Alignment.from_rows(zip(*columns, strict=True), label=labels[row] or f"pair {pair}")
            )
    mend = "A candidate needs both its rows, each with the segments of its word in order."
    report.note_lines("Marked candidates that cannot be read", damaged, mend, fatal=True)
    return found


def _row(word: str, cells: list[str]) -> list[str] | None:
    """The gaps are where the cells have them, and the segments are the word's."""
    row = [GAP if cell in ("", _GAP, GAP) else cell for cell in cells]
    places, segments = [k for k, cell in enumerate(row) if cell not in (GAP, JOIN)], word.split()
    if len(places) != len(segments):
        return None
    for place, segment in zip(places, segments, strict=True):
        if (
            row[place] != segment
            and row[place] != segment.lstrip("'")
            and not re.search(r"[0-9]", segment)
        ):
            return None
        row[place] = segment
    return row
