"""Whether a piece of text between spaces is one sound, or must be a word."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cache

from gpualign.phonetics import clts
from gpualign.phonetics.characters import HYPHENS, MORPHEME_MARKS, TONE_SIGNS
from gpualign.phonetics.sounds import Kind, Sound

_GLIDES = "jwɥɰ"
_BREAKS = re.escape(MORPHEME_MARKS + HYPHENS)
_MARKS = rf"[{_BREAKS}]+(?![\u0300-\u036f])"

#: In a normalised token, matches a tone, a morpheme mark, or what stands between those and dots.
RUN = re.compile(
    rf"(?P<tone>(?:^ˀ)?[{TONE_SIGNS}][{TONE_SIGNS}⁻]*(?:ˀ(?![^{TONE_SIGNS}{_BREAKS}.])[{TONE_SIGNS}⁻]*)*)"
    rf"|(?P<mark>{_MARKS})"
    rf"|(?P<sounds>(?:(?!{_MARKS})[^{TONE_SIGNS}. ])+)"
)


class TokenSize(IntEnum):
    """How much a run of letters holds."""

    #: One sound, a diphthong such as `ai` or `aj`, or a cluster such as `mb`, `ŋkw` or `ǃkx`.
    SOUND = 0
    #: A vowel with a glide before it or an approximant after it. Some programs write `ja`, `əl` and
    #: `ɑːɹ` as tokens, so it does not show that its text is unsegmented.
    GLIDED_VOWEL = 1
    #: Any other two sounds, such as `la`.
    PAIR = 2
    #: Anything longer, such as `hant`.
    WORD = 3


def size_of(sounds: Sequence[Sound]) -> TokenSize:
    """Classify a run of letters by the sounds that it has when it is cut as unsegmented text."""
    if len(sounds) <= 1:
        return TokenSize.SOUND
    shape = "".join(map(_letter_for, sounds))
    if "?" in shape and len(shape) <= 3:  # it stays whole, and is reported as it was written
        return TokenSize.SOUND
    if re.fullmatch("V+J?|N{0,2}[NJRCK]{1,2}J?|[NC]?K[NRC]{1,2}J?", shape):
        return TokenSize.SOUND
    if re.fullmatch("JV+|V+R", shape):
        return TokenSize.GLIDED_VOWEL
    return TokenSize.PAIR if len(sounds) == 2 else TokenSize.WORD


def _letter_for(sound: Sound) -> str:
    """V for a vowel, J a glide, R another approximant, K a click, N a nasal, C the rest, ? unknown."""
    if sound.kind is not Kind.PHONE:
        return "?"
    name = sound.phones[0].name
    if "vowel" in name or "syllabic" in name:
        return "V"
    if sound.phones[0].base in _GLIDES:
        return "J"
    if "click" in name:
        return "K"
    return "R" if "approximant" in name else "N" if "nasal" in name else "C"


@cache
def syllable_pattern() -> re.Pattern[str]:
    """A consonant before a vowel, which shows at a glance that most words are not one sound."""
    consonants = sorted(set(clts.letters_named("consonant")) - set(_GLIDES))
    return re.compile(f"[{''.join(consonants)}][{clts.letters_named('vowel')}]")
