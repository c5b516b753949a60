"""What columns are called, in the form that `key_of` gives. The preferred name comes first."""

import re

LANGUAGE = (
    "doculect",
    "language",
    "taxon",
    "language_id",
    "taxa",
    "variety",
    "dialect",
    "language_name",
)
CONCEPT = (
    "concept",
    "gloss",
    "parameter_id",
    "meaning",
    "concept_id",
    "concepts",
    "concept_name",
    "parameter_name",
)

#: Columns whose spaces separate segments.
SEGMENTED = ("tokens", "segments", "ipatokens", "tokenized_counterpart")
#: Columns that hold transcriptions for certain.
TRANSCRIBED = (*SEGMENTED, "ipa")
#: These do too, but none of them is preferred to another.
PHONETIC = (
    "phonetic",
    "phonetics",
    "phonemic",
    "phonemes",
    "phones",
    "phonology",
    "phon",
    "pron",
    "sounds",
)
#: These may hold ordinary spelling, and "word" and "form" may be concepts of a wide sheet.
DOUBTFUL = ("form", "word")
FORM = (*TRANSCRIBED, "form", "transcription", "pronunciation", *PHONETIC, "word")

SPELLING = ("orthography", "spelling", "counterpart", "word", "value", "form", "headword", "lemma")
FREQUENCY = ("frequency", "freq", "count", "counts", "frequencies", "freqcount", "tokens")
COGNATE_SET = ("cogid", "cognateset_id")
LOAN = ("loan", "borrowed", "borrowing")
#: Columns that number or identify the rows. A header of `#` gives the empty key.
NUMBERING = ("", "id", "no", "no.", "nr", "nr.", "n", "number", "index", "rank")
REMARKS = ("comment", "comments", "note", "notes", "remark", "remarks")

#: The names that show a row to be a header.
KNOWN = frozenset([*LANGUAGE, *CONCEPT, *FORM, *SPELLING, *FREQUENCY, "id"])

NAME_THE_COLUMNS = (
    "If it has a row for each word, name its columns with `language_column`, `concept_column` and "
    "`form_column`."
)

_PHONETIC_PART = re.compile("|".join(["ipa", "transcription", "pronunciation", *PHONETIC]))


def key_of(name: str) -> str:
    """Column names ignore case, outer spaces, and a `#` that comments the header out."""
    key = "_".join(name.strip("\ufeff\u200b# ").casefold().split())
    return "" if key.startswith("unnamed:_") else key  # pandas' name for a column without one


def words_of_name(name: str) -> list[str]:
    """The words of a column's name, in lower case: "IPA (US)" has ipa and us."""
    return re.findall(r"[^\W_]+", key_of(name))


def names_transcriptions(name: str) -> bool:
    """Whether a column's name says that it holds transcriptions, as "IPA (US)" does."""
    return any(map(_PHONETIC_PART.fullmatch, words_of_name(name)))
