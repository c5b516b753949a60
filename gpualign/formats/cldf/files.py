"""The files of a CLDF data set.

pycldf says which table and column is which, and csvw how each is written. Only the loop over the
rows is ours, because theirs is several times slower.
"""

import io
import json
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from gpualign._util.report import Report
from gpualign._util.textfiles import Sheet, decode, file_errors, parse_sheet, split_csv
from gpualign.formats.source import delimiter_name
from gpualign.formats.tables.column_names import key_of
from gpualign.formats.tables.table import Table

Folder = Path | zipfile.Path
TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"

#: For each table its usual file, and the usual name of each column that we read, by its CLDF term.
COMPONENTS = {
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
    "LanguageTable": (
        "languages.csv",
        {
            "id": "ID",
            "name": "Name",
            "glottocode": "Glottocode",
            "latitude": "Latitude",
            "longitude": "Longitude",
        },
    ),
    "ParameterTable": (
        "parameters.csv",
        {"id": "ID", "name": "Name", "concepticonReference": "Concepticon_ID"},
    ),
    "CognateTable": (
        "cognates.csv",
        {
            "id": "ID",
            "formReference": "Form_ID",
            "cognatesetReference": "Cognateset_ID",
            "segmentSlice": "Segment_Slice",
            "alignment": "Alignment",
        },
    ),
    "BorrowingTable": ("borrowings.csv", {"id": "ID", "targetFormReference": "Target_Form_ID"}),
}
#: Separates the items of a list-valued cell, whatever the data set has there.
ITEMS = "\x1f"


@dataclass(frozen=True)
class StoredTable:
    """A table as its file has it."""

    file: str
    #: Every row of the file that holds anything, comments and header included.
    sheet: Sheet
    #: The options of Python's `csv` for this file, and how many cells in front are no columns.
    csv_options: dict[str, Any]
    skipped_columns: int
    header_lines: list[int]
    #: Its cells as they are written, and csvw's description of each column that has one.
    table: Table
    described: dict[str, Any]
    #: For each usual name of a column, what this table calls it.
    own_names: dict[str, str]

    def separator(self, name: str) -> str | None:
        column = self.described.get(self.own_names.get(name, name))
        separator: str | None = column and column.inherit("separator")
        return separator

    def cells(self, name: str, between: str = " ") -> list[str]:
        """A column by its usual name. A null is blank, and a list has `between` between its items."""
        name = self.own_names.get(name, name)
        if name not in self.table.columns:
            return [""] * len(self.table.lines)
        cells, column = list(map(str.strip, self.table.columns[name])), self.described.get(name)
        if column is None:
            return cells
        nulls, default = set(column.inherit_null()), column.inherit("default") or ""
        separator, datatype = column.inherit("separator"), column.inherit("datatype")
        is_boolean = datatype is not None and datatype.base == "boolean" and datatype.format
        if separator and "+" in separator and between == " ":
            between = " + "  # its items are morphemes
        if nulls <= {""} and not default and not is_boolean and separator in (None, between):
            return cells

        def meaning(cell: str) -> str:
            cell = cell or default
            items = map(str.strip, cell.split(separator) if separator else [cell])
            text = "" if cell in nulls else between.join(i for i in items if i and i not in nulls)
            truth = str(datatype.format).partition("|")[0] if is_boolean else ""
            return str(text == truth).lower() if truth and text else text

        meanings = {cell: meaning(cell) for cell in set(cells)}
        return list(map(meanings.__getitem__, cells))


def is_data_set(folder: Folder) -> bool:
    return any(
        file.name.endswith("-metadata.json") or file.name in ("forms.csv", "forms.csv.zip")
        for file in folder.iterdir()
    )


