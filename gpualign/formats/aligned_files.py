"""Writes the alignments of sets of words, alone or within their word list."""

import re
from collections.abc import Sequence
from pathlib import Path

from gpualign.alignment import Alignment
from gpualign.formats import blocks, html_page
from gpualign.formats.lingpy_writer import Morphemes, joined
from gpualign.outputs import new_folder, write_text
from gpualign.textfiles import PathLike
from gpualign.wordlist import Cognate, Wordlist

EXTENSIONS = (".tsv", ".html", ".msa", ".cldf")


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
                    "Segments": joined(morphemes[row]).split(),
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
