"""What every computing call does first: read its options, encode its words, open an engine."""

import copy
import inspect
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from gpualign._util.ragged import Array, Ragged, looked_up
from gpualign.engine import (
    MAX_SYMBOLS,
    MISSING,
    Engine,
    Formula,
    Grid,
    Kept,
    Measure,
    Placement,
    cut_to_points,
)
from gpualign.errors import InputError, OptionError, check_choice, notify, suggestion
from gpualign.phonetics.sounds import Kind
from gpualign.schemes import Scheme, SchemeLike, load_scheme
from gpualign.schemes.base import Symbol
from gpualign.words.encoding import Column, EncodedWords, Words, as_column, encode_column, report

MEASURES = ("distance", "score")
_PLACEMENT = tuple(field.name for field in fields(Placement))
_READING = ("segmented", "strict")

#: For words that have been a job's targets: its scheme, and what back ends made of them.
_kept: WeakKeyDictionary[EncodedWords, tuple[Scheme, Kept]] = WeakKeyDictionary()


class Request:
    """A call's words and options, checked but not yet worked on.

    `options` are those that all calls share: where to run, how to read, and the scheme's settings.
    """

    def __init__(
        self,
        call: Callable[..., Any],
        words: Mapping[str, Words],
        scheme: SchemeLike | None,
        options: Mapping[str, Any],
    ) -> None:
        self.columns = [as_column(column, name) for name, column in words.items()]
        self._same = len(words) == 2 and len({id(column) for column in words.values()}) == 1
        base = load_scheme(_scheme_of(self.columns) if scheme is None else scheme)
        for name in options.keys() - {*_PLACEMENT, *_READING, *base.settings}:
            own = [
                p.name
                for p in inspect.signature(call).parameters.values()
                if p.kind is p.KEYWORD_ONLY
            ]
            known = [*own, *_PLACEMENT, *_READING, *base.settings]
            raise OptionError(
                f"Neither {call.__name__} nor the {base.name} scheme has an option {name!r}. "
                f"{suggestion(name, known)}"
            )
        self.scheme = base.replace(**{k: v for k, v in options.items() if k in base.settings})
        self.scheme = with_alphabet(self.scheme, self.columns)
        self.where = Placement.chosen(options)
        self._segmented, self._strict = options.get("segmented"), bool(options.get("strict"))

    def encode(self) -> list[EncodedWords]:
        columns = self.columns[:1] if self._same else self.columns
        encoded = [encode_column(column, self.scheme, self._segmented) for column in columns]
        # Words that came encoded have had their notice.
        unseen = [e for e, c in zip(encoded, columns, strict=True) if self._strict or e is not c]
        report([words.findings for words in unseen], strict=self._strict)
        return encoded * 2 if self._same else encoded

    def local(self) -> "Request":
        """For work that is never spread over a cluster, so that the choice of device holds here."""
        self.where = replace(self.where, client=None)
        return self

    def check_paired(self) -> int:
        first, second = map(len, self.columns)
        if first != second:
            raise InputError(
                f"Words are paired in order, but one list has {first:,} and the other {second:,}. "
                "For all pairs, use cdist."
            )
        return first


def _scheme_of(columns: list[Column | EncodedWords]) -> Scheme | str:
    schemes = {column.scheme for column in columns if isinstance(column, EncodedWords)}
    if len(schemes) > 1:
        raise InputError("These words were encoded for different schemes. Say which with scheme=.")
    return schemes.pop() if schemes else "sca"


def with_alphabet(scheme: Scheme, columns: list[Column | EncodedWords]) -> Scheme:
    """The scheme, set to the alphabet that the words' file says they are in."""
    told = {(c.source if isinstance(c, EncodedWords) else c).alphabet for c in columns}
    if "asjp" in told and "alphabet" not in scheme.settings:
        raise InputError(
            f"These words are in ASJP code, which the {scheme.name} scheme cannot read."
        )
    if "ipa" in told and scheme.options.get("alphabet") == "asjp":
        raise InputError(
            'This sheet was read with ~ parting synonyms. Read it with alphabet="asjp".'
        )
    if "asjp" in told and len(told) > 1 and scheme.options.get("alphabet") != "asjp":
        notify(
            "One list is in ASJP code, as its file says, so the other is read as ASJP code too, "
            "though it may be in IPA. If both are in ASJP code, say so with alphabet=asjp "
            "(--set alphabet=asjp). Otherwise give both in one alphabet."
        )
    return scheme.replace(alphabet="asjp") if "asjp" in told else scheme


