"""Neighbour joining and midpoint rooting, against published values, DendroPy and scikit-bio."""

import io

import dendropy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

import gpualign as ga
from gpualign.languages import neighbour_joining
from gpualign.languages.trees import build_tree


def tree_of(matrix):
    return build_tree([f"L{k}" for k in range(len(matrix))], matrix, "nj")


def branches(tree):
    """The length of each branch of the unrooted tree, by the leaves on one side of it."""
    found = {}
    for clade, length in zip(tree.clades(rooted=False)[:-1], tree.lengths, strict=False):
        found[clade] = found.get(clade, 0) + length
    return found


def depths(tree):
    """For each child of the root, the distance from the root to the farthest leaf under it."""
    below = []
    for children, length in zip(tree.children, tree.lengths, strict=True):
        below.append(length + max((below[child] for child in children), default=0))
    return sorted(below[child] for child in tree.children[-1])


@st.composite
def matrices_with_ties(draw):
    """Few distinct values, with no regard for the triangle inequality: so negative branches too."""
    pairs = (count := draw(st.integers(3, 14))) * (count - 1) // 2
    steps = draw(st.lists(st.integers(0, 4), min_size=pairs, max_size=pairs))
    return squareform(np.array(steps) / draw(st.sampled_from([1, 4, 7, 10])))


def test_the_example_of_saitou_and_nei():
    """Table 1 of their paper of 1987, as the manual of the R package ape gives it."""
    table = "7 8 11 13 16 13 17 5 8 10 13 10 14 5 7 10 7 11 8 11 8 12 5 6 10 9 13 8"
    matrix = squareform(np.array(table.split(), float))
    found = branches(tree_of(matrix))
    # The distances fit a tree exactly, so the branches between two leaves add up to their distance.
    for a, b in zip(*np.triu_indices(8, 1), strict=True):
        between = [length for clade, length in found.items() if (clade >> a ^ clade >> b) & 1]
        assert sum(between) == pytest.approx(matrix[a, b])


@pytest.mark.parametrize("count", [3, 4, 5, 12, 60])
def test_branches_equal_dendropys(count):
    matrix = squareform(np.random.default_rng(count).random(count * (count - 1) // 2))
    lines = [["", *range(count)], *([k, *row] for k, row in enumerate(matrix.tolist()))]
    text = io.StringIO("\n".join(",".join(map(str, line)) for line in lines))
    expected = {}
    for node in dendropy.PhylogeneticDistanceMatrix.from_csv(text).nj_tree():
        if node.parent_node:
            clade = sum(1 << int(leaf.taxon.label) for leaf in node.leaf_iter())
            clade ^= (1 << count) - 1 if clade & 1 else 0
            expected[clade] = expected.get(clade, 0) + node.edge_length
    without_negatives = {clade: max(0, length) for clade, length in expected.items()}
    assert branches(tree_of(matrix)) == pytest.approx(without_negatives)


def assert_equals_scikit_bio(matrix):
    from skbio import DistanceMatrix
    from skbio.tree import nj

    expected = nj(DistanceMatrix(matrix)).root_at_midpoint()
    tree = tree_of(matrix)
    stack = [(len(tree.children) - 1, expected)]
    while stack:
        node, other = stack.pop()
        assert tree.lengths[node] == pytest.approx(other.length or 0, abs=1e-12)
        assert other.children or node == int(other.name)
        stack += zip(tree.children[node], other.children, strict=True)


@given(matrices_with_ties())
def test_ties_and_the_root_fall_as_in_scikit_bio(matrix):
    # Whole numbers keep the arithmetic exact, whichever compiler built scikit-bio.
    assert_equals_scikit_bio(np.ceil(matrix * 4))


def test_a_large_tree_of_real_languages_equals_scikit_bios(data, opencl):
    with pytest.warns(ga.InputNotice):
        lists = ga.read_wordlist(data / "asjp" / "lists.txt")
        lists = lists.select(languages=lists.languages[:600], concepts="asjp40")
        found = ga.language_distances(lists, scheme="levenshtein", **opencl).drop_sparse()
    assert_equals_scikit_bio(np.round(found.values * 1024))


@given(matrices_with_ties())
def test_bounds_change_no_choice(matrix):
    expected = neighbour_joining.join_neighbours(matrix)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbour_joining, "_FEW", 3)
        assert neighbour_joining.join_neighbours(matrix) == expected


def test_a_large_tree_with_identical_languages_equals_scikit_bios():
    traits = np.random.default_rng(0).integers(2, size=(300, 8))
    assert_equals_scikit_bio(squareform(pdist(traits, "cityblock")))


@given(matrices_with_ties())
def test_the_root_is_halfway_between_the_farthest_leaves(matrix):
    before = matrix.copy()
    tree = tree_of(matrix)
    assert depths(tree)[-1] == pytest.approx(depths(tree)[-2])
    assert min(tree.lengths) >= 0 and sorted(tree.leaf_order()) == list(range(len(matrix)))
    assert all(child < node for node, below in enumerate(tree.children) for child in below)
    assert np.array_equal(matrix, before)


@pytest.mark.parametrize("count", range(3, 12))
@pytest.mark.parametrize("distance", [0, 0.3])
def test_equal_distances_give_a_star(count, distance):
    """Rounding can put the midpoint just beyond the top of the unrooted tree."""
    tree = tree_of(distance * (1 - np.eye(count)))
    assert tree.lengths[:count] == pytest.approx([distance / 2] * count)
    assert sum(tree.lengths[count:]) == pytest.approx(0)


def test_a_tree_can_be_deeper_than_pythons_recursion_limit():
    places = np.arange(2500.0)
    tree = tree_of(abs(places - places[:, None]))
    assert depths(tree)[-2:] == pytest.approx([1249.5] * 2) and tree.newick().count("L") == 2500
