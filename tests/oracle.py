"""The recurrence as docs/methods.md states it, written plainly and sharing no code with the engine.

An alignment is a start (i, j) and a list of columns, each a kind and the cell that it ends in.
"""

from functools import cache

from gpualign.engine.model.tables import FORBIDDEN

#: In the order that wins a tie, with how many symbols of each word it takes.
KINDS = {"match": (1, 1), "split": (1, 2), "merge": (2, 1), "right": (0, 1), "down": (1, 0)}
NEVER = float("-inf")


def column_score(tables, a, b, kind, i, j, before):
    """Of a column that ends in cell i, j, after one of the kind `before`."""
    edge = tables.boundary
    if kind == "match":
        p, q = a[i - 1], b[j - 1]
        return (
            NEVER
            if edge[p] != edge[q] or tables.match[p, q] <= FORBIDDEN
            else int(tables.match[p, q])
        )
    if kind in ("split", "merge"):
        p, q, r = (
            (a[i - 1], b[j - 2], b[j - 1]) if kind == "split" else (b[j - 1], a[i - 2], a[i - 1])
        )
        rule = tables.expansions
        if (
            rule is None
            or edge[p]
            or edge[q]
            or edge[r]
            or min(rule.half[p, q], rule.half[p, r]) <= FORBIDDEN
        ):
            return NEVER
        return int(
            rule.single[p] + rule.half[p, q] + rule.half[p, r] + min(rule.pair[q], rule.pair[r])
        )

    symbol, other, reached = (b[j - 1], a, i) if kind == "right" else (a[i - 1], b, j)
    at_an_end = reached in (0, len(other))
    if edge[symbol] and not at_an_end and not edge[other[reached - 1]]:
        return NEVER
    if tables.mode == "local" and reached == 0:
        return NEVER  # such a gap lies outside the aligned part
    if tables.mode == "dialign" or (tables.mode == "overlap" and at_an_end):
        return 0
    return int(tables.extend[symbol] if reached == 0 or before == kind else tables.open[symbol])


def _ends(tables, a, b):
    if tables.mode == "local":
        return [(i, j) for i in range(len(a) + 1) for j in range(len(b) + 1)]
    return [(len(a), len(b))]


def _may_start(tables, i, j):
    return tables.mode == "local" or (i, j) == (0, 0)


def brute_force(tables, a, b):
    """The best score and its links, by scoring every alignment. The first found wins a tie."""

    def ending_in(i, j):
        if _may_start(tables, i, j):
            yield []
        for kind, (up, left) in KINDS.items():
            if i >= up and j >= left:
                yield from ([*columns, (kind, i, j)] for columns in ending_in(i - up, j - left))

    def score(columns):
        befores = [None, *(kind for kind, _, _ in columns)]
        return sum(
            column_score(tables, a, b, *column, before)
            for column, before in zip(columns, befores, strict=False)
        )

    best = max((columns for end in _ends(tables, a, b) for columns in ending_in(*end)), key=score)
    return score(best), links_of(best)


def best_alignment(tables, a, b):
    """The same by dynamic programming, for longer words."""

    @cache
    def best(i, j, last):
        """Of those that end in cell i, j with a column of the kind `last`, or None if they are empty."""
        if last is None:
            return (0 if _may_start(tables, i, j) else NEVER), ()
        up, left = KINDS[last]
        if i < up or j < left:
            return NEVER, ()
        options = [(best(i - up, j - left, before), before) for before in (None, *KINDS)]
        scored = [
            (found[0] + column_score(tables, a, b, last, i, j, before), found[1])
            for found, before in options
        ]
        score, columns = max(scored, key=lambda option: option[0])
        return score, (*columns, (last, i, j))

    for i in range(len(a) + 1):  # in order, so that it never recurses deeply
        for j in range(len(b) + 1):
            for last in KINDS:
                best(i, j, last)
    score, columns = max(
        (best(*end, last) for end in _ends(tables, a, b) for last in (None, *KINDS)),
        key=lambda o: o[0],
    )
    return score, links_of(columns)


def links_of(columns):
    links = []
    for kind, i, j in columns:
        links += {"split": [(i - 1, j - 2)], "merge": [(i - 2, j - 1)]}.get(kind, [])
        links += [] if kind in ("right", "down") else [(i - 1, j - 1)]
    return links
