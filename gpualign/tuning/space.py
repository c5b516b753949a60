"""The values that each parameter may take."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from gpualign._util.ragged import Array
from gpualign.errors import InputError, OptionError, check_choice
from gpualign.schemes import Scheme
from gpualign.schemes.resolution import FINEST

_FEWEST_STEPS = 4  # of the resolution, that a parameter's bounds must span


@dataclass(frozen=True, eq=False)
class SearchSpace:
    """A frozen parameter has its value as both bounds."""

    names: list[str]
    start: Array
    low: Array
    high: Array

    @classmethod
    def of(
        cls, scheme: Scheme, bounds: Mapping[str, tuple[float, float]] | None, frozen: Iterable[str]
    ) -> "SearchSpace":
        if not (start := scheme.parameters):
            raise InputError(
                f'The {scheme.name} scheme has no parameters; tune it with `method="tables"`.'
            )
        # The usual range widens to hold the scheme's own value.
        limits = {
            name: (min(value, *usual), max(value, *usual))
            for name, value in start.items()
            if (usual := scheme.settings[name].bounds)
        }
        for name, pair in (bounds or {}).items():
            check_choice("A parameter in bounds", name, start)
            if np.shape(pair) != (2,) or (
                ends := [scheme.settings[name].check(name, end) for end in pair]
            ) != sorted(ends):
                raise InputError(
                    f"The bounds of {name} must be its least and its greatest value, not {pair!r}."
                )
            _check_steps(scheme, name, *ends)
            limits[name] = ends[0], ends[1]
        for name in [frozen] if isinstance(frozen, str) else frozen:
            limits[name] = (start[check_choice("A frozen parameter", name, start)],) * 2
            if name in (bounds or {}):
                raise OptionError(
                    f"The bounds of {name} have no effect, because it is frozen. "
                    "Leave them out, or name other parameters with `frozen`."
                )
        low, high = np.array(list(limits.values()), np.float64).reshape(-1, 2).T
        if not (low < high).any():
            raise InputError("No parameter is free to change.")
        return cls(list(start), np.array(list(start.values()), np.float64), low, high)

    def scheme_for(self, member: Array, start: Scheme) -> Scheme:
        """The scheme that scores as a member did. A parameter that was rounded away is given as 0."""
        scheme = start.at_same_resolution(dict(zip(self.names, member.tolist(), strict=True)))
        for name, low, high in zip(self.names, self.low, self.high, strict=True):
            if low <= 0 <= high and name in scheme.lost():
                scheme = scheme.at_same_resolution({name: 0})
        return scheme

    @property
    def width(self) -> Array:
        width: Array = self.high - self.low
        return width

    def clipped(self, members: Array) -> Array:
        """Clip members to the bounds, and round them so that a scheme file is easy to read."""
        scale = np.select([self.width >= 20, self.width >= 0.01], [100, 1000], 10**6)
        clipped: Array = np.clip(np.rint(members * scale) / scale, self.low, self.high)
        return clipped

    def random(self, rng: np.random.Generator, *shape: int) -> Array:
        return self.clipped(self.low + self.width * rng.random((*shape, len(self.names))))

    def distance_from_start(self, members: Array) -> Array:
        """How far members are from the scheme's own values, from 0 to 1."""
        apart: Array = (abs(members - self.start) / np.where(self.width > 0, self.width, 1)).mean(
            axis=-1
        )
        return apart.clip(max=1)


def _check_steps(scheme: Scheme, name: str, low: float, high: float) -> None:
    """Members are scored at the scheme's resolution, so bounds must span several of its steps."""
    ends = [
        scheme.points({**scheme.parameters, **scheme.options, name: end}) for end in (low, high)
    ]
    span = float(abs(ends[1] - ends[0]).max())
    if 0 < span * scheme.resolution < _FEWEST_STEPS:
        enough = [r for r in (100, 1000, FINEST) if span * r >= 5 * _FEWEST_STEPS]
        raise InputError(
            f"The bounds of {name}, {low} and {high}, are too close for scores that are whole "
            f"multiples of 1/{scheme.resolution:,}. "
            f"Widen them, or use `resolution={min(enough, default=FINEST)}`."
        )
