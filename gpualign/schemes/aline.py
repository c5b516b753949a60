"""ALINE (Kondrak 2000): sounds score by the weighted difference of their features."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import ClassVar

import numpy as np

from gpualign.engine.tables import FORBIDDEN, Expansions, Tables
from gpualign.phonetics.features import VOWEL_MANNER, Features, features_of, pitches
from gpualign.phonetics.sounds import Kind, Sound
from gpualign.ragged import Array
from gpualign.schemes import settings as declare
from gpualign.schemes.base import Scheme, Symbol, of_kind
from gpualign.schemes.settings import Setting

#: Feature values are held in these parts of 1, which is exact for means of up to five sounds.
FEATURE_UNIT = 1200

_SALIENCE = {
    **{"syllabic": 5, "place": 40, "manner": 50, "voice": 10, "nasal": 10, "retroflex": 10},
    **{"lateral": 10, "aspirated": 5, "long": 1, "high": 5, "back": 5, "round": 5},
}
_OF_VOWELS = {"syllabic", "nasal", "retroflex", "high", "back", "round", "long"}
_OF_OTHERS = set(_SALIENCE) - {"high", "back", "round", "long"}

SETTINGS = {
    **{name: declare.number(value, (0, 100)) for name, value in {**_SALIENCE, "skip": 10}.items()},
    **declare.common(mode="local", secondary="none", points=100),
    "expansions": declare.flag(True),
    "match": declare.number(35),
    "expansion": declare.number(45),
    "vowel": declare.number(10),
}


class Aline(Scheme):
    name = "aline"
    settings: ClassVar[Mapping[str, Setting]] = {**SETTINGS, **declare.spelling(merge_vowels=False)}

    def symbol_of(self, sound: Sound) -> Symbol:
        return _symbol_of(sound, sound.parts)

    def gap(self) -> float:
        return -float(self["skip"])

    def tables(self, symbols: Sequence[Symbol]) -> Tables:
        sounds = Inventory(symbols)
        total = np.zeros((len(symbols),) * 2, np.int64)
        for feature, differences in sounds.differences():
            total += differences * np.int64(self.units(self[feature]))
        difference = (total + FEATURE_UNIT // 2) // FEATURE_UNIT
        vowel = self.units(self["vowel"]) * sounds.scores_as_vowel

        match = self.units(self["match"]) - difference - vowel[:, None] - vowel
        match[sounds.marks] = 0
        match = np.where(sounds.comparable, match, FORBIDDEN)
        gap = np.where(sounds.marks, 0, self.units(self.gap()))
        expansions = None
        if self["expansions"]:
            half = np.where(sounds.expandable & (difference != 0), -difference, FORBIDDEN)
            expansions = Expansions(half, self.units(self["expansion"]) - vowel, -vowel)
        return Tables(self.mode, match, gap, gap, self.boundaries(symbols), expansions)


class Inventory:
    """What ALINE needs to know of some symbols, whatever its weights."""

    def __init__(self, symbols: Sequence[Symbol]) -> None:
        phones, self._tones, self.marks = (of_kind(symbols, k) for k in (Kind.PHONE, Kind.TONE, Kind.MARK))
        values = np.zeros((len(symbols), len(Features._fields)), np.int16)
        self._pitches = np.zeros((len(symbols), 3), np.int16)
        for table, rows in ((values, phones), (self._pitches, self._tones)):
            if rows.any():
                table[rows] = [symbols[row].value for row in np.flatnonzero(rows)]
        self._values = dict(zip(Features._fields, values.T, strict=True))

        self._vowels = phones & (self._values["manner"] <= VOWEL_MANNER * FEATURE_UNIT)
        self.scores_as_vowel = self._vowels | self._tones
        self.expandable = phones[:, None] & phones
        self.comparable = self.expandable | (self._tones[:, None] & self._tones)
        np.fill_diagonal(self.comparable, True)

    def differences(self) -> Iterator[tuple[str, Array]]:
        """For each feature, how far each two symbols differ in it, where it counts for them."""
        both_vowels = self._vowels[:, None] & self._vowels
        places = self._values["place"], self._values["second_place"]
        for feature in _SALIENCE:
            own = self._values[feature]
            apart = abs(own[:, None] - own)
            if feature == "place":
                apart = np.min([abs(one[:, None] - other) for one in places for other in places], axis=0)
            if feature not in _OF_VOWELS or feature not in _OF_OTHERS:
                apart *= both_vowels == (feature in _OF_VOWELS)
            if feature == "high" and self._tones.any():
                pitch = self._pitches[self._tones]
                apart[np.ix_(self._tones, self._tones)] = abs(pitch[:, None] - pitch).sum(axis=2) // 3
            yield feature, apart * self.comparable


def in_units(values: Sequence[float]) -> tuple[int, ...]:
    return tuple(round(value * FEATURE_UNIT) for value in values)


@lru_cache(maxsize=1 << 14)
def _symbol_of(sound: Sound, _parts: object) -> Symbol:
    """`_parts` keeps the cache right across alphabets, where one key can mean two sounds."""
    if sound.kind is Kind.PHONE:
        return Symbol(sound.kind, in_units(features_of(sound)))
    return Symbol(sound.kind, in_units(pitches(sound)) if sound.kind is Kind.TONE else sound.key)
