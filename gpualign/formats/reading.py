"""Finds out what a file is, and has it read."""

import os
from collections import defaultdict
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from gpualign.alignment import GAP, Alignment
from gpualign.encoding import Column
from gpualign.errors import InputError, OptionError, suggestion
from gpualign.formats import (
    asjp,
    blocks,
    candidate_sheet,
    cldf,
    long_table,
    pair_table,
    wide_sheet,
    word_file,
)
from gpualign.formats.pair_table import WordPairs
from gpualign.formats.report import Hints, Report
from gpualign.formats.sheets import WORKBOOKS, read_sheet, sheet_of_frame, sheet_of_text
from gpualign.inputs import remember_input
from gpualign.textfiles import PathLike, Sheet, read_text
from gpualign.wordlist import Cognate, Wordlist

BLOCK_EXTENSIONS = blocks.PAIR_EXTENSIONS + blocks.SET_EXTENSIONS


def read_wordlist(source: PathLike | Any, **options: str | None) -> Wordlist:
    """Read CLDF, a LingPy or EDICTOR file, a wide sheet, ASJP's lists.txt or a pandas DataFrame.

    The options are `language_column`, `concept_column`, `form_column`, `rows`, `sheet` and `alphabet`.
    """
    return _delivered(source, options, words_only=False)


def read_words(source: PathLike | Any, **options: str | None) -> Wordlist:
    """As `read_wordlist`, but a file may have words alone: one to a line, or as WikiPron has them."""
    return _delivered(source, options, words_only=True)


def _delivered(source: Any, options: dict[str, Any], *, words_only: bool) -> Wordlist:
    report = report_for(source)
    words = load_wordlist(source, hints_from(options), report, words_only=words_only)
    report.deliver()
    return words


def hints_from(options: dict[str, Any]) -> Hints:
    known = [field.name for field in fields(Hints)]
    for name in options.keys() - set(known):
        raise OptionError(
            f"There is no option {name!r} for reading a file. {suggestion(name, known)}"
        )
    return Hints(**options)


def report_for(source: Any) -> Report:
    if hasattr(source, "columns"):
        return Report("the DataFrame")
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected a path or a DataFrame, not a {type(source).__name__}.")
    remember_input(source)
    return Report(str(source))


def load_wordlist(source: Any, hints: Hints, report: Report, *, words_only: bool) -> Wordlist:
    if hasattr(source, "columns"):
        words = _from_sheet(sheet_of_frame(source), hints, report, words_only)
    elif cldf.recognises(path := Path(source)):
        words = cldf.read(path, hints, report)
    elif path.suffix.lower() in BLOCK_EXTENSIONS:
        words = blocks.as_wordlist(load_blocks(path, report), report)
    elif path.suffix.lower() in WORKBOOKS:
        words = _from_sheet(read_sheet(path, report, hints.sheet), hints, report, words_only)
    elif asjp.recognises(text := read_text(path)):
        words = asjp.read(text, report)
    else:
        words = _from_sheet(sheet_of_text(text, report), hints, report, words_only)
    if not any(words.forms):
        raise report.refusal("it has no words.")
    return words


def _from_sheet(sheet: Sheet, hints: Hints, report: Report, words_only: bool) -> Wordlist:
    sheet = long_table.without_notes(sheet, report)
    if not sheet.rows:
        raise report.refusal("it has no words.")
    header = long_table.find_header(sheet, hints, words_only=words_only)
    if header is not None:
        report.facts |= {"format": "a row for each word", "header": f"line {sheet.lines[header]}"}
        table = long_table.Table.below(sheet, header, report)
        return long_table.read(table, hints, report, words_only=words_only)
    if words_only and not hints.rows and word_file.width(sheet) <= 2:
        return word_file.read(sheet, report)
    return wide_sheet.read(sheet, hints, report)


def load_blocks(path: Path, report: Report) -> list[blocks.Block]:
    text = read_text(path)
    sheet = sheet_of_text(text, report, "\t" if "\t" in text else None)
    return blocks.read(sheet, report, pairs=path.suffix.lower() in blocks.PAIR_EXTENSIONS)


