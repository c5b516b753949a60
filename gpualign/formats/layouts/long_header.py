"""Finds the header of a table that has a row for each word, and chooses among its columns."""

from collections.abc import Sequence
from typing import NamedTuple

from gpualign._util.report import Hints, Report
from gpualign._util.textfiles import Sheet
from gpualign.errors import suggestion
from gpualign.formats.tables import column_names as names
from gpualign.formats.tables import looks
from gpualign.formats.tables.column_names import key_of
from gpualign.formats.tables.language_names import is_language_name
from gpualign.formats.tables.table import Table, possible_headers
from gpualign.words.concept_lists import is_basic_gloss

_TITLE_ROWS = 100
_CLDF = {"language": "language_id", "concept": "parameter_id", "form": "form"}


class Header(NamedTuple):
    row: int
    #: Which of "language", "concept" and "form" it names, or the user's options do.
    roles: frozenset[str]


def _names_for(hints: Hints) -> dict[str, Sequence[str]]:
    usual = {"language": names.LANGUAGE, "concept": names.CONCEPT, "form": names.FORM}
    asked = {role: getattr(hints, f"{role}_column") for role in usual}
    return {role: (key_of(asked[role]),) if asked[role] else usual[role] for role in usual}


def find_header(sheet: Sheet, hints: Hints) -> Header | None:
    """The first row that names all three roles, or else a row near the top that names some."""
    wanted = _names_for(hints)
    told = frozenset(role for role in wanted if getattr(hints, f"{role}_column"))

    def roles_in(k: int) -> frozenset[str]:
        keys = set(map(key_of, sheet.rows[k]))
        return frozenset(role for role in wanted if not keys.isdisjoint(wanted[role]))

    starts = {name.partition("_")[0] for name in wanted["concept"]}
    for k, row in enumerate(sheet.rows[:_TITLE_ROWS]):
        text = " ".join(row).casefold()  # this quick test rules out most rows
        is_likely = len(row) >= 3 and any(start in text for start in starts)
        is_complete = is_likely and len(roles_in(k)) == 3
        if is_complete and (told or not _has_words_for_concepts(sheet, k)):
            return Header(k, roles_in(k))
    if hints.rows:
        return None
    candidates = list(possible_headers(sheet))
    if told:
        best = max(candidates, key=lambda k: len(roles_in(k) & told), default=0)
        return Header(best, roles_in(best) | told) if sheet.rows else None
    for k in candidates:
        roles, row = roles_in(k), sheet.rows[k]
        # A single known name further down may be a word, such as "ipa".
        if k != candidates[0] and len(names.KNOWN.intersection(map(key_of, row))) < 2:
            continue
        is_header = not any(looks.is_number(c.strip()) or looks.is_transcribed(c) for c in row)
        if ("form" in roles or len(roles) == 2) and is_header and not _may_be_wide(sheet, k, roles):
            return Header(k, roles)
    return None


def _has_words_for_concepts(sheet: Sheet, k: int) -> bool:
    """A wide sheet may have the concepts "word", "meaning" and "language"."""
    rows = looks.sample(sheet.rows[k + 1 :])
    return any(map(is_basic_gloss, sheet.rows[k])) and all(
        looks.share(looks.is_transcribed, looks.column(rows, j)) >= 0.25
        for j, name in enumerate(sheet.rows[k])
        if key_of(name) in names.CONCEPT
    )


def _may_be_wide(sheet: Sheet, k: int, roles: frozenset[str]) -> bool:
    """Whether this may be a wide sheet's header, in which "word" is a concept or the corner cell."""
    keys = list(map(key_of, sheet.rows[k]))
    if any(key in names.FORM and key not in names.DOUBTFUL for key in keys):
        return len(keys) > 12 and sum(map(is_basic_gloss, keys)) > 2
    first = looks.column(looks.sample(sheet.rows[k + 1 :]), 0)
    has_names = not keys[0] and looks.share(looks.is_name, first) > 0.5
    has_glosses = looks.share(is_basic_gloss, first) >= 0.1
    others = [key for key in keys if key != "name"]
    return (
        any(map(is_basic_gloss, others))
        or (len(roles) == 1 and sum(map(is_language_name, keys)) > 1 and has_glosses)
        or (has_names and len(keys) > 2)
        or (len(keys) > 12 and len(roles) == 2 and "form" in roles)
    )


