"""Writes a square matrix of distances with its names."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import TextIO

import numpy as np

from gpualign.errors import InputError, check_choice, some_of
from gpualign.formats import sheets
from gpualign.outputs import replacing
from gpualign.ragged import Array
from gpualign.textfiles import PathLike


def _numbers(values: Array, separator: str) -> Iterator[str]:
    """Each row as text, every number with a separator before it."""
    template = f"{separator}%.7g" * len(values)
    return (template % tuple(row.tolist()) for row in values)


def write_delimited(
    stream: TextIO, names: Sequence[str], values: Array, delimiter: str = "\t"
) -> None:
    texts = [sheets.plain_text(name) for name in names]
    cells = csv.writer(stream, delimiter=delimiter, lineterminator="")
    cells.writerow(["", *texts])
    stream.write("\n")
    for text, numbers in zip(texts, _numbers(values, delimiter), strict=True):
        cells.writerow([text])
        stream.write(numbers.replace("nan", "NaN") + "\n")


def quoted(name: str) -> str:
    """A name as Nexus and Newick take it."""
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", name):
        return name
    return "'" + name.replace("'", "''") + "'"


def comment(text: str) -> str:
    return "[" + text.translate(str.maketrans("[]'", '()"')) + "]"


def _nexus(stream: TextIO, names: Sequence[str], values: Array, made_with: str) -> None:
    labels = [quoted(name) for name in names]
    stream.write(
        f"#NEXUS\n{comment(made_with)}\n\nBEGIN TAXA;\nDIMENSIONS NTAX={len(names)};\nTAXLABELS\n"
    )
    stream.writelines(f"{label}\n" for label in labels)
    stream.write(f";\nEND;\n\nBEGIN DISTANCES;\nDIMENSIONS NTAX={len(names)};\n")
    missing = " MISSING=?" if np.isnan(values).any() else ""
    stream.write(f"FORMAT TRIANGLE=BOTH DIAGONAL LABELS{missing};\nMATRIX\n")
    for label, row in zip(labels, values, strict=True):
        stream.write(label + _fixed(row).replace("nan", "?") + "\n")
    stream.write(";\nEND;\n")


def _fixed(row: Array) -> str:
    """Without exponents, which some readers cannot take."""
    return (" %.7f" * len(row)) % tuple(row.tolist())


def require_complete(names: Sequence[str], values: Array, purpose: str) -> None:
    rows, columns = np.nonzero(np.triu(np.isnan(values), 1))
    if len(rows):
        pairs = [f"{names[i]} and {names[j]}" for i, j in zip(rows[:5], columns[:5], strict=True)]
        raise InputError(
            f"{purpose} needs every distance, but {len(rows):,} pairs of languages share too few concepts, "
            f"such as {some_of(pairs)}. Leave out sparse languages with drop_sparse (--drop-sparse)."
        )


def _phylip(stream: TextIO, names: Sequence[str], values: Array, made_with: str) -> None:
    """Relaxed: a name is any length, but has no spaces and none of Newick's signs."""
    require_complete(names, values, "PHYLIP")
    plain = [re.sub(r"[\s()\[\]:;,']+", "_", name).strip("_") or "_" for name in names]
    taken: dict[str, None] = {}
    for name in plain:
        variants = (name if k == 1 else f"{name}_{k}" for k in count(1))
        taken[next(v for v in variants if v not in taken and (v == name or v not in plain))] = None
    stream.write(f"{len(names):5}\n")
    stream.writelines(f"{name:10}{_fixed(row)}\n" for name, row in zip(taken, values, strict=True))


_DELIMITERS = {".tsv": "\t", ".txt": "\t", ".csv": ","}
_WRITERS = {".nex": _nexus, ".nexus": _nexus, ".phy": _phylip, ".phylip": _phylip, ".dst": _phylip}
EXTENSIONS = (*_DELIMITERS, *_WRITERS, ".xlsx", ".npy")


def write(path: PathLike, names: Sequence[str], values: Array, made_with: str) -> None:
    """In the format that the extension names."""
    extension = check_choice("The extension", Path(path).suffix.lower(), EXTENSIONS)
    with replacing(path) as temporary:
        if extension == ".xlsx":
            rows = ([name, *row.tolist()] for name, row in zip(names, values, strict=True))
            sheets.write_workbook(temporary, chain([["", *names]], rows), made_with)
        elif extension == ".npy":
            with temporary.open("wb") as file:
                np.save(file, values)
        else:
            with temporary.open("w", encoding=sheets.encoding_for(extension), newline="") as stream:
                if extension in _DELIMITERS:
                    write_delimited(stream, names, values, _DELIMITERS[extension])
                else:
                    _WRITERS[extension](stream, names, values, made_with)
