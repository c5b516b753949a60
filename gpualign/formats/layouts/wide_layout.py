"""Finds the header and the corner of a wide sheet, and the evidence that it is one."""

from collections.abc import Sequence
from typing import NamedTuple

from gpualign._util.textfiles import Sheet
from gpualign.formats.source import Evidence, Strength
from gpualign.formats.tables import looks
from gpualign.formats.tables.column_names import CONCEPT, LANGUAGE, NUMBERING, key_of
from gpualign.formats.tables.language_names import is_language_name
from gpualign.formats.tables.sheets import texts_of
from gpualign.formats.tables.table import has_row_names, possible_headers
from gpualign.words.concept_lists import is_basic_gloss

#: Corner cells that stand above the names of languages, and that elsewhere may be concepts.
PLACES = tuple(
    "site village location locality place town name speaker lect lang languoid varieties".split()
)
_SAMPLE_CELLS = 4000


class WideLayout(NamedTuple):
    header: int
    #: The header's cells, with a blank corner in front where the file leaves it out.
    names: list[str]
    #: The column that names the rows.
    corner: int
    evidence: Evidence | None
    #: Whether the rows seem to be concepts, though the corner does not say that they are.
    rows_in_doubt: bool = False


def is_one_of(cell: str, names: Sequence[str]) -> bool:
    key = key_of(cell)
    return any(form in names for form in (key, key.removesuffix("s"), key.removesuffix("es")))


def find_layout(sheet: Sheet) -> WideLayout | None:
    """The header is the first row with a named corner cell, or else the first below any titles."""
    candidates = [k for k in possible_headers(sheet) if k + 1 < len(sheet.rows)]
    if not candidates:
        return _layout_below_odd_header(sheet)
    for corners in (LANGUAGE + CONCEPT, PLACES):
        for k in candidates:
            is_named = any(is_one_of(cell, corners) for cell in sheet.rows[k][:3])
            if (
                is_named
                and looks.filled(sheet.rows[k]) > 1
                and _follows_titles(sheet, k, candidates[0])
            ):
                return _layout(sheet, k)
    first, *later = candidates
    for k in later:
        row = sheet.rows[k]
        is_fuller = looks.filled(row[1:]) > looks.filled(sheet.rows[first][1:])
        is_set_off = not row[0].strip() or sheet.lines[k] > sheet.lines[k - 1] + 1
        if (
            is_fuller
            and (is_set_off or any(map(is_basic_gloss, row)))
            and _follows_titles(sheet, k, first)
        ):
            return _layout(sheet, k)
    return _layout(sheet, first)


def _follows_titles(sheet: Sheet, header: int, first: int) -> bool:
    """A later row is no header if it has words, or if the rows before it do."""
    rows = sheet.rows[first + 1 : header + 1]
    return not any(looks.is_transcribed(cell) for row in rows for cell in row[1:2])


def _layout_below_odd_header(sheet: Sheet) -> WideLayout | None:
    """For a header that looks like transcriptions, as Danish glosses do. It needs a clear corner."""
    first = next((k for k, row in enumerate(sheet.rows[:-1]) if looks.filled(row) > 1), None)
    if first is None:
        return None
    layout = _layout(sheet, first)
    has_corner = layout.evidence is not None and layout.evidence.strength is Strength.CORNER
    is_long_enough = len(layout.names) > 2 or looks.is_name(layout.names[layout.corner])
    is_lexicon = any(map(looks.is_spaced, layout.names))
    return (
        layout
        if has_corner and is_long_enough and not is_lexicon
        else layout._replace(evidence=None)
    )


def _layout(sheet: Sheet, header: int) -> WideLayout:
    names = texts_of(sheet.rows[header])
    rows = [
        row
        for row in looks.sample(sheet.rows[header + 1 :], 1 + _SAMPLE_CELLS // len(names))
        if row != sheet.rows[header] and not looks.is_comment(row, sheet.delimiter)
    ]
    width = max(map(len, [names, *rows]))
    columns = [[cell.strip() for cell in looks.column(rows, k)] for k in range(width)]
    corner = _corner(names + [""] * (width - len(names)), columns)
    is_named = corner < len(names) and is_one_of(names[corner], LANGUAGE + CONCEPT)
    if corner == 0 and names[0] and not is_named and has_row_names(names, rows):
        names = ["", *names]
    names += [""] * (width - len(names))
    if is_named:
        return WideLayout(header, names, corner, Evidence(Strength.CORNER, "its corner cell"))

    labels, across = columns[corner], [name for k, name in enumerate(names) if k != corner]
    glosses_down, glosses_across = (looks.share(is_basic_gloss, axis) for axis in (labels, across))
    languages_down, languages_across = (looks.share(is_language_name, a) for a in (labels, across))
    has_languages_across = languages_across >= 0.5 and languages_across > 2 * languages_down
    in_doubt = has_languages_across or (glosses_down >= 0.1 and glosses_down > 2 * glosses_across)
    words = [cell for k, own in enumerate(columns) if k != corner for cell in own[:20]]
    evidence = None
    if looks.share(looks.is_number, words) > 0.5 or not any(across):
        pass
    elif not key_of(names[corner]) or is_one_of(names[corner], PLACES):
        evidence = Evidence(Strength.CORNER, "its corner cell")
    elif has_languages_across and looks.filled(across) > 1:
        evidence = Evidence(Strength.CORNER, "the languages in its first row")
    elif looks.are_numbers(labels) or looks.share(looks.is_number, names):
        pass
    elif _are_names(labels, words) and (looks.filled(across) > 1 or glosses_across):
        evidence = Evidence(Strength.CELLS, "the names in its first column")
    elif looks.filled(across) > 1 and glosses_across >= 0.1 and not in_doubt:
        evidence = Evidence(Strength.CELLS, "the concepts in its first row")
    return WideLayout(header, names, corner, evidence, in_doubt)


def _are_names(labels: list[str], words: list[str]) -> bool:
    is_distinct = 2 * len(set(labels)) > len(labels)
    return is_distinct and looks.share(looks.is_name, labels) > 0.75 >= looks.share(
        looks.is_name, words
    )


def _corner(names: list[str], columns: list[list[str]]) -> int:
    """The index of the column that names the rows. It is the first, unless another is plainly it."""
    used = [k for k, name in enumerate(names) if name or any(columns[k])]
    first, last = used[0], used[-1]

    def holds_names(k: int) -> bool:
        return looks.share(looks.is_name, columns[k]) > 0.75

    is_numbered = key_of(names[first]) in NUMBERING and looks.are_numbers(columns[first])
    axes = LANGUAGE + CONCEPT + PLACES
    if is_numbered and len(used) > 2 and (holds_names(used[1]) or is_one_of(names[used[1]], axes)):
        first = used[1]
    is_marked = not key_of(names[first]) or is_one_of(names[first], PLACES)
    for k in used:
        if not is_one_of(names[k], LANGUAGE + CONCEPT):
            continue
        # Anywhere but in front, "language" and "meaning" may be concepts.
        if k == first:
            return k
        if looks.share(looks.is_transcribed, columns[k]) < 0.25:
            is_language = is_one_of(names[k], LANGUAGE)
            fits = holds_names(k) if is_language else looks.share(is_basic_gloss, columns[k]) > 0
            if fits or (not is_marked and (k <= first + 2 or k == last)):
                return k
    is_last = not names[last] or is_one_of(names[last], PLACES)
    return (
        last if is_last and holds_names(last) and not (is_marked or holds_names(first)) else first
    )
