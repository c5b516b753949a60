"""The ASJP database's own format, lists.txt."""

import re

import numpy as np

from gpualign.formats.report import Report
from gpualign.ragged import numbered
from gpualign.wordlist import ASJP_ITEMS, Wordlist, occurrences

_LIST = re.compile(r"^([^\s{][^{\t\n]*)\{", re.MULTILINE)
_ITEM = re.compile(r"(\d+)[ .]+([^\t]*)\t([^/]*)")
_START = re.compile(r"^[^\s{][^{\t\n]*\{.*\n(?: .*\n)?\d+ [^\t\n]*\t", re.MULTILINE)


def recognises(text: str) -> bool:
    return bool(_START.search(text[: 1 << 14]))


def read(text: str, report: Report) -> Wordlist:
    report.facts["format"] = "ASJP lists"
    languages: list[str] = []
    glosses: dict[int, str] = dict(ASJP_ITEMS)
    rows: list[tuple[int, int, str, int]] = []
    strays, header_line = [], 0
    for line, content in enumerate(text.split("\n"), 1):
        if languages and (item := _ITEM.match(content)):
            number = int(item[1])
            glosses.setdefault(number, item[2].strip())
            rows += [
                (len(languages) - 1, number, form.strip(), line)
                for form in item[3].split(",")
                if form.strip()
            ]
        elif name := _LIST.match(content):
            languages.append(name[1].strip())
            header_line = line
        elif languages and content.strip() and line != header_line + 1:
            strays.append(line)
    report.note_lines("Lines that are not of the form '12 two<TAB>form //' are left out", strays)

    rows = [row for row in rows if row[2].lstrip("%") != "XXX"]
    numbers, concept_of = numbered([row[1] for row in rows], first=sorted({row[1] for row in rows}))
    concepts = _distinct([glosses[number] for number in numbers])
    languages = _distinct(languages)
    cells = [f"{languages[language]}-{number}" for language, number, _, _ in rows]
    ids = [f"{cell}-{k}" for cell, k in zip(cells, occurrences(cells), strict=True)]
    return Wordlist(
        ids=ids,
        forms=[row[2].replace("%", "") for row in rows],
        languages=languages,
        language_of=np.array([row[0] for row in rows], np.int32),
        concepts=concepts,
        concept_of=concept_of,
        loans=np.array(["%" in row[2] for row in rows], bool),
        segmented=False,
        alphabet="asjp",
        source=report.source,
        lines=[row[3] for row in rows],
    )


def _distinct(names: list[str]) -> list[str]:
    counted = zip(names, occurrences(names), strict=True)
    return [name if k == 1 else f"{name} ({k})" for name, k in counted]
