"""What every scheme has. A new scheme is a subclass, listed in this package's `SCHEMES`."""

import copy
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property, lru_cache
from os import PathLike
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Self, cast

import numpy as np

from gpualign._util.outputs import write_text
from gpualign._util.ragged import Array, Ragged
from gpualign.engine import FORBIDDEN, Formula, Formulas, Recurrence, Tables
from gpualign.errors import InputError, OptionError, suggestion
from gpualign.phonetics.profiles import ProfileReader
from gpualign.phonetics.readers import AsjpReader, IpaReader, Reader
from gpualign.phonetics.sounds import Kind, Sound
from gpualign.phonetics.transcripts import Transcripts
from gpualign.schemes.resolution import FINEST, Effects, fitting, is_lost, is_typed, rounded
from gpualign.schemes.settings import Setting
from gpualign.version import __version__

FILE_FORMAT, FILE_VERSION = "gpualign-scheme", 1
_CHOICES, _SPELLING_TABLES = ("mode", "secondary", "alphabet"), ("mapping", "profile")

#: From an array of values for each parameter, a `Formulas`'s coefficients: a row for each member.
Coefficients = Callable[[Mapping[str, Array]], Array]


class Symbol(NamedTuple):
    """All that a scheme tells apart in a segment. Segments with equal symbols score alike."""

    kind: Kind
    value: Hashable


class Scheme(ABC):
    """A method with all its settings. It cannot be changed; `replace` makes another."""

    name: ClassVar[str]
    settings: ClassVar[Mapping[str, Setting]]
    #: Whether words are aligned back to front.
    backwards: ClassVar[bool] = False
    #: Whether scores are cut to whole points.
    whole_points: ClassVar[bool] = False
    _values: dict[str, Any]

    def __init__(self, **settings: Any) -> None:
        values = {name: setting.default for name, setting in self.settings.items()}
        for name, value in settings.items():
            if name not in values:
                raise OptionError(
                    f"The {self.name} scheme has no setting {name!r}. {suggestion(name, values)}"
                )
            values[name] = self.settings[name].check(name, value)
        self.__dict__["_values"] = values
        if settings and "resolution" not in settings:
            values["resolution"] = self.fitting_resolution

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"A scheme cannot be changed; use scheme.replace({name}=...).")

    def __getitem__(self, name: str) -> Any:
        value = self._values[name]
        return copy.deepcopy(value) if isinstance(value, dict) else value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scheme) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (type(self), self._values)

    def __repr__(self) -> str:
        return self._as_call(self.changes)

    def _as_call(self, settings: Mapping[str, Any]) -> str:
        listed = "".join(f", {name}={value!r}" for name, value in settings.items())
        return f"load_scheme({self.name!r}{listed})"

    @property
    def parameters(self) -> Mapping[str, float]:
        """The numbers that can be tuned, in the order of a population's columns."""
        return MappingProxyType({k: self[k] for k, s in self.settings.items() if s.bounds})

    @property
    def options(self) -> Mapping[str, Any]:
        """All other settings."""
        return MappingProxyType({k: self[k] for k, s in self.settings.items() if not s.bounds})

    @property
    def changes(self) -> dict[str, Any]:
        """The settings that are not at their defaults. That of `resolution` follows the others."""
        return self._other_than({"resolution": self.fitting_resolution})

    def _other_than(self, defaults: Mapping[str, Any]) -> dict[str, Any]:
        """The settings that differ from these values, or else from their defaults."""
        return {
            name: self[name]
            for name, setting in self.settings.items()
            if self._values[name] != defaults.get(name, setting.default)
        }

    @property
    def made_with(self) -> str:
        """The version and the scheme, for results to record."""
        changes = {k: "(own)" if isinstance(v, dict) else v for k, v in self.changes.items()}
        return f"gpualign {__version__}; scheme {self.name}" + "".join(
            f" {k}={v}" for k, v in changes.items()
        )

    @property
    def mode(self) -> str:
        return str(self["mode"])

    @property
    def resolution(self) -> int:
        """Scores are whole multiples of one point over this."""
        return int(self["resolution"])

    def replace(self, **settings: Any) -> Self:
        """Another scheme, with these settings changed. A value that would count as 0 is refused."""
        spelling = {name: settings.pop(name) for name in _SPELLING_TABLES if name in settings}
        new: Any = self
        if settings:
            # A loop of calls with the same settings need not check them each time. A file may change.
            plain = all(
                isinstance(value, int | float) or (name in _CHOICES and isinstance(value, str))
                for name, value in settings.items()
            )
            new = (_replaced if plain else _replaced.__wrapped__)(self, **settings)
        return cast(Self, new.with_rounding(**spelling) if spelling else new)

    def save(self, path: str | PathLike[str], *, origin: str = "") -> None:
        """Write a JSON file that `load_scheme` reads. It holds every setting, and needs no other file."""
        document = {
            "format": FILE_FORMAT,
            "version": FILE_VERSION,
            "written_by": f"gpualign {__version__}",
            **({"origin": origin} if origin else {}),
            "scheme": self.name,
            "parameters": dict(self.parameters),
            "options": dict(self.options),
        }
        write_text(path, json.dumps(document, ensure_ascii=False, indent=2) + "\n")

    @cached_property
    def _identity(self) -> str:
        return json.dumps([self.name, self._values], sort_keys=True)

    # What follows is for the rest of the package, and for subclasses.

    @property
    def fingerprint(self) -> str:
        """Stands for the scheme in checkpoints, so it must stay the same from release to release."""
        return self._as_call(self._other_than({}))

    @abstractmethod
    def points(self, values: Mapping[str, Any]) -> Array:
        """Every score that these values of the settings give, before it is rounded."""

    def effects(self) -> Effects:
        """What each setting that holds a number other than 0 does to the scores."""
        values, points = self._values, self.points(self._values)
        return {
            name: (points, self.points({**values, name: 0}))
            for name, value in values.items()
            if value and type(value) in (int, float) and name != "resolution"
        }

    @cached_property
    def fitting_resolution(self) -> int:
        """The resolution that these settings get if none is given."""
        default = type(
            self
        )()  # its own scores may be rounded, and that is no reason for finer steps
        points = np.setdiff1d(self.points(self._values), default.points(default._values))
        return fitting(default.resolution, points, self.effects())

    def with_rounding(self, **settings: Any) -> Self:
        """As `replace`, but at this scheme's resolution whatever that loses, as tuning scores it."""
        return type(self)(**{**self._other_than({}), "resolution": self.resolution, **settings})

    def lost(self, resolution: int | None = None) -> list[str]:
        """The settings that are not 0, but give the same scores as 0 at its own or this resolution."""
        effects = self.effects().items()
        return [name for name, effect in effects if is_lost(effect, resolution or self.resolution)]

    @cached_property
    def reader(self) -> Reader:
        if self["alphabet"] == "asjp":
            return AsjpReader()
        if self["profile"]:
            return ProfileReader(self["profile"] | self["mapping"], tones=self["tones"])
        return IpaReader(
            merge_vowels=self["merge_vowels"], tones=self["tones"], mapping=self["mapping"]
        )

    @property
    def formula(self) -> Formula:
        """How a score becomes a distance."""
        return Formula.RELATIVE

    @abstractmethod
    def symbol_of(self, sound: Sound) -> Symbol: ...

    def symbols_of(self, sounds: Sequence[Sound]) -> list[Symbol] | None:
        """Of one word, as `symbols` gives them; or None if there is no quicker way than that."""
        return list(map(self.symbol_of, sounds))

    def symbols(self, found: Transcripts) -> tuple[list[Symbol], Ragged]:
        """The distinct symbols of these words, and the words as numbers into that list."""
        numbers: dict[Symbol, int] = {}
        values = found.each(
            lambda s: numbers.setdefault(self.symbol_of(s.sound), len(numbers)), np.int32
        )
        return list(numbers), found.words.with_values(values)

    @abstractmethod
    def tables(self, symbols: Sequence[Symbol]) -> Tables: ...

    def formulas(self, symbols: Sequence[Symbol], occurs: Array) -> tuple[Formulas, Coefficients]:
        """`tables` for any parameters, at least for the pairs of symbols that `occurs` marks."""
        raise InputError(
            f"The {self.name} scheme has no parameters for a genetic algorithm to tune."
        )

    def compiled(self, symbols: tuple[Symbol, ...]) -> tuple[Tables, Recurrence]:
        return (_compiled if len(symbols) <= 1024 else _compiled.__wrapped__)(self, symbols)

    def units(self, points: Any) -> Array:
        """Points as whole units of the resolution."""
        units = rounded(points, self.resolution)
        if np.abs(units).max(initial=0) >= -FORBIDDEN // 8:
            raise InputError("The scheme's scores are too large. Scale its parameters down.")
        return units.astype(np.int32)

    def boundaries(self, symbols: Sequence[Symbol]) -> Array:
        kinds = {"tones": [Kind.TONE], "all": [Kind.TONE, Kind.MARK], "none": []}[self["secondary"]]
        return of_kind(symbols, *kinds)