def choose_columns(
    table: Table, hints: Hints, report: Report, *, words_only: bool
) -> dict[str, str | None]:
    """The columns of languages, concepts and forms. With `words_only`, the first two may be absent."""
    wanted = _names_for(hints)
    chosen = {role: table.find(own) for role, own in wanted.items()}
    # In CLDF's forms.csv, a column Language or Gloss is only a note on the form.
    if len(table.named(_CLDF.values())) == len(_CLDF) and not table.named(["doculect", "concept"]):
        for role in ("language", "concept"):
            chosen[role] = table.find([getattr(hints, f"{role}_column") or _CLDF[role]])
    if not hints.form_column:
        chosen["form"] = _form_column(table, set(chosen.values()) - {chosen["form"]}, report)
    for role, name in chosen.items():
        asked = getattr(hints, f"{role}_column")
        if name is None and asked:
            raise report.refusal(
                f"there is no column {asked!r}. {suggestion(asked, table.columns)}"
            )
        if name is None and (role == "form" or not words_only):
            usual = "TOKENS, IPA, FORM" if role == "form" else ", ".join(wanted[role][:4]).upper()
            raise report.refusal(
                f"it has no {role} column ({usual}) among {', '.join(table.columns)}. Name it with "
                f"`{role}_column`. If this is a wide sheet, say what its rows are with `rows`."
            )
        if name is not None:
            report.facts[f"{role} column"] = name
            twins = [c for c in table.columns if key_of(c).startswith(key_of(name) + "_(")]
            twins = [c for c in twins if c.removeprefix(f"{name} (").removesuffix(")").isdecimal()]
            twins += [c for c in table.named([name]) if c != name and any(table.columns[c])]
            report.note(f"More than one column is called {name}", twins, "Rename one.", fatal=True)
    return chosen


def columns_of_forms(table: Table) -> list[str]:
    """The columns that may hold the words, the preferred one first. Tokens may hold counts instead."""
    return [
        name
        for name in table.named(names.FORM)
        if any(table.columns[name]) and not looks.are_numbers(table.sample(name))
    ]


def _form_column(table: Table, taken: set[str | None], report: Report) -> str | None:
    """The column of transcriptions: by its name if that is clear, and otherwise by its cells too."""
    named = columns_of_forms(table)
    first = named[0] if named else None
    key = key_of(first or "")

    def transcribed(name: str) -> float:
        return looks.share(looks.is_transcribed, table.sample(name))

    if first and key not in (*names.DOUBTFUL, *names.PHONETIC):
        return first
    others = [
        name
        for name, cells in table.columns.items()
        if name != first and name not in taken and any(cells)
        if key_of(name) not in (*names.REMARKS, "alignment", "graphemes")
    ]
    phonetic = [
        name
        for name in others
        if names.names_transcriptions(name) and not looks.are_numbers(table.sample(name))
    ]
    if key in names.PHONETIC:
        rivals = [str(first), *(name for name in phonetic if key_of(name) in names.PHONETIC)]
    elif first and key == "form":
        # FORM is the usual name for transcriptions, so it gives way only if it is plainly spelling.
        rivals = [name for name in phonetic if transcribed(name) > 0.25 + 2 * transcribed(first)]
    else:
        rivals = phonetic
    if len(rivals) == 1:
        return rivals[0]
    if first and not rivals:
        rivals = [name for name in others if transcribed(name) >= 0.5 + 2 * transcribed(first)]
        if key == "form" or not rivals:
            # Where neither column shows a letter of IPA's own, only the other's name speaks for it.
            differing = [name for name in phonetic if table.sample(name) != table.sample(first)]
            report.note(
                f"The words are read from {first}, though transcriptions seem to be in",
                rivals or ([] if transcribed(first) else differing),
                "Choose with `form_column`.",
            )
            return first
        rivals.insert(0, first)
    if rivals:
        raise report.refusal(
            f"the transcriptions could be in the column {' or '.join(rivals)}. "
            "Say which with `form_column`."
        )
    return table.find(names.FORM)