class DataSet:
    def __init__(self, path: Path, report: Report, encoding: str | None) -> None:
        self._path, self._report, self._encoding = path, report, encoding
        #: The metadata file's name and content, and pycldf's model of it, if there is one.
        self.metadata_name, self.document = "", dict[str, Any]()
        self.model: Any = None
        with self._errors():
            is_metadata = path.suffix.lower() == ".json"
            self.folder: Folder = path.parent if is_metadata else self._search(path)
            found = (f for f in self.folder.iterdir() if f.name.endswith("-metadata.json"))
            files = [path] if is_metadata else sorted(found, key=str)
            documents = [(file.name, self._json(file.name)) for file in files]
        lists = [(name, own) for name, own in documents if _describes_forms(own)]
        if is_metadata and not lists:
            raise report.refusal(
                "it is not the metadata of a CLDF word list: it describes no FormTable."
            )
        if lists:
            self.metadata_name, self.document = lists[0]
            self.model = self._model()
            report.facts["metadata"] = self.metadata_name
            report.note(
                f"Only {self.metadata_name} was read, and not",
                [name for name, _ in lists[1:]],
                "Give the metadata file that you want in place of the folder.",
            )

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            with file_errors("read", self._path):
                yield
        except zipfile.BadZipFile as error:
            raise self._report.refusal(f"it cannot be unzipped ({error}).") from None

    def _search(self, path: Path) -> Folder:
        """The folder that has the tables. A release has them under cldf/."""
        level: list[Folder] = [path if path.is_dir() else zipfile.Path(path)]
        for _ in range(3):
            for folder in filter(is_data_set, level):
                return folder
            inner = [child for folder in level for child in folder.iterdir() if child.is_dir()]
            inner = [child for child in inner if not child.name.startswith((".", "__"))]
            level = inner if len(inner) == 1 else [child for child in inner if child.name == "cldf"]
        raise self._report.refusal(
            "it holds no CLDF word list: no *-metadata.json, and no forms.csv."
        )

    def _json(self, name: str) -> dict[str, Any]:
        try:
            document = json.loads(decode(self.file(name).read_bytes(), name).text)
        except json.JSONDecodeError as error:
            raise self._report.refusal(f"{name} is not JSON: {error}.") from None
        return document if isinstance(document, dict) else {}

    def _model(self) -> Any:
        from csvw import TableGroup
        from pycldf import Dataset

        # csvw would fetch a schema or a dialect that is given by its address.
        for part in (self.document, *self.document["tables"]):
            for key in ("tableSchema", "dialect"):
                if isinstance(part.get(key), str):
                    with self._errors():
                        part[key] = self._json(part[key])
        try:
            with warnings.catch_warnings(record=True, action="always") as complaints:
                model = Dataset(TableGroup.fromvalue(json.loads(json.dumps(self.document))))
        except (AssertionError, AttributeError, KeyError, TypeError, ValueError) as error:
            raise self._report.refusal(
                f"{self.metadata_name} is not valid CLDF metadata ({error})."
            ) from None
        texts = [str(one.message) for one in complaints if one.category is UserWarning]
        self._report.note(f"Parts of {self.metadata_name} are ignored", list(dict.fromkeys(texts)))
        return model

    def file(self, name: str) -> Folder:
        if "://" in name or PurePosixPath(name).is_absolute():
            raise self._report.refusal(f"{name} must lie beside the metadata file.")
        return self.folder / name

    def _bytes(self, name: str) -> bytes | None:
        with self._errors():
            if self.file(name).is_file():
                return self.file(name).read_bytes()
            if not self.file(f"{name}.zip").is_file():
                return None
            with zipfile.ZipFile(io.BytesIO(self.file(f"{name}.zip").read_bytes())) as archive:
                names = archive.namelist()
                same = (n for n in names if PurePosixPath(n).name == PurePosixPath(name).name)
                return archive.read(next(same, names[0])) if names else b""

    def table(self, component: str, report: Report) -> StoredTable | None:
        """`report` is the data set's. Its account of lines is that of the forms."""
        name, terms = COMPONENTS.get(component, ("", {}))
        described = self.model.get(component) if self.model else None
        if not (described or (name and not self.model)):
            return None
        name = str(described.url) if described else name
        data = self._bytes(name)
        if data is None:
            if component == "FormTable" or described:
                raise report.refusal(f"its table {name} is not there.")
            return None
        own = report if component == "FormTable" else Report(name)
        found = self._read(name, data, described, own)
        if own is not report:
            report.include(own)
        for term, usual in terms.items():
            column = described and self.model.get((described, f"{TERMS}{term}"))
            headers = (header for header, other in found.described.items() if other is column)
            if header := next(headers, None) or found.table.find([usual]):
                found.own_names[usual] = header
        return found

    def _read(self, name: str, data: bytes, described: Any, report: Report) -> StoredTable:
        dialect = described and (described.dialect or self.model.tablegroup.dialect)
        stated = dialect and dialect.encoding != "utf-8" and dialect.python_encoding
        text = report.decode(data, name, self._encoding or stated or None)
        columns = [c for c in described.tableSchema.columns if not c.virtual] if described else []
        if dialect:
            options = dialect.as_python_formatting_parameters()
            rows, lines = split_csv(text, name, **options)
            sheet, skipped = Sheet.of(rows, lines, dialect.delimiter), dialect.skipColumns
            first, prefix = lines[min(dialect.skipRows, len(rows))], dialect.commentPrefix or "\0"
            keep = [
                line >= first and not row[0].startswith(prefix)
                for row, line in zip(sheet.rows, sheet.lines, strict=True)
            ]
            report.account("comment", sheet.where([not kept for kept in keep]).lines)
            body, count = sheet.where(keep), dialect.headerRowCount if dialect.header else 0
            body = replace(body, rows=[row[skipped:] for row in body.rows]) if skipped else body
        else:  # commas, unless a spreadsheet has saved it since
            body = sheet = parse_sheet(text, name)
            options, skipped, count = {"delimiter": sheet.delimiter, "lineterminator": "\n"}, 0, 1
        if len(body.rows) < count:
            raise self._report.refusal(f"its table {name} is empty.")
        report.content, report.facts["cells separated by"] = sheet, delimiter_name(sheet.delimiter)
        report.account("header", body.lines[:count])
        header = body.rows[0] if count else [column.header for column in columns]
        table = Table.of(
            header, Sheet(body.rows[count:], body.lines[count:], sheet.delimiter), report
        )
        matched = _matched(list(table.columns), columns)
        return StoredTable(name, sheet, options, skipped, body.lines[:count], table, matched, {})


def _describes_forms(document: dict[str, Any]) -> bool:
    tables = document.get("tables")
    return (
        isinstance(tables, list)
        and all(isinstance(table, dict) for table in tables)
        and any(str(table.get("dc:conformsTo")).endswith("#FormTable") for table in tables)
    )


def _matched(headers: list[str], columns: list[Any]) -> dict[str, Any]:
    """The description of each column: by its name or one of its titles, or else by its place."""
    found: dict[str, Any] = {}
    for column in columns:
        exact = (header for header in headers if column.has_title(header))
        close = (header for header in headers if key_of(header) == key_of(column.header))
        if header := next(exact, None) or next(close, None):
            found.setdefault(header, column)
    if len(headers) == len(columns):
        for header, column in zip(headers, columns, strict=True):
            if header not in found and not any(column is other for other in found.values()):
                found[header] = column
    return found
