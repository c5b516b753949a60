"""Launches all pairs of a grid, a band of rows at a time.

A band's words are sorted by length and cut into blocks, a word to a lane. For a *tile* of blocks,
one kernel builds their profiles, a second sweeps every distinct column word through them, and a
third measures the raw scores and writes them in the caller's order.
"""

from dataclasses import dataclass

import numpy as np

from gpualign.engine.backend import batches
from gpualign.engine.device import Buffer
from gpualign.engine.device_data import ONE_LANE, DeviceData, Pacer
from gpualign.engine.device_pairs import Pairs, launch_pairs
from gpualign.engine.grid import Band, Grid
from gpualign.engine.measure import Measure
from gpualign.engine.planner import Plan
from gpualign.engine.recurrence import PLACES, Variant
from gpualign.engine.sources import SLOTS
from gpualign.engine.swept import Layout, SweptWords
from gpualign.engine.tables import FORBIDDEN
from gpualign.ragged import Array, offsets_of

_SPAN = 16  # columns that a CPU finishes at a time


def profile_size(variant: Variant, symbols: int, columns: Array) -> Array:
    """How many Lanes the profile of a block takes; kernels/profile.h gives the layout."""
    head = 4 if variant.expansions else 2
    entry = 1 + variant.expansions + 2 * variant.placed_gaps
    size: Array = (2 * len(PLACES) + 3) * columns + symbols * (head + entry * columns | 1)
    return size


@dataclass(frozen=True, eq=False)
class _Columns:
    """The columns that a band needs, on the device."""

    skipped: int
    count: int
    layout: Layout
    arrays: tuple[Buffer, ...]
    data: Buffer
    stride: int


@dataclass(frozen=True, eq=False)
class _Lines:
    """Some rows of a band, which one kernel variant will take."""

    words: Array
    pairs: Array  #: how many results each has
    data: Buffer
    out: Buffer


