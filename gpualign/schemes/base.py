"""What every scheme has. A new scheme is a subclass, listed in this package's `SCHEMES`."""

import copy
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property, lru_cache
from os import PathLike
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from gpualign.engine.measure import Formula
from gpualign.engine.population import Family
from gpualign.engine.recurrence import Recurrence
from gpualign.engine.tables import FORBIDDEN, Tables
from gpualign.errors import InputError, OptionError, suggestion
from gpualign.outputs import write_text
from gpualign.phonetics.profiles import ProfileReader
from gpualign.phonetics.readers import AsjpReader, IpaReader, Reader
from gpualign.phonetics.sounds import Kind, Sound
from gpualign.phonetics.transcripts import Transcripts
from gpualign.ragged import Array, Ragged
from gpualign.schemes.settings import Setting
from gpualign.version import __version__

FILE_FORMAT, FILE_VERSION = "gpualign-scheme", 1

#: From an array of values for each parameter, a `Family`'s coefficients: a row for each member.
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
        changed = "".join(f", {name}={value!r}" for name, value in self.changes.items())
        return f"load_scheme({self.name!r}{changed})"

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
        """The settings that are not at their defaults."""
        return {k: self[k] for k, s in self.settings.items() if self._values[k] != s.default}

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
        return type(self)(**{**self.changes, **settings}) if settings else self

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

    def family(self, symbols: Sequence[Symbol], occurs: Array) -> tuple[Family, Coefficients]:
        """`tables` for any parameters, at least for the pairs of symbols that `occurs` marks."""
        raise InputError(
            f"The {self.name} scheme has no parameters for a genetic algorithm to tune."
        )

    def compiled(self, symbols: tuple[Symbol, ...]) -> tuple[Tables, Recurrence]:
        return (_compiled if len(symbols) <= 1024 else _compiled.__wrapped__)(self, symbols)

    def units(self, points: Any) -> Array:
        """Points as whole units of the resolution. Halves go up, whatever floats make of them."""
        units = np.floor(np.asarray(points, np.float64) * self.resolution + 0.500001)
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

    def family(self, symbols: Sequence[Symbol], occurs: Array) -> tuple[Family, Coefficients]:
        own, coefficients = self.listed(symbols)
        count = coefficients({name: np.zeros(1) for name in self.parameters}).shape[1]
        return Family.of(own, np.eye(count, dtype=np.int64)), coefficients


def of_kind(symbols: Sequence[Symbol], *kinds: Kind) -> Array:
    return np.array([symbol.kind in kinds for symbol in symbols], bool)


@lru_cache(maxsize=16)
def _compiled(scheme: Scheme, symbols: tuple[Symbol, ...]) -> tuple[Tables, Recurrence]:
    tables = scheme.tables(symbols)
    return tables, Recurrence(tables)


def _rebuilt(kind: type[Scheme], settings: dict[str, Any]) -> Scheme:
    return kind(**settings)
