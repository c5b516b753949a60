"""CLDF word lists. pycldf reads the metadata; the rows are read with each table's own dialect."""

import csv
import io
import json
import zipfile
from collections import Counter
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from gpualign.formats import long_table
from gpualign.formats.long_table import Table
from gpualign.formats.report import Hints, Report
from gpualign.formats.sheets import sheet_of_text
from gpualign.ragged import numbered
from gpualign.textfiles import Sheet, decode, file_errors
from gpualign.wordlist import Cognate, Wordlist

Folder = Path | zipfile.Path

#: For each table its usual file, and the usual name of each column that we read.
_TABLES = {
    "FormTable": (
        "forms.csv",
        {
            "id": "ID",
            "languageReference": "Language_ID",
            "parameterReference": "Parameter_ID",
            "segments": "Segments",
            "form": "Form",
            "cognatesetReference": "Cognateset_ID",
        },
    ),
    "LanguageTable": ("languages.csv", {"id": "ID", "name": "Name"}),
    "ParameterTable": ("parameters.csv", {"id": "ID", "name": "Name"}),
    "CognateTable": (
        "cognates.csv",
        {
            "formReference": "Form_ID",
            "cognatesetReference": "Cognateset_ID",
            "segmentSlice": "Segment_Slice",
            "alignment": "Alignment",
        },
    ),
}


