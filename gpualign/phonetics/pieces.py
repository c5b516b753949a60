"""Numbers millions of short pieces of text without making a Python string of each."""

import numpy as np

from gpualign.ragged import Array, numbered

END = "\0"
_PACKED = 3  # code points, of 21 bits each, that fit one number


def points_of(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def numbered_pieces(
    text: str, points: Array, starts: Array, stops: Array
) -> tuple[list[str], Array]:
    """As `numbered` of each `text[start:stop]`, but in any order. `points` are the text's, and end in END."""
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


def numbered_tokens(text: str, count: int) -> tuple[list[str], Array] | None:
    """Of `count` tokens that each end in END. None if END is in some of them too."""
    points = points_of(text)
    stops = np.flatnonzero(points == 0)
    return (
        numbered_pieces(text, points, np.append(0, stops[:-1] + 1), stops)
        if len(stops) == count
        else None
    )
