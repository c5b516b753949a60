"""Where the segments of raw IPA text begin and end."""

import re
from functools import cache

from gpualign.phonetics import clts
from gpualign.phonetics.characters import (
    HYPHENS,
    MARK_RANGES,
    MORPHEME_MARKS,
    NASAL_PREFIXES,
    STRESS,
    TIE,
    TONE_SIGNS,
)
from gpualign.phonetics.sounds import EJECTIVE_RELEASES

#: In raw text, one of these stops and one of its sibilants are an affricate.
_AFFRICATES = (("tʈȶ", "sʃɕʂ"), ("dɖȡ", "zʒʑʐ"))
AFFRICATE_STOPS, AFFRICATE_RELEASES = map("".join, zip(*_AFFRICATES, strict=True))


@cache
def segment_pattern(merge_vowels: bool) -> re.Pattern[str]:
    """Matches each segment of normalised text, with its stress mark. It skips only notation."""
    letter = f"[{''.join(clts.letters())}]"
    consonant, vowel = (f"[{clts.letters_named(kind)}]" for kind in ("consonant", "vowel"))
    closure = f"[{clts.ejective_letters()}]"
    stop = f"(?:{closure}|(?<={closure})[{EJECTIVE_RELEASES}])"  # it takes an apostrophe after it
    stress, mark = f"[{STRESS}]", f"[{MARK_RANGES}]"
    silent = f"[{STRESS}.]*+"

    # A raised nasal before a consonant goes with that consonant, and so does ʰ after a vowel.
    nasal_prefix = f"[{NASAL_PREFIXES}]+{stress}*{consonant}"
    marks = f"(?:(?!{nasal_prefix}){mark})*+"
    vowel_marks = f"(?:(?!{nasal_prefix}|ʰ{consonant}){mark})*+"
    stop_marks = f"(?:(?!{nasal_prefix}){mark}|')*+"

    def doubled(name: str, unit: str) -> str:
        """Copies of a sound before its last one: tt, tʃtʃ, and the t of ttʃ."""
        return rf"(?:(?P<{name}>{unit}){silent}(?=(?P={name})(?![\u0300-\u0360]*[\u0329\u032f])))*"

    def tied(after: str) -> str:
        return f"(?:{TIE}(?:{marks}{letter}{after})?)*+"

    # A dot separates an affricate, but a stress mark does not.
    between = f"(?:(?![ʰʼˀ̚]){mark})*+[ˈˌ]*"
    affricate = "(?:" + "|".join(f"[{one}]{between}[{other}]" for one, other in _AFFRICATES) + ")"
    one_consonant = (
        doubled("consonant", f"(?:{affricate}|{consonant}{TIE}{consonant}|{consonant}){marks}")
        + f"(?:(?:{affricate}|{stop}){stop_marks}{tied(stop_marks)}|{consonant}{marks}{tied(marks)})"
    )
    one_vowel = f"{vowel}{vowel_marks}{tied(vowel_marks)}"
    if merge_vowels:
        vowels = f"{one_vowel}(?:{silent}{one_vowel})*"
    else:
        vowels = doubled("vowel", f"{vowel}{vowel_marks}") + one_vowel
    breaks = re.escape(MORPHEME_MARKS + HYPHENS + " ")
    # A ˀ belongs to the tone before it, unless a sound follows.
    pitches, glottal = f"[{TONE_SIGNS}⁻]*", f"ˀ(?![^{TONE_SIGNS}{breaks}{STRESS}.])"
    return re.compile(
        f"{stress}*+(?:{mark}++{stress}*+)?(?:{one_consonant}|{vowels})"
        f"|[{TONE_SIGNS}]{pitches}(?:{glottal}{pitches})*"
        f"|[{breaks}]+\\**"
        f"|{stress}*+[^{STRESS}.]{marks}"
    )
