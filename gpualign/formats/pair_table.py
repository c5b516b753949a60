"""Pairs of words in two columns."""

import re
from dataclasses import dataclass
from functools import partial

from gpualign.encoding import Column
from gpualign.errors import suggestion
from gpualign.formats.long_table import Table, key_of
from gpualign.formats.report import Report
from gpualign.formats.sheets import texts_of
from gpualign.textfiles import Sheet

_STEM = r"(?:(?:word|form|ipa|tokens|segments|string|seq|sequence|w)s?[_-]?)"
_SIDES = [
    re.compile(rf"{_STEM}?a|{_STEM}1|(?:source|first|left|query)(?:_{_STEM})?"),
    re.compile(rf"{_STEM}?b|{_STEM}2|(?:target|second|right)(?:_{_STEM})?"),
]


@dataclass(frozen=True)
class WordPairs:
    """Words to align, as `read_pairs` returns them."""

    a: Column
    b: Column
    #: For each pair its label, and the names of its two rows; empty where the file has none.
    labels: list[str]
    names: list[tuple[str, ...]]

    def __len__(self) -> int:
        return len(self.labels)


def line_name(lines: list[int], row: int) -> str:
    return f"line {lines[row]}"


def read(sheet: Sheet, report: Report, columns: tuple[str, str] | None) -> WordPairs:
    report.facts["format"] = "pairs in columns"
    header, places = _header(sheet, report, columns)
    names: tuple[str, ...]
    if header is None:
        start = next((k for k, row in enumerate(sheet.rows) if sum(map(bool, row)) > 1), None)
        if start is None:
            raise report.refusal("pairs need two columns, parted by a tab, a comma or a semicolon.")
        titles = [k for k in range(start) if not sheet.rows[k][0].islower()]
        report.note_lines(
            "Lines before the first pair are taken for a title", [sheet.lines[k] for k in titles]
        )
        rows, lines = sheet.rows[len(titles) :], sheet.lines[len(titles) :]
        report.note_lines(
            "Rows with more than two cells",
            [line for row, line in zip(rows, lines, strict=True) if "".join(row[2:]).strip()],
            "Add a header that calls the two columns of words a and b, or name them with the option columns.",
            fatal=True,
        )
        sides = [texts_of(row[k] if k < len(row) else "" for row in rows) for k in (0, 1)]
        labels, names = [""] * len(rows), ()
    else:
        table = Table.below(sheet, header, report)
        names = tuple(list(table.columns)[k] for k in places)
        report.facts["columns"] = " and ".join(names)
        sides, lines = [table.columns[name] for name in names], table.lines
        labels = table.get(("label", "id", "concept", "gloss")) or [""] * len(lines)
    a, b = (Column(side, partial(line_name, lines)) for side in sides)
    return WordPairs(a, b, labels, [names] * len(labels))


def _header(
    sheet: Sheet, report: Report, columns: tuple[str, str] | None
) -> tuple[int | None, list[int]]:
    sides = [re.compile(re.escape(key_of(name))) for name in columns] if columns else _SIDES
    for k, row in enumerate(sheet.rows[:100]):
        places = [
            next((j for j, cell in enumerate(row) if side.fullmatch(key_of(cell))), -1)
            for side in sides
        ]
        if -1 not in places:
            return k, places
        cells = [cell.strip() for cell in row if cell.strip()]
        if len(cells) > 1 and not columns:
            # IPA has no capitals, so two capitalised cells are names, such as those of languages.
            named = len(cells) == 2 and all(cell[0].isupper() for cell in cells)
            below = [cell.strip() for later in sheet.rows[k + 1 : k + 20] for cell in later]
            if named and 4 * sum(cell[:1].isupper() for cell in below) < len(below):
                return k, [j for j, cell in enumerate(row) if cell.strip()]
            return None, []
    if columns:
        known = max(sheet.rows[:5], key=len)
        absent = next(
            (name for name in columns if key_of(name) not in map(key_of, known)), columns[0]
        )
        raise report.refusal(f"there is no column {absent!r}. {suggestion(absent, known)}")
    return None, []
