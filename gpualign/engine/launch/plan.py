"""Decides strategies and sizes from a device's limits and a job's shape."""

import math
from dataclasses import dataclass, replace

from gpualign.engine.launch import sizes
from gpualign.engine.launch.sizes import Sizes
from gpualign.engine.runtime.device import Limits
from gpualign.engine.runtime.layouts import REGISTER_COLUMNS, VECTOR_WIDTH, WARP

#: The strategy that does the same work without a program, if that program gives wrong answers.
STRATEGY_WITHOUT = {
    "wavefront": "lanes",
    **dict.fromkeys(("listed", "sweep_threads", "sweep_vectors"), "wavefront"),
}


@dataclass(frozen=True)
class Plan:
    """The sizes here are those of `Sizes`, cut down to what this device has room for."""

    limits: Limits
    strategy: str
    band_bytes: int
    tile_bytes: int
    scratch_bytes: int
    launch_cells: int

    @classmethod
    def make(cls, limits: Limits, strategy: str) -> "Plan":
        wanted = sizes.GPU if limits.gpu_shape else sizes.CPU
        most = min(limits.buffer_bytes, limits.memory_bytes // 8)
        return cls(
            limits,
            strategy,
            band_bytes=min(most, wanted.band_bytes),
            tile_bytes=min(
                most, wanted.tile_bytes, max(2, limits.units) * wanted.tile_bytes_a_unit
            ),
            scratch_bytes=min(most, wanted.scratch_bytes),
            launch_cells=limits.units * wanted.launch_cells_a_unit,
        )

    def shrunk(self) -> "Plan | None":
        """A plan that needs a quarter of the memory, or None if this one needs almost none."""
        if self.band_bytes < 1 << 12:
            return None
        names = ("band_bytes", "tile_bytes", "scratch_bytes")
        return replace(self, **{name: getattr(self, name) // 4 for name in names})

    @property
    def sizes(self) -> Sizes:
        return sizes.GPU if self.limits.gpu_shape else sizes.CPU

    @property
    def reduced_bytes(self) -> int:
        """The most bytes of results that are reduced, and so never leave the device."""
        room = max(self.band_bytes, min(self.limits.buffer_bytes, self.limits.memory_bytes // 16))
        return min(room, int(self.sizes.reduced_bands * self.band_bytes))

    def searched_bytes(self, columns: int) -> int:
        """The same for a search of each row. A CPU takes as few rows as fill its widest blocks well,
        since a small band stays in its cache and needs little fresh memory."""
        if self.limits.gpu_shape:
            return self.reduced_bytes
        fewest = 4 * columns * 2 * self.sizes.rows_for_wide_blocks
        return min(self.reduced_bytes, max(self.tile_bytes, fewest))

    @property
    def resident_threads(self) -> int:
        """Enough threads to fill a GPU."""
        return self.limits.units * self.sizes.threads_a_unit

    @property
    def listed_cells(self) -> int:
        """The most cells in one launch of listed pairs."""
        return self.launch_cells // self.sizes.listed_cell_cost

    @property
    def population_cells(self) -> int:
        """The most cells in one launch for a population."""
        return self.launch_cells // self.sizes.population_cell_cost

    @property
    def length_classes(self) -> tuple[int, ...]:
        return (sizes.GPU if self.strategy == "wavefront" else self.sizes).length_classes

    @property
    def members_a_thread(self) -> int:
        """How many members of a population a block has. On a CPU they fill its widest vectors."""
        return self.sizes.members_a_thread if self.limits.gpu_shape else self.limits.narrow_width

    def shares(self, blocks: int, most: int) -> int:
        """How many groups of threads share each block, so that every unit has several groups."""
        return max(1, min(most, -(-self.limits.units * self.sizes.groups_a_unit // blocks)))

    def team(self, pairs: int, longest: int) -> int:
        """How many threads share each of these listed pairs: 1 for lanes, and more for a wavefront."""
        many = pairs >= self.limits.units * self.sizes.lanes_from_pairs_a_unit
        lanes_win = not self.limits.gpu_shape or (many and longest <= self.sizes.longest_for_lanes)
        if self.strategy == "lanes" or (self.strategy == "auto" and lanes_win):
            return 1
        fewest, most = self.sizes.team
        return min(most, self.limits.group_size, max(fewest, 1 << (longest - 1).bit_length()))

    def narrow_width(self, rows: int) -> int:
        """How many lanes of 16 bits a block has, in a band of so many rows."""
        width = self.limits.narrow_width
        return width if rows >= self.sizes.rows_for_wide_blocks else min(width, VECTOR_WIDTH)

    def longest_in_profile(self, column_symbols: int, alphabet: int) -> int:
        """The longest row word that gets a profile, or -1. The others' pairs run as listed ones."""
        too_few = 4 * column_symbols < alphabet  # a profile has a score for every symbol
        if self.strategy == "wavefront" or (self.strategy == "auto" and too_few):
            return -1
        # A profile has at most four scores of four bytes for each lane, symbol and column.
        most = self.scratch_bytes // (16 * self.limits.wide_width * max(alphabet, 16))
        return min(most, REGISTER_COLUMNS) if self.limits.gpu_shape else most

    def runs(self, blocks: int, words: int, k: int) -> int:
        """Into how many runs the search for the k nearest deals a tile's words."""
        if not self.limits.gpu_shape:
            return min(words, math.isqrt(4 * k * words))
        wanted = max(4 * k, min(self.sizes.search_runs, self.resident_threads // blocks))
        return min(words, -(-wanted // self.limits.group_size) * self.limits.group_size)

    def aligns_entries(self, longest: int) -> bool:
        """Whether a thread may align the words of two entries itself, for sums between languages."""
        is_short = longest <= self.sizes.longest_for_lanes
        return self.limits.gpu_shape and self.strategy != "wavefront" and is_short

    def population_threads(self, blocks: int) -> int:
        """The threads in a group, where each takes one of so many blocks of members."""
        return min(self.limits.threads, -(-blocks // WARP) * WARP)
