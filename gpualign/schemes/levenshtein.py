"""Edit distance over segments."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from gpualign.engine.measure import Formula
from gpualign.engine.tables import FORBIDDEN, Tables
from gpualign.phonetics.sounds import Kind, Sound
from gpualign.schemes import settings as declare
from gpualign.schemes.base import Scheme, Symbol, of_kind
from gpualign.schemes.settings import Setting


class Levenshtein(Scheme):
    name = "levenshtein"
    settings: ClassVar[Mapping[str, Setting]] = {
        "substitution": declare.number(1, (0, 3)),
        "gap": declare.number(1, (0, 3)),
        **declare.common(mode="global", secondary="none", points=100),
        **declare.spelling(merge_vowels=False),
        "match": declare.number(None),
    }

    @property
    def _match(self) -> float:
        """Outside global mode a match must earn something, or aligning nothing would be best."""
        return float(self.mode != "global" if self["match"] is None else self["match"])

    @property
    def formula(self) -> Formula:
        return Formula.RELATIVE if self._match else Formula.PER_LENGTH

    def symbol_of(self, sound: Sound) -> Symbol:
        return Symbol(sound.kind, sound.key)

    def tables(self, symbols: Sequence[Symbol]) -> Tables:
        marks = of_kind(symbols, Kind.MARK)
        match = np.where(marks[:, None] | marks, FORBIDDEN, self.units(-self["substitution"]))
        np.fill_diagonal(match, np.where(marks, 0, self.units(self._match)))
        gap = np.where(marks, 0, self.units(-self["gap"]))
        return Tables(self.mode, match, gap, gap, self.boundaries(symbols))
