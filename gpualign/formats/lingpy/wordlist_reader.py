"""LingPy's and EDICTOR's word lists: long tables with tabs, `#` and `@key:` lines and `<tag>` blocks."""

import re

from gpualign._util.report import Report
from gpualign._util.textfiles import Sheet
from gpualign.formats.layouts import long_table
from gpualign.formats.source import Evidence, Format, Source, Strength
from gpualign.formats.tables import looks
from gpualign.formats.tables.column_names import FORM, key_of
from gpualign.words.wordlist import Wordlist

_NOTE = re.compile(r"#|@[^\s:]+:|<(\w+)[^>]*>")
_AS_DATA = 'If these are rows of words, read the file with `format="long"`.'


def _evidence(source: Source) -> Evidence | None:
    if source.sheet.delimiter != "\t":
        return None
    head = Sheet(source.sheet.rows[:5000], source.sheet.lines[:5000], "\t")
    return long_table.evidence_in(_without_notes(head, Report("")), source.hints)


def _words(source: Source) -> Wordlist:
    sheet = source.sheet
    if not source.is_text or any(sign in source.text for sign in "#@<"):
        sheet = _without_notes(sheet, source.report)
    return long_table.read_sheet(sheet, source)


def _without_notes(sheet: Sheet, report: Report) -> Sheet:
    rows, width = sheet.rows, looks.usual_width(sheet)
    keep = [True] * len(rows)
    comments: list[int] = []
    like_rows: list[int] = []
    end = -1
    for k in [k for k, row in enumerate(rows) if row[0].startswith(("#", "@", "<"))]:
        note = _NOTE.match(rows[k][0])
        is_header = key_of(rows[k][0]) in ("", "id") and any(key_of(c) in FORM for c in rows[k])
        if k <= end or not note or is_header:
            continue
        end = k
        if note[1] and not note[0].endswith("/>"):
            closing = f"</{note[1]}>"
            end = next((j for j in range(k, len(rows)) if closing in "".join(rows[j])), -1)
            if end < 0:
                what = f"The block that opens with {note[0]} never ends with {closing}"
                report.leave_out(what, [sheet.lines[k]], _AS_DATA, fatal=True)
                keep[k] = False
                break
        keep[k : end + 1] = [False] * (end + 1 - k)
        is_like_a_row = end == k and 2 * looks.filled(rows[k]) > max(width, 4)
        (like_rows if is_like_a_row else comments).extend(sheet.lines[k : end + 1])
    report.account("comment", comments)
    report.leave_out("Rows that LingPy takes for comments are left out", like_rows, _AS_DATA)
    return sheet if all(keep) else sheet.where(keep)


FORMAT = Format("lingpy", "long table with LingPy's rules", _evidence, Strength.COLUMNS, _words)
