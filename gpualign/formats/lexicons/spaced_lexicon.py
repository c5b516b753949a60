"""Lexicons whose columns are separated by spaces: CMUdict, Kaldi's, and older ones of the MFA."""

import re
from collections.abc import Sequence

from gpualign._util.report import Report
from gpualign._util.textfiles import Sheet
from gpualign.formats.tables import column_names, looks

_COMMENT = (";;;", "# ")
_OTHER_SCRIPT = re.compile("[\u0400-\u1cff\u3040-\u9fff\uac00-\ud7af]")
#: A consonant and a vowel, as in `la`, `to` and `of`, are a short word rather than one sound.
_SYLLABLE = re.compile("[b-df-hk-np-tvxz][aeiou]|[aeiou][b-df-hkmnpqstvxz]", re.IGNORECASE)
_TONE = re.compile(r"[1-5]{1,3}|0")
_PROBABILITIES_FIRST = re.compile(r"((?:(?:\d+\.\d+(?:e-\d+)?|1)\s+)+)(.*)")
#: CMUdict numbers a word's further pronunciations, and may put a comment after the last phone.
_VARIANT, _END_COMMENT = re.compile(r"(?<=.)\(\d+\)$"), re.compile(r"(?<=[A-Z0-9])\s+#.*")


def evidence_in(lines: Sequence[str], suffix: str) -> str | None:
    """What shows that these lines are not simply words, with spaces between their segments."""
    lines = [line.strip() for line in lines if not line.startswith(_COMMENT)]
    if not lines or 5 * sum(len(line.split()) > 1 for line in lines) < 4 * len(lines):
        return None
    if _header(lines[0]):
        return "the names of its columns"
    if _place_of_numbers(lines) is not None:
        return "a word and a number on each line"
    return _evidence_of_spellings(lines, suffix)


def _evidence_of_spellings(lines: Sequence[str], suffix: str) -> str | None:
    pieces = [line.split() for line in lines]
    firsts, rests = [own[0] for own in pieces], [" ".join(own[1:]) for own in pieces]
    spelt = looks.share(_is_spelling, firsts)
    set_off = looks.share(lambda line: re.match(r"\S+\s\s+\S+(\s\S+)*$", line), lines) > 0.8
    are_words = looks.share(_starts_with_spelling, lines)
    if looks.share(looks.is_spaced, rests) >= 0.6 and are_words >= 0.5:
        return "a spelling before the sounds on each line"
    if looks.share(lambda rest: rest[0] + rest[-1] in ("//", "[]"), rests) > 0.8:
        return "a spelling before a transcription in slashes or brackets"
    if spelt and (set_off or suffix == ".dict"):
        return "the two spaces after each spelling" if set_off else "its extension"
    in_ipa, spelt_in_ipa = (looks.share(looks.is_transcribed, own) for own in (rests, firsts))
    if spelt >= 0.5 and len(lines) >= 3 and in_ipa >= 0.75 and not spelt_in_ipa:
        return "a spelling before the sounds on each line"
    return None


def _is_spelling(piece: str) -> bool:
    return not looks.is_one_sound(piece) or bool(_OTHER_SCRIPT.match(piece))


def _starts_with_spelling(line: str) -> bool:
    """A syllable counts only if the sounds start as it does: `la l a` has one, and `ka n a` not."""
    first, *sounds = line.split()
    starts_alike = bool(sounds) and sounds[0][0] == first[0].lower()
    return _is_spelling(first) or (starts_alike and bool(_SYLLABLE.match(first)))


def _header(line: str) -> list[str]:
    """The names of the columns, if the line consists of such names and one is that of the words."""
    keys = list(map(column_names.key_of, line.split()))
    is_header = len(keys) > 1 and column_names.KNOWN.issuperset(keys)
    return line.split() if is_header and any(key in column_names.FORM for key in keys) else []