def read_blocks(path: Path) -> list[blocks.Block]:
    report = report_for(path)
    found = load_blocks(path, report)
    report.deliver()
    return found


def read_pairs(
    path: PathLike, *, columns: tuple[str, str] | None = None, sheet: str | None = None
) -> WordPairs:
    """Read pairs of words from two columns of a table, or from a .psq or .psa file."""
    report = report_for(path)
    if Path(path).suffix.lower() in blocks.PAIR_EXTENSIONS:
        found = read_blocks(Path(path))
        words = [block.words() for block in found]

        def side(k: int) -> Column:
            lines = [block.lines[k] for block in found]
            return Column([pair[k] for pair in words], partial(pair_table.line_name, lines))

        labels, names = [block.label for block in found], [tuple(block.names) for block in found]
        pairs = WordPairs(side(0), side(1), labels, names)
    else:
        table = long_table.without_notes(read_sheet(Path(path), report, sheet), report)
        pairs = pair_table.read(table, report, columns)
    report.deliver()
    return pairs


def read_alignments(source: PathLike | Any, **options: str | None) -> list[Alignment]:
    """Read a .psa or .msa file, a folder of them, a marked candidate sheet, or a word list's alignments."""
    report, hints = report_for(source), hints_from(options)
    if files := block_files(source):
        found = []
        for file in files:
            own = Report(str(file))
            found += [block.alignment(own) for block in load_blocks(file, own)]
            own.deliver()
        return [alignment for alignment in found if alignment]
    sheet = _sheet_of(source, hints, report)
    if sheet and (header := candidate_sheet.find_header(sheet)) is not None:
        alignments = candidate_sheet.read(sheet, header, report)
    elif sheet:
        alignments = cognate_alignments(_from_sheet(sheet, hints, report, False), report)
    else:
        alignments = cognate_alignments(cldf.read(Path(source), hints, report), report)
    report.deliver()
    return alignments


def _sheet_of(source: Any, hints: Hints, report: Report) -> Sheet | None:
    """None for CLDF, which is several tables."""
    if hasattr(source, "columns"):
        return sheet_of_frame(source)
    return None if cldf.recognises(Path(source)) else read_sheet(Path(source), report, hints.sheet)


def candidates_scheme(path: Path, hints: Hints) -> list[str]:
    """For a candidate sheet, the scheme's name and settings that it records. Otherwise empty."""
    sheet = None if block_files(path) else _sheet_of(path, hints, Report(str(path)))
    return candidate_sheet.scheme_of(sheet) if sheet else []


def block_files(source: Any) -> list[Path]:
    """The source if it is one of LingPy's files of pairs or sets, or those in it if it is a folder."""
    if not isinstance(source, str | os.PathLike):
        return []
    files = sorted(Path(source).iterdir()) if Path(source).is_dir() else [Path(source)]
    return [file for file in files if file.suffix.lower() in BLOCK_EXTENSIONS]


def cognate_alignments(words: Wordlist, report: Report) -> list[Alignment]:
    sets: defaultdict[str, list[Cognate]] = defaultdict(list)
    for cognate in words.cognates:
        if cognate.alignment:
            sets[cognate.set].append(cognate)
    found, ragged = [], []
    for name, members in sets.items():
        rows = [member.alignment.split() for member in members]
        if len({len(row) for row in rows}) > 1:
            ragged.append(f"set {name} at {words.row_name(members[0].row)}")
        elif len(rows) > 1:
            # EDICTOR's brackets fill columns of their own, around a part that is not cognate.
            columns = [
                [GAP if cell in "()" else cell for cell in column]
                for column in zip(*rows, strict=True)
            ]
            rows = [list(row) for row in zip(*(c for c in columns if set(c) != {GAP}), strict=True)]
            names = [words.languages[words.language_of[member.row]] for member in members]
            if rows:
                found.append(Alignment.from_rows(rows, names=names, label=name))
    report.note("Alignments whose rows differ in length are left out", ragged, "Align them again.")
    if not found:
        raise report.refusal(
            "it has no alignments. Those need a column ALIGNMENT, and cognate sets (COGID)."
        )
    return found
