"""The ASJP database's own format, lists.txt."""

import re
from collections import Counter

import numpy as np

from gpualign.formats.report import Report
from gpualign.ragged import numbered
from gpualign.wordlist import ASJP_ITEMS, Wordlist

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
    seen: Counter[tuple[int, int]] = Counter()
    ids = []
    for language, number, _, _ in rows:
        seen[language, number] += 1
        ids.append(f"{languages[language]}-{number}-{seen[language, number]}")
    return Wordlist(
        *(ids, [row[2].replace("%", "") for row in rows]),
        *(languages, np.array([row[0] for row in rows], np.int32), concepts, concept_of),
        loans=np.array(["%" in row[2] for row in rows], bool),
        segmented=False,
        alphabet="asjp",
        source=report.source,
        lines=[row[3] for row in rows],
    )


def _distinct(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    found = []
    for name in names:
        seen[name] += 1
        found.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return found
