"""The ASJP database's own format, lists.txt."""

import re

import numpy as np

from gpualign._util.ragged import numbered
from gpualign._util.textfiles import Sheet, count_lines
from gpualign.formats.source import Evidence, Format, Source, Strength
from gpualign.formats.tables import cells
from gpualign.words.concept_lists import ASJP_ITEMS
from gpualign.words.wordlist import Wordlist, occurrences

_LIST = re.compile(r"^([^\s{][^{\t\n]*)\{", re.MULTILINE)
_ITEM = re.compile(r"(\d+)[ .]+([^\t]*)\t([^/]*)")
_START = re.compile(r"^[^\s{][^{\t\n]*\{.*\n(?: .*\n)?\d+ [^\t\n]*\t", re.MULTILINE)


def _evidence(source: Source) -> Evidence | None:
    found = source.is_text and _START.search(source.text[: 1 << 14])
    return Evidence(Strength.DECLARED, "a line NAME{...} above numbered words") if found else None


def _words(source: Source) -> Wordlist:
    text, report = source.text, source.report
    languages: list[str] = []
    glosses: dict[int, str] = dict(ASJP_ITEMS)
    rows: list[tuple[int, int, str, int]] = []
    strays, preamble, headers, facts, empty, filled = [], [], [0], [], [], []
    for line, content in enumerate(text.split("\n"), 1):
        if languages and (item := _ITEM.match(content)):
            number, before = int(item[1]), len(rows)
            if number not in glosses:
                glosses[number] = item[2].strip()
            for form in map(str.strip, item[3].split(",")):
                if form and form.lstrip("%") != "XXX":
                    rows.append((len(languages) - 1, number, form, line))
            if len(rows) == before:
                empty.append(line)
        elif name := _LIST.match(content):
            languages.append(name[1].strip())
            headers.append(line)
        elif not content.strip():
            continue
        elif not languages:
            preamble.append(line)
        elif line - 1 == headers[-1] and "//" not in content:  # the facts about the language
            facts.append(line)
        else:
            strays.append(line)
        filled.append(line)
    report.content = Sheet([], filled, length=count_lines(text))
    report.account("preamble", preamble)
    report.account("header", headers[1:] + facts)
    report.account("without a word", empty)
    report.leave_out("Lines that are not of the form '12 two<TAB>form //' are left out", strays)

    forms, loans = cells.without_loan_marks([row[2] for row in rows])
    numbers, concept_of = numbered([row[1] for row in rows], first=sorted({row[1] for row in rows}))
    concepts = _distinct([glosses[number] for number in numbers])
    languages = _distinct(languages)
    places = [f"{languages[language]}-{number}" for language, number, _, _ in rows]
    ids = [f"{place}-{k}" for place, k in zip(places, occurrences(places), strict=True)]
    return Wordlist(
        ids=ids,
        forms=forms,
        languages=languages,
        language_of=np.array([row[0] for row in rows], np.int32),
        concepts=concepts,
        concept_of=concept_of,
        loans=loans,
        segmented=False,
        alphabet="asjp",
        source=report.source,
        lines=[row[3] for row in rows],
    )


def _distinct(names: list[str]) -> list[str]:
    counted = zip(names, occurrences(names), strict=True)
    return [name if k == 1 else f"{name} ({k})" for name, k in counted]


FORMAT = Format("asjp", "ASJP lists", _evidence, Strength.DECLARED, _words)
