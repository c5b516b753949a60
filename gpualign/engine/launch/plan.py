"""Decides strategies and sizes from a device's limits and a job's shape."""

import math
from dataclasses import dataclass, replace

from gpualign.engine.runtime.device import Limits
from gpualign.engine.runtime.sources import REGISTER_COLUMNS, SPAN

#: Listed pairs run in classes, by their longer word, so that scratch space and teams fit them.
GPU_LENGTH_CLASSES = (32, 64, 256, 1024, 4096)
CPU_LENGTH_CLASSES = GPU_LENGTH_CLASSES[1:]

#: The strategy that does the same work without a program, if that gives wrong answers.
STRATEGY_WITHOUT = {
    "wavefront": "lanes",
    **dict.fromkeys(("listed", "sweep_threads", "sweep_vectors"), "wavefront"),
}

#: On a GPU, a pair to a thread wins once each multiprocessor gets this many pairs of short words.
#: `bench/gpu.py` measures it.
LANES_FROM_PAIRS_A_UNIT = 128
_LARGEST_TEAM = 32
_ROWS_FOR_WIDE_BLOCKS = 256
MEMBERS_A_THREAD = 4
GROUPS_A_UNIT = 16

_MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Plan:
    limits: Limits
    strategy: str
    band_bytes: int  #: of results under way at once
    tile_bytes: int  #: of raw scores and profiles; a CPU's stay in its cache
    scratch_bytes: int
    launch_cells: int  #: in one launch of the all-pairs kernel: at most about 100 ms

    @classmethod
    def make(cls, limits: Limits, strategy: str) -> "Plan":
        most = min(limits.buffer_bytes, limits.memory_bytes // 8)
        if limits.gpu_shape:
            band = tile = scratch = min(most, 256 * _MEGABYTE)
        else:
            band, scratch = min(most, 512 * _MEGABYTE), min(most, 64 * _MEGABYTE)
            tile = min(most, max(2, limits.units) * 2 * _MEGABYTE, 128 * _MEGABYTE)
        return cls(limits, strategy, band, tile, scratch, launch_cells=limits.units * 400_000_000)

    def shrunk(self) -> "Plan | None":
        """A plan that needs a quarter of the memory, unless this one needs next to none."""
        if self.band_bytes < 1 << 12:
            return None
        sizes = ("band_bytes", "tile_bytes", "scratch_bytes")
        return replace(self, **{size: getattr(self, size) // 4 for size in sizes})

    @property
    def reduced_bytes(self) -> int:
        """Of results that are reduced, and never leave the device."""
        if not self.limits.gpu_shape:
            return self.band_bytes // 2
        most = min(self.limits.buffer_bytes, self.limits.memory_bytes // 16)
        return max(self.band_bytes, min(most, 4 * self.band_bytes))

    @property
    def spare_columns(self) -> float:
        """The share of a triangle's columns that may be aligned in vain, to save laying them out."""
        return 1 / 4 if self.limits.gpu_shape else 1 / 32

    @property
    def resident_threads(self) -> int:
        """Enough threads to fill a GPU."""
        return self.limits.units * 2048

    @property
    def members_a_thread(self) -> int:
        """Of a population. On a GPU, four share the cost of reading each cell's description."""
        return MEMBERS_A_THREAD if self.limits.gpu_shape else self.limits.wide_width

    def population_threads(self, blocks: int) -> int:
        """In a group, where each takes one of so many blocks of members."""
        return min(self.limits.threads, -(-blocks // 32) * 32)

    def runs(self, blocks: int, words: int, k: int) -> int:
        """Into how many runs the search for the k nearest deals a tile's words."""
        if not self.limits.gpu_shape:
            return min(words, math.isqrt(4 * k * words))
        wanted = max(4 * k, min(1024, self.resident_threads // blocks))
        return min(words, -(-wanted // self.limits.group_size) * self.limits.group_size)

    @property
    def listed_cells(self) -> int:
        """Entries in one launch of listed pairs, which look each score up."""
        return self.launch_cells // 16

    @property
    def population_cells(self) -> int:
        """Entries in one launch for a population, which are of 32 bits and carry notes."""
        return self.launch_cells // 4

    @property
    def length_classes(self) -> tuple[int, ...]:
        by_teams = self.limits.gpu_shape or self.strategy == "wavefront"
        return GPU_LENGTH_CLASSES if by_teams else CPU_LENGTH_CLASSES

    def team(self, pairs: int, longest: int) -> int:
        """Threads to each of these listed pairs: 1 for lanes, and more for a wavefront."""
        crowded = pairs >= self.limits.units * LANES_FROM_PAIRS_A_UNIT and longest <= 64
        wavefront = self.limits.gpu_shape and not crowded
        if self.strategy == "lanes" or (self.strategy == "auto" and not wavefront):
            return 1
        return min(_LARGEST_TEAM, self.limits.group_size, max(8, 1 << (longest - 1).bit_length()))

    def aligns_entries(self, longest: int) -> bool:
        """Whether a thread may align the words of two entries itself, for sums between languages."""
        return self.limits.gpu_shape and self.strategy != "wavefront" and longest <= 64

    def narrow_width(self, rows: int) -> int:
        """Lanes of 16 bits for so many rows. With few, wide blocks would be mostly padding."""
        return min(self.limits.narrow_width, SPAN if rows < _ROWS_FOR_WIDE_BLOCKS else rows)

    def longest_in_profile(self, column_symbols: int, alphabet: int) -> int:
        """The longest word worth a profile, or -1. The others' pairs run as listed ones."""
        too_few = 4 * column_symbols < alphabet  # a profile has an entry for every symbol
        if self.strategy == "wavefront" or (self.strategy == "auto" and too_few):
            return -1
        most = self.scratch_bytes // (16 * self.limits.wide_width * max(alphabet, 16))
        return min(most, REGISTER_COLUMNS) if self.limits.gpu_shape else most

    def shares(self, blocks: int, most: int) -> int:
        """How many groups to put on each block, so that every unit has several."""
        return max(1, min(most, -(-self.limits.units * GROUPS_A_UNIT // blocks)))
