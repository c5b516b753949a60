"""The integer tables that define an alignment method."""

from dataclasses import dataclass

from gpualign._util.ragged import Array

MODES = ("global", "local", "overlap", "dialign")
MAX_LENGTH = 4096
MAX_SYMBOLS = 8192

#: The entry for a column that must never be chosen. Four of them add up within 32 bits.
FORBIDDEN = -(1 << 28)


@dataclass(frozen=True, eq=False)
class Expansions:
    """Scores for one symbol p against two adjacent ones, q and r:

        single[p] + half[p, q] + half[p, r] + min(pair[q], pair[r])

    In this form they need one symmetric table, where listing them would need a cube.
    """

    half: Array
    single: Array
    pair: Array

    def score(self, p: Array, q: Array, r: Array) -> Array:
        lesser = self.pair[q].clip(max=self.pair[r])
        total: Array = self.single[p] + self.half[p, q] + self.half[p, r] + lesser
        return total


@dataclass(frozen=True, eq=False)
class Tables:
    """What each kind of column scores. Higher is better, and `match` is symmetric.

    A gap against symbol a scores `open[a]` if it starts a run of gaps in its row, and `extend[a]`
    if it continues one or comes before that row's first symbol. A `boundary` symbol matches only
    another, and stands against a gap only where the other word is at its start, at its end or
    just after a boundary.
    """

    mode: str
    #: Empty where each pair will bring its own.
    match: Array
    open: Array
    extend: Array
    boundary: Array
    expansions: Expansions | None = None
