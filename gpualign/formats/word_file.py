"""Files of words alone: one to a line, or WikiPron's spelling, a tab and segments."""

import numpy as np

from gpualign.formats.report import Report
from gpualign.formats.sheets import texts_of
from gpualign.textfiles import Sheet
from gpualign.wordlist import Wordlist


def width(sheet: Sheet) -> int:
    """How many columns most rows fill."""
    filled = sorted(sum(bool(cell.strip()) for cell in row) for row in sheet.rows[:1000])
    return filled[len(filled) // 2]


def read(sheet: Sheet, report: Report) -> Wordlist:
    """A word's ID is its line. A blank line is a missing word, so that rows and lines agree."""
    columns = width(sheet)
    report.note_lines(
        "Rows with more cells than the others",
        [
            line
            for row, line in zip(sheet.rows, sheet.lines, strict=True)
            if "".join(row[columns:]).strip()
        ],
        "Give each word a line of its own.",
        fatal=True,
    )
    cells = [texts_of(row[k] if k < len(row) else "" for row in sheet.rows) for k in range(columns)]
    if columns == 2:
        report.facts["format"] = "spellings and pronunciations (WikiPron)"
        lines, forms = sheet.lines, cells[1]
    else:
        report.facts["format"] = "one word a line"
        lines = list(range(sheet.lines[0], sheet.lines[-1] + 1))
        by_line = dict(zip(sheet.lines, cells[0], strict=True))
        forms = [by_line.get(line, "") for line in lines]
        report.note_lines(
            "Blank lines count as missing words", [n for n in lines if n not in by_line]
        )
    zeros = np.zeros(len(forms), np.int32)
    return Wordlist(
        ids=list(map(str, lines)),
        forms=forms,
        languages=[""],
        language_of=zeros,
        concepts=[""],
        concept_of=zeros,
        loans=zeros.astype(bool),
        spellings=cells[0] if columns == 2 else None,
        source=report.source,
        lines=lines,
    )
