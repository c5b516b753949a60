"""The functions that read words, pairs and alignments from a file in any format."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from gpualign._util.report import Hints
from gpualign._util.textfiles import PathLike
from gpualign.errors import OptionError, suggestion
from gpualign.formats.layouts import candidate_sheet
from gpualign.formats.layouts.pair_table import WordPairs
from gpualign.formats.registry import NAME_THE_LAYOUT, recognise
from gpualign.formats.source import Format, Source, Wanted
from gpualign.formats.stored_alignments import cognate_alignments
from gpualign.words.alignment import Alignment
from gpualign.words.wordlist import Wordlist

_Result = TypeVar("_Result")


def read_wordlist(source: PathLike | Any, **options: str | None) -> Wordlist:
    """Read CLDF, a LingPy or EDICTOR file, a wide sheet, ASJP's lists.txt or a pandas DataFrame.

    The options are `format`, `encoding`, `language_column`, `concept_column`, `form_column`, `rows`,
    `sheet` and `alphabet`.
    """
    return read(source, options, "wordlist", words_of)


def read_words(source: PathLike | Any, **options: str | None) -> Wordlist:
    """As `read_wordlist`, but a file may have words alone: a lexicon, or one word a line."""
    return read(source, options, "words", words_of)


def read_pairs(
    path: PathLike | Any,
    *,
    columns: tuple[str, str] | None = None,
    sheet: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> WordPairs:
    """Read pairs of words from two columns of a table, or from a .psq or .psa file."""
    options = {"columns": columns, "sheet": sheet, "format": format, "encoding": encoding}
    return read(path, options, "pairs", _pairs_of)


def read_alignments(source: PathLike | Any, **options: str | None) -> list[Alignment]:
    """Read a .psa or .msa file, a folder of them, a marked candidate sheet, or a word list's alignments."""
    return read(source, options, "alignments", _alignments_of)


def candidates_scheme(path: Path, hints: Hints) -> list[str]:
    """For a candidate sheet, the scheme's name and settings that it records. Otherwise empty."""
    source = Source(path, hints, "alignments")
    is_sheet = recognise(source) is candidate_sheet.FORMAT
    return candidate_sheet.scheme_of(source.sheet) if is_sheet else []


def read(
    given: Any, options: dict[str, Any], wanted: Wanted, take: Callable[[Source, Format], _Result]
) -> _Result:
    """Recognise a source's format, and `take` from it. The user hears of all its troubles at once."""
    known = [field.name for field in fields(Hints)]
    for name in options.keys() - set(known):
        raise OptionError(
            f"There is no option {name!r} for reading a file. {suggestion(name, known)}"
        )
    source = Source(given, Hints(**options), wanted)
    with _without_garbage_collection():
        found = take(source, recognise(source))
        source.close()
    source.report.deliver()
    return found


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """A list for each row holds no cycles, but Python would search them all again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def words_of(source: Source, format: Format) -> Wordlist:
    report, hints = source.report, source.hints
    if source.wanted == "wordlist" and not format.is_wordlist:
        raise report.refusal(
            f"it is not a word list with languages and concepts, but reads as: {format.title}. "
            + NAME_THE_LAYOUT
        )
    words = format.words(source)
    if not any(words.forms):
        report.raise_fatal()
        raise report.refusal("it has no words.")
    report.note_encoding(chain(words.forms, words.languages, words.concepts, words.spellings or ()))
    unused = [
        name
        for name in ("rows", "sheet", "columns")
        if getattr(hints, name) and name not in report.facts
    ]
    report.note(f"These options have no effect on this file, read as {format.title}", unused)
    return words


def _pairs_of(source: Source, format: Format) -> WordPairs:
    assert format.pairs
    pairs = format.pairs(source)
    if source.report.encoding_assumed:
        source.report.note_encoding([*pairs.a.texts(), *pairs.b.texts(), *pairs.labels])
    return pairs


def _alignments_of(source: Source, format: Format) -> list[Alignment]:
    if not format.alignments:
        return cognate_alignments(words_of(source, format), source.report)
    found = format.alignments(source)
    source.report.note_encoding(" ".join(row) for one in found for row in one.rows)
    return found
