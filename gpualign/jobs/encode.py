"""Segmenting and encoding words."""

from typing import Unpack

from gpualign.jobs.options import Options
from gpualign.jobs.request import Request
from gpualign.phonetics.transcripts import Word
from gpualign.schemes import SchemeLike
from gpualign.words.encoding import EncodedWords, Words, one_word


def encode(
    words: Words, *, scheme: SchemeLike | None = None, **options: Unpack[Options]
) -> EncodedWords:
    """Segment and encode words once, to pass to any number of calls in their place."""
    return Request.of(encode, {"words": words}, scheme, options).encode()[0]


def segment(
    word: Word, *, scheme: SchemeLike | None = None, **options: Unpack[Options]
) -> tuple[str, ...]:
    """The segments that a scheme finds in a word, in the word's own spelling.

    >>> segment("ˈt͡ʃaːta")
    ('ˈt͡ʃ', 'aː', 't', 'a')
    """
    request = Request.of(segment, {"word": one_word(word, "the word")}, scheme, options)
    return request.encode()[0][0]