class Job:
    """A request's words in one alphabet, numbered one list after another, with their tables."""

    def __init__(
        self, request: Request, *, every_row: bool = False, targets_first: bool = False
    ) -> None:
        """Equal strings in one list share a number, unless `every_row` is to have its own.

        With `targets_first`, the last list's symbols keep their own numbers whatever the other has.
        """
        self.scheme, self.where = request.scheme, request.where
        self.encoded = [
            words.with_every_row() if every_row else words for words in request.encode()
        ]
        self._lists = list(dict.fromkeys(self.encoded[:: -1 if targets_first else 1]))

        numbers: dict[Symbol, int] = {}
        parts: list[Ragged] = []
        firsts = {}
        for words in self._lists:
            renumbered = np.array(
                [numbers.setdefault(s, len(numbers)) for s in words.alphabet], np.int32
            ).astype(np.uint16)
            firsts[words], own = sum(len(part) for part in parts), words.distinct_symbols
            parts.append(own.with_values(looked_up(renumbered, own.values)) if parts else own)
        if len(numbers) > MAX_SYMBOLS:
            raise InputError(
                f"These words have {len(numbers):,} distinct symbols, and the limit is "
                f"{MAX_SYMBOLS:,}. Map rare segments to commoner ones, or split the job."
            )
        self.alphabet = tuple(numbers)
        self.words = Ragged.join(parts)
        #: For each list, the numbers of its words.
        self.numbers = [
            words.rows + np.int32(firsts[words]) if firsts[words] else words.rows
            for words in self.encoded
        ]
        self.tables, self.recurrence = self.scheme.compiled(self.alphabet)

    def with_scheme(self, scheme: Scheme) -> "Job":
        """The same words under a scheme that gives them the same symbols."""
        job = copy.copy(self)
        job.scheme = scheme
        job.tables, job.recurrence = scheme.compiled(self.alphabet)
        return job

    def against_targets(self, rows: Array) -> Grid:
        """These words by all of the last list. What a back end makes of that list stays with it, so
        that the next job against the same encoded words starts at once."""
        targets = self.encoded[-1]
        if targets is not self._lists[0]:
            return Grid(rows, self.numbers[-1])
        if targets not in _kept or _kept[targets][0] != self.scheme:
            _kept[targets] = self.scheme, Kept()
        return Grid(rows, self.numbers[-1], kept=_kept[targets][1])

    @cached_property
    def engine(self) -> Engine:
        return Engine(self.recurrence, self.words, self.where)

    def __getstate__(self) -> dict[str, Any]:
        """Without the engine, whose device belongs to this process."""
        return {name: value for name, value in vars(self).items() if name != "engine"}

    def measure(self, name: str) -> Measure:
        if check_choice("measure", name, MEASURES) == "score":
            return self.measure_from(Formula.SCORE, np.zeros(len(self.words), np.int32))
        if self.scheme.formula is Formula.PER_LENGTH:
            is_sound = np.array([symbol.kind is not Kind.MARK for symbol in self.alphabet], bool)
            sounds = (
                self.words.lengths
                if is_sound.all()
                else self.words.sums(is_sound[self.words.values])
            )
            return self.measure_from(Formula.PER_LENGTH, sounds * self.scheme.resolution)
        scores, start = [], 0
        for words in self._lists:
            own = slice(start, start := start + len(words.distinct))
            if self.scheme not in words.self_scores:
                words.self_scores.clear()  # they are kept for the next call, under one scheme alone
                words.self_scores[self.scheme] = self.engine.self_scores(own)
            scores.append(words.self_scores[self.scheme])
        return self.measure_from(Formula.RELATIVE, np.concatenate(scores))

    def measure_from(self, formula: Formula, norms: Array) -> Measure:
        if self.scheme.whole_points:
            norms = cut_to_points(norms, self.scheme.resolution)
        norms = norms.astype(np.int32)
        norms[self.words.offsets[1:] == self.words.starts] = MISSING
        return Measure(formula, self.scheme.resolution, self.scheme.whole_points, norms)
