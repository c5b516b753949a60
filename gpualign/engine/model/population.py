"""Counts, for each member of a population, the pairs whose gold links it reproduces.

A member's scores are worked out where they are used, from a few coefficients. No path is stored
either. Each score carries four low bits through the recurrence: the kind of its last column, which
makes every maximum break ties as `paths.WALKS` would, and whether any column so far goes against
the gold. A pair is right if that bit is clear at its end.
"""

from dataclasses import dataclass

import numpy as np

from gpualign._util.memory import allocate
from gpualign._util.ragged import Array, Ragged, cell_positions, numbered
from gpualign.engine.model.recurrence import Variant, gaps_by_place, places_after
from gpualign.engine.model.tables import FORBIDDEN, Expansions, Tables
from gpualign.errors import InputError

# A score's four low bits are its note. Bit 0 is set once the alignment differs from the gold. Bits 1 to
# 3 give the kind of its last column, where "right" and "down" are the two directions of a gap.
WRONG, KIND_MASK, NOTE_MASK = 1, 14, 15
NOTE_DOWN, NOTE_RIGHT, NOTE_MERGE, NOTE_SPLIT, NOTE_MATCH, NOTE_START = range(0, 12, 2)
SCORE_UNIT = NOTE_MASK + 1

_CELLS_IN_CACHE = 1 << 13

#: The first two formulas of every scheme.
ZERO, NEVER = 0, 1


@dataclass(frozen=True, eq=False)
class LinearTables:
    """A scheme's tables for any parameters, in which each entry is the number of a formula.

    With a member's coefficients c, formula f gives floor(basis[f] . c / divisor). Where
    `never_zero[f]`, a result of 0 is forbidden instead. Only `half` of the expansions is by formula.
    """

    tables: Tables
    basis: Array
    divisor: int
    never_zero: Array

    @classmethod
    def of(
        cls, tables: Tables, basis: Array, divisor: int = 1, never_zero: Array | None = None
    ) -> "LinearTables":
        """From tables whose entries are rows of `basis`, or FORBIDDEN. Equal rows become one formula."""
        flags = np.zeros(len(basis), bool) if never_zero is None else never_zero
        fixed = np.zeros((2, basis.shape[1] + 1), np.int64)
        fixed[NEVER, -1] = True
        whole = np.empty((len(basis), basis.shape[1] + 1), np.int32)
        whole[:, :-1], whole[:, -1] = basis, flags
        keys, index = numbered(whole.view(f"V{4 * whole.shape[1]}").ravel().tolist())
        distinct = np.frombuffer(b"".join(keys), np.int32).reshape(-1, whole.shape[1])
        rows = np.concatenate([fixed, distinct])

        def renumbered(table: Array) -> Array:
            return np.where(table <= FORBIDDEN, NEVER, 2 + index[table.clip(min=0)]).astype(
                np.int32
            )

        rule = tables.expansions
        rule = rule and Expansions(renumbered(rule.half), rule.single, rule.pair)
        gaps = renumbered(tables.open), renumbered(tables.extend)
        tables = Tables(tables.mode, renumbered(tables.match), *gaps, tables.boundary, rule)
        return cls(tables, rows[:, :-1], divisor, rows[:, -1].astype(bool))

    def values(self, coefficients: Array) -> Array:
        """By formula and member."""
        exact = self.basis.astype(np.float64) @ coefficients.T.astype(np.float64)
        values = np.floor_divide(exact.astype(np.int32), np.int32(self.divisor))
        values[self.never_zero[:, None] & (values == 0)] = FORBIDDEN
        return values

    def tables_for(self, coefficients: Array) -> Tables:
        values, own = self.values(coefficients[None])[:, 0], self.tables
        rule = own.expansions
        rule = rule and Expansions(values[rule.half], rule.single, rule.pair)
        return Tables(
            own.mode, values[own.match], values[own.open], values[own.extend], own.boundary, rule
        )


#: What a `GoldCells` holds for each cell: formulas, then scores that are the same for all, then notes.
#: The padding makes it a whole number of the 16 bytes that a GPU loads at once.
FORMULAS = ("match", "halfway", "right_open", "right_extend", "down_open", "down_extend")
NOTES = ("match_note", "split_note", "merge_note", "right_note", "down_note", "start_note")
_FIELDS = (*FORMULAS, "split", "merge", *NOTES, "end_note", "padding")
CELL = np.dtype([(name, np.int32) for name in _FIELDS])
#: And for each symbol, of the border cell after it: its gap's formula, and the cell's note.
BORDER = np.dtype([("gap", np.int32), ("note", np.int32)])


def partners_of(words: Ragged, links: Array) -> Array:
    """As `GoldCells` takes them, from rows of a pair's number and a position in each of its words."""
    last, count = np.zeros((2, len(words.values)), np.int64)
    for side in (0, 1):
        own = words.offsets[2 * links[:, 0] + side] + links[:, 1 + side]
        np.maximum.at(last, own, links[:, 2 - side] + 1)
        np.add.at(count, own, 1)
    return np.where(count > 2, -1, 2 * last + (count == 2))


