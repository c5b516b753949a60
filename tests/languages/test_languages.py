"""Distances between languages against the same reduction of a plain matrix."""

import random
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

import gpualign as ga
from gpualign.engine.launch import plan
from gpualign.engine.model import language_sums, same_concept
from gpualign.engine.numpy import backend as numpy_backend

from samples import made_up_words

quiet = pytest.mark.filterwarnings("ignore::gpualign.InputNotice")


@pytest.fixture(scope="module")
def words():
    rng = random.Random(0)
    cells = [
        (f"L{a}", f"c{c}")
        for a in range(9)
        for c in range(6)
        for _ in range(rng.choice([0, 1, 1, 1, 2, 3]))
    ]
    rng.shuffle(cells)
    rows = [
        (*cell, word, rng.random() < 0.1)
        for cell, word in zip(cells, made_up_words(len(cells)), strict=True)
    ]
    rows += [("L1", "c0", "?", False), ("Empty", "c0", "?", False), ("Lone", "c7", "p a", False)]
    return ga.read_wordlist(pd.DataFrame(rows, columns=["DOCULECT", "CONCEPT", "TOKENS", "LOAN"]))


def plainly(words, matrix, synonyms="closest", min_shared=1, loans=True, chance_corrected=False):
    cells = [{} for _ in words.languages]
    for row in np.flatnonzero(~np.isnan(matrix.diagonal()) & (loans | ~words.loans)):
        cells[words.language_of[row]].setdefault(words.concept_of[row], []).append(row)
    join = np.min if synonyms == "closest" else np.mean
    found = np.full((len(cells),) * 2, np.nan)
    for (i, a), (j, b) in product(enumerate(cells), repeat=2):
        shared = a.keys() & b.keys()
        if i == j and shared:
            found[i, j] = 0
        elif len(shared) >= max(min_shared, 1 + chance_corrected):
            terms = {
                (c, d): join(matrix[np.ix_(a[c], b[d])].astype(float))
                for c in shared
                for d in shared
            }
            found[i, j] = np.mean([terms[c, c] for c in shared])
            found[i, j] /= (
                np.mean([term for (c, d), term in terms.items() if c != d])
                if chance_corrected
                else 1
            )
    return found


@pytest.mark.parametrize("synonyms", ["closest", "mean"])
@pytest.mark.parametrize(
    "options", [{}, {"min_shared": 4, "loans": False}, {"chance_corrected": True}], ids=str
)
def test_equals_a_plain_reduction_however_it_is_cut(words, where, synonyms, options, monkeypatch):
    options = options | {"synonyms": synonyms}
    expected = ga.language_distances(words, backend="numpy", **options).values
    np.testing.assert_allclose(
        expected, plainly(words, ga.cdist(words, words), **options), atol=1e-6
    )
    np.testing.assert_array_equal(ga.language_distances(words, **options, **where).values, expected)

    monkeypatch.setattr(same_concept, "_GRID_FROM_WORDS", 0)
    monkeypatch.setattr(language_sums, "MOST_SUMS", 50)
    monkeypatch.setattr(numpy_backend, "_BAND_PAIRS", 100)
    monkeypatch.setattr(
        plan.Plan,
        "make",
        lambda limits, strategy: plan.Plan(limits, strategy, 6000, 9000, 200_000, 10**6),
    )
    np.testing.assert_array_equal(ga.language_distances(words, **options, **where).values, expected)


def test_the_aliner_papers_languages():
    table = pd.DataFrame(
        [["baqa", None, "anax"], ["haqa", "dodo", "anar"], ["abut", "suli", "oan"]],
        list("ABC"),
        list("xyz"),
    )
    found = ga.language_distances(table, scheme="aliner")
    assert found.values[np.triu_indices(3, 1)] == pytest.approx(
        [0.35, 0.3869697, 0.5479798], abs=1e-7
    )
    assert found.shared.tolist() == [[2, 2, 2], [2, 3, 3], [2, 3, 3]]


def test_sparse_languages(words):
    found = ga.language_distances(words)
    with pytest.raises(ga.InputError, match="drop_sparse"):
        found.tree()
    with pytest.warns(ga.InputNotice, match="2 languages.*Empty, Lone"):
        dense = found.drop_sparse()
    assert dense.names == found.names[:9] and len(dense.tree(bootstrap=3).support) == 7


def test_bootstrap_supports_the_families(demo):
    found = ga.language_distances(demo)
    for method in ("nj", "upgma"):
        tree = found.tree(method, bootstrap=40, seed=1)
        assert re.search(
            r"\((Finnish|Estonian):[\d.]+,(Finnish|Estonian):[\d.]+\)100:", tree.newick()
        )
        assert min(tree.support.values()) < 0.95
        assert (
            tree.support
            == found.tree(method, bootstrap=40, seed=1).support
            != found.tree(method, bootstrap=40).support
        )


@quiet
@pytest.mark.parametrize("chance_corrected", [False, True])
def test_ldn_and_ldnd_equal_rapidfuzz_on_asjp(asjp_sample, opencl, chance_corrected):
    from rapidfuzz import process
    from rapidfuzz.distance import Levenshtein

    def segments(form):
        found = []
        for sign in form.replace(" ", ""):
            count = {"*": 1, '"': 1, "~": 2, "$": 3}.get(sign, 0)
            found[len(found) - count :] = ["".join(found[len(found) - count :]) + sign]
        return found

    cut = list(map(segments, asjp_sample.forms))
    matrix = process.cdist(cut, cut, scorer=Levenshtein.normalized_distance)
    options = {"synonyms": "mean", "loans": False, "chance_corrected": chance_corrected}
    found = ga.language_distances(asjp_sample, scheme="levenshtein", **options, **opencl)
    np.testing.assert_allclose(found.values, plainly(asjp_sample, matrix, **options), atol=1e-6)


@pytest.fixture(scope="module")
def asjp_sample(data):
    words = ga.read_wordlist(data / "asjp" / "lists.txt")
    return words.select(languages=words.languages[::400], concepts="asjp40")
