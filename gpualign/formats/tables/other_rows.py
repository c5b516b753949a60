"""Recognises the rows that people put among their words: units, rules and totals."""

import re
from collections.abc import Sequence

from gpualign.formats.tables import looks

_BRACKETED = re.compile(r"\(.+\)|\[.+\]|<.+>")
_DASHES = re.compile(r":?[-–=_]+:?")
_UNITS = frozenset(["ipa", "text", "string", "chr", "int", "integer", "numeric", "%"])
_TOTAL = re.compile(
    r"(?:grand |sub-?)?(?:totals?|sum|count|average|mean|summe|gesamt|totaal|totale)\s*:?", re.I
)
#: A sum, a count and a mean may each have a row at the end.
_LAST_ROWS = 3


def is_units_row(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first row below a header describes the columns, as `(name), (IPA)` does."""
    if len(rows) < 2:
        return False
    cells = [cell for cell in map(str.strip, rows[0]) if cell]
    if all(map(_DASHES.fullmatch, cells)):
        # Where every cell is a single dash, the row may be one of missing words.
        return len(cells) < looks.filled(rows[1]) or all(len(cell) > 2 for cell in cells)
    # Some lists have every word in brackets, and then brackets say nothing.
    is_usual = any(_BRACKETED.fullmatch(cell.strip()) for row in rows[1:4] for cell in row)

    def is_unit(cell: str) -> bool:
        if _BRACKETED.fullmatch(cell) and not is_usual:
            return not looks.is_transcribed(cell[1:-1])
        return cell.strip("()[]<>").casefold() in _UNITS or bool(_DASHES.fullmatch(cell))

    return len(cells) > 1 and all(map(is_unit, cells))


def total_rows(rows: Sequence[Sequence[str]]) -> list[int]:
    """The indices of the rows at the end that hold nothing but a label such as Total, and numbers."""
    found = []
    for k in range(len(rows) - 1, max(len(rows) - 1 - _LAST_ROWS, 0), -1):
        labels = [cell for cell in map(str.strip, rows[k]) if not _is_blank_or_number(cell)]
        if len(labels) != 1 or not _TOTAL.fullmatch(labels[0]):
            break
        # In a frequency list, `total 120` is a word: its numbers stand where those above it do.
        places = [j for j, cell in enumerate(rows[k]) if looks.is_number(cell.strip())]
        has_numbers_for_words = any(
            not looks.are_numbers(looks.column(rows[: min(k, 20)], j)) for j in places
        )
        if not (looks.is_name(labels[0]) or has_numbers_for_words):
            break
        found.append(k)
    return found


def _is_blank_or_number(cell: str) -> bool:
    return not cell or looks.is_number(cell.removesuffix("%").strip())
