"""Launches all pairs of a grid, a band of rows at a time, and each band a tile at a time."""

from collections.abc import Iterator

import numpy as np

from gpualign._util.ragged import Array
from gpualign.engine.launch.data import DeviceData, Launcher
from gpualign.engine.launch.pairs import Pairs, launch_pairs
from gpualign.engine.launch.sweeps import ThreadSweep, VectorSweep
from gpualign.engine.launch.tiles import ONE_LANE, Columns, ColumnWords, Lanes, Tile, grid_rows_of
from gpualign.engine.model.grid import Band, Grid
from gpualign.engine.model.measure import Measure
from gpualign.engine.model.tables import FORBIDDEN
from gpualign.engine.runtime.device import Buffer

_CELLS_A_RESULT = 8  # what measuring a raw score costs, in cells


def band_tiles(launcher: Launcher, measure: Measure, band: Band) -> Iterator[Tile]:
    """Start the tiles of a band. The caller launches what reads each before it takes the next."""
    data, plan, pacer = launcher
    grid, limits, words = band.grid, plan.limits, data.words.take(band.words)
    column_words = _column_words(data, grid, measure)
    columns = column_words.starting_by(band.left, plan.sizes.spare_columns)
    grid_rows = grid_rows_of(
        band, columns, data.recurrence.shifts(words), measure.norms[band.words]
    )
    results = band.width - band.skipped()

    profiled = words.lengths <= plan.longest_in_profile(column_words.symbols, data.symbol_count)
    narrow, narrow_floor = data.recurrence.narrow(words, column_words.longest)
    narrow &= profiled & bool(limits.narrow_width)
    sweep = ThreadSweep if limits.gpu_shape else VectorSweep
    for chosen, lanes, floor in (
        (narrow, Lanes(plan.narrow_width(len(words)), True), narrow_floor),
        (profiled & ~narrow, Lanes(limits.wide_width, False), FORBIDDEN),
        (~profiled, ONE_LANE, None),
    ):
        if not chosen.any():
            continue
        order = np.flatnonzero(chosen)[np.argsort(words.lengths[chosen], kind="stable")]
        on_device = data.device.upload(grid_rows[order])
        if floor is None:
            tiles = _by_pairs(launcher, band.words[order], grid, columns, column_words.longest)
        else:
            tiles = sweep(launcher, columns, lanes, floor).tiles(words, order)
        for rows, scores in tiles:
            yield Tile(
                data.device,
                data.recurrence,
                measure,
                lanes.in_tile,
                scores,
                columns,
                on_device,
                rows,
            )
            pairs = int(results[order[rows.start : rows.stop]].sum())
            pacer.launched(_CELLS_A_RESULT * pairs, pairs)


def fill_band(launcher: Launcher, measure: Measure, band: Band, out: Buffer) -> None:
    """Start the work that writes a band's results to `out`."""
    for tile in band_tiles(launcher, measure, band):
        tile.finish(launcher.plan, out)


def _column_words(data: DeviceData, grid: Grid, measure: Measure) -> ColumnWords:
    def prepare() -> ColumnWords:
        words, norms = data.words.take(grid.columns), measure.norms[grid.columns]
        return ColumnWords(data.device, data.recurrence, words, norms)

    key = data.device, data.recurrence.variant.placed_gaps, measure.formula
    return grid.cache.get_or_make(key, prepare)


def _by_pairs(
    launcher: Launcher, words: Array, grid: Grid, columns: Columns, longest_column: int
) -> Iterator[tuple[range, Buffer]]:
    """Tiles of one lane for row words that get no profile, whose pairs run as listed ones."""
    data, device = launcher.data, launcher.data.device
    second = device.upload_ints(grid.columns[columns.layout.words])
    height = max(1, launcher.plan.tile_bytes // (4 * columns.word_count))
    for top in range(0, len(words), height):
        first = words[top : top + height]
        count = len(first) * columns.word_count
        scores = data.workspaces.get("tile", 4 * count)
        pairs = Pairs(device.upload_ints(first), second, scores, grid_columns=columns.word_count)
        longest = max(longest_column, int(data.words.lengths_of(first[-1])))
        launch_pairs(launcher, pairs, 0, count, longest)
        yield range(top, top + len(first)), scores
