"""espeak puts a word from another language between two flags, as in `(en)wiːk(fr)`."""

import re

#: espeak's codes for its more widely used voices.
_CODES = frozenset(
    "af am ar az bg bn bs ca cmn cs cy da de el en eo es et eu fa fi fr ga gd gu he hi hr hu hy id is "
    "it ja ka kk kn ko ku ky la lt lv mk ml mr ms mt my nb ne nl or pa pl pt ro ru si sk sl sq sr sv "
    "sw ta te th tr tt uk ur uz vi yue".split()
)
_FLAG = r"\(([a-z]{2,3})(?:-[a-z0-9]+)*\)"
_BETWEEN_FLAGS = re.compile(rf"{_FLAG}([^()]+){_FLAG}")
#: Every text that has flags has this in it.
HINT = "(en"


def without_flags(text: str) -> str:
    """Brackets also enclose optional sounds, so only two codes, one of them English, count as flags."""

    def unflagged(match: re.Match[str]) -> str:
        codes = {match[1], match[3]}
        return match[2] if len(codes) == 2 and "en" in codes and codes <= _CODES else match[0]

    return _BETWEEN_FLAGS.sub(unflagged, text)
