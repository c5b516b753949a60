"""All pairs of two lists of words, and the bands of rows in which they are worked through."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from gpualign._util.ragged import Array

T = TypeVar("T")


class Cache:
    """What back ends have made of some words, and can use again. It stays in this process."""

    def __init__(self) -> None:
        self._made: dict[Hashable, Any] = {}

    def get_or_make(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gives, or gave before for this key."""
        if key not in self._made:
            self._made[key] = make()
        made: T = self._made[key]
        return made

    def __reduce__(self) -> tuple[Any, ...]:
        return Cache, ()


@dataclass(frozen=True, eq=False)
class Grid:
    """All pairs of `rows` and `columns`, which are word numbers.

    Results lie row after row in a flat array. A `triangle` has the same words on both axes, and
    holds only the pairs above the diagonal.
    """

    rows: Array
    columns: Array
    triangle: bool = False
    #: Shared by all grids whose columns have the same symbols, under the same scheme.
    cache: Cache = field(default_factory=Cache)

    def start(self, row: Any) -> Any:
        """Where the results of a row, or of each in an array of rows, begin."""
        return row * len(self.columns) - (row * (row + 1) // 2 if self.triangle else 0)

    @property
    def size(self) -> int:
        return int(self.start(len(self.rows)))

    def band(self, top: int, limit: int, pairs: int) -> "Band":
        """From row `top`, to row `limit` at most, with about so many pairs at most."""
        left = top if self.triangle else 0
        height = max(1, pairs // (len(self.columns) - left))
        if self.triangle:  # a band works out the pairs below the diagonal too, so keep it thin
            height = min(height, max(256, len(self.rows) // 16))
        return Band(self, top, min(top + height, limit), left)


@dataclass(frozen=True)
class Band:
    """Consecutive rows of a grid, without the columns before `left`, and with results of their own."""

    grid: Grid
    top: int
    bottom: int
    left: int = 0

    @property
    def words(self) -> Array:
        return self.grid.rows[self.top : self.bottom]

    @property
    def width(self) -> int:
        return len(self.grid.columns) - self.left

    @property
    def size(self) -> int:
        return int((self.width - self.skipped()).sum())

    def skipped(self) -> Array:
        """For each row, how many of the band's first columns it has no results for."""
        rows = np.arange(self.top, self.bottom)
        return rows + 1 - self.left if self.grid.triangle else np.zeros_like(rows)

    def origins(self) -> Array:
        """For each row, where the result for the band's first column is, or would be."""
        origins: Array = np.cumsum(self.width - self.skipped()) - self.width
        return origins
