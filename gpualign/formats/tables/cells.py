"""Reads the cells of a column as people, R, pandas and spreadsheets mean them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from gpualign._util.ragged import Array, numbered
from gpualign._util.report import Report
from gpualign.formats.tables import looks

#: What R, pandas, Excel and databases write for a missing value.
NOT_AVAILABLE = frozenset(["NA", "N/A", "#N/A", "<NA>", "NaN", "NULL", "None", "n/a"])
#: Spreadsheets in other languages write their own word for FALSE.
_NOT_TRUE = frozenset(
    [
        "",
        *"0 - n no none nan na false falsch faux falso onwaar nein non nee native inherited".split(),
    ]
)
#: What people write in a column of cognate sets for a word that is in none.
_NO_SET = ("0", "nan", "?", "–", "—")
#: A number as a program writes a float. R has 1e+05 for 100000.
_FLOAT = re.compile(r"-?\d{1,18}(?:[.,]0+|(?:\.\d+)?[eE]\+[01]?\d)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:([,.])\d{3})(?:\1\d{3})*")
#: What a word processor makes of apostrophes, quotes and hyphens.
_PLAIN = str.maketrans("‘’ʼ“”–‐", "'''\"\"--")


def exported(cell: str) -> str:
    """A cell of an ID, loan or cognate column, in which `NA` is blank and `1.0` is `1`."""
    if cell in NOT_AVAILABLE:
        return ""
    if _FLOAT.fullmatch(cell) or (cell.isdecimal() and not cell.isascii()):
        number = Decimal(cell.replace(",", "."))
        return str(int(number)) if number == int(number) else cell
    return cell


def whole_numbers(cells: list[str]) -> list[str]:
    """`1.0` as `1`, if the whole column is whole numbers. Beside `1.1` it is a name of its own."""
    text = "\n".join(cells) + "\n"
    if ".0\n" not in text and "+" not in text:
        return cells
    numbers = list(map(exported, cells))
    return numbers if all(n.lstrip("-").isdecimal() for n in numbers if n) else cells


def is_true(cell: str) -> bool:
    return exported(cell).casefold() not in _NOT_TRUE


def set_names(cells: Sequence[str]) -> list[str]:
    """Each cell's cognate set, or "" if it has none. A loan, written -n, is in the set n."""
    distinct, index = numbered(cells)
    names = [exported(cell).lstrip("-") for cell in distinct]
    found: list[str] = np.array([n * (n not in _NO_SET) for n in names], object)[index].tolist()
    return found


def tidy_name(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def named_once(cells: Sequence[str], role: str, report: Report) -> tuple[list[str], Array]:
    """The distinct names and each cell's index. Names that look the same are the same."""
    spelt, index = numbered(cells)
    names, merged = numbered(list(map(tidy_name, whole_numbers(spelt))))
    keys = [
        unicodedata.normalize("NFKC", name).casefold().translate(_PLAIN).rstrip(".")
        for name in names
    ]
    times = Counter(keys)
    report.note(
        f"These {role}s differ only in case or typography, and count as different",
        [name for name, key in zip(names, keys, strict=True) if times[key] > 1],
        "Spell them alike if they are one.",
    )
    return names, merged[index]


def without_loan_marks(forms: list[str]) -> tuple[list[str], Array]:
    """In ASJP code, `%` marks a loan."""
    return [form.replace("%", "") for form in forms], np.array(["%" in f for f in forms], bool)


def frequencies(cells: Sequence[str], lines: Sequence[int], report: Report) -> Array:
    """Each cell's number, or NaN if it is blank, no number, or can be read in two ways."""
    distinct, index = numbered(cells)
    # In `1,234` and `1.234`, the column's other numbers show whether the sign is a decimal one.
    signed = [cell for cell in distinct if not cell.isdecimal() and looks.is_number(cell)]
    plain = [cell for cell in signed if not _THOUSANDS.fullmatch(cell)]
    decimal = {max(",.", key=cell.rfind) for cell in plain if "," in cell or "." in cell}
    grouping = {sign for sign in ",." for cell in signed if cell.count(sign) > 1}
    if decimal:
        grouping = {",", "."} - decimal
    elif not grouping and all("." in cell for cell in distinct if cell):
        decimal = {"."}  # counts would not all lie between a thousand and a million

    meanings = {ord(s): "" if s in grouping else "." if s in decimal else "?" for s in ",."}

    def value(cell: str) -> float:
        if cell.isdecimal():
            return float(cell)
        text = re.sub(r"[\s']", "", cell).translate(meanings)
        try:
            return float(text) if 0 <= float(text) < np.inf else np.nan
        except ValueError:
            return np.nan

    values = np.array(list(map(value, distinct)))
    unread = np.isnan(values) & np.array([exported(cell) not in ("", "-") for cell in distinct])
    report.note(
        "These frequencies are unclear, and count as missing",
        [f"{cells[k]} on line {lines[k]}" for k in np.flatnonzero(unread[index]).tolist()],
        "Write numbers without a sign for thousands.",
    )
    found: Array = values[index]
    return found


def coordinates(latitudes: Sequence[str], longitudes: Sequence[str]) -> Array:
    """A row for each place, with NaN for what is not a number."""

    def degrees(cell: str) -> float:
        try:
            return float(cell.replace(",", "."))
        except ValueError:
            return np.nan

    return np.array([list(map(degrees, latitudes)), list(map(degrees, longitudes))]).T
