"""The cognate sets of a CLDF data set, which may apply to words, morphemes or runs of segments."""

import re

from gpualign._util.report import Report
from gpualign.engine import MAX_LENGTH
from gpualign.formats.cldf.files import ITEMS, StoredTable
from gpualign.words.wordlist import Cognate, Wordlist

_SLICE = re.compile(r"([0-9]{1,6})(?::([0-9]{1,6}))?")
_MARK = re.compile(r"(?:^| )[+_#◦](?= )")


def judgements(
    stored: StoredTable, words: Wordlist, report: Report, *, by_morpheme: bool
) -> list[tuple[int, Cognate]]:
    """Each judgement with its line. `by_morpheme` says that Segments is a list of morphemes."""
    rows = {name: row for row, name in reversed(list(enumerate(words.ids)))}
    index_column = stored.table.find(["Morpheme_Index"])
    texts = stored.cells("Segment_Slice")
    if index_column and not any(texts):
        texts, by_morpheme = stored.cells(index_column), True
    slices = {text: _numbers(text) for text in set(texts)}
    start = 0 if any(0 in numbers for numbers in slices.values() if numbers) else 1
    slices = {text: own and tuple(k - start for k in own) for text, own in slices.items()}

    found, unknown, unreadable = [], [], []
    columns = (
        stored.cells("Form_ID"),
        stored.cells("Cognateset_ID", ITEMS),
        stored.cells("Alignment"),
    )
    for line, text, form, sets, alignment in zip(stored.table.lines, texts, *columns, strict=True):
        if form not in rows:
            unknown.append(line)
        elif slices[text] is None:
            unreadable.append(line)
        else:
            found += [
                (line, Cognate(rows[form], name, slices[text] or None, alignment))
                for name in sets.split(ITEMS)
                if name
            ]
    if not by_morpheme and _count_segments([cognate for _, cognate in found], words):
        report.facts["slices count"] = "segments"
        sizes = [len(form.split()) for form in words.forms]
        beyond = {n for n, c in found if c.morphemes and max(c.morphemes) >= sizes[c.row] > 0}
        unreadable = sorted([*unreadable, *beyond])
        found = [
            (line, c._replace(morphemes=None, segments=c.morphemes))
            for line, c in found
            if line not in beyond
        ]
    elif any(slices.values()):
        report.facts["slices count"] = f"morphemes, from {start}"
    report.note_lines(f"Rows of {stored.file} whose form is not in the list are left out", unknown)
    report.note_lines(
        f"Rows of {stored.file} whose slice does not fit their form are left out",
        unreadable,
        "A slice is like 2, or 1:3, or 1 4:5.",
    )
    return found


def _numbers(text: str) -> tuple[int, ...] | None:
    """The numbers in a slice such as `1` or `2:3 5`, or None if the text is not a slice."""
    found: list[int] = []
    for part in text.replace(",", " ").split():
        match = _SLICE.fullmatch(part.removesuffix(".0"))
        if not match or not int(match[1]) <= int(match[2] or match[1]) <= MAX_LENGTH:
            return None
        found += range(int(match[1]), int(match[2] or match[1]) + 1)
    return tuple(found)


def _count_segments(cognates: list[Cognate], words: Wordlist) -> bool:
    """CLDF's ontology says that slices count segments, and most data sets count morphemes.

    Slices of segments are mostly ranges, and mostly reach past the word's last morpheme.
    """
    sliced = [(c.morphemes, words.forms[c.row]) for c in cognates if c.morphemes]
    sliced = [(own, form) for own, form in sliced if form]
    ranges = sum(len(own) > 1 for own, _ in sliced)
    if not ranges or 2 * ranges < len(sliced):
        return False
    return 2 * sum(max(own) > len(_MARK.findall(form)) for own, form in sliced) >= len(sliced)
