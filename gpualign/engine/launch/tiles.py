"""A tile of raw scores on a device, with its rows and columns. kernels/tile.h reads these layouts."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gpualign._util.ragged import Array, Ragged
from gpualign.engine.launch.column_layout import SortedWords
from gpualign.engine.launch.plan import Plan
from gpualign.engine.model.grid import Band
from gpualign.engine.model.measure import Measure
from gpualign.engine.model.recurrence import Recurrence
from gpualign.engine.runtime.device import Argument, Buffer, Device
from gpualign.engine.runtime.layouts import GRID_ROW, VECTOR_WIDTH, records
from gpualign.engine.runtime.sources import Program


class Lanes(NamedTuple):
    """How many scores a kernel holds side by side, and whether they have 16 bits."""

    width: int
    narrow: bool

    @property
    def nbytes(self) -> int:
        return self.width * (2 if self.narrow else 4)

    @property
    def in_tile(self) -> "Lanes":
        """How scores of these lanes are stored."""
        return Lanes(min(self.width, VECTOR_WIDTH), self.narrow)


ONE_LANE = Lanes(1, False)


def measure_switches(measure: Measure) -> dict[str, int]:
    return {"formula": int(measure.formula), "whole_points": measure.whole_points}


def measure_arguments(recurrence: Recurrence, measure: Measure) -> dict[str, Argument]:
    """The arguments that the macro MEASURE_PARAMETERS declares in the kernels."""
    return {"step": recurrence.step, "resolution": measure.resolution}


class ColumnWords:
    """The words along a grid's columns. Nothing here depends on the rows, so it can be kept for
    the next job with the same columns."""

    def __init__(self, device: Device, recurrence: Recurrence, words: Ragged, norms: Array) -> None:
        self.device, self.norms, self.shifts = device, norms, recurrence.shifts(words)
        self.symbols, self.longest = len(words.values), words.longest
        self.in_order = SortedWords(recurrence, words)
        self._latest: Columns | None = None

    def starting_by(self, left: int, spare: float) -> "Columns":
        """The columns from `left` on. Laying them out takes long, so an earlier layout serves for
        as long as no more than the share `spare` of its columns are not needed."""
        latest = self._latest
        if latest is None or not 0 <= left - latest.first <= spare * latest.count:
            latest = self._latest = Columns(self, left)
        return latest


class Columns:
    """The columns from `first` on, with each distinct word once, on the device."""

    def __init__(self, words: ColumnWords, first: int) -> None:
        self._device, self.first, self.count = words.device, first, len(words.norms) - first
        self._shifts, self._norms = words.shifts[first:], words.norms[first:]
        on_gpu = self._device.limits.gpu_shape
        self.layout = (words.in_order.for_threads if on_gpu else words.in_order.for_vectors)(first)
        self.word_count = len(self.layout.words)

    @cached_property
    def sweep_arguments(self) -> dict[str, Argument]:
        """What the sweep kernel takes."""
        return {name: self._device.upload(array) for name, array in self.layout.arrays.items()}

    @cached_property
    def by_column(self) -> dict[str, Argument]:
        """The arguments of COLUMN_PARAMETERS: for each column, with the index of its word in the tile."""
        return self._table(self.layout.index, slice(None))

    @cached_property
    def by_word(self) -> dict[str, Argument]:
        """The arguments of COLUMN_PARAMETERS: for each distinct word, with its first column as its index."""
        columns = self.layout.words - self.first
        return self._table(columns, columns)

    @cached_property
    def next_equal(self) -> Buffer:
        return self._device.upload_ints(self.layout.next_equal)

    def _table(self, indices: Array, columns: Array | slice) -> dict[str, Argument]:
        table = np.zeros((3, -(-len(indices) // VECTOR_WIDTH) * VECTOR_WIDTH), np.int32)
        table[:, : len(indices)] = indices, self._shifts[columns], self._norms[columns]
        return {"column_data": self._device.upload(table), "column_stride": table.shape[1]}


def grid_rows_of(band: Band, columns: Columns, shifts: Array, norms: Array) -> Array:
    """A `GridRow` for each row of a band."""
    unneeded = band.left - columns.first
    return records(
        GRID_ROW,
        shift=shifts,
        norm=norms,
        skipped=band.skipped() + unneeded,
        origin=band.origins() - unneeded,
        number=np.arange(len(shifts)),
    )


@dataclass(frozen=True, eq=False)
class Tile:
    """The raw scores of some of a band's rows. They last until the next tile is started."""

    device: Device
    recurrence: Recurrence
    measure: Measure
    lanes: Lanes
    scores: Buffer
    columns: Columns
    grid_rows: Buffer
    #: Which of the `grid_rows` these rows have.
    rows: range

    @property
    def blocks(self) -> int:
        return -(-len(self.rows) // self.lanes.width)

    def program(self, name: str) -> Program:
        """The form of a program that reads these lanes."""
        name += "_vectors" * (self.lanes.width >= VECTOR_WIDTH)
        return Program.of(name, **self.lanes._asdict(), **measure_switches(self.measure))

    def arguments(self) -> dict[str, Argument]:
        """The arguments that the macro TILE_PARAMETERS declares in the kernels."""
        return measure_arguments(self.recurrence, self.measure) | {
            "tile": self.scores,
            "word_count": self.columns.word_count,
            "grid_rows": self.grid_rows,
            "first_row": self.rows.start,
            "row_count": len(self.rows),
        }

    def finish(self, plan: Plan, out: Buffer) -> None:
        """Measure the scores, and write them to the band's results in the caller's order."""
        shares = plan.shares(self.blocks, -(-self.columns.count // plan.sizes.columns_a_share))
        self.device.launch(
            self.program("finish"),
            "finish_tile",
            self.blocks * shares,
            plan.limits.threads,
            **self.arguments(),
            **self.columns.by_column,
            column_count=self.columns.count,
            shares=shares,
            out=out,
        )
