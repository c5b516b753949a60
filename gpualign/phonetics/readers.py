"""Readers cut text into tokens, and say which sounds a token stands for."""

import re
import unicodedata
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from gpualign.phonetics import asjp_code
from gpualign.phonetics.characters import (
    HYPHENS,
    MISSING_WORDS,
    MORPHEME_MARKS,
    TIE,
    clusters,
    normalise,
)
from gpualign.phonetics.chunks import chunks_of
from gpualign.phonetics.segmenter import segment_pattern
from gpualign.phonetics.sounds import MARK, Kind, Sound, has_stray_tie, sound_of
from gpualign.ragged import Ragged

#: A segment as the user gave it; or one that was cut from raw text, with its normalised form.
Token = str | tuple[str, str]
_CHUNKS_FROM = 30  # texts; fewer are quicker to cut one by one


class Segment(NamedTuple):
    written: str
    sound: Sound
    stray_tie: bool = False


class Reader(ABC):
    @cached_property
    def remembered(self) -> Callable[[Token], list[Segment]]:
        """`read`, for tokens that many calls have in common."""
        return lru_cache(maxsize=1 << 14)(self.read)

    @cached_property
    def known_as_segment(self) -> Callable[[str], bool]:
        """`is_one_segment`, likewise."""
        return lru_cache(maxsize=1 << 14)(self.is_one_segment)

    @abstractmethod
    def cut(self, text: str) -> Sequence[Token]:
        """The tokens of a word in raw text."""

    @abstractmethod
    def read(self, token: Token) -> list[Segment]:
        """Mostly one segment; none for notation, and several for a group such as `k.j`."""

    def given(self, words: Sequence[Sequence[str]]) -> Sequence[Sequence[Token]]:
        """The tokens of words that came in segments."""
        return words

    def chunks(self, texts: list[str]) -> tuple[list[str], Ragged] | None:
        """Distinct pieces to cut in place of the texts, and each text as numbers into them."""
        return None

    def is_one_segment(self, piece: str) -> bool:
        """Whether a piece of text between spaces looks like a segment, and not like a word."""
        return len(self.cut(piece)) <= 1


class IpaReader(Reader):
    """IPA, or a spelling that `mapping` turns into IPA, longest match first."""

    def __init__(
        self,
        *,
        merge_vowels: bool = False,
        tones: bool = True,
        mapping: Mapping[str, str] | None = None,
    ) -> None:
        self._merge_vowels, self._tones = merge_vowels, tones
        self._mapping = {_composed(key): value for key, value in (mapping or {}).items()}
        keys = sorted(self._mapping, key=len, reverse=True)
        self._graphemes = re.compile(f"({'|'.join(map(re.escape, keys))})") if keys else None

    def cut(self, text: str) -> Sequence[Token]:
        pattern = segment_pattern(self._merge_vowels)
        normal = normalise(text)
        if normal == text and not self._mapping:
            return [(match[0],) * 2 for match in pattern.finditer(text)]

        # Find each segment in the normalised text, and the pieces of the user's that it covers.
        written, ipa = zip(*self._pieces(text), strict=True)
        ends = list(accumulate(map(len, ipa)))
        matches = list(pattern.finditer("".join(ipa)))
        spans = [(bisect_right(ends, m.start()), bisect_left(ends, m.end()) + 1) for m in matches]
        tokens = []
        for k, (start, stop) in enumerate(spans):
            shared = (k and spans[k - 1][1] > start) or (
                k + 1 < len(spans) and spans[k + 1][0] < stop
            )
            tokens.append(
                (matches[k][0] if shared else "".join(written[start:stop]), matches[k][0])
            )
        return tokens

    def chunks(self, texts: list[str]) -> tuple[list[str], Ragged] | None:
        plain = type(self) is IpaReader and not self._mapping
        return chunks_of(texts) if plain and len(texts) >= _CHUNKS_FROM else None

    def _pieces(self, text: str) -> list[tuple[str, str]]:
        """The text in small pieces, each with its normalised IPA."""
        runs = self._graphemes.split(_composed(text)) if self._graphemes else [text]
        pieces = []
        for k, run in enumerate(runs):
            if k % 2:
                pieces.append((run, normalise(self._mapping[run]).replace(" ", ".")))
            else:
                pieces += [(cluster, normalise(cluster)) for cluster in clusters(run)]
        return pieces

    def read(self, token: Token) -> list[Segment]:
        if isinstance(token, tuple):
            written, text = token
            if not text.strip(f"{MORPHEME_MARKS}{HYPHENS} *") and text.strip("*"):
                return [_mark(written)]
            if text == "*":  # inside a word it marks nothing that we know
                return [Segment(written, Sound(text, Kind.UNKNOWN))]
            return self._segments([(written, text)])

        token = token.strip()
        source, slash, meant = token.rpartition("/")
        if not (slash and source):
            meant = token
        if meant in MISSING_WORDS and meant != "?":  # a gap, or a letter that is not spoken
            return []
        texts = "".join(ipa for _, ipa in self._pieces(meant)).replace(" ", ".").split(".")
        spellings = [token] if len(texts) == 1 else meant.split(".")
        return self._segments(
            list(zip(spellings if len(spellings) == len(texts) else texts, texts, strict=True))
        )

    def _segments(self, spelt: list[tuple[str, str]]) -> list[Segment]:
        sounds = [(written, text, sound_of(text, self._tones)) for written, text in spelt]
        return [
            Segment(written, sound, has_stray_tie(text)) for written, text, sound in sounds if sound
        ] or [Segment(written, Sound(TIE, Kind.UNKNOWN)) for written, text in spelt if TIE in text]

    def is_one_segment(self, piece: str) -> bool:
        if "/" in piece.strip("/"):
            return True
        pattern = segment_pattern(merge_vowels=True)
        for text in "".join(ipa for _, ipa in self._pieces(piece)).split("."):
            if not text or pattern.fullmatch(text):
                continue
            sound = sound_of(text)
            if sound and len(sound.parts) != 1:
                return False
        return True


