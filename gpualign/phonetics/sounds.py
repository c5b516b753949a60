"""What a segment stands for, whichever way it is spelt."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import lru_cache

from gpualign.phonetics import clts
from gpualign.phonetics.characters import (
    MARK_RANGES,
    MORPHEME_MARKS,
    NASAL_PREFIXES,
    STRESS,
    TIE,
    TONE_DIGITS,
    TONE_LETTERS,
    TONE_MARKS,
    TONE_SIGNS,
    normalise,
)


class Kind(Enum):
    PHONE = "phone"
    TONE = "tone"
    MARK = "morpheme mark"
    UNKNOWN = "unknown"

    # Every symbol holds a kind, and Enum's own hash is a call into Python.
    __hash__ = object.__hash__


@dataclass(frozen=True)
class Phone:
    """One consonant or vowel. `base` is a letter, or two for an affricate or a double stop."""

    base: str
    before: str = ""
    after: str = ""

    def __str__(self) -> str:
        return self.before + self.base + self.after

    @property
    def name(self) -> clts.Name:
        name = clts.letters().get(self.base) or clts.listed_name(self.base)
        if not name:  # an affricate that CLTS does not list
            name = clts.letters()[self.base[-1]] - {"fricative"} | {"affricate"}
        return clts.with_marks(self.base, name, self.before, self.after)


@dataclass(frozen=True)
class Sound:
    """Two segments are the same sound if they have the same `key`."""

    key: str
    kind: Kind = field(compare=False)
    #: Empty for a tone, a mark or an unknown symbol. A diphthong or a cluster has several.
    phones: tuple[Phone, ...] = field(default=(), compare=False)


MARK = Sound("+", Kind.MARK)

_ATOM = re.compile(
    rf"([{MARK_RANGES}]*)([^{MARK_RANGES}])((?:(?![{NASAL_PREFIXES}]+[^{MARK_RANGES}])[{MARK_RANGES}])*)"
)
_TONE = re.compile(rf"(?:^ˀ)?[{TONE_SIGNS}][{TONE_SIGNS}⁻ˀ]*")
_AS_DIGITS = str.maketrans(TONE_LETTERS, TONE_DIGITS[1:6])
#: Sounds that are not joined to a stop before them, but may make an ejective affricate with it.
EJECTIVE_RELEASES = "xχθfçʟ"
_SAME_MARK = str.maketrans({**dict.fromkeys(NASAL_PREFIXES, "ⁿ"), "\u0334": "ˠ"})
_SILENT = str.maketrans(dict.fromkeys(f"{STRESS}.*{TIE}"))


def has_stray_tie(text: str) -> bool:
    """Whether normalised text has a tie bar without a letter on each side."""
    return any(
        not any(character in clts.letters() for character in side) for side in text.split(TIE)
    ) and (TIE in text)


@lru_cache(maxsize=1 << 16)
def sound_of(text: str, tones: bool = True) -> Sound | None:
    """The sound of one normalised segment, or None if it is only notation."""
    if "'" in text:
        text = _with_ejectives(text)
    text = text.translate(_SILENT)
    if not tones:
        text = _TONE.sub("", text).translate(dict.fromkeys(map(ord, TONE_MARKS)))
    if not text:
        return None
    if not text.strip(MORPHEME_MARKS):
        return MARK
    if _TONE.fullmatch(text):
        return Sound(_tone_key(text), Kind.TONE)

    atoms = _ATOM.findall(text.translate(_SAME_MARK))
    if not atoms:  # a raised letter on its own, such as ʲ, is a weak form of the full one
        atoms = [("", normalise(unicodedata.normalize("NFKC", text[0])), text[1:] + "\u0306")]
    if any(letter not in clts.letters() for _, letter, _ in atoms):
        return Sound(text, Kind.UNKNOWN)
    phones = [Phone(letter, before, after) for before, letter, after in atoms]
    for join in (_affricate, _long, _listed_consonant):
        for k in reversed(range(len(phones) - 1)):
            if joined := join(phones[k], phones[k + 1]):
                phones[k : k + 2] = [joined]
    phones = [_standard(phone) for phone in phones]
    return Sound(TIE.join(map(str, phones)), Kind.PHONE, tuple(phones))


def _tone_key(tone: str) -> str:
    """The tone in digits. `˥` and `˥˥` are the same level tone, whereas `5` is a short one."""
    signs = set(tone) - {"ˀ"}
    if len(signs) == 1 and signs <= set(TONE_LETTERS):
        tone = signs.pop() * 2 + "ˀ" * ("ˀ" in tone)
    return tone.translate(_AS_DIGITS)


def _with_ejectives(text: str) -> str:
    rest = f"[{clts.letters_named('fricative')}{MARK_RANGES}{TIE}]*"
    text = re.sub(rf"([{clts.ejective_letters()}]{rest})'", r"\1ʼ", text)
    return re.sub(rf"([{EJECTIVE_RELEASES}][{MARK_RANGES}]*)'$", r"\1ʼ", text)


def _pooled(base: str, one: Phone, other: Phone) -> Phone:
    """A phone with this base, and with the marks of both."""

    def union(a: str, b: str) -> str:
        return a + "".join(mark for mark in b if mark not in a)

    return Phone(base, union(one.before, other.before), union(one.after, other.after))


def _affricate(one: Phone, other: Phone) -> Phone | None:
    stop, release = (clts.letters().get(phone.base, frozenset()) for phone in (one, other))
    if "stop" not in stop or "fricative" not in release:
        return None
    pair = one.base + other.base
    sibilant = "sibilant" in release and one.base in "tdʈɖȶȡ"
    return _pooled(pair, one, other) if sibilant or "affricate" in clts.listed_name(pair) else None


def _long(one: Phone, other: Phone) -> Phone | None:
    """The long phone that a doubled letter stands for. Marks may be on both, or on the second."""
    if (
        not other.base.startswith(one.base)
        or other.before
        or _syllabicity(one) != _syllabicity(other)
    ):
        return None
    if not set(one.after) <= set(other.after):
        return None
    return Phone(other.base, one.before, other.after + "ː" * (1 + one.after.count("ː")))


def _syllabicity(phone: Phone) -> set[str]:
    return set(phone.after) & {"\u0329", "\u032f"}


def _listed_consonant(one: Phone, other: Phone) -> Phone | None:
    """The one consonant that CLTS lists for two letters, such as mb or kp."""
    pair = one.base + other.base
    listed = "consonant" in clts.listed_name(pair) and "vowel" not in clts.listed_name(other.base)
    return _pooled(pair, one, other) if listed else None


def _standard(phone: Phone) -> Phone:
    """The phone with its base as CLTS spells it, and its marks in a fixed order."""
    spelling = clts.standard_spelling(phone.base).replace(TIE, "").translate(_SAME_MARK)
    atoms = _ATOM.findall(spelling)
    base = "".join(letter for _, letter, _ in atoms)
    if base != phone.base and (base in clts.letters() or clts.listed_name(base)):
        before, after = ("".join(atom[side] for atom in atoms) for side in (0, 2))
        phone = _pooled(base, phone, Phone(base, before, after))
    return replace(phone, before="".join(sorted(phone.before)), after="".join(sorted(phone.after)))
