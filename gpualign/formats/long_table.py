"""Tables with a row for each word: LingPy's and EDICTOR's TSV, and anything like it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from gpualign.errors import suggestion
from gpualign.formats.report import Hints, Report
from gpualign.formats.sheets import texts_of
from gpualign.phonetics.characters import trim
from gpualign.ragged import Array, numbered
from gpualign.textfiles import Sheet
from gpualign.wordlist import Cognate, Wordlist

#: The names of each kind of column, the preferred one first.
LANGUAGE = ("doculect", "language", "taxon", "language_id", "taxa", "variety", "dialect")
CONCEPT = ("concept", "gloss", "parameter_id", "meaning", "concept_id")
_SEGMENTED = ("tokens", "segments")
FORM = (*_SEGMENTED, "ipa", "form", "transcription", "pronunciation", "word")
_SPELLING = ("orthography", "spelling", "counterpart", "word", "value", "form")
_LOAN = ("loan", "borrowed", "borrowing")
_NOT_TRUE = frozenset(["", "0", "false", "no", "n", "none", "nan", "-"])
_NOTE = re.compile(r"#|@[^\s:]+:|<(\w+)[^>]*>")
_TITLE_ROWS = 100
#: What a word processor makes of apostrophes, quotes and hyphens.
_PLAIN = str.maketrans("‘’ʼ“”–‐", "'''\"\"--")


def key_of(name: str) -> str:
    return "_".join(name.strip("\ufeff\u200b# ").casefold().split())


def without_notes(sheet: Sheet, report: Report) -> Sheet:
    """Without LingPy's `#` and `@key:` lines and `<tag>` blocks."""
    if not any(row[0].startswith(("#", "@", "<")) for row in sheet.rows):
        return sheet
    kept, closing, opened = [], "", 0
    for k, row in enumerate(sheet.rows):
        if closing:
            closing = "" if closing in "".join(row) else closing
        elif not (note := _NOTE.match(row[0])) or (
            key_of(row[0]) in ("", "id") and _names_words(row)
        ):
            kept.append(k)
        elif note[1] and not note[0].endswith("/>") and f"</{note[1]}>" not in "".join(row):
            closing, opened = f"</{note[1]}>", sheet.lines[k]
    if closing:
        raise report.refusal(f"the block that opens on line {opened} never ends with {closing}.")
    return Sheet([sheet.rows[k] for k in kept], [sheet.lines[k] for k in kept], sheet.delimiter)


def _names_words(row: Sequence[str]) -> bool:
    return any(key_of(cell) in FORM for cell in row)


@dataclass(frozen=True)
class Table:
    """Named columns of equal length."""

    columns: dict[str, list[str]]
    lines: list[int]

    @classmethod
    def below(cls, sheet: Sheet, header: int, report: Report) -> "Table":
        """The rows under a header. Short rows are filled; rows with extra cells are left out."""
        names = texts_of(sheet.rows[header])
        while not names[-1]:
            names.pop()
        width, first = len(names), sheet.rows[header]
        rows, lines = sheet.rows[header + 1 :], sheet.lines[header + 1 :]
        if max(map(len, rows), default=0) > width or first in rows:
            # Between tabs a cell past the last column is a note. Between commas it may mean that
            # a cell has a comma in it, so that the cells after it are in the wrong columns.
            shifted = [
                sheet.delimiter in (",", ";") and any(map(str.strip, row[len(first) :]))
                for row in rows
            ]
            report.note_lines(
                "Rows with more cells than the header are left out",
                [line for line, wrong in zip(lines, shifted, strict=True) if wrong],
                f"Put quotation marks around any cell that has {sheet.delimiter!r} in it.",
            )
            kept = [k for k, row in enumerate(rows) if not shifted[k] and row != first]
            rows, lines = [rows[k][:width] for k in kept], [lines[k] for k in kept]
        cells = [*zip_longest(*rows, fillvalue=""), *[("",) * len(rows)] * width]
        columns: dict[str, list[str]] = {}
        for number, (name, column) in enumerate(zip(names, cells, strict=False), 1):
            distinct = name if name and name not in columns else f"{name} ({number})"
            columns[distinct] = texts_of(column)
        return cls(columns, lines)

    def find(self, names: Sequence[str]) -> str | None:
        """The column with the first of these names. One that holds something wins."""
        found = [
            column for name in names for column in self.columns if key_of(column) == key_of(name)
        ]
        filled = [name for name in found if any(self.columns[name])]
        return next(iter(filled or found), None)

    def get(self, names: Sequence[str]) -> list[str] | None:
        name = self.find(names)
        return None if name is None else self.columns[name]

    def where(self, keep: Sequence[bool]) -> "Table":
        rows = [row for row, kept in enumerate(keep) if kept]
        columns = {name: [column[row] for row in rows] for name, column in self.columns.items()}
        return Table(columns, [self.lines[row] for row in rows])


def _roles(hints: Hints) -> dict[str, Sequence[str]]:
    named = {
        "language": hints.language_column,
        "concept": hints.concept_column,
        "form": hints.form_column,
    }
    usual = {"language": LANGUAGE, "concept": CONCEPT, "form": FORM}
    return {role: (name,) if name else usual[role] for role, name in named.items()}


def find_header(sheet: Sheet, hints: Hints, *, words_only: bool) -> int | None:
    """The row that names the columns, if this is a table with a row for each word."""
    roles = {role: set(map(key_of, names)) for role, names in _roles(hints).items()}
    rows = sheet.rows[:_TITLE_ROWS]
    named = [
        {role for role in roles for cell in row if key_of(cell) in roles[role]} for row in rows
    ]
    told = hints.language_column or hints.concept_column or hints.form_column
    for k, found in enumerate(named):
        if len(found) == len(roles):
            return k
    if hints.rows:
        return None
    widest = max((sum(map(bool, row)) for row in rows), default=0)
    for k, found in enumerate(named):
        if 2 * sum(map(bool, rows[k])) > widest:  # the first row that is not a title
            # A wide sheet has "language" or "concept" in its corner, and may have a concept "word".
            enough = len(found) == 2 and not (len(rows[k]) > 12 and "form" in found)
            return k if enough or told or (words_only and found == {"form"}) else None
    return None