def recognises(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in (".json", ".zip")


class _Dataset:
    def __init__(self, path: Path, report: Report) -> None:
        self._report = report
        self._metadata: Any = None
        self._folder: Folder
        if path.suffix.lower() == ".json":
            self._folder, described = path.parent, [path]
        else:
            self._folder, described = self._search(path)
        for file in described:
            document = self._json(file)
            if "FormTable" in str(document.get("tables")):
                from pycldf import Dataset
                from pycldf.dataset import TableGroup

                try:
                    self._metadata = Dataset(TableGroup.fromvalue(document))
                except (AssertionError, KeyError, TypeError, ValueError) as error:
                    raise report.refusal(
                        f"{file.name} is not valid CLDF metadata ({error})."
                    ) from None
                report.facts["metadata"] = file.name
                return
        if path.suffix.lower() == ".json":
            raise report.refusal(
                "it is not the metadata of a CLDF word list: it describes no FormTable."
            )

    def _search(self, path: Path) -> tuple[Folder, list[Any]]:
        """The folder that has the tables, and its metadata files. A release has them under cldf/."""
        level: list[Folder] = [path if path.is_dir() else zipfile.Path(path)]
        for _ in range(3):
            for folder in level:
                files: list[Folder] = sorted(folder.iterdir(), key=str)
                described = [file for file in files if file.name.endswith("-metadata.json")]
                if described or any(file.name in ("forms.csv", "forms.csv.zip") for file in files):
                    return folder, described
            inner = [child for folder in level for child in folder.iterdir() if child.is_dir()]
            inner = [child for child in inner if not child.name.startswith((".", "__"))]
            level = inner if len(inner) == 1 else [child for child in inner if child.name == "cldf"]
        raise self._report.refusal(
            "it holds no CLDF word list: no *-metadata.json, and no forms.csv."
        )

    def _json(self, file: Folder) -> dict[str, Any]:
        try:
            document = json.loads(decode(file.read_bytes(), file.name))
        except json.JSONDecodeError as error:
            raise self._report.refusal(f"{file.name} is not JSON: {error}.") from None
        return document if isinstance(document, dict) else {}

    def _bytes(self, name: str) -> bytes | None:
        if "://" in name or PurePosixPath(name).is_absolute():
            raise self._report.refusal(f"the table {name} must lie beside the metadata file.")
        if (self._folder / name).is_file():
            return (self._folder / name).read_bytes()
        if (self._folder / f"{name}.zip").is_file():
            zipped = (self._folder / f"{name}.zip").read_bytes()
            with zipfile.ZipFile(io.BytesIO(zipped)) as archive:
                names = archive.namelist()
                same = (n for n in names if PurePosixPath(n).name == PurePosixPath(name).name)
                return archive.read(next(same, names[0]))
        return None

    def table(self, component: str) -> Table | None:
        """With its columns under their usual names, whatever this data set calls them."""
        name, usual = _TABLES[component]
        described = self._metadata.get(component) if self._metadata else None
        if self._metadata and not described:
            return None
        name = str(described.url) if described else name
        data = self._bytes(name)
        if data is None:
            if component == "FormTable" or described:
                raise self._report.refusal(f"its table {name} is not there.")
            return None
        text = decode(data, name)
        sheet = self._sheet(text, described) if described else sheet_of_text(text, self._report)
        if not sheet.rows:
            raise self._report.refusal(f"its table {name} is empty.")
        table = Table.below(sheet, 0, self._report)
        columns = dict(table.columns)
        for term, usual_name in usual.items() if described else ():
            column = self._metadata.get((component, term))
            if column and (own := table.find([column.header, column.name])):
                cells, nulls = columns.pop(own), set(column.inherit("null") or ()) - {""}
                if (separator := column.inherit("separator")) and separator != " ":
                    cells = [cell.replace(separator, " ") for cell in cells]
                columns[usual_name] = (
                    [cell * (cell not in nulls) for cell in cells] if nulls else cells
                )
        in_order = [name for name in [*table.columns, *columns] if name in columns]
        return Table({name: columns[name] for name in in_order}, table.lines)

    def _sheet(self, text: str, described: Any) -> Sheet:
        dialect = described.dialect or self._metadata.tablegroup.dialect
        if dialect is None:  # commas, unless a spreadsheet has saved it since
            return sheet_of_text(text, self._report)
        reader = csv.reader(io.StringIO(text), **dialect.as_python_formatting_parameters())
        try:
            rows = [(reader.line_num, row[dialect.skipColumns :]) for row in reader]
        except csv.Error as error:
            raise self._report.refusal(
                f"{described.url}, line {reader.line_num}: {error}."
            ) from None
        rows = rows[dialect.skipRows :]
        if dialect.commentPrefix:
            rows = [
                (line, row)
                for line, row in rows
                if row and not row[0].startswith(dialect.commentPrefix)
            ]
        if not dialect.header:
            rows.insert(0, (0, [column.header for column in described.tableSchema.columns]))
        return Sheet.of([row for _, row in rows], [line for line, _ in rows], dialect.delimiter)


def read(path: Path, hints: Hints, report: Report) -> Wordlist:
    report.facts["format"] = "CLDF word list"
    try:
        with file_errors("read", path):
            dataset = _Dataset(path, report)
            forms, languages, concepts = map(
                dataset.table, ("FormTable", "LanguageTable", "ParameterTable")
            )
    except zipfile.BadZipFile as error:
        raise report.refusal(f"it cannot be unzipped ({error}).") from None
    assert forms is not None
    hints = replace(
        hints,
        language_column=hints.language_column or forms.find(["Language_ID"]),
        concept_column=hints.concept_column or forms.find(["Parameter_ID"]),
    )
    words = long_table.read(forms, hints, report)
    language_names, language_order = _named(words.languages, languages)
    concept_names, concept_order = _named(words.concepts, concepts)
    return replace(
        words,
        languages=language_names,
        language_of=language_order[words.language_of],
        concepts=concept_names,
        concept_of=concept_order[words.concept_of],
        find_cognates=lambda: _cognates(dataset.table("CognateTable"), words),
    )


def _named(ids: list[str], table: Table | None) -> tuple[list[str], Any]:
    """Names for these IDs in their table's order, and each ID's place. Equal names get their IDs."""
    listed = (table and table.get(["ID"])) or []
    names = dict(zip(listed, (table and table.get(["Name"])) or listed, strict=True))
    used = set(ids)
    ordered, places = numbered(ids, first=(key for key in listed if key in used))
    shown = [names.get(key) or key for key in ordered]
    times = Counter(shown)
    distinct = [
        name if times[name] == 1 else f"{name} ({key})"
        for name, key in zip(shown, ordered, strict=True)
    ]
    return distinct, places


def _cognates(table: Table | None, words: Wordlist) -> list[Cognate]:
    if table is None:
        return words.cognates
    rows = {name: row for row, name in enumerate(words.ids)}
    columns = (
        table.get([name]) or [""] * len(table.lines) for name in _TABLES["CognateTable"][1].values()
    )
    return [
        Cognate(rows[form], name, _morphemes(slices), alignment)
        for form, name, slices, alignment in zip(*columns, strict=True)
        if form in rows and name
    ]


def _morphemes(slices: str) -> tuple[int, ...] | None:
    """`1` or `2:3 5`, counted from 1."""
    bounds = [[int(end) for end in part.split(":") if end.isdecimal()] for part in slices.split()]
    return tuple(k - 1 for ends in bounds if ends for k in range(ends[0], ends[-1] + 1)) or None
