"""Launches the kernels that sweep a grid's column words through the profiles of its row words.

The row words are sorted by length and cut into blocks, a word to a lane. For a tile of blocks, one
kernel builds their profiles, and a second sweeps every distinct column word through them.

The grid has a row for each query and a column for each target. Within the matrix of one pair it is
the other way round: the query's symbols are the columns, and each symbol of the target fills a row.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from gpualign._util.batching import batches, runs_within
from gpualign._util.ragged import Array, Ragged, offsets_of
from gpualign.engine.launch.data import Launcher
from gpualign.engine.launch.tiles import Columns, Lanes
from gpualign.engine.model.recurrence import Variant
from gpualign.engine.runtime.device import Argument, Buffer
from gpualign.engine.runtime.layouts import BLOCK, SLOTS, profile_layout, records
from gpualign.engine.runtime.sources import Program


def profile_size(variant: Variant, symbols: int, columns: Array) -> Array:
    """How many Lanes the profile of a block takes; kernels/profile.h gives the layout."""
    at = profile_layout(variant.expansions, variant.placed_gaps)
    for_a_symbol = at["HEAD_SIZE"] + at["BODY_SIZE"] * columns | 1
    size: Array = at["COLUMN_SIZE"] * columns + symbols * for_a_symbol
    return size


class Sweep(ABC):
    """`floor` is the score that stands for FORBIDDEN in these lanes."""

    def __init__(self, launcher: Launcher, columns: Columns, lanes: Lanes, floor: int) -> None:
        self.data, self.plan, self.pacer = launcher
        self.columns, self.lanes, self.floor = columns, lanes, floor
        self.switches = self.data.switches | lanes._asdict()

    def tiles(self, words: Ragged, order: Array) -> Iterator[tuple[range, Buffer]]:
        """Start one tile after another for the row `words` that `order` lists, shortest first.
        Gives each tile's places in `order`, and its raw scores."""
        data, device, columns, width = self.data, self.data.device, self.columns, self.lanes.width
        spare = np.full(-len(order) % width, order[-1])
        block_words = np.append(order, spare).reshape(-1, width)
        lengths, tables = words.lengths[block_words], data.tables_with(words)
        sizes = profile_size(data.recurrence.variant, data.symbol_count - 1, lengths[:, -1])
        size_bytes, row_bytes = sizes * self.lanes.nbytes, columns.word_count * self.lanes.nbytes
        tiles = [
            slice(run.start + batch.start, run.start + batch.stop)
            for run in self._runs(size_bytes)
            for batch in batches(size_bytes[run] + row_bytes, self.plan.tile_bytes)
        ]
        starts = np.concatenate([offsets_of(sizes[tile])[:-1] for tile in tiles])
        blocks = device.upload(
            records(BLOCK, longest=lengths[:, -1], shortest=lengths[:, 0], start=starts)
        )
        words_on_device = device.upload_ints(block_words)
        profiles = data.workspaces.get("profiles", max(size_bytes[tile].sum() for tile in tiles))
        scores = data.workspaces.get("tile", max(t.stop - t.start for t in tiles) * row_bytes)

        for tile in tiles:
            count, longest = tile.stop - tile.start, max(1, int(lengths[tile.stop - 1, -1]))
            profile_bytes = int(size_bytes[tile.stop - 1])
            both = {
                "blocks": blocks,
                "first_block": tile.start,
                "profiles": profiles,
                "floor": self.floor,
            }
            device.launch(
                self._program(profile_bytes),
                "build_profiles",
                count * longest,
                self.plan.limits.threads,
                **both,
                **tables,
                block_words=words_on_device,
                most_columns=longest,
            )
            row_cells = int(lengths[tile, -1].sum()) * width + 1
            before = columns.layout.rows_before
            for pieces in runs_within(before, self.plan.launch_cells // row_cells):
                arguments = (
                    both
                    | columns.sweep_arguments
                    | {"tile": scores, "word_count": columns.word_count}
                )
                arguments |= {"first_piece": pieces.start, "last_piece": pieces.stop}
                self._launch(count, longest, profile_bytes, pieces.stop - pieces.start, arguments)
                self.pacer.launched(row_cells * int(before[pieces.stop] - before[pieces.start]))
            yield range(tile.start * width, min(tile.stop * width, len(order))), scores

    def _runs(self, profile_bytes: Array) -> list[slice]:
        """Runs of blocks that may share a tile."""
        return [slice(0, len(profile_bytes))]

    @abstractmethod
    def _program(self, profile_bytes: int) -> Program: ...

    @abstractmethod
    def _launch(
        self,
        blocks: int,
        longest: int,
        profile_bytes: int,
        pieces: int,
        arguments: dict[str, Argument],
    ) -> None:
        """Start the sweep kernel for some pieces of the column words."""


class VectorSweep(Sweep):
    """On a CPU: kernels_cl/sweep_vectors.cl."""

    def _program(self, profile_bytes: int) -> Program:
        return Program.of("sweep_vectors", **self.switches)

    def _launch(
        self,
        blocks: int,
        longest: int,
        profile_bytes: int,
        pieces: int,
        arguments: dict[str, Argument],
    ) -> None:
        edge_bytes = self.data.recurrence.variant.edge_size * self.lanes.nbytes
        slot_bytes = blocks * SLOTS * longest * edge_bytes
        shares = self.plan.shares(blocks, min(pieces, self.plan.scratch_bytes // slot_bytes))
        self.data.device.launch(
            self._program(profile_bytes),
            "sweep",
            blocks * shares,
            1,
            **arguments,
            shares=shares,
            scratch=self.data.workspaces.get("slots", shares * slot_bytes),
            most_columns=longest,
        )


class ThreadSweep(Sweep):
    """On a GPU: kernels/sweep_threads.h."""

    def _runs(self, profile_bytes: Array) -> list[slice]:
        """A tile's blocks need about the same shared memory, which sets how many groups fit a unit."""
        kinds = np.ceil(np.log2(profile_bytes / self.plan.limits.shared_bytes)).clip(-2, 1)
        edges = [0, *(np.flatnonzero(np.diff(kinds)) + 1).tolist(), len(kinds)]
        return [slice(start, stop) for start, stop in pairwise(edges)]

    def _program(self, profile_bytes: int) -> Program:
        fits = profile_bytes <= self.plan.limits.shared_bytes
        return Program.of("sweep_threads", **self.switches, shared_profile=fits)

    def _launch(
        self,
        blocks: int,
        longest: int,
        profile_bytes: int,
        pieces: int,
        arguments: dict[str, Argument],
    ) -> None:
        limits = self.plan.limits
        shares = self.plan.shares(blocks, -(-pieces // limits.group_size))
        self.data.device.launch(
            self._program(profile_bytes),
            "sweep",
            blocks * shares,
            limits.group_size,
            profile_bytes if profile_bytes <= limits.shared_bytes else 0,
            **arguments,
            shares=shares,
            symbol_count=self.data.symbol_count,
        )