def read(table: Table, hints: Hints, report: Report, *, words_only: bool = False) -> Wordlist:
    """With `words_only`, languages and concepts may be absent."""
    chosen = {role: table.find(names) for role, names in _roles(hints).items()}
    for role, name in chosen.items():
        asked = getattr(hints, f"{role}_column")
        if name is None and asked:
            raise report.refusal(
                f"there is no column {asked!r}. {suggestion(asked, table.columns)}"
            )
        if name is None and (role == "form" or not words_only):
            usual = ", ".join(_roles(hints)[role][:4]).upper()
            raise report.refusal(
                f"it has no {role} column ({usual}) among {', '.join(table.columns)}. Name it with the "
                f"option {role}_column. If this is a wide sheet, say what its rows are with the option rows."
            )
        if name is not None:
            report.facts[f"{role} column"] = name
            twins = [
                other for other in table.columns if key_of(other).startswith(key_of(name) + "_(")
            ]
            report.note(f"More than one column is called {name}", twins, "Rename one.", fatal=True)

    keys = [table.columns[name] for role, name in chosen.items() if name and role != "form"]
    if len(keys) == 2 and not all(map(all, keys)):
        whole = list(map(all, zip(*keys, strict=True)))
        lines = [line for line, kept in zip(table.lines, whole, strict=True) if not kept]
        report.note_lines(
            "Rows without a language or a concept are in no language's list",
            lines,
            "Fill those cells.",
        )
        table = table if words_only else table.where(whole)

    blank = [""] * len(table.lines)
    names = {role: table.columns.get(column or "", blank) for role, column in chosen.items()}
    languages, language_of = named_once(names["language"], "language", report)
    concepts, concept_of = named_once(names["concept"], "concept", report)
    form_column = str(chosen["form"])
    forms = table.columns[form_column]
    segmented = key_of(form_column) in _SEGMENTED or None
    if not all(forms):
        _note_unsegmented(table, form_column, report)

    return Wordlist(
        ids=_ids(table, report),
        forms=forms,
        languages=languages,
        language_of=language_of,
        concepts=concepts,
        concept_of=concept_of,
        loans=loans_of(table),
        segmented=segmented,
        spellings=table.get([name for name in _SPELLING if name != key_of(form_column)]),
        source=report.source,
        lines=table.lines,
        table=table.columns,
        find_cognates=lambda: _cognates(table),
    )


def loans_of(table: Table) -> Array:
    blank = [""] * len(table.lines)
    sets, loans = table.get(("cogid", "cognateset_id")) or blank, table.get(_LOAN) or blank
    is_loan = np.array([cognate[:1] == "-" and cognate[1:].isdecimal() for cognate in sets], bool)
    values, value_of = numbered(loans)
    is_loan |= np.array([value.casefold() not in _NOT_TRUE for value in values], bool)[value_of]
    return is_loan


def set_names(cells: Sequence[str]) -> list[str]:
    return ["" if cell == "0" else cell.lstrip("-") for cell in cells]


def tidy_name(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def named_once(cells: Sequence[str], role: str, report: Report) -> tuple[list[str], Array]:
    """The distinct names and each cell's index. Names that look the same are the same."""
    spelt, index = numbered(cells)
    names, merged = numbered(list(map(tidy_name, spelt)))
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


def _note_unsegmented(table: Table, form_column: str, report: Report) -> None:
    other = table.find([name for name in FORM if name != key_of(form_column)])
    if other:
        rows = zip(table.lines, table.columns[form_column], table.columns[other], strict=True)
        report.note_lines(
            f"Rows that have {other} but no {form_column} count as missing",
            [line for line, form, text in rows if not form and trim(text)],
            f"If {other} holds transcriptions and not spellings, read it with the option form_column.",
        )


def _ids(table: Table, report: Report) -> list[str]:
    given = table.get(("id",)) or [""] * len(table.lines)
    if all(given) and len(set(given)) == len(given):
        return given
    first: dict[str, int] = {}
    repeats = [
        f"{name} on lines {first[name]} and {line}"
        for name, line in zip(given, table.lines, strict=True)
        if name and first.setdefault(name, line) != line
    ]
    report.note(
        "An ID must stand once, but there is", repeats, "Give each row its own.", fatal=True
    )
    return [
        name or (f"line-{line}" if first else str(line))
        for name, line in zip(given, table.lines, strict=True)
    ]


def _cognates(table: Table) -> list[Cognate]:
    """By morpheme where there is a column COGIDS, else by word. 0 is no set, and -n a loan in n."""
    alignments = table.get(("alignment",)) or [""] * len(table.lines)
    partial, whole = table.get(("cogids",)), table.get(("cogid", "cognateset_id"))
    found = []
    if partial and any(partial):
        for row, (names, alignment) in enumerate(zip(partial, alignments, strict=True)):
            parts = re.split(r"(?:^| )[+_](?: |$)", alignment)
            for k, name in enumerate(names.split()):
                found.append(
                    Cognate(row, name.lstrip("-"), (k,), parts[k] if k < len(parts) else "")
                )
    elif whole:
        found = [
            Cognate(row, name.lstrip("-"), None, alignments[row]) for row, name in enumerate(whole)
        ]
    return [cognate for cognate in found if cognate.set not in ("", "0")]