class ProfileReader(IpaReader):
    """Spelling, through an orthography profile (Moran & Cysouw 2018), which also does the cutting."""

    def __init__(self, profile: Mapping[str, str], *, tones: bool) -> None:
        import segments

        super().__init__(tones=tones)
        self._ipa = {_composed(grapheme): ipa for grapheme, ipa in profile.items()}
        self._tokenizer = segments.Tokenizer(
            segments.Profile(*({"Grapheme": key} for key in self._ipa)), errors_replace=str
        )
        # Lexibank's profiles write ^ and $ for the edges of a word.
        self._edges = "^{}$" if any(key[0] == "^" or key[-1] == "$" for key in self._ipa) else "{}"

    def cut(self, text: str) -> Sequence[Token]:
        text = _composed(" ".join(text.split()))
        graphemes = self._tokenizer.transform(self._edges.format(text), error=str)
        return [token for grapheme in graphemes for token in self._tokens(grapheme)]

    def given(self, words: Sequence[Sequence[str]]) -> Sequence[Sequence[Token]]:
        def tokens(segment: str) -> list[Token]:
            return (
                self._tokens(_composed(segment)) if _composed(segment) in self._ipa else [segment]
            )

        return [[token for segment in word for token in tokens(str(segment))] for word in words]

    def _tokens(self, grapheme: str) -> list[Token]:
        written = grapheme.removeprefix("^").removesuffix("$")
        if grapheme not in self._ipa:
            return [(written, "+" if written in f" +{HYPHENS}" else "")] if written else []
        sounds = self._ipa[grapheme].split()
        if len(sounds) == 1 and written:
            return [(written, normalise(sounds[0].rpartition("/")[2]))]
        return list(sounds)

    def read(self, token: Token) -> list[Segment]:
        if isinstance(token, tuple) and not token[1]:  # the profile lacks it
            return [Segment(token[0], Sound(f"<{token[0]}>", Kind.UNKNOWN))]
        return super().read(token)

    def is_one_segment(self, piece: str) -> bool:
        return _composed(piece) in self._ipa


class AsjpReader(Reader):
    """ASJP code. Each of its segments is a sound of its own, described by the nearest in IPA."""

    def cut(self, text: str) -> Sequence[Token]:
        return asjp_code.cut(text)

    def read(self, token: Token) -> list[Segment]:
        assert isinstance(token, str)
        if not token.strip().strip(MORPHEME_MARKS + HYPHENS):
            return [_mark(token)]
        sound = sound_of(normalise(asjp_code.to_ipa(token) or ""))
        return [Segment(token, replace(sound, key=token) if sound else Sound(token, Kind.UNKNOWN))]


def _mark(written: str) -> Segment:
    """A space would not show in an alignment, and a hyphen would pass for a gap."""
    return Segment(next((sign for sign in written if sign in MORPHEME_MARKS), "+"), MARK)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
