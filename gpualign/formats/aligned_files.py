"""Writes the alignments of sets of words, alone or within their word list."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from gpualign.alignment import Alignment
from gpualign.formats import blocks, html_page
from gpualign.formats.long_table import CONCEPT, LANGUAGE, key_of
from gpualign.formats.sheets import one_line
from gpualign.outputs import new_folder, write_text
from gpualign.textfiles import PathLike
from gpualign.wordlist import Cognate, Wordlist

EXTENSIONS = (".tsv", ".html", ".msa", ".cldf")
Morphemes = list[list[tuple[str, ...]]]

_FORMULA = re.compile(r"[=+@]|-(?!\d+( -?\d+)*$)")


def write_alignments(path: PathLike, alignments: Sequence[Alignment], made_with: str) -> None:
    if Path(path).suffix.lower() == ".html":
        write_text(path, html_page.text(alignments, Path(path).stem, made_with))
    elif len(alignments) == 1:
        write_text(path, blocks.msa_text(alignments[0], made_with))
    else:
        with new_folder(path) as folder:
            for number, alignment in enumerate(alignments, 1):
                padded = str(number).zfill(len(str(len(alignments))))
                name = "-".join([padded, *re.findall(r"\w+", alignment.label)])[:60]
                (folder / f"{name}.msa").write_text(blocks.msa_text(alignment, made_with), "utf-8")


def _joined(morphemes: Sequence[Sequence[str]]) -> str:
    return " + ".join(map(" ".join, morphemes))


def write_wordlist(
    path: PathLike, words: Wordlist, cognates: list[Cognate], morphemes: Morphemes
) -> None:
    """LingPy's format. A table keeps its own columns, and gets those that LingPy needs and it lacks."""
    numbers = {name: str(k) for k, name in enumerate(dict.fromkeys(c.set for c in cognates), 1)}
    by_row: defaultdict[int, list[Cognate]] = defaultdict(list)
    for cognate in cognates:
        by_row[cognate.row].append(cognate)
    partial = any(cognate.morphemes for cognate in cognates)
    aligned, sets = zip(
        *(_row(parts, by_row[row], numbers, partial) for row, parts in enumerate(morphemes)),
        strict=True,
    )

    columns: dict[str, Sequence[str]] = dict(words.table)
    # CLDF's IDs are not the numbers that LingPy needs.
    if "language_id" in map(key_of, columns):
        columns = {
            ("CLDF_" if key_of(name) in ("id", "segments") else "") + name: cells
            for name, cells in columns.items()
        }
    own, about = {key_of(name): name for name in columns}, words.about()
    needed = {
        "ID": (("id",), [str(row + 1) for row in range(len(words))]),
        "DOCULECT": (LANGUAGE[:3], about.get("language", [""] * len(words))),
        "CONCEPT": (CONCEPT[:2], about.get("concept", [""] * len(words))),
        "FORM": (tuple(own), words.forms),
        "TOKENS": (("tokens", "segments"), list(map(_joined, morphemes))),
        "COGIDS" if partial else "COGID": (("cogids" if partial else "cogid",), sets),
    }
    added = {name: cells for name, (known, cells) in needed.items() if own.keys().isdisjoint(known)}
    columns = {**({"ID": added.pop("ID")} if "ID" in added else {}), **columns, **added}
    earlier = columns.get(own.get("alignment", ""), aligned)
    columns[own.get("alignment", "ALIGNMENT")] = [
        new if by_row[row] or not earlier[row] else earlier[row] for row, new in enumerate(aligned)
    ]

    # A space keeps a spreadsheet from taking text for a formula. Unlike an apostrophe, LingPy drops it.
    rows = [columns.keys(), *zip(*columns.values(), strict=True)]
    lines = (
        "\t".join(" " * bool(_FORMULA.match(cell)) + one_line(cell) for cell in row) for row in rows
    )
    write_text(path, "\n".join(lines) + "\n")


def _row(
    parts: list[tuple[str, ...]], members: list[Cognate], numbers: dict[str, str], partial: bool
) -> tuple[str, str]:
    """A word's alignment and its sets' numbers. What is in no set, or is not aligned, stays as it is."""
    texts: list[str | None] = [" ".join(part) for part in parts]
    sets = ["0"] * len(parts)
    for member in reversed(members):
        own = member.morphemes or range(len(parts))
        for k in range(min(own), max(own) + 1):
            sets[k] = numbers[member.set]
            if member.alignment:
                texts[k] = member.alignment if k == min(own) else None
    aligned = " + ".join(text for text in texts if text is not None)
    return aligned, " ".join(sets if partial else sets[:1])


def write_cldf(
    path: PathLike, words: Wordlist, cognates: list[Cognate], morphemes: Morphemes, made_with: str
) -> None:
    """A whole data set, since a cognate table is valid only beside the forms that it refers to."""
    import pycldf

    def identifiers(names: Sequence[str]) -> Sequence[str]:
        usable = len(set(names)) == len(names) and all(
            re.fullmatch(r"[a-zA-Z0-9_\-]+", name) for name in names
        )
        return names if usable else [str(number) for number in range(1, len(names) + 1)]

    forms, languages, concepts = map(identifiers, (words.ids, words.languages, words.concepts))
    names = list(dict.fromkeys(cognate.set for cognate in cognates))
    sets = dict(zip(names, identifiers(names), strict=True))
    with new_folder(path) as folder:
        dataset = pycldf.Wordlist.in_dir(folder)
        for component in ("LanguageTable", "ParameterTable", "CognateTable"):
            dataset.add_component(component)
        dataset.properties["dc:description"] = f"Aligned by {made_with}"
        dataset.write(
            LanguageTable=[
                {"ID": key, "Name": name}
                for key, name in zip(languages, words.languages, strict=True)
            ],
            ParameterTable=[
                {"ID": key, "Name": name}
                for key, name in zip(concepts, words.concepts, strict=True)
            ],
            FormTable=[
                {
                    "ID": forms[row],
                    "Language_ID": languages[words.language_of[row]],
                    "Parameter_ID": concepts[words.concept_of[row]],
                    "Form": (words.spellings and words.spellings[row]) or words.forms[row] or "?",
                    "Segments": _joined(morphemes[row]).split(),
                }
                for row in range(len(words))
            ],
            CognateTable=[
                {
                    "ID": str(number),
                    "Form_ID": forms[cognate.row],
                    "Cognateset_ID": sets[cognate.set],
                    "Segment_Slice": [str(k + 1) for k in cognate.morphemes or ()],
                    "Alignment": cognate.alignment.split(),
                }
                for number, cognate in enumerate(cognates, 1)
            ],
        )
