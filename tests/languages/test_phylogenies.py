"""Support on trees, and distances and trees as phylogenetic programs read them."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpualign as ga
from gpualign.formats.results import taxon_names

from samples import CASES, made_up_words

ODD, MISSING = (CASES / "reported" / name for name in ("odd-names.tsv", "missing-distance.tsv"))
PLAIN = ["K_iche", "Old_Norse", "Dutch_Belgian", "Soya_b", "Arabic_Gulf", "A", "a_2", "L12"]


def distances_of(**languages):
    """Each language has the words of the made-up lexicon of that number, or the words given."""
    rows = {
        name: ["".join(word) for word in made_up_words(12, own)] if isinstance(own, int) else own
        for name, own in languages.items()
    }
    concepts = [f"c{k}" for k in range(len(next(iter(rows.values()))))]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=concepts)
    return ga.language_distances(ga.read_wordlist(table, rows="languages"), scheme="levenshtein")


def supported(tree):
    """The support of each group of leaves."""
    clades = tree.clades(rooted=True)
    return {
        "".join(name for k, name in enumerate(tree.names) if clades[node] >> k & 1): share
        for node, share in tree.support.items()
    }


@pytest.mark.parametrize("method", ["nj", "upgma"])
def test_branches_without_length_have_no_support(method):
    assert distances_of(A=1, B=1, C=1, D=1, E=1).tree(method, bootstrap=10).support == {}
    tree = distances_of(A=1, B=1, C=1, D=2, E=2, F=2).tree(method, bootstrap=10)
    assert supported(tree) == {"ABC": 1, "DEF": 1}


def test_a_split_that_every_unrooted_tree_has_gets_no_support():
    found = distances_of(A=["pata"] * 3, B=["pati"] * 3, C=["mulo"] * 3)
    assert not re.search(r"\)\d", found.tree("nj", bootstrap=10).newick())
    assert supported(found.tree("upgma", bootstrap=10)) == {"AB": 1}


def test_the_order_of_the_languages_is_no_evidence():
    """B is as near to A as to C in every concept."""
    found = distances_of(A=["bata"] * 3, B=["pata"] * 3, C=["pati"] * 3)
    (share,) = found.tree("upgma", bootstrap=200).support.values()
    assert 0.35 < share < 0.65


def test_a_sample_without_evidence_for_a_branch_does_not_count():
    """One concept of five sets A and B apart, and a sample has it with chance 1 - (4/5)^5."""
    same = ["pata"] * 4
    found = distances_of(**{name: [*same, "ki" if name in "AB" else "mu"] for name in "ABCD"})
    for method in ("nj", "upgma"):
        shares = list(found.tree(method, bootstrap=400).support.values())
        assert shares == pytest.approx([1 - 0.8**5] * 2, abs=0.07)


def test_synonyms_count_by_their_mean(run):
    Path("list.tsv").write_text("Language\thand\nA\tpa, mu\nB\tpa\n", "utf-8")
    assert ga.language_distances("list.tsv", scheme="levenshtein").values[0, 1] == 0.5
    assert "A\t0\t0.5" in run("distances", "list.tsv", "--scheme", "levenshtein").stdout


def test_leaving_out_loans_says_when_there_are_none(demo):
    with pytest.warns(ga.InputNotice, match="no word as a loan"):
        ga.language_distances(demo, loans=False)


def test_plain_names_are_the_same_in_the_matrix_and_the_tree(run):
    import dendropy
    from commonnexus import Nexus

    run("distances", ODD, "-o", "x.nex", "--tree", "x.nwk", "--plain-names")
    assert list(Nexus.from_file("x.nex").DISTANCES.get_matrix()) == PLAIN
    tree = dendropy.Tree.get(path="x.nwk", schema="newick", preserve_underscores=True)
    assert sorted(taxon.label for taxon in tree.taxon_namespace) == sorted(PLAIN)
    assert "'" not in Path("x.nex").read_text("utf-8") + Path("x.nwk").read_text("utf-8")


@given(st.lists(st.text("aAõ_2 '#(дǃ", max_size=12), min_size=1, max_size=12))
@pytest.mark.filterwarnings("ignore::gpualign.InputNotice")
def test_simplified_names_stay_distinct(names):
    plain, short = taxon_names.plain(names), taxon_names.for_dst(names)
    assert len({name.casefold() for name in plain}) == len(set(short)) == len(names)
    assert all(re.fullmatch(r"[^\W\d_]\w*", name) for name in plain)
    assert all(re.fullmatch(r"[^\s#]{1,10}", name) for name in short)


def test_lingpy_reads_dst(tmp_path):
    from lingpy.read.phylip import read_dst

    with pytest.warns(ga.InputNotice, match="differ only in case"):
        found = ga.language_distances(ODD)
    with pytest.warns(ga.InputNotice, match="Dutch, Belgian is Dutch_Belg"):
        found.save(tmp_path / "x.dst")
    names, matrix = read_dst(str(tmp_path / "x.dst"))
    assert names == ["K_iche", "Old_Norse", "Dutch_Belg", "Sôya_b", "Arabic_Gul", "A", "a", "12"]
    np.testing.assert_allclose(matrix, found.values, atol=1e-7)


def test_numpy_reads_npy(demo, tmp_path):
    found = ga.language_distances(demo)
    found.save(tmp_path / "x.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "x.npy"), found.values, strict=True)


def test_a_missing_distance_in_nexus_gets_a_notice(run):
    said = run("distances", MISSING, "-o", "x.nex").stderr
    assert "A and B" in said and "--drop-sparse" in said


@pytest.mark.parametrize("more", [[], ["-o", "x.tsv", "--plot", "x.svg"]])
def test_a_tree_that_cannot_be_built_is_refused_before_any_output(run, more):
    result = run("distances", MISSING, "--tree", "x.nwk", *more, status=2)
    assert "--drop-sparse" in result.stderr and not result.stdout and not list(Path().iterdir())
