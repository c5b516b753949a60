"""Files that go out, read back by other people's readers."""

import csv
import sys

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import pdist, squareform

import gpualign as ga
from gpualign._util.outputs import replacing
from gpualign._util.report import Hints
from gpualign.formats.source import Source
from gpualign.formats.tables import sheets

NAMES = ["Xi'an", "Arabic (Gulf)", "Dutch, Belgian", "Võro", "=x", "Arabic_Gulf", "$a$ [b];"]


@pytest.fixture
def distances():
    values = squareform(pdist(np.random.default_rng(0).random((len(NAMES), 4))))
    return ga.LanguageDistances(NAMES, values, np.ones(values.shape, int), "gpualign [test]")


@pytest.mark.parametrize(("name", "delimiter"), [("d.tsv", "\t"), ("d.csv", ",")])
def test_delimited_matrices(distances, tmp_path, name, delimiter):
    distances.save(tmp_path / name)
    with (tmp_path / name).open(encoding="utf-8-sig") as file:
        (_, *header), *rows = csv.reader(file, delimiter=delimiter)
    assert header == [row[0] for row in rows] == [name.replace("=x", "'=x") for name in NAMES]
    assert np.allclose([list(map(float, row[1:])) for row in rows], distances.values, rtol=1e-6)


def test_xlsx_holds_text_and_numbers(distances, tmp_path):
    distances.save(tmp_path / "d.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "d.xlsx").active.rows
    assert [(cell.value, cell.data_type) for cell in header[1:]] == [(name, "s") for name in NAMES]
    assert np.allclose([[cell.value for cell in row[1:]] for row in rows], distances.values)


def test_nexus(distances, tmp_path):
    from commonnexus import Nexus

    distances.values[0, 1] = distances.values[1, 0] = np.nan
    with pytest.warns(ga.InputNotice, match="drop.sparse"):
        distances.save(tmp_path / "d.nex")
    matrix = Nexus.from_file(tmp_path / "d.nex").DISTANCES.get_matrix()
    assert list(matrix) == NAMES
    found = [
        [np.nan if value is None else float(value) for value in row.values()]
        for row in matrix.values()
    ]
    assert np.allclose(found, distances.values, atol=1e-7, equal_nan=True)


def test_phylip(distances, tmp_path):
    from skbio import DistanceMatrix

    distances.save(tmp_path / "d.phy")
    found = DistanceMatrix.read(tmp_path / "d.phy", format="phylip_dm")
    assert found.ids[:4] == ("Xi_an", "Arabic_Gulf", "Dutch_Belgian", "Võro") and len(
        set(found.ids)
    ) == len(NAMES)
    assert np.allclose(found.data, distances.values, atol=1e-7)

    before = (tmp_path / "d.phy").read_bytes()
    distances.values[0, 3] = np.nan
    with pytest.raises(ga.InputError, match=r"Xi'an and Võro.*drop.sparse"):
        distances.save(tmp_path / "d.phy")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


def path_lengths(tree):
    import dendropy

    read = dendropy.Tree.get(data=tree.newick(), schema="newick")
    between, taxa = (
        read.phylogenetic_distance_matrix(),
        {taxon.label: taxon for taxon in read.taxon_namespace},
    )
    return np.array([[between(taxa[a], taxa[b]) for b in tree.names] for a in tree.names])


def test_trees_in_newick(distances):
    ultrametric = squareform(cophenet(linkage(squareform(distances.values), "average")))
    assert np.allclose(path_lengths(distances.tree("upgma")), ultrametric, rtol=1e-5)
    stems = np.arange(len(NAMES)) / 7
    additive = (ultrametric + stems + stems[:, None]) * (1 - np.eye(len(NAMES)))
    tree = ga.LanguageDistances(NAMES, additive, distances.shared).tree("nj")
    assert np.allclose(path_lengths(tree), additive, rtol=1e-5)


@pytest.mark.parametrize("method", ["nj", "upgma"])
@pytest.mark.parametrize("count", [2, 3, 1200])
def test_trees_of_any_depth(method, count):
    steps = np.arange(count, dtype=float)
    values = np.maximum(steps, steps[:, None]) * (1 - np.eye(count))
    for scale in (1, 0):
        tree = ga.LanguageDistances([f"L{k}" for k in range(count)], values * scale, values).tree(
            method
        )
        assert sorted(tree.leaf_order()) == list(range(count)) and tree.newick().count("L") == count


def test_newick_at_ten_thousand_leaves():
    count = 10_000
    assert sys.getrecursionlimit() < count
    children = [()] * count + [(0, 1)] + [(count + k, k + 2) for k in range(count - 2)]
    text = ga.Tree([f"L{k}" for k in range(count)], children, [1 / 3] * len(children)).newick()
    assert text.startswith("(" * (count - 1) + "L0:0.333333,L1:0.333333):")


@pytest.mark.parametrize(
    ("extension", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_pictures(distances, tmp_path, extension, start):
    distances.tree().save(tmp_path / f"tree.{extension}")
    distances.values[0, 1] = distances.values[1, 0] = np.nan
    distances.plot(tmp_path / f"map.{extension}")
    for file in tmp_path.iterdir():
        assert file.read_bytes().startswith(start) and b"gpualign" in file.read_bytes()
        assert extension != "svg" or "$a$ [b];" in file.read_text("utf-8")


cells = st.text("ab=+-@'\",; ʃ1", min_size=1, max_size=5).map(str.strip).filter(bool)


@given(
    st.lists(st.tuples(cells, cells), min_size=1, max_size=4),
    st.sampled_from([".tsv", ".csv", ".xlsx"]),
)
def test_text_stays_text_and_reads_back_the_same(tmp_path, rows, extension):
    path = tmp_path / f"table{extension}"
    sheets.write_table(path, {"a": [a for a, _ in rows], "b": [b for _, b in rows]})
    read = Source(path, Hints(), "words").sheet.rows[1:]
    assert [tuple(sheets.texts_of(row)) for row in read] == rows
    assert extension == ".xlsx" or not any(cell[0] in "=+-@" for row in read for cell in row)


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (tmp_path / "out").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "out") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
