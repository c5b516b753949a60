"""Tells whether a file is a candidate sheet, without reading more than its first rows."""

import re
import warnings
import zipfile
from itertools import islice
from pathlib import Path

from gpualign._util.textfiles import Sheet

_ROWS, _BYTES = 100, 1 << 16

#: The columns that every candidate sheet has, and the mark in the last cell of its header.
KEY_COLUMNS = ("pair", "candidate", "side", "best", "word")
VERSION_MARK = re.compile(r"gpualign candidates v(\d+)")


def find_header(sheet: Sheet) -> int | None:
    """The index of the row that is a candidate sheet's header, if there is one."""
    for k, row in enumerate(sheet.rows[:_ROWS]):
        text = " ".join(row).lower()
        if "candidate" in text and (
            VERSION_MARK.search(text)
            or {*KEY_COLUMNS} <= {cell.strip("\ufeff# ").lower() for cell in row}
        ):
            return k
    return None


def is_candidate_sheet(path: Path) -> bool:
    """Also after a spreadsheet has saved it with other separators, or in another encoding."""
    with path.open("rb") as file:
        start = file.read(_BYTES)
    if start.startswith(b"PK\x03\x04"):
        sheets = _first_rows_of_workbook(path)
    else:
        # The header's words are ASCII, so they show in any encoding once the other bytes are gone.
        lines = re.sub(rb'[\x00"\x80-\xff]', b"", start).decode().splitlines()
        sheets = [[re.split("[\t,;]", line) for line in lines[:_ROWS]]]
    return any(find_header(Sheet.of(rows)) is not None for rows in sheets)


def _first_rows_of_workbook(path: Path) -> list[list[list[str]]]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            return [
                [[str(cell or "") for cell in row] for row in islice(page.values, _ROWS)]
                for page in openpyxl.load_workbook(file, read_only=True).worksheets
            ]
    except (zipfile.BadZipFile, KeyError, SyntaxError, OSError):  # it is not a workbook
        return []
