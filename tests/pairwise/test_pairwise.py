"""The public calls for pairs and matrices."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import squareform

import gpualign as ga
from gpualign.engine.launch import plan
from gpualign.engine.numpy import backend as numpy_backend

from samples import IPA_SCHEMES, made_up_words

WORDS = [*made_up_words(70), None, ["a"] * 20]


@pytest.mark.parametrize("measure", ["distance", "score"])
@pytest.mark.parametrize("scheme", ["sca", "aline"])
def test_all_calls_agree_to_the_bit_on_every_back_end(where, scheme, measure):
    options = {"scheme": scheme, "measure": measure}
    matrix = ga.cdist(WORDS, WORDS, backend="numpy", **options)
    assert matrix.dtype == np.float32 and np.isnan(matrix).sum() == 2 * len(WORDS) - 1
    same = np.testing.assert_array_equal
    for strategy in ("auto", "wavefront"):
        same(ga.cdist(WORDS[5:], WORDS, strategy=strategy, **options, **where), matrix[5:])
    same(ga.cdist(WORDS[:1], WORDS, **options, **where), matrix[:1])
    same(ga.cdist(WORDS, WORDS[:1], **options, **where), matrix[:, :1])
    same(ga.pdist(WORDS, **options, **where), squareform(matrix, checks=False))
    same(ga.paired(WORDS, WORDS[::-1], **options, **where), np.fliplr(matrix).diagonal())
    same(
        getattr(ga.align_pairs(WORDS, WORDS[::-1], scheme=scheme, **where), f"{measure}s"),
        np.fliplr(matrix).diagonal(),
    )


def test_results_do_not_depend_on_the_size_of_the_pieces(where, monkeypatch):
    expected = (
        ga.cdist(WORDS, WORDS, backend="numpy"),
        list(ga.align_pairs(WORDS, WORDS[::-1], backend="numpy")),
    )
    monkeypatch.setattr(
        plan.Plan,
        "make",
        lambda limits, strategy: plan.Plan(limits, strategy, 2000, 9000, 200_000, 3000),
    )
    monkeypatch.setattr(numpy_backend, "_BAND_PAIRS", 500)
    monkeypatch.setattr(numpy_backend, "_BATCH_CELLS", 4000)
    seen = []
    np.testing.assert_array_equal(
        ga.cdist(WORDS, WORDS, progress=lambda *now: seen.append(now), **where), expected[0]
    )
    np.testing.assert_array_equal(ga.pdist(WORDS, **where), squareform(expected[0], checks=False))
    assert list(ga.align_pairs(WORDS, WORDS[::-1], **where)) == expected[1]
    assert len(seen) > 5 and seen == sorted(seen) and seen[-1] == (len(WORDS) ** 2,) * 2


def test_empty_lists(where):
    assert ga.cdist([], ["a"], **where).shape == (0, 1)
    assert ga.cdist(["a"], [], **where).shape == (1, 0)
    assert ga.pdist(["a"], **where).shape == ga.paired([], [], **where).shape == (0,)
    assert list(ga.align_pairs([], [], **where)) == []
    for scheme in ("sca", "aline", "learned"):
        assert np.isnan(ga.cdist([None] * 5, [""] * 4, scheme=scheme, **where)).all()


def test_the_largest_alphabet_works_and_a_larger_one_is_refused(opencl):
    marks = "ʰʷʲˠˤː\u0303\u0325\u0324\u0330"
    sounds = [
        letter + "".join(m for k, m in enumerate(marks) if bits >> k & 1)
        for letter in "ptkbdgszf"
        for bits in range(1024)
    ]
    words = np.reshape(sounds, (-1, 16)).tolist()
    for options in ({"backend": "numpy"}, opencl):
        found = ga.cdist(words[:20], words[:512], scheme="levenshtein", **options)
        assert (found == 1 - np.eye(20, 512)).all()
    with pytest.raises(ga.InputError, match="limit is 8,192"):
        ga.pdist(words, scheme="levenshtein")


def test_any_sequence_of_words():
    texts = ["pata", "batu", None]
    expected = ga.cdist(texts, texts)
    forms = [
        tuple(texts),
        np.array(texts),
        pd.Series(texts),
        pd.Series(texts, dtype="string"),
        iter(texts),
        ga.encode(texts),
    ]
    for words in [*forms, [list("pata"), np.array(list("batu")), float("nan")]]:
        np.testing.assert_array_equal(ga.cdist(words, texts), expected)


def test_encoded_words_bring_their_scheme_and_follow_another():
    encoded = pickle.loads(pickle.dumps(ga.encode(["maia", "paita"], scheme="aline")))
    assert encoded[0] == ("m", "a", "i", "a")
    assert ga.pdist(encoded) == ga.pdist(["maia", "paita"], scheme="aline")
    assert ga.pdist(encoded, place=3) == ga.pdist(["maia", "paita"], scheme="aline", place=3)
    assert ga.pdist(encoded, scheme="sca") == ga.pdist(["maia", "paita"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ga.cdist(["a"], ["a"], mesure="score"), "Did you mean 'measure'"),
        (lambda: ga.align("a", "a", backnd="numpy"), "Did you mean 'backend'"),
        (lambda: ga.align("a", "a", backend="opencv"), "Did you mean 'opencl'"),
        (lambda: ga.pdist(["a"], measure="scores"), "Did you mean 'score'"),
        (lambda: ga.cdist("pata", ["a"]), r"write \['pata'\]"),
        (lambda: ga.paired(["a"], []), "1 and the other 0"),
        (lambda: ga.pdist(["a", 3]), "Word 2 is 3"),
        (lambda: ga.pdist([["a", None]]), "must be a string"),
        (lambda: ga.pdist([["a", ["b"]]]), "must be a string"),
        (lambda: ga.align("pa" * 2049, "a"), "4,098 segments, and the limit is 4,096"),
        (lambda: ga.align("pa" * 200, "a", scheme="aline", match=9000), "too large"),
        (lambda: ga.cdist(["a"] * 10**6, ["a"] * 10**6), "4,000.0 GB.*save_matrix"),
        (lambda: ga.cdist(["a"], ["a"], backend="numpy", device_output=True), "needs the cuda"),
    ],
)
def test_bad_calls(call, message):
    with pytest.raises(ga.InputError, match=message):
        call()


def test_a_local_alignment_keeps_its_unaligned_ends():
    found = ga.align("ispataɡ", "upata", scheme="aline")
    start, stop = found.span
    assert found.words == (tuple("ispataɡ"), tuple("upata"))
    assert found.rows[0][start:stop] == found.rows[1][start:stop] == tuple("pata")
    assert found.links == ((2, 1), (3, 2), (4, 3), (5, 4))
    assert found.column_scores[start:stop] == (35, 15, 35, 15)
    assert str(found).split("\n")[1].split() == list("--u|pata|-")


def test_alignments_are_a_sequence_and_a_table():
    found = ga.align_pairs(["pata", "ku"], ["pat", "kuma"])
    assert found[-1] == found[1:][0] == list(found)[1] == ga.align("ku", "kuma") != found[0]
    assert found[0].index.tolist() == [[0, 1, 2, 3], [0, 1, 2, -1]]
    assert found.to_pandas()["alignment_b"].tolist() == ["p a t -", "k u m a"]
    with pytest.raises(IndexError):
        found[2]


def test_a_notebook_shows_users_text_as_text():
    page = ga.Alignment.from_rows(["p <b>", "p a"], names=["<script>", "x"])._repr_html_()
    assert "&lt;script&gt;" in page and "&lt;b&gt;" in page and "<b>" not in page


def test_evaluation():
    rows = ga.Alignment.from_rows
    gold = [rows(["a b - c", "a - x c"]), rows(["p a t", "p - t", "- a t"])]
    assert ga.evaluate([rows(["a - b c", "a x - c"]), gold[1]], gold).perfect == 1
    found = ga.evaluate([rows(["a b c", "a x c"]), rows(["p a t", "p t -", "- a t"])], gold)
    assert (found.perfect, found.column) == (0, pytest.approx((2 / 4 + 1 / 3) / 2))
    assert math.isclose(found.sum_of_pairs, (2 / 2 + 3 / 5) / 2)
    with pytest.raises(ga.InputError, match="not of the same segments"):
        ga.evaluate([rows(["a", "a"])], gold[:1])


def test_evaluation_sees_through_what_reading_drops_or_parts():
    gold = ga.Alignment.from_rows(["+ k.j a", "- k.j a"])
    assert ga.evaluate(ga.align(*gold.words), gold).perfect == 1


ODD_WORDS = [
    "+pa",
    "pa+",
    "pa++ta",
    "pa+ta",
    "?",
    "",
    None,
    "p a + t a",
    "pa ta",
    "/pata/",
    "pa$ta",
]


@pytest.mark.filterwarnings("ignore::gpualign.InputNotice")
@pytest.mark.parametrize("mode", ["global", "local", "overlap", "dialign"])
@pytest.mark.parametrize(
    "options",
    [
        *({"scheme": scheme} for scheme in [*IPA_SCHEMES, "aliner"]),
        {"scheme": "sca", "secondary": "all", "scale": 2},
        {"scheme": "sca", "prosody": False, "gap": -4},
        {"scheme": "aline", "expansion": 70, "secondary": "tones"},
    ],
    ids=str,
)
def test_one_pair_equals_the_same_pair_in_a_batch(options, mode):
    words = [*made_up_words(30, seed=3), *made_up_words(10, seed=4, tones=True), *ODD_WORDS]
    words += [" ".join(words[0]), "".join(words[1]), words[2] * 9, ["aː", "a", "a"], "aaː"]
    for a, b in zip(words, words[7:] + words[:7], strict=True):
        one, batch = (
            ga.align(a, b, mode=mode, **options),
            ga.align_pairs([a], [b], mode=mode, **options)[0],
        )
        assert (one, one.column_scores) == (batch, batch.column_scores)
        assert one.index.tolist() == batch.index.tolist()
