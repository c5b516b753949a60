"""The back end that needs only NumPy: it cuts work into batches that stay in the cache."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from gpualign._util.batching import padded_batches
from gpualign._util.ragged import Array, Ragged, ranges
from gpualign.engine.model.backend import Advance, Backend, by_lengths
from gpualign.engine.model.costs import cell_costs
from gpualign.engine.model.grid import Band, Grid
from gpualign.engine.model.measure import Measure
from gpualign.engine.model.population import GoldCells
from gpualign.engine.model.reductions import BandReduction, Reduced
from gpualign.engine.model.tables import FORBIDDEN
from gpualign.engine.numpy import fill, population

_BATCH_CELLS = 1 << 21  # in one batch of short words
_BLOCK_COLUMNS = 1 << 13  # symbols along one block of a rectangle
_THREADS = min(4, os.cpu_count() or 1)  # more would only wait for the interpreter's lock
_BAND_PAIRS = 1 << 22
_BAND_COLUMNS = 1 << 14
_MEMBERS = 512  # of a population, in one batch

T = TypeVar("T")


class NumpyBackend(Backend):
    def raw_scores(
        self,
        a: Array,
        b: Array,
        advance: Advance,
        slots: Ragged | None = None,
        match_scores: Ragged | None = None,
    ) -> Array:
        scores = np.empty(len(a), np.int32)
        n, m = self.words.lengths[a], self.words.lengths[b]
        order = by_lengths(n, m)
        for batch in padded_batches(n[order] + 1, m[order] + 1, _BATCH_CELLS // 8):
            pairs = order[batch]
            matches = (
                None if match_scores is None else _as_cube(match_scores, pairs, n[pairs], m[pairs])
            )
            best, moves = self._fill(
                a[pairs], b[pairs], np.int32, FORBIDDEN, slots is not None, matches
            )
            ends = lengths = np.stack([n[pairs], m[pairs]])
            if self.recurrence.variant.local:
                first_best = best.reshape(-1, len(pairs)).argmax(axis=0)
                ends = np.stack(np.divmod(first_best, best.shape[1])) * lengths.all(axis=0)
            scores[pairs] = best[ends[0], ends[1], np.arange(len(pairs))]
            if slots is not None and moves is not None:
                traced = fill.trace(self.recurrence.variant, moves, lengths, ends)
                counts = slots.lengths[pairs]
                used = np.arange(traced.shape[1]) < counts[:, None]
                slots.values[ranges(slots.offsets[pairs], counts)] = traced[used]
            advance(len(pairs))
        return scores

    def count_correct(
        self,
        gold_cells: GoldCells,
        coefficients: Array,
        held_out_fold: Array,
        by_pair: bool = False,
    ) -> Array:
        n, m = gold_cells.words.lengths[::2], gold_cells.words.lengths[1::2]
        order = by_lengths(n, m)
        counts = np.empty((len(coefficients), len(gold_cells) if by_pair else 2), np.int32)

        def count(members: slice) -> None:
            values = population.values_of(gold_cells, coefficients[members])
            right = np.empty((len(gold_cells), values.shape[1]), bool)
            for batch in padded_batches(
                n[order] + 1, m[order] + 1, _BATCH_CELLS // (4 * values.shape[1])
            ):
                right[order[batch]] = population.right_pairs(gold_cells, order[batch], values)
            held = right & (gold_cells.fold_of[:, None] == held_out_fold[members])
            counts[members] = (
                right.T if by_pair else np.stack([right.sum(axis=0), held.sum(axis=0)], axis=1)
            )

        step = int(np.clip(len(coefficients) // _THREADS, 64, _MEMBERS))
        _in_threads(
            count, [slice(start, start + step) for start in range(0, len(coefficients), step)]
        )
        return counts

    def fill_grid(
        self, grid: Grid, rows: range, measure: Measure, out: Any, advance: Advance
    ) -> None:
        top, pairs = rows.start, _BAND_PAIRS * max(1, len(grid.columns) // _BAND_COLUMNS)
        while top < rows.stop:
            band = grid.band(top, rows.stop, pairs)
            self.fill_band(band, measure, out[grid.start(top) - grid.start(rows.start) :], advance)
            top = band.bottom

    def reduce(
        self, reduction: BandReduction, items: range, measure: Measure, advance: Advance
    ) -> list[Reduced]:
        def results(band: Band) -> Array:
            out = np.empty(band.size, np.float32)
            self.fill_band(band, measure, out, advance)
            return out

        found, start = [], items.start
        while start < items.stop:
            run = range(start, reduction.stop(start, items.stop, 4 * _BAND_PAIRS))
            found.append(reduction.in_numpy(run, results))
            start = run.stop
        return found

    def fill_band(self, band: Band, measure: Measure, out: Array, advance: Advance) -> None:
        a, origins, skipped = band.words, band.origins(), band.skipped()
        step = max(1024, _BAND_PAIRS // len(a))
        for left in range(0, band.width, step):
            b = band.grid.columns[band.left + left :][:step]
            raw, right = self.rectangle(a, b), left + len(b)
            firsts = skipped.clip(left, right)
            group = max(1, (1 << 16) // len(b))  # rows measured at a time, to stay in the cache
            for start in range(0, len(a), group):
                some = slice(start, start + group)
                values = measure.of(self.true_scores(raw[some], a[some, None], b), a[some, None], b)
                if len(b) == band.width and not band.grid.triangle:
                    out[origins[start] :][: values.size] = values.ravel()
                    continue
                for line, origin, first in zip(values, origins[some], firsts[some], strict=True):
                    out[origin + first : origin + right] = line[first - left :]
            advance(int((right - firsts).sum()))

    def rectangle(self, a: Array, b: Array) -> Array:
        """The raw scores of all pairs, in blocks of words of about one length."""
        lengths = self.words.lengths
        down, across = (np.argsort(lengths[side], kind="stable") for side in (a, b))
        a, b = a[down], b[across]
        n, m = lengths[a], lengths[b]
        narrow, floor = self.recurrence.narrow(self.words.take(a), int(m[-1]))
        raw = np.empty((len(a), len(b)), np.int32)

        def fill_block(block: tuple[slice, slice]) -> None:
            rows, columns = block
            dtype, lowest = (np.int16, floor) if narrow[rows].all() else (np.int32, FORBIDDEN)
            best, _ = self._fill(a[rows, None], b[None, columns], dtype, lowest, record=False)
            if self.recurrence.variant.local:
                raw[block] = best[1:, 1:].max(axis=(0, 1))
            else:
                last_rows = best[n[rows], :, np.arange(best.shape[2])]
                raw[block] = last_rows[:, m[columns], np.arange(best.shape[3])]

        blocks = []
        for columns in padded_batches(m + 1, np.ones_like(m), _BLOCK_COLUMNS):
            width = np.full(len(a), (columns.stop - columns.start) * (m[columns.stop - 1] + 1))
            blocks += [(rows, columns) for rows in padded_batches(n + 1, width, _BATCH_CELLS)]
        _in_threads(fill_block, blocks)
        return raw.take(np.argsort(down), axis=0).take(np.argsort(across), axis=1)

    def _fill(
        self,
        a: Array,
        b: Array,
        dtype: type,
        floor: int,
        record: bool,
        matches: Array | None = None,
    ) -> tuple[Array, Array | None]:
        """Fill the matrices of the words `a` and `b`: two lists, or a column and a row."""
        words, recurrence = self.words, self.recurrence
        first, second = (
            words.padded(side.ravel(), recurrence.nothing).reshape(-1, *side.shape)
            for side in (a, b)
        )
        lengths = words.lengths[a], words.lengths[b]
        costs = cell_costs(recurrence, first, second, *lengths, dtype, floor, matches)
        return fill.fill(recurrence.variant, costs, floor, record=record)


def _as_cube(match_scores: Ragged, pairs: Array, n: Array, m: Array) -> Array:
    i, j = np.arange(n.max(initial=1))[:, None, None], np.arange(m.max(initial=1))[:, None]
    values = np.append(match_scores.values, np.int32(FORBIDDEN))
    cube: Array = values[np.where((i < n) & (j < m), match_scores.offsets[pairs] + i * m + j, -1)]
    return cube


def _in_threads(function: Callable[[T], None], items: list[T]) -> None:
    if len(items) == 1:
        function(items[0])
        return
    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(function, items))
