"""Tables rewritten into the cheapest form that gives the same alignments.

Every back end runs the result, in which the modes differ only by data and by a few switches:

- Global mode charges every symbol its extension score in advance (`shift`), and gives it back in
  each column that holds the symbol. Extending a gap then costs nothing, which saves two additions
  a cell, and the first row and column of the matrix are zero, as in the other modes.
- Dialign mode is global mode with all gap scores zero.
- Overlap mode and boundaries make a gap's score depend on the *place* reached in the other word.
- All entries are divided by their common factor (`step`), so that more jobs fit in 16 bits.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from gpualign._util.ragged import Array, Ragged, looked_up
from gpualign.engine.model.tables import FORBIDDEN, Expansions, Tables
from gpualign.errors import InputError

INSIDE, AFTER_BOUNDARY, AT_END = PLACES = range(3)
_NARROW_LIMIT = np.iinfo(np.int16).max
_WIDE_LIMIT = -FORBIDDEN // 2


class Variant(NamedTuple):
    """The compile-time switches of the cell rule."""

    local: bool  #: an alignment may start and end anywhere
    affine: bool  #: opening a gap and extending it differ
    extension_costs: bool  #: extending a gap is not always free
    placed_gaps: bool  #: a gap's score depends on the place in the other word
    expansions: bool

    @property
    def edge_size(self) -> int:
        """How many scores an `Edge` of kernels/cell.h holds."""
        return 1 + self.affine + self.expansions


def gaps_by_place(
    mode: str, opening: Array, extending: Array, boundary: Array, never: int = FORBIDDEN
) -> Array:
    """Axis 0 is opening or extending, axis 1 the place, and axis 2 the symbol."""
    gaps = np.repeat(np.stack([opening, extending])[:, None], len(PLACES), axis=1)
    if mode == "dialign":
        gaps[:] = 0
    if mode == "overlap":
        gaps[:, AT_END] = 0
    gaps[:, INSIDE, boundary] = never
    return gaps


def places_after(boundary: Array, symbols: Array, last: Array) -> Array:
    """The place in a word just after each of `symbols`; `last` marks those that end a word."""
    return np.where(last, AT_END, boundary[symbols])


class Recurrence:
    """`Tables`, ready to run. One more symbol, `nothing`, pads words and is forbidden everywhere.

    An alignment's true score is its score here times `step`, plus `shift` of all its symbols.
    """

    def __init__(self, tables: Tables) -> None:
        self.nothing = len(tables.open)
        self.boundary = np.append(tables.boundary, False)
        self._has_boundaries = bool(tables.boundary.any())
        free = np.zeros_like(tables.extend)
        shift = tables.extend if tables.mode == "global" else free
        self.shift = np.append(shift, 0).astype(np.int32)

        gaps = gaps_by_place(
            tables.mode, tables.open - shift, tables.extend - shift, tables.boundary
        )
        parts = [gaps, tables.match]
        own_scores = len(tables.match) < self.nothing
        if not own_scores:
            both = shift[:, None] + shift
            parts[1] = _shifted(tables.match, both, tables.boundary[:, None] != tables.boundary)
        if rule := tables.expansions:
            is_forbidden = tables.boundary[:, None] | tables.boundary
            parts += [_shifted(rule.half, both, is_forbidden), rule.single + shift, rule.pair]

        self.step = 1 if own_scores else int(np.gcd.reduce(list(map(_common_factor, parts)))) or 1
        self.gaps, self.match, *rest = (_finished(part, self.step) for part in parts)
        self.expansions = Expansions(*rest) if rest else None
        if self.expansions:
            self.expansions.single[-1] = self.expansions.pair[-1] = 0
        self.variant = Variant(
            local=tables.mode == "local",
            affine=bool((gaps[0] != gaps[1]).any()),
            extension_costs=bool(gaps[1].any()),
            placed_gaps=bool((gaps != gaps[:, :1]).any()),
            expansions=bool(rest),
        )

    def shifts(self, words: Ragged) -> Array:
        """What each word adds to `step` times a raw score, to make the true one."""
        return words.sums(looked_up(self.shift, words.values)).astype(np.int32)

    def own_matches(self, scores: Array, a: Array, b: Array) -> Array:
        """Match scores that pairs bring with them, between these symbols, in this recurrence's form."""
        found = _shifted(
            scores, self.shift[a] + self.shift[b], self.boundary[a] != self.boundary[b]
        )
        return found.astype(np.int32)

    @cached_property
    def with_itself(self) -> tuple[Array, Array]:
        """For each symbol, its true score with itself, and whether no other column can beat that.

        None can if each column that holds the symbol scores at most half of what its symbols score
        with themselves. A word of such symbols scores their sum with itself, and needs no alignment.
        """
        self_match = self.match.diagonal()
        settled = (self_match >= 0) & (2 * self.gaps.max(axis=(0, 1)) <= self_match)
        # A pair of symbols that breaks the bound is charged to the one that scores less.
        beaten = 2 * self.match - self_match > self_match[:, None]
        if rule := self.expansions:
            doubled = rule.single[:, None] + 2 * rule.half + rule.pair
            over = doubled - self_match > self_match[:, None] // 2
            beaten |= over | over.T
        settled &= ~(beaten & (self_match[:, None] <= self_match))[:, :-1].any(axis=1)
        return self_match * np.int64(self.step) + 2 * self.shift, settled

    def holds(self, longest: int) -> bool:
        """Whether 32 bits are sure to hold what words of this length score."""
        return self._largest_column * (longest + 1) < _WIDE_LIMIT

    @cached_property
    def _largest_column(self) -> int:
        largest = max(int(self._gains.max()), 2 * self._gap_size) * self.step
        return largest + 2 * int(abs(self.shift).max())

    def check_range(self, longest: int) -> None:
        if not self.holds(longest):
            raise InputError(
                f"The scheme's scores are too large for words of {longest:,} segments. "
                "Scale its parameters down, or set a coarser `resolution`."
            )

    def narrow(self, words: Ragged, other_length: int) -> tuple[Array, int]:
        """Which `words` can be aligned in 16 bits with any word of up to `other_length` symbols.

        Also returns the floor that takes the place of FORBIDDEN, and of any entry below the floor.
        """
        gap = self._gap_size
        highest = words.sums(self._gains[words.values])
        highest += other_length * max(0, int(self.gaps.max()))

        # No cell's best score is below -depth, since it can be reached from a border by gaps.
        if self.variant.local:
            depth = 0
        elif self.gaps[1, AFTER_BOUNDARY, :-1].any():
            depth = gap * (words.longest + other_length)
        else:
            depth = 2 * gap

        # Beside one floored half, the rest of an expansion adds between -loss and gain.
        gain = loss = 0
        if rule := self.expansions:
            gain = sum(max(0, int(part.max())) for part in (rule.half, rule.single, rule.pair))
            loss = -int(rule.single.min()) - int(rule.pair.min())

        room = _NARROW_LIMIT - depth - loss
        if self._has_boundaries:
            # A floored column must lose to any legal path, and three can add up in a gap state.
            floor = room // 3
            return highest + depth + gain + 2 * gap < floor, -floor
        # Without boundaries it need only lose to the gaps that could take its place.
        floor = (5 if self.variant.affine else 3) * gap + gain + 1
        lowest = 2 * floor if self.expansions or self.variant.local else floor + 2 * gap
        return (highest <= _NARROW_LIMIT) & (lowest <= room), -floor

    @cached_property
    def _gap_size(self) -> int:
        return int(abs(self.gaps[self.gaps > FORBIDDEN]).max(initial=0))

    @cached_property
    def _gains(self) -> Array:
        """For each symbol, a bound on its share of the score of any column that holds it."""
        gains: Array = np.maximum(self.match.max(axis=1), self.gaps.max(axis=(0, 1))).clip(min=0)
        if rule := self.expansions:
            doubled = rule.single[:, None] + 2 * rule.half + rule.pair
            gains = np.maximum(gains, doubled.max(axis=1))
            gains = np.maximum(gains, (doubled.max(axis=0) + 1) // 2)
        return gains.astype(np.int64)


def _shifted(table: Array, shift: Array, is_forbidden: Array) -> Array:
    return np.where(is_forbidden | (table <= FORBIDDEN), FORBIDDEN, table - shift)


def _common_factor(table: Array) -> int:
    return int(np.gcd.reduce(table[table > FORBIDDEN], initial=0))


def _finished(table: Array, step: int) -> Array:
    """The table divided by `step`, with entries for `nothing` on each axis of symbols."""
    symbol_axes = 2 if table.ndim == 2 else 1
    shape = (*table.shape[:-symbol_axes], *(size + 1 for size in table.shape[-symbol_axes:]))
    result = np.full(shape, FORBIDDEN, np.int32)
    inner = result[tuple(slice(size) for size in table.shape)]
    np.floor_divide(table, step, out=inner, where=table > FORBIDDEN, casting="unsafe")
    return result
