"""The sizes of launches and buffers, for a CPU and for a GPU. They change only the speed."""

from dataclasses import dataclass

_MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Sizes:
    #: The most bytes of results that are on their way to the host.
    band_bytes: int
    #: The most bytes of results that are reduced on the device, in bands of the size above.
    reduced_bands: float
    #: The most bytes of raw scores and profiles, and that for each unit. A CPU's stay in its cache.
    tile_bytes: int
    tile_bytes_a_unit: int
    #: The most bytes of working memory for one launch.
    scratch_bytes: int
    #: Listed pairs run in classes by their longer word, so that scratch space and teams fit them.
    length_classes: tuple[int, ...]
    #: The share of a triangle's columns that may be aligned in vain, to save laying them out again.
    spare_columns: float
    #: Members of a population that one thread of a GPU scores. They share the cost of reading a cell.
    members_a_thread: int = 4
    #: Groups of threads to launch for each unit, so that none waits long for the last.
    groups_a_unit: int = 16
    #: The fewest columns that are worth a group of threads, when raw scores are measured.
    columns_a_share: int = 256
    #: Cells of a grid in one launch, for each unit. That takes at most about 100 ms.
    launch_cells_a_unit: int = 400_000_000
    #: What a cell costs in cells of a grid: of a listed pair, and of a population.
    listed_cell_cost: int = 16
    population_cell_cost: int = 4
    #: A CPU uses its widest blocks from this many rows. With fewer they would be mostly padding.
    rows_for_wide_blocks: int = 256
    #: On a GPU, lanes beat the wavefront from this many pairs for each unit, if no word is longer
    #: than `longest_for_lanes`. Both are as `bench/gpu.py` measures them on an H100.
    lanes_from_pairs_a_unit: int = 64
    longest_for_lanes: int = 64
    #: The fewest and the most threads that share a pair in the wavefront.
    team: tuple[int, int] = (8, 32)
    #: Threads that fill one unit of a GPU.
    threads_a_unit: int = 2048
    #: The most runs into which a GPU deals the words to keep busy, in a search for the nearest.
    search_runs: int = 1024


CPU = Sizes(
    band_bytes=512 * _MEGABYTE,
    reduced_bands=0.5,
    tile_bytes=128 * _MEGABYTE,
    tile_bytes_a_unit=2 * _MEGABYTE,
    scratch_bytes=64 * _MEGABYTE,
    length_classes=(64, 256, 1024, 4096),
    spare_columns=1 / 32,
)
GPU = Sizes(
    band_bytes=256 * _MEGABYTE,
    reduced_bands=4,
    tile_bytes=256 * _MEGABYTE,
    tile_bytes_a_unit=128 * _MEGABYTE,
    scratch_bytes=256 * _MEGABYTE,
    length_classes=(32, 64, 256, 1024, 4096),
    spare_columns=1 / 4,
    groups_a_unit=64,
)
