"""ALINE's multivalued features (Kondrak 2000), from a sound's name in CLTS."""

from typing import NamedTuple

import numpy as np

from gpualign.phonetics import clts
from gpualign.phonetics.characters import TONE_DIGITS
from gpualign.phonetics.sounds import Sound


class Features(NamedTuple):
    """Each from 0 to 1. A sound with one place has it as its `second_place` too."""

    syllabic: float = 0
    place: float = 0
    manner: float = 0
    voice: float = 0
    nasal: float = 0
    retroflex: float = 0
    lateral: float = 0
    aspirated: float = 0
    long: float = 0
    high: float = 0
    back: float = 0
    round: float = 0
    second_place: float = 0


#: Anything with a manner of this or less is a vowel.
VOWEL_MANNER = 0.4

_PLACE_VALUES = (1, 1, 0.95, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7, 0.7, 0.6, 0.5, 0.3, 0.3, 0.1)
_PLACES = dict(zip(clts.PLACES, _PLACE_VALUES, strict=True))
_MANNERS = {"affricate": 0.9, "fricative": 0.8, "trill": 0.7, "tap": 0.65, "approximant": 0.6}
_HIGH = {"close": 1, "near-close": 1, "close-mid": 0.5, "mid": 0.5, "open-mid": 0.5}
_BACK = {"front": 1, "near-front": 1, "central": 0.5}
_GLIDE_PLACES = {"palatal": 1, "labio-palatal": 1, "velar": 0, "labio-velar": 0}


def features_of(sound: Sound) -> Features:
    """The features of a consonant or vowel. A diphthong or a cluster has the mean of its phones."""
    each = [_features(phone.name) for phone in sound.phones]
    return each[0] if len(each) == 1 else Features(*np.mean(each, axis=0).tolist())


def vowel(high: float, back: float) -> Features:
    place = 0.7 if back == 1 else 0.6
    manner = VOWEL_MANNER * high
    return Features(1, place, manner, voice=1, high=high, back=back, second_place=place)


def pitches(tone: Sound) -> tuple[float, float, float]:
    """The pitch at the start, middle and end of a tone, from 0 to 1. A neutral tone is mid."""
    digits = [TONE_DIGITS.index(digit) for digit in tone.key.partition("⁻")[0].replace("ˀ", "")]
    levels = [(min(digit or 3, 5) - 1) / 4 for digit in digits]
    middle = (levels[(len(levels) - 1) // 2] + levels[len(levels) // 2]) / 2
    return levels[0], middle, levels[-1]


def _features(name: clts.Name) -> Features:
    def value(values: dict[str, float] | dict[str, int], otherwise: float) -> float:
        return next((values[word] for word in values if word in name), otherwise)

    def has(*words: str) -> bool:
        return not name.isdisjoint(words)

    glide = has("approximant") and not has("lateral") and has(*_GLIDE_PLACES)
    if has("vowel"):
        found = vowel(value(_HIGH, 0), value(_BACK, 0))
    else:
        places = [
            _PLACES[place]
            for word in sorted(name)
            for place in clts.DOUBLE_PLACES.get(word, word.split("-and-"))
            if place in _PLACES
        ]
        found = vowel(1, value(_GLIDE_PLACES, 0)) if glide else Features(manner=value(_MANNERS, 1))
        found = found._replace(place=min(places), second_place=max(places))
    return found._replace(
        syllabic=has("syllabic", "vowel") and not has("non-syllabic"),
        voice=has("voiced", "revoiced", "vowel") and not has("devoiced"),
        nasal=has("nasal", "nasalized", "pre-nasalized", "nasal-click"),
        retroflex=has("retroflex", "rhotacized"),
        lateral=has("lateral"),
        aspirated=has("aspirated", "pre-aspirated", "breathy"),
        long=has("long", "mid-long", "ultra-long"),
        round=has("rounded") or (glide and has(*clts.DOUBLE_PLACES)),
    )