class ListedScheme(Scheme):
    """A scheme whose tables hold few distinct values, which are simply listed for each member."""

    @abstractmethod
    def listed(self, symbols: Sequence[Symbol]) -> tuple[Tables, Coefficients]:
        """Tables whose entries are columns of what the coefficients give, or FORBIDDEN."""

    def tables(self, symbols: Sequence[Symbol]) -> Tables:
        own, coefficients = self.listed(symbols)
        values = coefficients(
            {k: np.array([v]) for k, v in self._values.items() if isinstance(v, int | float)}
        )[0]
        match = np.where(own.match == FORBIDDEN, FORBIDDEN, values[own.match.clip(min=0)])
        return Tables(own.mode, match, values[own.open], values[own.extend], own.boundary)

    def formulas(self, symbols: Sequence[Symbol], occurs: Array) -> tuple[Formulas, Coefficients]:
        own, coefficients = self.listed(symbols)
        count = coefficients({name: np.zeros(1) for name in self.parameters}).shape[1]
        return Formulas.of(own, np.eye(count, dtype=np.int64)), coefficients


@lru_cache(maxsize=32, typed=True)
def _replaced(scheme: Scheme, /, **settings: Any) -> Scheme:
    new = type(scheme)(**{**scheme.changes, **settings})
    chosen = new.changes if "resolution" in settings else settings
    for name in new.lost():
        if name in chosen and is_typed(new[name]):
            what = f"The scores of {name}" if isinstance(new[name], dict) else f"{name}={new[name]}"
            reason = (
                f"1/{FINEST:,} at the finest. Scale all the scheme's scores up"
                if name in new.lost(FINEST)
                else f"1/{new.resolution:,}. Set resolution={new.fitting_resolution}"
            )
            raise InputError(f"{what} would count as 0: scores are whole multiples of {reason}.")
    return new


def of_kind(symbols: Sequence[Symbol], *kinds: Kind) -> Array:
    return np.array([symbol.kind in kinds for symbol in symbols], bool)


@lru_cache(maxsize=16)
def _compiled(scheme: Scheme, symbols: tuple[Symbol, ...]) -> tuple[Tables, Recurrence]:
    tables = scheme.tables(symbols)
    return tables, Recurrence(tables)


def _rebuilt(kind: type[Scheme], settings: dict[str, Any]) -> Scheme:
    return kind(**settings)