class GoldCells:
    """Gold pairs under `LinearTables`. Pair p is word 2p with word 2p + 1.

    `partners` has an entry for each symbol: 0 if the gold links it to nothing, and else twice the
    position, from 1, of its last partner, plus 1 if it has two. It is -1 for more than two partners,
    which no alignment can reproduce. `fold_of` has the fold of each pair.
    """

    def __init__(
        self, formulas: LinearTables, words: Ragged, partners: Array, fold_of: Array
    ) -> None:
        self.formulas, self.words, self.fold_of = formulas, words, fold_of
        tables, rule = formulas.tables, formulas.tables.expansions
        gaps = gaps_by_place(tables.mode, tables.open, tables.extend, tables.boundary, never=NEVER)
        affine = bool((gaps[0] != gaps[1]).any())
        self.variant = Variant(tables.mode == "local", affine, True, True, bool(rule))

        symbols, position = words.values, words.positions() + 1
        links = np.cumsum(partners != 0)
        so_far = links - np.repeat(np.append(0, links)[words.starts], words.lengths)
        to_come = np.repeat(words.sums(partners != 0), words.lengths) - so_far
        place = places_after(
            tables.boundary, symbols, position == np.repeat(words.lengths, words.lengths)
        )
        self.borders = np.empty(len(symbols), BORDER)
        self.borders["gap"] = tables.extend[symbols] if tables.mode == "global" else ZERO
        self.borders["note"] = NOTE_START | (so_far > 0)
        #: For each pair, the note of the alignment that links nothing.
        self.if_empty = (words.sums(partners != 0)[::2] > 0).astype(np.int32)

        count = int(words.lengths[::2] @ words.lengths[1::2])
        cells = allocate((count,), CELL, "Tune on fewer pairs.")
        by_pair, rows, columns = cell_positions(words)
        self.cells = by_pair.with_values(cells)

        # For each symbol of `words`: whether the gold links it to something, to something up to
        # here, and to something later; what `partners` would be for a partner that it alone has;
        # and its shares of an expansion.
        is_linked, has_begun, has_more = partners != 0, so_far > 0, to_come > 0
        is_boundary, as_partner = tables.boundary[symbols], 2 * position
        single = lesser = np.zeros(len(symbols), np.int32)
        if rule:
            single, pair = rule.single[symbols] * SCORE_UNIT, rule.pair[symbols] * SCORE_UNIT
            lesser = np.minimum(pair, np.roll(pair, 1))
        gap_scores = gaps[:, :, symbols].reshape(2, -1)

        for start in range(0, count, _CELLS_IN_CACHE):
            some = slice(start, start + _CELLS_IN_CACHE)
            i, j, out = rows[some], columns[some], cells[some]
            both = symbols[i] * np.intp(len(tables.match)) + symbols[j]
            out["match"] = np.where(
                is_boundary[i] != is_boundary[j], NEVER, tables.match.take(both)
            )
            is_forbidden = is_boundary[i] | is_boundary[j]
            out["halfway"] = np.where(is_forbidden, NEVER, rule.half.take(both)) if rule else NEVER
            for gap, gap_note, expansion, expansion_note, gapped, other in (
                ("right", NOTE_RIGHT, "split", NOTE_SPLIT, j, i),
                ("down", NOTE_DOWN, "merge", NOTE_MERGE, i, j),
            ):
                scores = gap_scores.take(place[other] * len(symbols) + gapped, axis=1)
                out[f"{gap}_open"], out[f"{gap}_extend"] = scores
                out[f"{gap}_note"] = gap_note | is_linked[gapped].view(np.uint8)
                out[expansion] = single[other] + lesser[gapped]
                is_wrong = partners[other] != as_partner[gapped] + 1
                out[f"{expansion}_note"] = expansion_note | is_wrong.view(np.uint8)
            is_wrong = (partners[i] != as_partner[j]) | (partners[j] != as_partner[i])
            out["match_note"] = NOTE_MATCH | is_wrong.view(np.uint8)
            out["start_note"] = NOTE_START | (has_begun[i] | has_begun[j]).view(np.uint8)
            out["end_note"] = has_more[i] | has_more[j]

    def __len__(self) -> int:
        return len(self.fold_of)

    def check_range(self, coefficients: Array) -> None:
        largest = float(
            (abs(self.formulas.basis) @ abs(coefficients).max(axis=0).astype(np.float64)).max()
        )
        rule = self.formulas.tables.expansions
        column = largest / self.formulas.divisor + (
            float(abs(rule.single).max() + abs(rule.pair).max()) if rule else 0
        )
        if largest >= 1 << 31 or 2 * column * (self.words.longest + 1) * SCORE_UNIT >= -FORBIDDEN:
            raise InputError(
                f"These parameters are too large to tune on words of {self.words.longest:,} segments. "
                "Narrow their bounds, or set a coarser `resolution`."
            )
