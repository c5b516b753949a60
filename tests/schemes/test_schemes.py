"""Each scheme against published values and other programs, and scheme files."""

import csv
import json
import pickle

import numpy as np
import pytest

import gpualign as ga

from samples import CASES, IPA_SCHEMES, MODES, made_up_words

quiet = pytest.mark.filterwarnings("ignore::gpualign.InputNotice")


def test_worked_values_of_sca(where):
    found = ga.align("t ɔ x t ə r", "d ɔː t ə r", **where)
    assert (found.score, found.distance) == (50.9, pytest.approx(0.1299145, abs=1e-7))
    assert found.rows[1] == ("d", "ɔː", "-", "t", "ə", "r")
    tonal = ga.align("z i t ³", "ʐ ʅ ⁵¹ tʰ ou ¹", **where)
    assert [" ".join(row) for row in tonal.rows] == ["z i t ³ - - -", "ʐ ʅ - ⁵¹ tʰ ou ¹"]


@pytest.mark.parametrize(
    ("a", "b", "values", "distance"),
    [
        ("kərampu", "ləməntuŋ", [], 0.4864198),
        ("kərampu", "ləməntuŋ", [5, 10], 0.4567901),
        ("kərampu", "ləməntuŋ", [61, 92, 51, 26, 54, 38, 20, 40, 31, 38, 66, 72, 60], 0.5604938),
        ("dinnira", "diŋŋira", [], 0.1081081),
    ],
)
def test_values_from_the_aliner_paper(where, a, b, values, distance):
    scheme = ga.load_scheme(
        "aliner", **dict(zip(ga.load_scheme("aliner").parameters, values, strict=False))
    )
    assert ga.paired([a], [b], scheme=scheme, **where)[0] == pytest.approx(distance, abs=1e-7)


def test_column_scores_from_the_aliner_paper():
    found = ga.align("watu", "dat", scheme="aliner")
    by_column = dict(zip(zip(*found.rows, strict=True), found.column_scores, strict=True))
    assert (found.score, by_column["a", "a"], by_column["t", "t"]) == (50, 15, 35)


