"""What is kept from one call, such as the layout of a lexicon, never changes a later result."""

import gc
import pickle
import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpualign as ga
from gpualign.engine.launch import tiles

from samples import IPA_SCHEMES, made_up_words

LEXICON = [*made_up_words(150), None, ["p", "a"] * 10]
#: Tones and morpheme marks are boundaries, which change the layout that the lexicon needs.
QUERIES = [
    *made_up_words(6, seed=1),
    *made_up_words(6, tones=True),
    ["ʒ", "y", "ʁ"],
    ["t", "a"] * 9,
]
CALLS = [
    ga.cdist,
    lambda *words, **options: ga.cdist(*words, measure="score", **options),
    lambda *words, **options: tuple(ga.nearest(*words, k=4, **options)),
    lambda *words, **options: tuple(ga.within(*words, max_distance=0.6, **options)),
]
STEPS = st.tuples(
    st.sampled_from(CALLS),
    st.lists(st.sampled_from(QUERIES), min_size=1, max_size=3),
    st.sampled_from([{}, {}, {"gap": 3}]),
)


@pytest.mark.parametrize("platform", ["opencl", "opencl-gpu-shape"])
def test_any_sequence_of_queries_gives_what_fresh_words_do(use_platform, platform):
    where = use_platform(platform)

    @settings(max_examples=15)
    @given(st.lists(STEPS, min_size=2, max_size=5))
    def check(steps):
        lexicon = ga.encode(LEXICON)
        for call, queries, options in steps:
            np.testing.assert_equal(
                call(queries, lexicon, **options, **where),
                call(queries, LEXICON, **options, backend="numpy"),
            )

    check()


def test_the_layout_is_made_once_and_goes_with_the_words(opencl, monkeypatch):
    ga.nearest(QUERIES[:1], LEXICON, **opencl)  # the programs' checks make layouts of their own
    made, original = [], tiles.SortedWords

    def watched(*arguments):
        made.append(weakref.ref(layout := original(*arguments)))
        return layout

    monkeypatch.setattr(tiles, "SortedWords", watched)
    lexicon = ga.encode(LEXICON)
    found = [ga.nearest([query], lexicon, **opencl)[0] for query in QUERIES[:6]]
    assert len(made) == 1
    copy = pickle.loads(pickle.dumps(lexicon))
    assert (ga.nearest(QUERIES[:1], copy, backend="numpy")[0] == found[0]).all()
    del lexicon
    gc.collect()
    assert made[0]() is None


@pytest.mark.filterwarnings("ignore::gpualign.InputNotice")
@pytest.mark.parametrize("name", IPA_SCHEMES)
def test_small_jobs_that_share_an_alphabet_give_what_a_grid_does(name):
    scheme, a, b = ga.load_scheme(name), LEXICON[:12], LEXICON[12:24]
    before = list(ga.align_pairs(a, b, scheme=scheme))
    ga.paired([*QUERIES, ["p", "Q", "a"]], [*QUERIES, ["t", "a"]], scheme=scheme)
    assert list(ga.align_pairs(a, b, scheme=scheme)) == before
    expected = ga.cdist(a, b, scheme=scheme).diagonal()
    np.testing.assert_equal(ga.paired(a, b, scheme=scheme), expected)
