"""Sheets with languages on one axis and concepts on the other, as Gabmap takes them."""

import re
from collections import Counter

import numpy as np

from gpualign.formats.long_table import CONCEPT, LANGUAGE, key_of, named_once
from gpualign.formats.report import Hints, Report
from gpualign.formats.sheets import texts_of
from gpualign.textfiles import Sheet
from gpualign.wordlist import Wordlist, occurrences

_SYNONYMS = re.compile(r"[,;~\n]|\s/\s")
_ASJP_SYNONYMS = re.compile(r"[,;\n]|\s/\s")
_NUMBER = re.compile(r"[-+]?[\d.,]*\d")
_NOT_WORDS = (
    "id",
    "comment",
    "comments",
    "notes",
    "glottocode",
    "iso",
    "concepticon_id",
    "concepticon_gloss",
)


def read(sheet: Sheet, hints: Hints, report: Report) -> Wordlist:
    width = max(map(len, sheet.rows))
    rows = [texts_of(row) + [""] * (width - len(row)) for row in sheet.rows]
    filled = [sum(map(bool, row)) for row in rows]
    corners = [[_is_one_of(cell, LANGUAGE + CONCEPT) for cell in row[:3]] for row in rows]
    # Above the header there may be titles, which fill few cells.
    candidates = [k for k, count in enumerate(filled) if count >= 2 or (count and not rows[k][0])]
    headers = (
        k
        for k in candidates
        if any(corners[k]) or 2 * (filled[k] + (not rows[k][0])) > max(filled) + 1
    )
    header = next(headers, None)
    if header is None or header + 1 == len(rows):
        raise report.refusal(
            "it is not a word list. That needs columns for language, concept and form, or else "
            "languages on one axis and concepts on the other."
        )
    corner = next((k for k, named in enumerate(corners[header]) if named), None)
    if corner is None:
        corner = next(k for k in range(width) if any(row[k] for row in rows[header:]))
    concepts_in_rows = _is_one_of(rows[header][corner], CONCEPT)
    concepts_in_rows = hints.rows == "concepts" if hints.rows else concepts_in_rows
    roles = ("concept", "language") if concepts_in_rows else ("language", "concept")
    report.facts |= {
        "format": "wide sheet",
        "rows": f"{roles[0]}s",
        "header": f"line {sheet.lines[header]}",
    }

    names, body, lines = rows[header], rows[header + 1 :], sheet.lines[header + 1 :]
    report.note_lines(
        f"Rows without a {roles[0]} are left out",
        [line for row, line in zip(body, lines, strict=True) if not row[corner]],
        "Name them, or move their words to a row that has a name.",
    )
    kept = [k for k, row in enumerate(body) if row[corner] and row != names]
    body, lines = [body[k] for k in kept], [lines[k] for k in kept]
    if (
        names[corner]
        and not (hints.rows or any(corners[header]))
        and all(any(map(str.isdecimal, row[corner])) for row in body)
    ):
        raise report.refusal(
            f"its first column, {names[corner]}, seems to hold IDs. "
            "If it has a row for each word, name its columns with "
            "the options language_column, concept_column and form_column. "
            "If it is a wide sheet, say what its rows are with the option rows."
        )
    columns = _word_columns(names, body, lines, corner, report)
    axes = [row[corner] for row in body], [names[k] for k in columns]
    for role, labels in zip(roles, axes, strict=True):
        report.note(
            f"A wide sheet has each {role} once, but this one repeats",
            [label for label, times in Counter(labels).items() if times > 1],
            "Put synonyms in one cell. If it has a row for each word, name its columns with the "
            "options language_column, concept_column and form_column.",
            fatal=True,
        )

    synonyms = _ASJP_SYNONYMS if hints.alphabet == "asjp" else _SYNONYMS
    found = [
        (i, j, form)
        for i, row in enumerate(body)
        for j, column in enumerate(columns)
        for form in map(str.strip, synonyms.split(row[column]))
        if form
    ]
    cells = [(i, j) for i, j, _ in found]
    places = np.array(cells, np.intp).reshape(-1, 2).T
    distinct, index = {}, {}
    for role, labels, place in zip(roles, axes, places, strict=True):
        distinct[role], numbers = named_once(labels, role, report)
        index[role] = numbers[place]
    counted = zip(cells, occurrences(cells), strict=True)
    ids = [f"{axes[0][i]}-{axes[1][j]}-{k}" for (i, j), k in counted]
    parted_at_tilde = hints.alphabet != "asjp" and any(
        "~" in row[k] for row in body for k in columns
    )
    return Wordlist(
        ids=ids,
        forms=[form for _, _, form in found],
        languages=distinct["language"],
        language_of=index["language"],
        concepts=distinct["concept"],
        concept_of=index["concept"],
        loans=np.zeros(len(found), bool),
        alphabet="ipa" if parted_at_tilde else hints.alphabet,
        source=report.source,
        lines=[lines[i] for i, _, _ in found],
    )


def _is_one_of(cell: str, names: tuple[str, ...]) -> bool:
    return any(key_of(cell) in (name, f"{name}s", f"{name}es") for name in names)


def _word_columns(
    names: list[str], body: list[list[str]], lines: list[int], corner: int, report: Report
) -> list[int]:
    columns, others = [], []
    for k, name in enumerate(names):
        cells = [row[k] for row in body if row[k]]
        if k == corner or not (name or cells):
            continue
        all_numbers = cells and all(map(_NUMBER.fullmatch, cells))
        if k < corner or key_of(name) in _NOT_WORDS or all_numbers:
            others.append(name or f"column {k + 1}")
        elif name:
            columns.append(k)
        else:
            report.note_lines(
                f"Column {k + 1} has no name, but has words",
                [line for row, line in zip(body, lines, strict=True) if row[k]],
                "Name it, or put quotation marks around a cell that has a separator in it.",
                fatal=True,
            )
    report.note("These columns do not hold words, and are left out", others)
    return columns