class GridLauncher:
    def __init__(self, data: DeviceData, shifts: Array, grid: Grid, measure: Measure) -> None:
        self._data, self._shifts, self._grid, self._measure = data, shifts, grid, measure
        column_words = data.words.take(grid.columns)
        self._column_symbols, self._longest_column = len(column_words.values), column_words.longest
        self._swept = SweptWords(data.recurrence, column_words)
        self._columns: _Columns | None = None

    def launch(self, plan: Plan, pacer: Pacer, band: Band, out: Buffer) -> None:
        """Start the work that writes a band's results to `out`."""
        data, grid, limits = self._data, self._grid, plan.limits
        columns, words = self._columns_from(band.left), data.words.take(band.words)
        reach = plan.longest_in_profile(len(grid.rows), self._column_symbols, data.symbol_count)
        narrow, floor = data.recurrence.narrow(words, self._longest_column)
        profiled = words.lengths <= reach
        narrow &= profiled & bool(limits.narrow_width)

        fields = (
            self._shifts[band.words],
            self._measure.norms[band.words],
            band.skipped(),
            band.origins(),
        )
        table = np.stack(fields, axis=1)

        def lines(chosen: Array) -> _Lines:
            some = np.flatnonzero(chosen)[np.argsort(words.lengths[chosen], kind="stable")]
            return _Lines(
                band.words[some],
                band.width - fields[2][some],
                data.device.upload_ints(table[some]),
                out,
            )

        if narrow.any():
            lanes = {"width": limits.narrow_width, "narrow": True}
            self._by_profiles(plan, pacer, columns, lines(narrow), lanes, floor)
        if (wide := profiled & ~narrow).any():
            lanes = {"width": limits.wide_width, "narrow": False}
            self._by_profiles(plan, pacer, columns, lines(wide), lanes, FORBIDDEN)
        if not profiled.all():
            self._by_pairs(plan, pacer, columns, lines(~profiled))

    def _columns_from(self, skipped: int) -> _Columns:
        if self._columns is None or self._columns.skipped != skipped:
            device, swept = self._data.device, self._swept
            layout = (swept.for_threads if device.limits.gpu_shape else swept.for_vectors)(skipped)
            words = self._grid.columns[skipped:]
            table = np.zeros((3, -(-len(words) // _SPAN) * _SPAN), np.int32)
            table[:, : len(words)] = layout.index, self._shifts[words], self._measure.norms[words]
            arrays = tuple(map(device.upload, layout.arrays))
            self._columns = _Columns(
                skipped, len(words), layout, arrays, device.upload(table), table.shape[1]
            )
        return self._columns

    def _by_profiles(
        self,
        plan: Plan,
        pacer: Pacer,
        columns: _Columns,
        lines: _Lines,
        lanes: dict[str, int],
        floor: int,
    ) -> None:
        data, device, limits = self._data, self._data.device, plan.limits
        width, word_count = lanes["width"], len(columns.layout.words)
        lane_bytes = width * (2 if lanes["narrow"] else 4)
        block_words = np.pad(lines.words, (0, -len(lines.words) % width), "edge").reshape(-1, width)
        lengths = data.words.lengths[block_words]
        sizes = profile_size(data.recurrence.variant, data.symbol_count - 1, lengths[:, -1])

        # A tile's blocks need about the same shared memory, which sets how many groups fit a unit.
        kinds = np.ceil(np.log2(sizes * lane_bytes / limits.shared_bytes)).clip(-2, 1)
        edges: Array | list[int] = np.flatnonzero(np.diff(kinds)) + 1 if limits.gpu_shape else []
        tiles = [
            part[batch]
            for part in np.split(np.arange(len(sizes)), edges)
            for batch in batches((sizes[part] + word_count) * lane_bytes, plan.tile_bytes)
        ]
        starts = np.concatenate([offsets_of(sizes[tile])[:-1] for tile in tiles])
        blocks = device.upload_ints(np.stack([lengths[:, -1], lengths[:, 0], starts], axis=1))
        words = device.upload_ints(block_words)
        profiles = data.workspaces.get(
            "profiles", max(sizes[tile].sum() for tile in tiles) * lane_bytes
        )
        raw = data.workspaces.get("tile", max(map(len, tiles)) * word_count * lane_bytes)

        for tile in tiles:
            first, count, longest = tile[0], len(tile), max(1, lengths[tile[-1], -1])
            switches = {**data.switches, **lanes}
            if limits.gpu_shape:
                shared_bytes = int(sizes[tile[-1]]) * lane_bytes
                switches["shared_profile"] = shared_bytes <= limits.shared_bytes
                program, group_size = "sweep_threads", limits.group_size
                shared = shared_bytes * switches["shared_profile"]
            else:
                program, group_size, shared = "sweep_vectors", 1, None
            device.launch(
                program, "build_profiles", switches, count * longest, *data.tables,
                blocks, words, first, longest, floor, profiles,
                group_size=group_size,
            )  # fmt: skip
            row_cells = int(lengths[tile, -1].sum()) * width + 1
            for pieces in batches(columns.layout.piece_rows, plan.launch_cells // row_cells):
                shares = plan.shares(count, -(-(pieces.stop - pieces.start) // group_size))
                if limits.gpu_shape:
                    last: tuple[Buffer | int, ...] = (data.symbol_count,)
                else:
                    slot_bytes = (
                        count * SLOTS * longest * data.recurrence.variant.edge_size * lane_bytes
                    )
                    shares = max(1, min(shares, plan.scratch_bytes // slot_bytes))
                    last = (data.workspaces.get("slots", shares * slot_bytes), longest)
                device.launch(
                    program, "sweep", switches, count * shares, blocks, first, profiles, floor,
                    raw, word_count, pieces.start, pieces.stop, shares, *columns.arrays, *last,
                    group_size=group_size,
                    shared_bytes=shared,
                )  # fmt: skip
                pacer.launched(row_cells * int(columns.layout.piece_rows[pieces].sum()))
            done = slice(first * width, min((first + count) * width, len(lines.words)))
            self._finish(plan, pacer, columns, lines, done, lanes, raw)

    def _by_pairs(self, plan: Plan, pacer: Pacer, columns: _Columns, lines: _Lines) -> None:
        data, device = self._data, self._data.device
        distinct = self._grid.columns[columns.layout.words]
        second = device.upload_ints(distinct)
        height = max(1, plan.tile_bytes // (4 * len(distinct)))
        for top in range(0, len(lines.words), height):
            words = lines.words[top : top + height]
            count = len(words) * len(distinct)
            raw = data.workspaces.get("tile", 4 * count)
            pairs = Pairs(device.upload_ints(words), second, raw, grid_columns=len(distinct))
            longest = max(self._longest_column, int(data.words.lengths[words[-1]]))
            launch_pairs(data, plan, pacer, pairs, 0, count, longest)
            self._finish(plan, pacer, columns, lines, slice(top, top + len(words)), ONE_LANE, raw)

    def _finish(
        self,
        plan: Plan,
        pacer: Pacer,
        columns: _Columns,
        lines: _Lines,
        done: slice,
        lanes: dict[str, int],
        raw: Buffer,
    ) -> None:
        vectors = lanes["width"] == _SPAN
        group_size = plan.limits.group_size if plan.limits.gpu_shape else 1
        blocks = -(-(done.stop - done.start) // lanes["width"])
        shares = plan.shares(blocks, -(-columns.count // 256))
        self._data.device.launch(
            "finish_vectors" if vectors else "finish", "finish_tile", lanes, blocks * shares,
            *self._data.measure_arguments(self._measure),
            raw, len(columns.layout.words), lines.data, done.start, done.stop - done.start,
            columns.data, columns.stride, columns.count, shares, lines.out,
            group_size=group_size,
        )  # fmt: skip
        pairs = int(lines.pairs[done].sum())
        pacer.launched(8 * pairs, pairs)
