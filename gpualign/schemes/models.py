"""Sound-class models: which class a sound is in, and what two classes score."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np

from gpualign._util.inputs import remember_input
from gpualign._util.ragged import Array
from gpualign._util.textfiles import read_json
from gpualign.errors import InputError, check_choice, suggestion
from gpualign.phonetics.characters import normalise
from gpualign.phonetics.classes import MARK_CLASS, model_class, own_class
from gpualign.phonetics.sounds import Sound, sound_of

BUILT_IN = ("sca", "dolgo", "asjp")
IDENTITY = 10  #: what a class of a graph, or an unknown symbol, scores with itself
_KEYS = ("classes", "scores", "graph", "source", "version")


class Model:
    """Made from a document with "classes", and "scores" or "graph"; docs/schemes.md has the form."""

    def __init__(self, document: Mapping[str, Any]) -> None:
        if strange := [key for key in document if key not in _KEYS]:
            raise InputError(f"A model has no {strange[0]!r}. {suggestion(strange[0], _KEYS)}")
        if document.get("version", 1) != 1:
            raise InputError("This model is in a later format. Upgrade gpualign to read it.")
        if "classes" not in document or ("scores" in document) == ("graph" in document):
            raise InputError('A model needs "classes", and either "scores" or "graph".')

        classes = document["classes"]
        self._linse_model = classes if isinstance(classes, str) else None
        self._classes = {} if self._linse_model else _classes_by_sound(classes)
        if self._linse_model:
            classes = _built_in_document(check_choice("classes", classes, BUILT_IN))["scores"]
        self.names = list(dict.fromkeys([*classes, MARK_CLASS]))
        self._numbers = {name: k for k, name in enumerate(self.names)}
        self.scores = (
            self._from_matrix(document["scores"])
            if "scores" in document
            else self._from_graph(document["graph"])
        )

    @property
    def effect(self) -> tuple[Array, Array]:
        """The model's entry in a scheme's `effects`, without the default score of a morpheme mark."""
        scores = self.scores[self.scores != -2 * IDENTITY]
        return scores, np.zeros_like(scores)

    def class_of(self, sound: Sound) -> int | None:
        """An index into `names`."""
        linse = self._linse_model
        name = model_class(sound, linse) if linse else own_class(sound, self._classes)
        return None if name is None else self._numbers[name]

    def _number(self, name: str) -> int:
        return self._numbers[check_choice("A class in the model", name, self._numbers)]

    def _from_matrix(self, rows: Mapping[str, Mapping[str, float]]) -> Array:
        scores = np.full((len(self.names),) * 2, np.nan)
        for one, row in rows.items():
            for other, score in row.items():
                i, j = self._number(one), self._number(other)
                if not isinstance(score, Real) or not np.isfinite(float(score)):
                    raise InputError(f"The score of {one} with {other} is not a number: {score!r}.")
                if scores[i, j] != score and not np.isnan(scores[i, j]):
                    raise InputError(
                        f"{one} with {other} has two scores; they must be the same both ways."
                    )
                scores[i, j] = scores[j, i] = score
        for name, own in zip(self.names, scores.diagonal(), strict=True):
            if np.isnan(own) and name != MARK_CLASS:
                raise InputError(f"The model gives class {name} no score with itself.")
        return self._with_mark(scores)

    def _from_graph(self, edges: list[list[Any]]) -> Array:
        path = np.full((len(self.names),) * 2, np.inf)
        np.fill_diagonal(path, 0)
        for source, target, *rest in edges:
            (length,) = rest or (1,)
            if not length > 0:
                raise InputError(
                    f"The change from {source} to {target} must have a length above 0."
                )
            i, j = self._number(source), self._number(target)
            path[i, j] = min(path[i, j], length)
        for through in range(len(path)):
            path = np.minimum(path, path[:, through, None] + path[through])
        path = np.minimum(path, path.T)
        scores = np.where(np.isinf(path), np.nan, IDENTITY - path)
        scores[self._numbers[MARK_CLASS], self._numbers[MARK_CLASS]] = 0
        return self._with_mark(scores)

    def _with_mark(self, scores: Array) -> Array:
        """Unstated scores are 0, except that a morpheme mark is far from every sound."""
        is_mark = np.array(self.names) == MARK_CLASS
        return np.where(np.isnan(scores), -2 * IDENTITY * (is_mark[:, None] != is_mark), scores)


def _classes_by_sound(classes: Mapping[str, Any]) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, members in classes.items():
        for member in members.split() if isinstance(members, str) else members:
            sound = sound_of(normalise(member))
            if sound and found.setdefault(sound.key, name) != name:
                raise InputError(
                    f"The model has {member} in two classes: {found[sound.key]} and {name}."
                )
    return found


@cache
def _built_in_document(name: str) -> dict[str, Any]:
    text = (files("gpualign.schemes") / "data" / f"{name}.json").read_text("utf-8")
    return dict(json.loads(text))


@cache
def _built_in(name: str) -> Model:
    return Model(_built_in_document(name))


def open_model(value: str | Mapping[str, Any]) -> Model:
    return _built_in(value) if isinstance(value, str) else Model(value)


def check_model(name: str, value: Any) -> str | dict[str, Any]:
    """The name of a built-in model, or the whole of a user's, so that a saved scheme holds it."""
    if isinstance(value, str) and value in BUILT_IN:
        return value
    document = value
    if isinstance(value, str | PathLike):
        remember_input(value)
        document = read_json(value)
    try:
        Model(document)
        return dict(json.loads(json.dumps(document)))
    except InputError:
        raise
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(
            f"`{name}` does not have the form of a sound-class model ({error})."
        ) from None
