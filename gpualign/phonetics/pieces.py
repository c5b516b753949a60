"""Finds the distinct ones among millions of short substrings, without making a string of each."""

import sys

import numpy as np

from gpualign._util.ragged import Array, Ragged, looked_up, numbered, numbered_lists, offsets_of
from gpualign.phonetics.characters import OUTER_SIGNS, trim

#: Follows each word where many are joined into one text.
END = "\0"
_PACKED = 3  # code points, of 21 bits each, that fit one number
_IN_BULK = 4000  # characters
_SPACES = [point for point in range(0x3001) if chr(point).isspace()]


def points_of(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def trimmed(words: list[str], text: str) -> list[str]:
    """Apply `trim` to the words that need it. `text` is all of them, with END after each."""
    if len(text) < _IN_BULK:
        return list(map(trim, words))
    points = points_of(text)
    ends = np.flatnonzero(points == 0)
    if len(ends) != len(words):  # a word holds END
        return list(map(trim, words))
    is_sign = np.zeros(sys.maxunicode + 1, bool)
    is_sign[points_of(OUTER_SIGNS)] = True
    needs_it = is_sign[points[np.append(0, ends[:-1] + 1)]] | is_sign[points[ends - 1]]
    words = words.copy()
    for k in np.flatnonzero(needs_it).tolist():
        words[k] = trim(words[k])
    return words


def numbered_pieces(
    text: str, points: Array, starts: Array, stops: Array
) -> tuple[list[str], Array]:
    """The distinct substrings `text[start:stop]`, in any order, and the index of each among them.

    `points` are the text's code points. A character must follow the last substring, and no substring
    may contain END.
    """
    lengths = stops - starts
    index = points[starts].astype(np.int32) * (lengths > 0)
    single = np.flatnonzero(np.bincount(index[lengths <= 1]))
    pieces = [chr(point).strip(END) for point in single.tolist()]
    table = np.zeros(int(index.max(initial=0)) + 1, np.int32)
    table[single] = np.arange(len(single))
    index = table[index]

    longer = np.flatnonzero(lengths > 1)
    short, long = longer[lengths[longer] <= _PACKED], longer[lengths[longer] > _PACKED]
    keys = np.zeros(len(short), np.int64)
    for k in range(_PACKED):
        keys = keys << 21 | points[starts[short] + k] * (k < lengths[short])
    distinct = np.unique(keys)
    index[short] = len(pieces) + np.searchsorted(distinct, keys)
    pieces += [
        "".join(chr(key >> shift & 0x1FFFFF) for shift in (42, 21, 0)).strip(END)
        for key in distinct.tolist()
    ]

    others, own = numbered(
        [text[i:j] for i, j in zip(starts[long].tolist(), stops[long].tolist(), strict=True)]
    )
    index[long] = len(pieces) + own
    return pieces + others, index


def split_all(texts: list[str]) -> tuple[list[str], Ragged]:
    """The distinct pieces between spaces, and each text as indices of those."""
    text = " ".join(texts) + " "
    if len(text) < _IN_BULK or END in text:
        return numbered_lists(list(map(str.split, texts)))
    points = points_of(text)
    is_space = np.zeros(int(points.max()) + 1, bool)
    is_space[[point for point in _SPACES if point < len(is_space)]] = True
    edges = np.flatnonzero(np.diff(looked_up(is_space, points), prepend=True))
    starts, stops = edges[::2].copy(), edges[1::2]
    pieces, index = numbered_pieces(text, points, starts, stops)
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    return pieces, Ragged(index, np.searchsorted(starts, offsets_of(lengths + 1)))
