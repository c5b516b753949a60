"""Lexicons whose columns are separated by spaces: CMUdict, Kaldi's, and older ones of the MFA."""

import re
from collections.abc import Sequence

from gpualign._util.report import Report
from gpualign._util.textfiles import Sheet
from gpualign.formats.tables import looks

_COMMENT = (";;;", "# ")
_OTHER_SCRIPT = re.compile("[\u0400-\u1cff\u3040-\u9fff\uac00-\ud7af]")
_TONE = re.compile(r"[0-5]{1,3}")
_NUMBERS_FIRST = re.compile(r"((?:\d+\.\d+\s+)+)(.*)")
#: CMUdict numbers a word's further pronunciations, and may put a comment after the last phone.
_VARIANT, _END_COMMENT = re.compile(r"(?<=.)\(\d+\)$"), re.compile(r"(?<=[A-Z0-9])\s+#.*")


def evidence_in(lines: Sequence[str], suffix: str) -> str | None:
    """What shows that these lines are not simply words, with spaces between their segments."""
    lines = [line.strip() for line in lines if not line.startswith(_COMMENT)]
    split = [line.split() for line in lines]
    if not lines or 5 * sum(len(pieces) > 1 for pieces in split) < 4 * len(lines):
        return None
    if _count_column(split) is not None:
        return "a word and a count on each line"
    firsts = [pieces[0] for pieces in split]
    rests = [" ".join(pieces[1:]) for pieces in split]
    spelt = looks.share(_is_spelling, firsts)
    set_off = looks.share(lambda line: re.match(r"\S+\s\s+\S+(\s\S+)*$", line), lines) > 0.8
    if looks.share(looks.is_spaced, rests) >= 0.6 and spelt >= 0.5:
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


def _count_column(split: Sequence[Sequence[str]]) -> int | None:
    """In `ma 55`, the number may be a tone."""
    pairs = [pieces for pieces in split if len(pieces) == 2]
    for k in (1, 0):
        numbers = [pieces[k] for pieces in pairs if looks.is_number(pieces[k])]
        are_tones = k == 1 and all(map(_TONE.fullmatch, numbers))
        if 5 * len(numbers) >= 4 * len(split) - 4 and numbers and not are_tones:
            return k
    return None


def split(sheet: Sheet, report: Report) -> Sheet:
    """The lines of a sheet of one column, as a spelling, any probabilities, and the sounds."""
    report.facts["cells separated by"] = "spaces"
    lines = list(map(" ".join, sheet.rows))
    text, numbers = "\n".join(lines), sheet.lines
    if any(sign in text for sign in _COMMENT):
        is_comment = [line.startswith(_COMMENT) and not looks.is_spaced(line[2:]) for line in lines]
        report.account("comment", (n for n, skip in zip(numbers, is_comment, strict=True) if skip))
        numbers = [n for n, skip in zip(numbers, is_comment, strict=True) if not skip]
        lines = [
            _END_COMMENT.sub("", line) if "#" in line else line
            for line, skip in zip(lines, is_comment, strict=True)
            if not skip
        ]
    rows = [line.split(None, 1) for line in lines]
    if ")" in text:
        for row in rows:
            if row[0][-1] == ")":
                row[0] = _VARIANT.sub("", row[0])
    if any(_NUMBERS_FIRST.match(row[-1]) for row in looks.sample(rows)):
        for row in rows:
            if match := _NUMBERS_FIRST.match(row[-1]):
                row[-1:] = [*match[1].split(), match[2]]
    return Sheet(rows, numbers, " ")
