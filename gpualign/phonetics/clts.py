"""The names of sounds in CLTS (Anderson et al. 2018), which linse carries.

A name is a set of words, such as {"voiceless", "alveolar", "stop", "consonant"}. CLTS lists some
13,000 spellings. For any other, each mark does what CLTS shows it doing to a common letter.
"""

import unicodedata
from functools import cache

from gpualign.phonetics.characters import normalise

Name = frozenset[str]

#: From the lips back. A double place is two of these joined by "-and-", or one of DOUBLE_PLACES.
PLACES = (
    "bilabial", "labial", "labio-dental", "linguolabial", "dental", "alveolar", "retroflex",
    "post-alveolar", "alveolo-palatal", "palatal", "velar", "uvular", "pharyngeal",
    "epiglottal", "glottal",
)  # fmt: skip
DOUBLE_PLACES = {
    "labio-velar": ("velar", "bilabial"),
    "labio-palatal": ("palatal", "bilabial"),
    "palatal-velar": ("palatal", "velar"),
}
_EXCLUSIVE = (frozenset([*PLACES, *DOUBLE_PLACES]), frozenset(["voiced", "voiceless"]))
_ORDER = (
    "voiced", "voiceless", "rounded", "unrounded", "close", "near-close", "close-mid", "mid",
    "open-mid", "near-open", "open", "front", "near-front", "central", "near-back", "back",
    *PLACES, *DOUBLE_PLACES, "lateral", "sibilant", "stop", "affricate", "fricative", "nasal",
    "trill", "tap", "approximant", "implosive", "click", "vowel",
)  # fmt: skip
_KIN = {"∼": "ŋ"}  # LingPy's sign for a nasal that is only heard on its vowel
_UNLISTED = {"‼": frozenset(["voiceless", "retroflex", "click", "consonant"])}


@cache
def _tables() -> tuple[dict[str, str], dict[str, str]]:
    from linse.util import get_CLTS

    spellings, names = get_CLTS()
    return spellings, names


def _listed(spelling: str) -> str | None:
    names = _tables()[1]
    return next((s for s in (spelling, unicodedata.normalize("NFC", spelling)) if s in names), None)


def listed_name(spelling: str) -> Name:
    """Empty if CLTS does not list the spelling."""
    key = _listed(_KIN.get(spelling, spelling))
    return frozenset(_tables()[1][key].split() if key else ())


def standard_spelling(spelling: str) -> str:
    """How CLTS writes the sound: `ⁿb` for `mb`, `lˠ` for `ɫ`."""
    key = _listed(spelling)
    return normalise(_tables()[0][key]) if key else spelling


@cache
def letters() -> dict[str, Name]:
    """Every letter that stands for a sound. Capitals are left out: they mean too many things."""
    from linse.util import data_path

    # linse's own reader takes this table in the locale's encoding, and so fails on Windows.
    usual = dict(
        line.strip().split("\t")
        for line in data_path("normalize.tsv").read_text("utf-8").splitlines()
    )
    single = [key for key in (*_tables()[1], *usual) if len(key) == 1]
    found = {
        letter: listed_name(letter) or listed_name(usual.get(letter, ""))
        for letter in single
        if unicodedata.category(letter) in ("Ll", "Lo") and normalise(letter) == letter
    }
    found |= {letter: listed_name(letter) for letter in _KIN} | _UNLISTED
    return {letter: name for letter, name in found.items() if name & {"consonant", "vowel"}}


def letters_named(*words: str) -> str:
    """The letters whose names have any of these words."""
    return "".join(letter for letter, name in letters().items() if not name.isdisjoint(words))


@cache
def ejective_letters() -> str:
    """Those after which an apostrophe marks an ejective: stops, clicks and lateral obstruents."""
    laterals = set(letters_named("lateral")) & set(letters_named("fricative", "affricate"))
    return letters_named("stop", "click") + "".join(sorted(laterals))


def in_order(name: Name) -> list[str]:
    """A name's words as they are usually said."""
    return sorted(
        name - {"consonant"}, key=lambda word: (_ORDER.index(word) if word in _ORDER else -1, word)
    )


def with_marks(base: str, name: Name, before: str, after: str) -> Name:
    """The name of `base`, which is `name`, once it has these marks before and after it."""
    kind = name & {"consonant", "vowel"}
    carriers = (base, *("ae" if "vowel" in name else "tdnsl"))
    for template in [*(mark + "{}" for mark in before), *("{}" + mark for mark in after)]:
        for carrier in carriers:
            marked, plain = listed_name(template.format(carrier)), listed_name(carrier)
            if kind <= marked and marked != plain:
                added = marked - plain
                lost = [plain - marked] if carrier == base else [g for g in _EXCLUSIVE if g & added]
                name = name.difference(*lost) | added
                break
    return name
