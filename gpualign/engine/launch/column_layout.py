"""Lays out the words along a grid's columns for the sweep kernels, with each distinct word once."""

from dataclasses import dataclass

import numpy as np

from gpualign._util.ragged import Array, Ragged, offsets_of, ranges
from gpualign.engine.model.recurrence import Recurrence, places_after
from gpualign.engine.runtime.layouts import CODE_RANGE, PLACE_SHIFT, ROW, SLOTS, WARP, records

_DEPTH = SLOTS - 2  # words are compared this far; longer ones always count as distinct
_PIECE_ROWS = 2048


@dataclass(frozen=True, eq=False)
class Layout:
    """One platform's form of the words, in pieces that can be swept independently."""

    arrays: dict[str, Array]  #: the kernel's arguments
    words: Array  #: the first column of each distinct word, in the tile's order
    index: Array  #: for each column, its word's place in the tile
    next_equal: Array  #: for each column, the next one with the same word, or -1
    rows_before: Array  #: rows of cells before each piece, and then in all


class SortedWords:
    """The words of a grid's columns, sorted so that equal prefixes are neighbours."""

    def __init__(self, recurrence: Recurrence, words: Ragged) -> None:
        codes = words.values.astype(np.uint16)
        if recurrence.variant.placed_gaps:
            last = words.positions() == np.repeat(words.lengths - 1, words.lengths)
            codes |= places_after(recurrence.boundary, codes, last).astype(np.uint16) << PLACE_SHIFT
        self._codes = words.with_values(codes)

        prefixes = np.zeros((len(words), _DEPTH), ">u2")
        depths = words.lengths.clip(max=_DEPTH)
        prefixes[np.arange(_DEPTH) < depths[:, None]] = codes[ranges(words.starts, depths)] + 1
        self._order = np.lexsort(prefixes.view(">u8").astype(np.uint64).T[::-1])
        self._prefixes = prefixes.view(np.uint16)[self._order]

    def _distinct(self, skipped: int) -> tuple[Array, Array, Array, Array]:
        """Without the first columns: the distinct words, each one's symbols in common with the
        one before, each column's place among them, and each column's next equal one."""
        kept = self._order >= skipped
        order, prefixes = self._order[kept], self._prefixes[kept]
        lengths = self._codes.lengths[order]
        differs = np.ones((len(order), _DEPTH + 1), bool)
        np.not_equal(prefixes[1:], prefixes[:-1], out=differs[1:, :-1])
        common = np.minimum(differs.argmax(axis=1), lengths)
        new = (common < lengths) | (lengths != np.roll(lengths, 1))
        new[0] = True
        index = np.empty(len(order), np.int32)
        index[order - skipped] = np.cumsum(new) - 1
        next_equal = np.full(len(order), -1, np.int32)
        next_equal[order[:-1] - skipped] = np.where(new[1:], -1, order[1:] - skipped)
        # A word that is a prefix of the one before it still needs a row of its own to end on.
        return order[new], np.minimum(common, lengths - 1).clip(min=0)[new], index, next_equal

    def for_vectors(self, skipped: int) -> Layout:
        """The list of rows that sweep_vectors.cl takes."""
        words, common, index, next_equal = self._distinct(skipped)
        lengths = self._codes.lengths[words]
        piece = offsets_of(lengths - common)[:-1] // _PIECE_ROWS
        firsts = np.flatnonzero(np.diff(piece, prepend=-1))
        common[firsts] = 0
        counts = lengths - common
        depths = ranges(common, counts)
        rows = records(
            ROW,
            code=self._codes.values[np.repeat(self._codes.offsets[words], counts) + depths],
            above=depths.clip(max=SLOTS - 1),
            here=(depths + 1).clip(max=SLOTS - 1),
            word=np.repeat(np.arange(len(words)), counts),
        )
        starts = offsets_of(counts)[np.append(firsts, len(words))]
        arrays = {"rows": rows, "piece_starts": starts.astype(np.int32)}
        return Layout(arrays, words, index, next_equal, starts)

    def for_threads(self, skipped: int) -> Layout:
        """The columns of symbols that sweep_threads.h takes. Each word is a piece."""
        words, _, index, next_equal = self._distinct(skipped)
        lengths = self._codes.lengths[words].astype(np.int16)
        order = np.argsort(-lengths, kind="stable")
        words, lengths = words[order], lengths[order].astype(np.int32)
        counts = len(words) - np.bincount(lengths).cumsum()[:-1]  # of the words with each position
        warp_starts = offsets_of(WARP * lengths[::WARP])
        starts = np.add.outer(warp_starts[:-1], np.arange(WARP)).ravel()[: len(words)]
        codes, firsts = np.zeros(warp_starts[-1], np.uint16), self._codes.offsets[words]
        for i, count in enumerate(counts.tolist()):
            codes[WARP * i :][starts[:count]] = self._codes.values[i:][firsts[:count]]
        by_word = records(CODE_RANGE, start=starts, stop=starts + WARP * lengths)
        arrays = {"codes": codes, "ranges": by_word}
        places = np.empty(len(order), np.int32)
        places[order] = np.arange(len(order))
        return Layout(arrays, words, places[index], next_equal, offsets_of(lengths))
