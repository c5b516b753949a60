"""Reads many words at once. All work past cutting is done once for each distinct token."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, count, repeat
from typing import Any, cast

import numpy as np

from gpualign.errors import InputError
from gpualign.phonetics.characters import MISSING_WORDS, trim, trimmed
from gpualign.phonetics.pieces import END, numbered_tokens
from gpualign.phonetics.readers import Reader, Segment, Token
from gpualign.phonetics.sounds import Kind
from gpualign.ragged import Array, Ragged, looked_up, numbered, offsets_of

#: A string, or a sequence of segments. None and NaN stand for a missing word.
Word = str | Sequence[str] | None
_IN_BULK = 20_000  # tokens; from here NumPy numbers them faster than a dict does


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
    numbers: defaultdict[Token, int] = defaultdict(count().__next__)
    kinds = set(map(type, words))
    if kinds <= {list, tuple}:
        tokens, rows = (
            _numbered(reader.given(words), numbers),
            np.arange(len(words), dtype=np.int32),
        )
    else:
        distinct, rows = numbered(
            words if kinds == {str} else list(map(_hashable, words, count(1)))
        )
        is_text = np.fromiter(map(isinstance, distinct, repeat(str)), bool, len(distinct))
        texts = trimmed(list(compress(distinct, is_text.tolist())))
        if segmented is None:
            segmented = looks_segmented(texts, np.bincount(rows)[is_text], reader)
        if segmented:
            tokens = _numbered(reader.given(list(map(str.split, texts))), numbers)
        elif found := reader.chunks(texts):
            tokens = _nested(found[1], _numbered(list(map(reader.cut, found[0])), numbers))
        else:
            tokens = _numbered(list(map(reader.cut, texts)), numbers)
        if not is_text.all():
            others = reader.given([word for word in distinct if not isinstance(word, str)])
            tokens = Ragged.join([tokens, _numbered(others, numbers)])
            tokens = tokens.take(np.argsort(np.argsort(~is_text, kind="stable")))

    if strange := [token for token in numbers if not isinstance(token, str | tuple)]:
        raise InputError(f"A segment must be a string, not {strange[0]!r}.")
    read = list(map(reader.remembered, numbers))
    if any(len(segments) != 1 for segments in read):
        offsets = offsets_of(np.array(list(map(len, read))))
        tokens = _nested(tokens, Ragged(np.arange(offsets[-1], dtype=np.int32), offsets))
    return _tidied(
        Transcripts(list(chain.from_iterable(read)), tokens, segmented is not False)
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
    flat = inner.take(outer.values)
    return Ragged(flat.values, flat.offsets[outer.offsets])


def looks_segmented(texts: list[str], weights: Array, reader: Reader) -> bool:
    """Whether nine in ten of the pieces between spaces are single segments."""
    if len("".join(texts).split(maxsplit=1)) <= 1:
        return False
    split = list(map(str.split, texts))
    lengths = np.fromiter(map(len, split), np.int64, len(split))
    pieces, index = numbered(list(chain.from_iterable(split)))
    times = np.bincount(index, np.repeat(weights, lengths))
    commonest = np.argsort(-times).tolist()
    return _mostly_segments(((pieces[k], times[k]) for k in commonest), times.sum(), reader)


def _mostly_segments(counts: Iterable[tuple[str, float]], total: float, reader: Reader) -> bool:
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


def _numbered(words: Sequence[Sequence[Token]], numbers: dict[Token, int]) -> Ragged:
    offsets = offsets_of(np.fromiter(map(len, words), np.int64, len(words)))
    if offsets[-1] >= _IN_BULK:
        with suppress(TypeError):  # not all are strings
            texts = cast("Sequence[Sequence[str]]", words)
            if found := numbered_tokens(
                END.join(map(END.join, filter(None, texts))) + END, offsets[-1]
            ):
                return Ragged(
                    np.array([numbers[token] for token in found[0]], np.int32)[found[1]], offsets
                )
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
            idle = marks & found.words.with_values(marks).neighbours(True)[side]
            found = found.where(~idle) if idle.any() else found
    if any(segment.written in MISSING_WORDS for segment in found.segments):
        signs = found.each(lambda segment: segment.written in MISSING_WORDS, bool)
        found = found.where(~(signs & np.repeat(found.words.lengths == 1, found.words.lengths)))
    return found
