"""Aligning every cognate set of a word list."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from gpualign.alignment import Alignment
from gpualign.encoding import Column, encode_transcripts
from gpualign.errors import InputError, check_choice, notify, some_of, suggestion
from gpualign.formats import aligned_files
from gpualign.formats.long_table import key_of
from gpualign.formats.reading import read_wordlist
from gpualign.job import Request
from gpualign.multiple.sets import Grouped, align_sets
from gpualign.phonetics.sounds import Kind
from gpualign.phonetics.transcripts import Transcripts
from gpualign.phonetics.unknowns import Findings
from gpualign.ragged import Ragged, offsets_of, ranges
from gpualign.schemes import SchemeLike
from gpualign.textfiles import PathLike
from gpualign.wordlist import Cognate, Wordlist

_STAGES = ("tree", "library", "refinement", "swaps")


@dataclass(frozen=True, eq=False, repr=False)
class AlignedWordlist:
    """What `align_wordlist` returns."""

    wordlist: Wordlist
    #: One for each set, with the languages as its names.
    alignments: list[Alignment]
    #: Every member of a set, with its row of the alignment.
    cognates: list[Cognate]
    #: For each row of the word list, the segments of each of its morphemes.
    morphemes: list[list[tuple[str, ...]]]
    made_with: str

    def __repr__(self) -> str:
        return f"<{len(self.alignments):,} alignments of {self.wordlist!r}>"

    def save(self, path: PathLike) -> None:
        """By the extension: the word list with a column ALIGNMENT (.tsv), a page (.html), a CLDF
        data set (.cldf, a folder), or LingPy's format (.msa, a folder if there are several sets)."""
        extension = check_choice(
            "The extension", Path(path).suffix.lower(), aligned_files.EXTENSIONS
        )
        if extension == ".tsv":
            aligned_files.write_wordlist(path, self.wordlist, self.cognates, self.morphemes)
        elif extension == ".cldf":
            aligned_files.write_cldf(
                path, self.wordlist, self.cognates, self.morphemes, self.made_with
            )
        else:
            aligned_files.write_alignments(path, self.alignments, self.made_with)


def align_wordlist(
    wordlist: Wordlist | PathLike | Any,
    *,
    by: str = "cognates",
    replace_existing: bool = False,
    scheme: SchemeLike | None = None,
    **options: Any,
) -> AlignedWordlist:
    """Align the words of each cognate set, or `by` "concept", or by the values of any column.

    Cognate sets that apply to morphemes are aligned by morpheme. A set that has alignments keeps
    them, unless `replace_existing`. The other options are those of `align_sets`.
    """
    words = wordlist if isinstance(wordlist, Wordlist) else read_wordlist(wordlist)
    stages = {name: options.pop(name) for name in _STAGES if name in options}
    request = Request(align_wordlist, {"wordlist": words}, scheme, options)
    (encoded,) = request.encode()
    found = encoded.transcripts
    marks = np.flatnonzero(found.are(Kind.MARK))
    starts = np.sort(np.append(found.words.starts, marks + 1))
    stops = np.sort(np.append(found.words.offsets[1:], marks))
    firsts = offsets_of(found.words.sums(found.are(Kind.MARK)) + 1)  # each word's first morpheme

    sets: defaultdict[str, list[Cognate]] = defaultdict(list)
    beyond = []
    for member in _members(words, by):
        count = firsts[member.row + 1] - firsts[member.row]
        if member.morphemes and max(member.morphemes) >= count:
            beyond.append(words.row_name(member.row))
        elif found.words.lengths[member.row]:
            sets[member.set].append(member)
    if beyond:
        notify(
            "These words have cognate sets for more morphemes than they have, "
            f"which are left out: {some_of(beyond)}."
        )
    kept = {
        name
        for name, members in sets.items()
        if not replace_existing and any(m.alignment for m in members)
    }
    if kept:
        notify(
            f"{len(kept):,} sets have alignments, and keep them. "
            "Replace those with replace_existing (--replace)."
        )

    new = [member for name, members in sets.items() if name not in kept for member in members]
    low = np.array([firsts[m.row] + min(m.morphemes or (0,)) for m in new], np.int64)
    high = np.array(
        [firsts[m.row] + max(m.morphemes) if m.morphemes else firsts[m.row + 1] - 1 for m in new],
        np.int64,
    )
    lengths = stops[high] - starts[low]
    spans = Ragged(found.words.values[ranges(starts[low], lengths)], offsets_of(lengths))
    pieces = Transcripts(found.segments, spans, True)
    column = Column(
        [pieces.written(k) for k in range(len(new))], lambda k: words.row_name(new[k].row)
    )
    sizes = np.array([len(members) for name, members in sets.items() if name not in kept], np.int64)
    grouped = Grouped(
        encode_transcripts(pieces, encoded.scheme, column, Findings([], [])), offsets_of(sizes)
    )
    fresh = iter(align_sets(grouped, **stages, **options))

    alignments, cognates = [], []
    for name, members in sets.items():
        if name in kept:
            rows = [member.alignment.split() for member in members]
            alignment = Alignment.from_rows(rows) if len(set(map(len, rows))) == 1 else None
        else:
            alignment = next(fresh)
            members = [
                m._replace(alignment=" ".join(row))
                for m, row in zip(members, alignment.rows, strict=True)
            ]
        cognates += members
        if alignment:
            concepts = dict.fromkeys(
                words.concepts[words.concept_of[member.row]] for member in members
            )
            names = tuple(words.languages[words.language_of[member.row]] for member in members)
            label = name if name in concepts else f"{name}: {some_of(concepts, 3)}"
            alignments.append(replace(alignment, names=names, label=label))

    cells = found.spellings[found.words.values].tolist()
    parts = [
        tuple(cells[start:stop])
        for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)
    ]
    morphemes = [
        parts[start:stop]
        for start, stop in zip(firsts[:-1].tolist(), firsts[1:].tolist(), strict=True)
    ]
    return AlignedWordlist(words, alignments, cognates, morphemes, encoded.scheme.made_with)


def _members(words: Wordlist, by: str) -> list[Cognate]:
    if by == "cognates":
        if not words.cognates:
            raise InputError(
                f"{words.source} has no cognate sets. "
                "Group its words by concept, or by a column, with the option by."
            )
        return words.cognates
    columns: dict[str, Sequence[str]] = {key_of(name): cells for name, cells in words.table.items()}
    columns["concept"] = words.about().get("concept", [])
    if key_of(by) not in columns:
        raise InputError(
            f"{words.source} has no column {by!r}. {suggestion(by, ['cognates', *columns])}"
        )
    existing = columns.get("alignment") or [""] * len(words)
    sets = (name.lstrip("-") if key_of(by) == "cogid" else name for name in columns[key_of(by)])
    return [
        Cognate(row, name, None, existing[row])
        for row, name in enumerate(sets)
        if name not in ("", "0")
    ]