def _place_of_numbers(lines: Sequence[str]) -> int | None:
    """-1 if the lines end with a number, and 0 if they start with one. In `ma 55` it is a tone."""
    pieces = [own for own in map(str.split, lines) if len(own) > 1]
    is_segmented = any(len(own) > 2 for own in pieces)
    for place in (-1, 0):
        numbers = [own[place] for own in pieces if _is_number(own[place])]
        # Segmented Cantonese has the tones 6 to 9 too.
        are_tones = place == -1 and all(
            _TONE.fullmatch(number) or (len(number) == 1 and is_segmented) for number in numbers
        )
        if numbers and 5 * len(numbers) >= 4 * len(lines) - 4 and not are_tones:
            # Tones follow every syllable of a word, and a count follows only the last.
            has_more = any(piece.isdecimal() for own in pieces for piece in own[1:-1])
            return None if has_more else place
    return None


def _is_number(piece: str) -> bool:
    """Also as a numbered list has it: `1.` or `1)`."""
    return looks.is_number(piece.rstrip(".)"))


def split(sheet: Sheet, report: Report) -> Sheet:
    """Split the lines of a sheet of one column into spellings, sounds and numbers."""
    report.facts["cells separated by"] = "spaces"
    lines, numbers = _without_comments(list(map(" ".join, sheet.rows)), sheet.lines, report)
    if header := _header(lines[0] if lines else ""):
        rows = [header, *(_cells_below(header, line) for line in lines[1:])]
    elif (place := _place_of_numbers(looks.sample(lines))) is not None:
        rows = _split_with_numbers(lines, place)
    else:
        rows = _split_at_spellings(lines)
    return Sheet(rows, numbers, " ")


def _without_comments(
    lines: list[str], numbers: list[int], report: Report
) -> tuple[list[str], list[int]]:
    text = "\n".join(lines)
    if not any(sign in text for sign in _COMMENT):
        return lines, numbers
    is_comment = [line.startswith(_COMMENT) and not looks.is_spaced(line[2:]) for line in lines]
    report.account("comment", (n for n, skip in zip(numbers, is_comment, strict=True) if skip))
    return [
        _END_COMMENT.sub("", line) if "#" in line else line
        for line, skip in zip(lines, is_comment, strict=True)
        if not skip
    ], [n for n, skip in zip(numbers, is_comment, strict=True) if not skip]


def _cells_below(header: list[str], line: str) -> list[str]:
    """Wide spaces separate the cells, if there are enough. Otherwise only the sounds have spaces."""
    cells = re.split(r"\s\s+", line.strip())
    if len(cells) == len(header):
        return cells
    keys, pieces = list(map(column_names.key_of, header)), line.split()
    start = next(keys.index(name) for name in column_names.FORM if name in keys)
    stop = start + 1 + max(len(pieces) - len(header), 0)
    return [*pieces[:start], " ".join(pieces[start:stop]), *pieces[stop:]]


def _split_with_numbers(lines: list[str], place: int) -> list[list[str]]:
    """Each line has a number at `place`, and either sounds alone or a spelling and sounds."""
    numbers, texts = [], []
    for line in lines:
        pieces = line.split(None, 1) if place == 0 else line.rsplit(None, 1)
        has_number = len(pieces) == 2 and _is_number(pieces[place])
        numbers.append(pieces.pop(place).rstrip(".)") if has_number else "")
        texts.append(" ".join(pieces))
    has_spellings = _evidence_of_spellings(looks.sample(texts), "")
    rows = _split_at_spellings(texts) if has_spellings else [[text] for text in texts]
    return [
        [number, *row] if place == 0 else [*row, number]
        for number, row in zip(numbers, rows, strict=True)
    ]


def _split_at_spellings(lines: list[str]) -> list[list[str]]:
    """Each line as a spelling, any probabilities, and the sounds."""
    rows = [line.split(None, 1) for line in lines]
    if ")" in "".join(lines):
        for row in rows:
            if row[0][-1] == ")":
                row[0] = _VARIANT.sub("", row[0])
    if any(_PROBABILITIES_FIRST.match(row[-1]) for row in looks.sample(rows)):
        for row in rows:
            if match := _PROBABILITIES_FIRST.match(row[-1]):
                row[-1:] = [*match[1].split(), match[2]]
    return rows
