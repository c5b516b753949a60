"""CLDF word lists."""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from gpualign._util.ragged import Array, numbered
from gpualign._util.report import Hints, Report
from gpualign._util.textfiles import file_errors
from gpualign.formats.cldf.cognates import judgements
from gpualign.formats.cldf.files import ITEMS, DataSet, StoredTable, is_data_set
from gpualign.formats.layouts import long_table
from gpualign.formats.lingpy import alignment_files as blocks
from gpualign.formats.source import Evidence, Format, Source, Strength
from gpualign.formats.tables import cells
from gpualign.formats.tables.column_names import key_of
from gpualign.formats.tables.table import Table
from gpualign.words.wordlist import Cognate, Origin, Wordlist


def _evidence(source: Source) -> Evidence | None:
    if source.path and source.is_folder:
        with file_errors("read", source.path):
            is_other = not is_data_set(source.path) and blocks.files_in(source.path)
        return None if is_other else Evidence(Strength.DECLARED, "being a folder")
    is_own = source.suffix in (".json", ".zip")
    return Evidence(Strength.DECLARED, "its extension") if is_own else None


def _words(source: Source) -> Wordlist:
    if source.path is None:
        raise source.report.refusal("CLDF is read from a folder, its metadata file or a zip.")
    is_table = source.suffix == ".csv"
    return DataSetReader(
        source.path.parent if is_table else source.path, source.hints, source.report
    ).words


class DataSetReader:
    """A data set, and the word list in it."""

    def __init__(self, path: Path, hints: Hints, report: Report) -> None:
        path = path.absolute()
        self.data_set = data_set = DataSet(path, report, hints.encoding)
        forms = data_set.table("FormTable", report)
        assert forms is not None
        self._by_morpheme = "+" in (forms.separator("Segments") or "")
        words = _with_a_row_for_each_concept(_forms(forms, hints, report))

        languages = _Listed(words.languages, data_set.table("LanguageTable", report))
        concepts = _Listed(words.concepts, data_set.table("ParameterTable", report))
        latitudes, longitudes = languages.cells("Latitude"), languages.cells("Longitude")
        loans = words.loans
        if borrowings := data_set.table("BorrowingTable", report):
            targets = set(borrowings.cells("Target_Form_ID"))
            loans = loans | np.array([name in targets for name in words.ids], bool)
        words = replace(
            words,
            languages=languages.names(),
            language_of=languages.places[words.language_of],
            concepts=concepts.names(),
            concept_of=concepts.places[words.concept_of],
            loans=loans,
            concepticon_ids=concepts.cells("Concepticon_ID"),
            glottocodes=languages.cells("Glottocode"),
            coordinates=cells.coordinates(latitudes, longitudes)
            if latitudes and longitudes
            else None,
            origin=Origin(path, hints),
        )
        find_cognates = partial(_cognates, data_set, words, by_morpheme=self._by_morpheme)
        self.words = replace(words, find_cognates=find_cognates)

    def judgements(self, stored: StoredTable) -> list[tuple[int, Cognate]]:
        return judgements(stored, self.words, Report(""), by_morpheme=self._by_morpheme)


def _cognates(
    data_set: DataSet, words: Wordlist, report: Report, *, by_morpheme: bool
) -> list[Cognate]:
    stored = data_set.table("CognateTable", report)
    if stored is None:
        return words.find_cognates(report)
    return [cognate for _, cognate in judgements(stored, words, report, by_morpheme=by_morpheme)]


def _forms(stored: StoredTable, hints: Hints, report: Report) -> Wordlist:
    """The columns that have a CLDF term get their usual names, and only they are read as such."""
    usual = {own: name for name, own in stored.own_names.items()}
    taken = set(map(key_of, stored.own_names))
    names = {
        own: usual.get(own) or (f"Other_{own}" if key_of(own) in taken else own)
        for own in stored.table.columns
    }
    columns = {
        name: stored.cells(own, ITEMS if name == "Parameter_ID" else " ")
        if own in usual or key_of(own) in ("loan", "value", key_of(hints.form_column or ""))
        else stored.table.columns[own]
        for own, name in names.items()
    }
    table = Table(columns, stored.table.lines)

    def column(asked: str | None, *defaults: str) -> str | None:
        return names.get(stored.table.find([asked]) or "", asked) if asked else table.find(defaults)

    hints = replace(
        hints,
        language_column=column(hints.language_column, "Language_ID"),
        concept_column=column(hints.concept_column, "Parameter_ID"),
        form_column=column(hints.form_column, "Segments", "Form"),
    )
    words = long_table.read(table, hints, report, exact=True)
    own_names = {name: own for own, name in names.items()}
    is_list = stored.separator(own_names.get(hints.form_column or "", "")) is not None
    for role in ("language", "concept", "form"):
        report.facts[f"{role} column"] = own_names[report.facts[f"{role} column"]]
    return replace(words, segmented=words.segmented or is_list or None)


def _with_a_row_for_each_concept(words: Wordlist) -> Wordlist:
    """A form that stands for several concepts counts for each, under its one ID."""
    if not any(ITEMS in concept for concept in words.concepts):
        return words
    lists = [list(dict.fromkeys(concept.split(ITEMS))) for concept in words.concepts]
    own = [lists[k] for k in words.concept_of.tolist()]
    each = [concept for concepts in own for concept in concepts]
    concepts, concept_of = numbered(each)
    words = words.take(np.repeat(np.arange(len(words)), list(map(len, own))))
    table = words.table | {"Parameter_ID": each}
    return replace(words, concepts=concepts, concept_of=concept_of, table=table)


class _Listed:
    """The languages or the concepts that the forms refer to, in the order of their own table."""

    def __init__(self, ids: list[str], stored: StoredTable | None) -> None:
        self._stored, used = stored, set(ids)
        self._listed = stored.cells("ID") if stored else []
        #: `places` has the new place of each of `ids`.
        self.places: Array
        self._ids, self.places = numbered(ids, first=(key for key in self._listed if key in used))

    def cells(self, name: str) -> list[str] | None:
        by_id = (
            dict(zip(self._listed, self._stored.cells(name), strict=True)) if self._stored else {}
        )
        found = [by_id.get(key, "") for key in self._ids]
        return found if any(found) else None

    def names(self) -> list[str]:
        """Their names, with the ID added where two are equal."""
        given = self.cells("Name") or self._ids
        shown = [cells.tidy_name(name or key) for name, key in zip(given, self._ids, strict=True)]
        times = Counter(shown)
        return [
            name if times[name] == 1 else f"{name} ({key})"
            for name, key in zip(shown, self._ids, strict=True)
        ]


FORMAT = Format("cldf", "CLDF word list", _evidence, Strength.DECLARED, _words)
