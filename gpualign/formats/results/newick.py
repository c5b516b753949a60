"""Trees in Newick."""

from collections.abc import Mapping, Sequence


def text(
    labels: Sequence[str],
    children: Sequence[tuple[int, ...]],
    lengths: Sequence[float],
    support: Mapping[int, float],
) -> str:
    """`labels` are the leaves' names, quoted where they need it."""
    root = len(children) - 1
    pieces: list[str] = []
    stack: list[int | str] = [root]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            pieces.append(node)
            continue
        branch = ";" if node == root else f":{lengths[node]:.6g}"
        if not children[node]:
            pieces.append(labels[node] + branch)
            continue
        stack.append(f"){round(100 * support[node]) if node in support else ''}{branch}")
        for child in reversed(children[node]):
            stack += [child, ","]
        stack[-1] = "("
    return "".join(pieces)
