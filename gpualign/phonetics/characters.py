"""One spelling for each character that has several, and what kind of character each is."""

import unicodedata

TIE = "\u0361"
STRESS = "ˈˌ'"
MORPHEME_MARKS = "+_#◦‿‖"
HYPHENS = "-‐‑–"
TONE_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
TONE_LETTERS = "˩˨˧˦˥"
TONE_SIGNS = TONE_DIGITS + TONE_LETTERS
TONE_MARKS = "\u0300\u0301\u0302\u0304\u030b\u030c\u030f\u1dc4\u1dc5\u1dc6\u1dc7\u1dc8\u1dc9ꜛꜜ"
NASAL_PREFIXES = "ᵐⁿᵑᶬᶮᶯᶰ"
MISSING_WORDS = frozenset(["", "?", "-", "–", "—", "Ø", "∅", "XXX"])

#: Combining marks (except the tie bar) and modifier letters, as ranges of a character class.
MARK_RANGES = (
    "\u0300-\u0360\u0362-\u036f\u1ab0-\u1aff\u1dc0-\u1dff"
    "ʰ-\u02c7\u02c9-\u02cb\u02cd-\u02d6\u02d8-ˤ\u02ec\u02ed\u02f0-\u02ff\u1d43-\u1d61\u1d9b-\u1dbfᵸⁱⁿꜛꜜ"
)

_INVISIBLE = "\u00ad\u034f\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_NOTATION = "()[]↗↘"
_SPACES = "\t\n\r\x0b\x0c\x85\u00a0\u1680\u2028\u2029\u202f\u205f\u3000"
_SPACES += "".join(map(chr, range(0x2000, 0x200B)))
_AFFRICATES = {
    "ʦ": "ts",
    "ʣ": "dz",
    "ʧ": "tʃ",
    "ʤ": "dʒ",
    "ʨ": "tɕ",
    "ʥ": "dʑ",
    "ꭧ": "ʈʂ",
    "ꭦ": "ɖʐ",
}
_SAME: dict[str, str] = {
    **dict.fromkeys(_INVISIBLE + _NOTATION, ""),
    **dict.fromkeys(_SPACES, " "),
    **{ligature: TIE.join(pair) for ligature, pair in _AFFRICATES.items()},
    **dict(zip("0123456789₀₁₂₃₄₅₆₇₈₉", TONE_DIGITS * 2, strict=True)),
    # Tone letters with the stem on the left, and the dotted ones for neutral tones.
    **dict(zip("꜖꜕꜔꜓꜒꜌꜋꜊꜉꜈꜑꜐꜏꜎꜍", TONE_LETTERS * 3, strict=True)),
    **dict(zip("ᵻᵿ", "ɨʉ", strict=True)),
    **dict(zip("ɡǝε:꞉!’´ˁʸ·", "gəɛːːǃ''ˤʲˑ", strict=True)),
    "\u035c": TIE,
    "\u030d": "\u0329",
    "\u0311": "\u032f",
    "\u030a": "\u0325",
    "ɚ": "ə˞",
    "ɝ": "ɜ˞",
}
_TRANSLATION = str.maketrans(_SAME)

# Here the mark makes another letter: the caron is not a tone, and ç is not a kind of c.
_LETTERS = {"c\u0327": "ç", "s\u030c": "ʃ", "z\u030c": "ʒ", "c\u030c": f"t{TIE}ʃ"}
_LETTERS |= dict.fromkeys(("j\u030c", "ʒ\u030c"), f"d{TIE}ʒ")


def normalise(text: str) -> str:
    """Decomposed, without brackets or invisible characters, and with one form for each sign."""
    text = unicodedata.normalize("NFD", text).translate(_TRANSLATION)
    if "\u0327" in text or "\u030c" in text:
        for decomposed, letter in _LETTERS.items():
            text = text.replace(decomposed, letter)
    return text


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


_BLANK = " " + _SPACES + _INVISIBLE


def trim(word: str) -> str:
    """A word without what encloses it. A sign for a missing word gives the empty string."""
    word = word.strip(_BLANK).lstrip("*")
    if len(word) > 1 and word[0] + word[-1] in ("//", "[]"):
        word = word[1:-1].strip(_BLANK).lstrip("*")
    return "" if word in MISSING_WORDS else word


#: `trim` changes only a word that starts or ends with one of these.
OUTER_SIGNS = _BLANK + "*/[" + "".join(sorted({sign[:1] for sign in MISSING_WORDS}))


def clusters(text: str) -> list[str]:
    """Each character with the combining marks after it."""
    found: list[str] = []
    for character in text:
        if found and unicodedata.combining(character):
            found[-1] += character
        else:
            found.append(character)
    return found
