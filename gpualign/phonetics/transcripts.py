"""Reads many words at once. All work past cutting is done once for each distinct token."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from typing import Any

import numpy as np

from gpualign.errors import InputError
from gpualign.phonetics.characters import MISSING_WORDS, trim
from gpualign.phonetics.readers import Reader, Segment, Token
from gpualign.phonetics.sounds import Kind
from gpualign.ragged import Array, Ragged, offsets_of

#: A string, or a sequence of segments. None and NaN stand for a missing word.
Word = str | Sequence[str] | None


@dataclass(frozen=True, eq=False)
class Transcripts:
    """Words as numbers into a list of distinct segments."""

    segments: list[Segment]
    words: Ragged
    #: Whether the words came in segments.
    segmented: bool

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def spellings(self) -> Array:
        return np.array([segment.written for segment in self.segments], object)

    def written(self, index: int) -> tuple[str, ...]:
        return tuple(self.spellings[self.words[index]])

    def each(self, value: Callable[[Segment], Any], dtype: type) -> Array:
        """`value` of the segment at each position of every word."""
        return np.array([value(segment) for segment in self.segments], dtype)[self.words.values]

    def are(self, kind: Kind) -> Array:
        return self.each(lambda segment: segment.sound.kind is kind, bool)

    def where(self, keep: Array) -> "Transcripts":
        return Transcripts(self.segments, self.words.where(keep), self.segmented)


def transcribe(words: Sequence[Any], reader: Reader, segmented: bool | None = None) -> Transcripts:
    """Segment each word. `segmented` says whether spaces part segments; None decides from all."""
    numbers: defaultdict[Token, int] = defaultdict(count().__next__)
    if set(map(type, words)) <= {list, tuple}:
        tokens = _numbered(list(map(reader.given, words)), numbers)
    else:
        distinct: defaultdict[Any, int] = defaultdict(count().__next__)
        keys = words if set(map(type, words)) == {str} else map(_hashable, words, count(1))
        rows = np.fromiter(map(distinct.__getitem__, keys), np.intp, len(words))
        texts = [trim(word) if isinstance(word, str) else word for word in distinct]
        if segmented is None:
            segmented = looks_segmented(texts, np.bincount(rows).tolist(), reader)
        cut = [
            reader.given(text)
            if not isinstance(text, str)
            else reader.given(text.split())
            if segmented
            else reader.cut(text)
            for text in texts
        ]
        tokens = _numbered(cut, numbers).take(rows)

    if strange := [token for token in numbers if not isinstance(token, str | tuple)]:
        raise InputError(f"A segment must be a string, not {strange[0]!r}.")
    read = [reader.read(token) for token in numbers]
    counts = np.array([len(segments) for segments in read], np.int64)
    if (counts != 1).any():
        inner = Ragged(np.arange(counts.sum(), dtype=np.int32), offsets_of(counts))
        inner = inner.take(tokens.values)
        tokens = Ragged(inner.values, inner.offsets[tokens.offsets])
    return _tidied(Transcripts(list(chain.from_iterable(read)), tokens, segmented is not False))


def looks_segmented(texts: Sequence[Any], weights: Sequence[int], reader: Reader) -> bool:
    """Whether nine in ten of the pieces between spaces are single segments."""
    spaced = [
        (text.split(), n) for text, n in zip(texts, weights, strict=True) if isinstance(text, str)
    ]
    if all(len(pieces) <= 1 for pieces, _ in spaced):
        return False
    pieces = Counter(chain.from_iterable(pieces * n for pieces, n in spaced))
    allowed = pieces.total() // 10
    for piece, times in pieces.items():
        allowed -= 0 if reader.is_one_segment(piece) else times
        if allowed < 0:
            return False
    return True


def _hashable(word: Any, row: int) -> str | tuple[str, ...]:
    if isinstance(word, str):
        return word
    if isinstance(word, Iterable) and not isinstance(word, bytes):
        return tuple(word)
    # pandas' NA and NaT are recognised by name, so that pandas need not be imported.
    if word is None or type(word).__name__ in ("NAType", "NaTType") or word != word:
        return ""
    raise InputError(f"Word {row} is {word!r}; a word is a string or a sequence of segments.")


def _numbered(words: Sequence[Sequence[Token]], numbers: dict[Token, int]) -> Ragged:
    offsets = offsets_of(np.fromiter(map(len, words), np.int64, len(words)))
    try:
        values = np.fromiter(
            map(numbers.__getitem__, chain.from_iterable(words)), np.int32, offsets[-1]
        )
    except TypeError as error:
        raise InputError(f"A segment must be a string ({error}).") from None
    return Ragged(values, offsets)


def _tidied(found: Transcripts) -> Transcripts:
    """Without morpheme marks that part nothing, and with `?` alone as a missing word."""
    if any(segment.sound.kind is Kind.MARK for segment in found.segments):
        for side in (0, 1):  # those at the start or after another, and then the one at the end
            marks = found.are(Kind.MARK)
            found = found.where(~(marks & found.words.with_values(marks).neighbours(True)[side]))
    if any(segment.written in MISSING_WORDS for segment in found.segments):
        signs = found.each(lambda segment: segment.written in MISSING_WORDS, bool)
        found = found.where(~(signs & np.repeat(found.words.lengths == 1, found.words.lengths)))
    return found
