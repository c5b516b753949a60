"""`align`. Two short, plain words skip the arrays of a batch, which would take ten times as long."""

import math
from functools import lru_cache
from typing import Unpack

import numpy as np

from gpualign.engine import (
    SMALL_PAIR_LENGTH,
    Formula,
    PathStep,
    Recurrence,
    SmallPair,
    cut_to_points,
    ratio,
    self_score,
)
from gpualign.jobs.job import Job
from gpualign.jobs.options import Options
from gpualign.jobs.request import Request
from gpualign.pairwise.pairs import Alignments
from gpualign.phonetics.sounds import Kind
from gpualign.phonetics.transcripts import Word, plain_segments
from gpualign.schemes import Scheme, SchemeLike
from gpualign.schemes.base import Symbol
from gpualign.words.alignment import GAP, JOIN, Alignment
from gpualign.words.encoding import one_word

_MOST_SYMBOLS = 256


def align(
    a: Word, b: Word, *, scheme: SchemeLike | None = None, **options: Unpack[Options]
) -> Alignment:
    """Align two words.

    >>> print(align("tɔxtər", "dɔːtər"))
    t  ɔ   x  t  ə  r
    d  ɔː  -  t  ə  r
    """
    words = {"a": one_word(a, "the first word"), "b": one_word(b, "the second word")}
    request = Request.of(align, words, scheme, options)
    where = request.where
    anywhere = where.backend in ("auto", "numpy") and where.device is None and not where.progress
    found = anywhere and _aligner(request.scheme).align(a, b, request.segmented)
    return found or Alignments(Job.of(request))[0]


class _Aligner:
    """Keeps a scheme's tables for the symbols that it has met."""

    def __init__(self, scheme: Scheme) -> None:
        self._scheme = scheme
        # One value, so that threads never see numbers and tables that do not belong together.
        self._known: tuple[dict[Symbol, int], Recurrence | None] = {}, None

    def align(self, a: Word, b: Word, segmented: bool | None) -> Alignment | None:
        """None if a word is long, or needs any notice or special care."""
        scheme, written, words = self._scheme, [], []
        for word in (a, b):
            segments = plain_segments(word, scheme.reader, segmented)
            symbols = segments and scheme.symbols_of([segment.sound for segment in segments])
            if not symbols or len(symbols) > SMALL_PAIR_LENGTH:
                return None
            if any(symbol.kind is Kind.UNKNOWN for symbol in symbols):
                return None
            written.append([segment.written for segment in segments])
            words.append(symbols[::-1] if scheme.backwards else symbols)

        recurrence, numbers = self._numbered(words)
        if not recurrence.holds(SMALL_PAIR_LENGTH):
            return None
        steps = SmallPair(recurrence, *numbers).steps()
        if scheme.formula is Formula.PER_LENGTH:
            norms = [scheme.resolution * sum(s.kind is not Kind.MARK for s in w) for w in words]
        else:
            norms = [self_score(recurrence, word) for word in numbers]
        return self._alignment(steps[::-1] if scheme.backwards else steps, written, norms)

    def _numbered(self, words: list[list[Symbol]]) -> tuple[Recurrence, list[list[int]]]:
        numbers, recurrence = self._known
        own = {*words[0], *words[1]}
        if recurrence is None or not own <= numbers.keys():
            alphabet = own | numbers.keys() if len(numbers) < _MOST_SYMBOLS else own
            numbers = {symbol: k for k, symbol in enumerate(alphabet)}
            recurrence = Recurrence(self._scheme.tables(list(numbers)))
            self._known = numbers, recurrence
        return recurrence, [[numbers[symbol] for symbol in word] for word in words]

    def _alignment(
        self, steps: list[PathStep], words: list[list[str]], norms: list[int]
    ) -> Alignment:
        scheme = self._scheme
        rows: tuple[list[str], ...] = [], []
        index: tuple[list[int], ...] = [], []
        points, inside, done = [], [], [0, 0]
        for step in steps:
            for column in range(max(step.first, step.second)):
                for side in (0, 1):
                    if column < step[side]:
                        rows[side].append(words[side][done[side]])
                        index[side].append(done[side])
                        done[side] += 1
                    else:
                        rows[side].append(JOIN if step[side] else GAP)
                        index[side].append(-1)
                points.append(0.0 if column else step.score / scheme.resolution)
                inside.append(step.inside)

        score = sum(step.score for step in steps)
        if scheme.whole_points:
            score, *norms = cut_to_points(np.array([score, *norms]), scheme.resolution).tolist()
        above, below = ratio(scheme.formula, score, norms[0], norms[1], scheme.resolution, max)
        start = inside.index(True) if any(inside) else 0
        return Alignment(
            rows=(tuple(rows[0]), tuple(rows[1])),
            index=np.array(index),
            span=(start, start + sum(inside)),
            score=score / scheme.resolution,
            distance=above / below if below > 0 else math.nan,
            column_scores=tuple(points),
        )


_aligner = lru_cache(maxsize=8)(_Aligner)