def test_aliner_reproduces_the_r_package(data):
    with (data / "aliner" / "scores.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    names = ga.load_scheme("aliner").parameters
    found = [
        ga.align(
            r["a"], r["b"], scheme="aliner", backend="numpy", **{k: float(r[k]) for k in names}
        )
        for r in rows
    ]
    assert len(rows) == 2000
    assert [one.score for one in found] == [float(row["score"]) for row in rows]
    assert [one.distance for one in found] == pytest.approx(
        [float(row["distance"]) for row in rows], abs=1e-7
    )


def test_aliner_reports_other_characters_and_takes_codes_for_them():
    with pytest.warns(ga.InputNotice, match="U\\+0261"):
        assert ga.align("ɡata", "gata", scheme="aliner").distance > 0
    assert ga.align("ɡaːta", "gata", scheme="aliner", mapping={"ɡ": "g", "ː": "H"}).score == 99
    with pytest.raises(ga.InputError, match="ALINE codes"):
        ga.align("a", "a", scheme="aliner", mapping={"ɡ": "ɣ"})


@pytest.mark.parametrize(
    ("a", "b", "settings", "score"),
    [
        ("p", "b", {}, 35 - 10),
        ("t", "s", {}, 35 - 50 * 0.2),
        ("k", "qʰ", {"place": 10.5}, 35 - 1.05 - 5),
        ("i", "uː", {}, 35 - 20 - 5 - 5 - 1),
        ("w", "m", {}, 35 - 10 - 50 * 0.6 - 10),  # by its nearer place
        ("⁵⁵", "¹¹", {}, 35 - 20 - 5),
        ("⁵⁵", "a", {}, -20),
        ("pa+ta", "pata", {}, 100),
        ("ʃ", "sx", {"match": 0}, 45 - 4 - 6),
        ("e", "iɑ", {}, 45 - 2.5 - 7.5 - 10 - 10),
        ("t", "td", {"match": 5}, 5 - 10),  # no expansion with a part that is the same
    ],
)
def test_aline_by_hand(a, b, settings, score):
    assert ga.align(a, b, scheme="aline", mode="global", **settings).score == pytest.approx(score)


def test_an_expansion_shows_as_in_aline():
    found = ga.align(
        "patʃa", "pat.ja", scheme="aline", match=15, expansion=70, vowel=0, mode="global"
    )
    assert found.rows == (("p", "a", "tʃ", "<", "a"), ("p", "a", "t", "j", "a"))
    assert found.links == ((0, 0), (1, 1), (2, 2), (2, 3), (3, 4))


@quiet
def test_sca_equals_lingpy_on_bdpa(bdpa_pairs):
    from lingpy import Pairwise

    a, b = zip(*(pair.words for pair in bdpa_pairs), strict=True)
    peer = Pairwise([(" ".join(one), " ".join(other)) for one, other in zip(a, b, strict=True)])
    peer.align()
    found = ga.align_pairs(a, b, secondary="all")
    assert (
        np.isclose(found.scores, [score for _, _, score in peer.alignments], atol=1e-3).mean()
        >= 0.98
    )
    assert ga.evaluate(found, bdpa_pairs).perfect >= 0.906


@pytest.mark.parametrize("model", ["sca", "dolgo", "asjp"])
def test_class_scores_are_the_published_ones(data, model):
    with (data / "scoring" / f"{model}.tsv").open(encoding="utf-8") as file:
        (_, *names), *rows = csv.reader(file, delimiter="\t")
    own = ga.load_scheme(model).model
    order = [own.names.index(name) for name in names]
    assert own.scores[np.ix_(order, order)].tolist() == [list(map(float, row[1:])) for row in rows]


def test_levenshtein_equals_rapidfuzz(where):
    from rapidfuzz import process
    from rapidfuzz.distance import Levenshtein

    words = made_up_words(60, tones=True)
    plain = [[segment for segment in word if segment != "+"] for word in words]
    expected = process.cdist(plain, plain, scorer=Levenshtein.normalized_distance, dtype=np.float32)
    assert np.allclose(
        ga.cdist(words, words, scheme="levenshtein", **where), expected, rtol=0, atol=1e-7
    )


def test_settings_of_sca():
    assert ga.align("pata", "pat", prosody=False).score == 10 + 5 + 10 - 1
    assert ga.align("pata", "pata", factor=0).score == 30
    assert (
        ga.align(
            "pa", "patak", factor=0, gap=2, scale=1.5, weight_B=1, weight_Y=1, weight_N=1
        ).score
        == 15 - 2 - 3 - 3
    )
    assert ga.align("pa⁵ta⁵", "pata⁵", secondary="none").score > ga.align("pa⁵ta⁵", "pata⁵").score


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("scheme", IPA_SCHEMES)
def test_every_scheme_in_every_mode(scheme, mode):
    words = made_up_words(24, tones=True)
    options = {"scheme": scheme, "mode": mode, "backend": "numpy"}
    matrix, found = ga.cdist(words, words, **options), ga.align_pairs(words, words[::-1], **options)
    assert (matrix == matrix.T).all() and (matrix.diagonal() == 0).all() and matrix.max() > 0.3
    assert found.distances.tolist() == np.fliplr(matrix).diagonal().tolist()
    for alignment, word in zip(found, words, strict=True):
        assert sum(alignment.column_scores) == pytest.approx(alignment.score)
        assert alignment.words[0] == ga.segment(word)


def test_a_users_model_as_a_matrix():
    model = {
        "classes": {"P": "p b", "T": ["t", "ʧ"], "V": "a i"},
        "scores": {"P": {"P": 4, "T": 1}, "T": {"T": 6}, "V": {"V": 2}},
    }
    scheme = ga.load_scheme("sca", model=model, prosody=False)
    assert ga.align("bʰaːt͡ʃ", "tip", scheme=scheme).score == 1 + 2 + 1
    with pytest.warns(ga.InputNotice, match="no class"):
        assert ga.align("mam", "mas", scheme=scheme).score == 10 + 2 - 1 - 1


def test_a_users_model_as_a_graph(tmp_path):
    model = {
        "classes": {"K": "k", "C": "tʃ", "S": "s", "T": "t"},
        "graph": [["K", "C", 4], ["C", "S", 3], ["T", "C"]],
    }
    (tmp_path / "model.json").write_text(json.dumps(model), "utf-8")
    ga.load_scheme("sca", model=tmp_path / "model.json", prosody=False).save(
        tmp_path / "scheme.json"
    )
    (tmp_path / "model.json").unlink()
    found = ga.cdist(
        ["k", "s"], ["k", "tʃ", "s", "t"], scheme=tmp_path / "scheme.json", measure="score"
    )
    assert found.tolist() == [[10, 6, 3, 0], [3, 7, 10, 6]]


@pytest.mark.parametrize("name", [*IPA_SCHEMES, "aliner"])
def test_a_scheme_is_frozen_and_survives_a_file_and_a_pickle(name, tmp_path):
    scheme = ga.load_scheme(name, mode="overlap", mapping={"ß": "s"})
    scheme.save(tmp_path / "scheme.json")
    assert (
        ga.load_scheme(tmp_path / "scheme.json")
        == pickle.loads(pickle.dumps(scheme))
        == scheme
        != ga.load_scheme(name)
    )
    with pytest.raises(AttributeError):
        scheme.mode = "local"
    with pytest.raises(TypeError):
        scheme.parameters["gap"] = 3


def test_a_version_1_file_opens():
    assert ga.load_scheme(CASES / "scheme-v1.json") == ga.load_scheme(
        "aline", mode="global", place=10.5
    )


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("alien", {}, "Did you mean 'aline'"),
        ("aline", {"plase": 1}, "Did you mean 'place'"),
        ("aline", {"place": float("nan")}, "must be a number"),
        ("sca", {"mode": "globl"}, "Did you mean 'global'"),
        ("sca", {"model": {"classes": {"P": "p"}, "scores": {"P": {"Q": 1}}}}, "'Q'"),
        (
            "sca",
            {"model": {"classes": {"P": "p", "T": "t"}, "scores": {"P": {"T": 1}, "T": {"P": 2}}}},
            "both ways",
        ),
        ("sca", {"model": [1]}, "model"),
        ("learned", {"tables": {"match": {"sca": {"P": 1}}}}, "cannot have"),
        ("nowhere.json", {}, "Cannot read"),
    ],
)
def test_bad_schemes(name, settings, message):
    with pytest.raises(ga.InputError, match=message):
        ga.load_scheme(name, **settings)


def test_a_file_from_a_later_release_is_refused(tmp_path):
    (tmp_path / "later.json").write_text('{"format": "gpualign-scheme", "version": 2}')
    with pytest.raises(ga.InputError, match="Upgrade"):
        ga.load_scheme(tmp_path / "later.json")
