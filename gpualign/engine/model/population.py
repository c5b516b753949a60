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
        whole = np.column_stack([basis, flags]).astype(np.int64)
        keys, index = numbered(whole.view(f"V{8 * whole.shape[1]}").ravel().tolist())
        distinct = np.frombuffer(b"".join(keys), np.int64).reshape(-1, whole.shape[1])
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

        cells = allocate(
            (int(words.lengths[::2] @ words.lengths[1::2]),), CELL, "Tune on fewer pairs."
        )
        by_pair, i, j = cell_positions(words)
        self.cells = by_pair.with_values(cells)
        a, b, edge = symbols[i], symbols[j], tables.boundary
        cells["match"] = np.where(edge[a] != edge[b], NEVER, tables.match[a, b])
        cells["halfway"] = np.where(edge[a] | edge[b], NEVER, rule.half[a, b]) if rule else NEVER
        for gap, expansion, gapped, other in (("right", "split", j, i), ("down", "merge", i, j)):
            cells[f"{gap}_open"], cells[f"{gap}_extend"] = gaps[:, place[other], symbols[gapped]]
            cells[f"{gap}_note"] = (NOTE_RIGHT if gapped is j else NOTE_DOWN) | (
                partners[gapped] != 0
            )
            lesser = (
                rule.pair[symbols[gapped]].clip(max=rule.pair[symbols[gapped - 1]]) if rule else 0
            )
            cells[expansion] = (rule.single[symbols[other]] + lesser) * SCORE_UNIT if rule else 0
            wrong = partners[other] != 2 * position[gapped] + 1
            cells[f"{expansion}_note"] = (NOTE_SPLIT if gapped is j else NOTE_MERGE) | wrong
        cells["match_note"] = (
            NOTE_MATCH | (partners[i] != 2 * position[j]) | (partners[j] != 2 * position[i])
        )
        cells["start_note"] = NOTE_START | (so_far[i] + so_far[j] > 0)
        cells["end_note"] = to_come[i] + to_come[j] > 0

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
