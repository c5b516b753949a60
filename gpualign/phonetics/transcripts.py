"""Reads many words at once. All work past cutting is done once for each distinct token."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, count, repeat
from typing import Any

import numpy as np

from gpualign.errors import InputError
from gpualign.phonetics.characters import MISSING_WORDS, trim, trimmed
from gpualign.phonetics.pieces import split_all
from gpualign.phonetics.readers import Reader, Segment, Token
from gpualign.phonetics.sounds import Kind
from gpualign.ragged import Array, Ragged, looked_up, numbered, numbered_lists, offsets_of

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
        return looked_up(
            np.array([value(segment) for segment in self.segments], dtype), self.words.values
        )

    def are(self, kind: Kind) -> Array:
        return self.each(lambda segment: segment.sound.kind is kind, bool)

    def where(self, keep: Array) -> "Transcripts":
        return Transcripts(self.segments, self.words.where(keep), self.segmented)


def transcribe(
    words: Sequence[Any], reader: Reader, segmented: bool | None = None
) -> tuple[Transcripts, Array]:
    """Segment words, an equal string only once, and give each word's number among those.

    `segmented` says whether spaces part segments; None decides from all the words.
    """
    kinds = set(map(type, words))
    if kinds <= {list, tuple}:
        tokens, numbers = _numbered(reader.given(words))
        rows = np.arange(len(words), dtype=np.int32)
    elif kinds == {str}:
        texts, rows = numbered(words)
        tokens, numbers, segmented = _cut(texts, np.bincount(rows), reader, segmented)
    else:
        distinct, rows = numbered(list(map(_hashable, words, count(1))))
        is_text = np.fromiter(map(isinstance, distinct, repeat(str)), bool, len(distinct))
        texts = list(compress(distinct, is_text.tolist()))
        tokens, numbers, segmented = _cut(texts, np.bincount(rows)[is_text], reader, segmented)
        more, others = _numbered(reader.given([w for w in distinct if not isinstance(w, str)]))
        tokens, index = numbered(more, first=tokens)
        numbers = Ragged.join([numbers, others.with_values(index[others.values])])
        numbers = numbers.take(np.argsort(np.argsort(~is_text, kind="stable")))

    if strange := [token for token in tokens if not isinstance(token, str | tuple)]:
        raise InputError(f"A segment must be a string, not {strange[0]!r}.")
    read = list(map(reader.remembered, tokens))
    if any(len(segments) != 1 for segments in read):
        offsets = offsets_of(np.array(list(map(len, read))))
        numbers = _nested(numbers, Ragged(np.arange(offsets[-1], dtype=np.int32), offsets))
    return _tidied(
        Transcripts(list(chain.from_iterable(read)), numbers, segmented is not False)
    ), rows


def plain_segments(word: Any, reader: Reader, segmented: bool | None) -> list[Segment]:
    """What `transcribe` gives for one word; or nothing, if it would have more to do than to read."""
    if isinstance(word, str):
        text = trim(word)
        pieces = text.split()
        if segmented is None and len(pieces) > 1:
            segmented = _mostly_segments(zip(pieces, repeat(1)), len(pieces), reader)
        tokens = reader.given([pieces])[0] if segmented else reader.cut(text)
    elif isinstance(word, list | tuple) and all(isinstance(token, str) for token in word):
        tokens = reader.given([word])[0]
    else:
        return []
    segments = [segment for token in tokens for segment in reader.remembered(token)]
    after_edge = True
    for written, sound, stray_tie in segments:
        is_mark = sound.kind is Kind.MARK
        if stray_tie or written in MISSING_WORDS or (is_mark and after_edge):
            return []
        after_edge = is_mark
    return [] if after_edge else segments


def _nested(outer: Ragged, inner: Ragged) -> Ragged:
    """`outer`, with each of its values replaced by that sequence of `inner`."""
    if (inner.lengths == 1).all():
        return outer.with_values(looked_up(inner.values, outer.values))
    flat = inner.take(outer.values)
    return Ragged(flat.values, flat.offsets[outer.offsets])


def _cut(
    texts: list[str], weights: Array, reader: Reader, segmented: bool | None
) -> tuple[list[Token], Ragged, bool]:
    """The distinct tokens, each text as numbers into them, and whether spaces parted them."""
    texts = trimmed(texts)
    if segmented is None and len("".join(texts).split(maxsplit=1)) <= 1:
        segmented = False
    if segmented is not False:
        pieces, words = split_all(texts)
        times = np.bincount(words.values, np.repeat(weights, words.lengths))
        commonest = ((pieces[k], times[k]) for k in np.argsort(-times))
        if segmented or _mostly_segments(commonest, times.sum(), reader):
            tokens, each = _numbered(reader.given([[piece] for piece in pieces]))
            return tokens, _nested(words, each), True
    if chunks := reader.chunks(texts):
        tokens, each = _numbered(list(map(reader.cut, chunks[0])))
        return tokens, _nested(chunks[1], each), False
    return *_numbered(list(map(reader.cut, texts))), False


def _mostly_segments(counts: Iterable[tuple[str, float]], total: float, reader: Reader) -> bool:
    """Whether nine in ten of the pieces between spaces are single segments."""
    allowed = total // 10
    for piece, times in counts:
        allowed -= 0 if reader.known_as_segment(piece) else times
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


def _numbered(words: Sequence[Sequence[Token]]) -> tuple[list[Token], Ragged]:
    try:
        return numbered_lists(words)
    except TypeError as error:
        raise InputError(f"A segment must be a string ({error}).") from None


def _tidied(found: Transcripts) -> Transcripts:
    """Without morpheme marks that part nothing, and with `?` alone as a missing word."""
    if any(segment.sound.kind is Kind.MARK for segment in found.segments):
        for side in (0, 1):  # those at the start or after another, and then the one at the end
            marks = found.are(Kind.MARK)
            idle = marks & found.words.with_values(marks).neighbours(True)[side]
            found = found.where(~idle) if idle.any() else found
    if any(segment.written in MISSING_WORDS for segment in found.segments):
        signs = found.each(lambda segment: segment.written in MISSING_WORDS, bool)
        found = found.where(~(signs & np.repeat(found.words.lengths == 1, found.words.lengths)))
    return found
