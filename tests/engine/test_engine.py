"""Every back end against the oracle, on integer tables."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpualign._util.ragged import Ragged, cell_positions
from gpualign.engine import Engine, Placement
from gpualign.engine.checks.made_up import random_tables, random_words
from gpualign.engine.model import paths
from gpualign.engine.model.grid import Grid
from gpualign.engine.model.measure import Formula, Measure
from gpualign.engine.model.recurrence import Recurrence
from gpualign.engine.model.small_pair import SmallPair, self_score
from gpualign.engine.model.tables import MODES, Tables
from gpualign.engine.own_scores import best_paths

import oracle

#: Each mode, and between them each switch both on and off.
SHAPES = [
    ("global", True, False, False),
    ("local", False, True, False),
    ("overlap", True, True, True),
    ("dialign", False, False, True),
]


def tables_of(shape, seed=0, scale=1):
    mode, affine, expansions, boundaries = shape
    rng = np.random.default_rng(seed)
    return random_tables(
        rng, mode, affine=affine, expansions=expansions, boundaries=boundaries, scale=scale
    )


def with_rewards(tables):
    """Gaps that earn, as in alineR."""
    return replace(tables, open=tables.open + 3, extend=tables.extend + 3)


def engine_for(tables, words, options):
    return Engine(Recurrence(tables), words, Placement(**options))


def links(columns):
    linked = paths.is_link(columns.values)
    found = columns.with_values(paths.positions(columns).T).where(linked)
    return [list(map(tuple, found[k].tolist())) for k in range(len(columns))]


def grid_scores(engine, rows, columns):
    out = np.empty((len(rows), len(columns)), np.float32)
    measure = Measure(Formula.SCORE, 1, False, np.zeros(len(engine.words), np.int32))
    engine.grid(Grid(rows, columns), measure, out.reshape(-1))
    return out


@pytest.mark.parametrize("shape", list(product(MODES, *[(False, True)] * 3)), ids=str)
def test_oracle_equals_brute_force_and_numpy(shape):
    rng = np.random.default_rng(1)
    for seed in range(4):
        tables = tables_of(shape, seed)
        tables = with_rewards(tables) if seed == 3 else tables
        words = random_words(rng, rng.integers(0, 5, 12))
        a, b = np.arange(12).reshape(2, -1)
        found = engine_for(tables, words, {"backend": "numpy"}).paths(a, b)
        for i, j, score, linked in zip(a, b, found.scores, links(found.columns), strict=True):
            expected = oracle.brute_force(tables, words[i], words[j])
            assert oracle.best_alignment(tables, words[i], words[j]) == expected == (score, linked)


@pytest.mark.parametrize("strategy", ["lanes", "wavefront"])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_paths_equal_the_oracle_across_every_size_threshold(where, shape, strategy):
    rng = np.random.default_rng(2)
    tables = tables_of(shape)
    lengths = np.array([0, 1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 3, 257, 4, 5, 256])
    words = random_words(rng, lengths)
    a = np.concatenate([np.arange(15), np.arange(15, 20)])
    b = np.concatenate([np.roll(np.arange(15), 4), [16, 17, 19, 18, 15]])
    engine = engine_for(tables, words, where | {"strategy": strategy})
    found = engine.paths(a, b)
    expected = [
        oracle.best_alignment(tables, words[i], words[j]) for i, j in zip(a, b, strict=True)
    ]
    assert list(zip(found.scores.tolist(), links(found.columns), strict=True)) == expected

    rescored = found.columns.sums(
        paths.column_scores(tables, words.take(a), words.take(b), found.columns)
    )
    assert rescored.tolist() == found.scores.tolist() == engine.scores(b, a).tolist()


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_all_pairs_equal_the_oracle(where, shape):
    rng = np.random.default_rng(3)
    tables = tables_of(shape)
    words = random_words(rng, np.concatenate([np.arange(1, 19), [5] * 17, [13, 13, 2, 2]]))
    words.values[words.offsets[35] : words.offsets[36]] = words[
        36
    ]  # twins, past the depth of shared prefixes
    rows, columns = rng.permutation(39), np.array([35, 36, 0, 11, 12, 4, 20, 37, 38, 37])
    expected = [
        [oracle.best_alignment(tables, words[i], words[j])[0] for j in columns] for i in rows
    ]
    assert (
        grid_scores(
            engine_for(tables, words, where | {"strategy": "lanes"}), rows, columns
        ).tolist()
        == expected
    )


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_scores_are_exact_on_both_sides_of_the_16_bit_limit(where, shape):
    rng = np.random.default_rng(4)
    words = random_words(rng, np.tile(np.arange(1, 15), 2))
    words.values[: words.offsets[14]] = 2  # a word of one symbol scores the most with itself
    numbers, widths = np.arange(28), set()
    for scale in (11, 41, 101, 307, 701, 1009, 2003, 4001):
        tables = tables_of(shape, scale=scale)
        widths |= set(Recurrence(tables).narrow(words, 14)[0].tolist())
        expected = engine_for(tables, words, {"backend": "numpy"}).scores(
            np.repeat(numbers, 28), np.tile(numbers, 28)
        )
        found = grid_scores(
            engine_for(tables, words, where | {"strategy": "lanes"}), numbers, numbers
        )
        assert found.ravel().tolist() == expected.tolist()
        assert expected[13 * 28 + 13] == oracle.best_alignment(tables, words[13], words[13])[0]
    assert widths == {True, False}


@given(
    st.sampled_from(MODES),
    st.tuples(*[st.booleans()] * 4),
    st.integers(0, 999),
    st.integers(1, 3000),
)
def test_16_bits_are_used_only_where_they_are_enough(mode, switches, seed, scale):
    tables = tables_of((mode, *switches[:3]), seed, scale)
    tables = (
        replace(tables, open=tables.open + 3 * scale, extend=tables.extend + 3 * scale)
        if switches[3]
        else tables
    )
    rng = np.random.default_rng(seed)
    words = random_words(rng, rng.integers(1, 2 + seed % 14, 12))
    engine, numbers = engine_for(tables, words, {"backend": "numpy"}), np.arange(12)
    expected = engine.scores(np.repeat(numbers, 12), np.tile(numbers, 12))
    assert grid_scores(engine, numbers, numbers).ravel().tolist() == expected.tolist()


@pytest.mark.parametrize("strategy", ["lanes", "wavefront"])
def test_own_matrices_equal_the_same_scores_from_a_table(where, strategy):
    rng = np.random.default_rng(5)
    tables = tables_of(("global", True, False, True))
    words = random_words(rng, rng.integers(1, 12, 30))
    _, i, j = cell_positions(words)
    gaps = words.with_values(np.column_stack([tables.open, tables.extend])[words.values])
    matches = tables.match[words.values[i], words.values[j]]
    found = best_paths(
        "global",
        gaps,
        tables.boundary[words.values],
        matches,
        Placement(**where, strategy=strategy),
    )
    expected = [oracle.best_alignment(tables, words[k], words[k + 1]) for k in range(0, 30, 2)]
    assert list(zip(found.scores.tolist(), links(found.columns), strict=True)) == expected


@pytest.mark.parametrize("strategy", ["lanes", "wavefront"])
def test_the_longest_words_work(where, strategy):
    from rapidfuzz.distance import Levenshtein

    words = random_words(np.random.default_rng(6), np.array([4096, 140, 33, 1]))
    tables = Tables(
        "global", np.eye(6, dtype=int) - 1, np.full(6, -1), np.full(6, -1), np.zeros(6, bool)
    )
    engine, numbers = engine_for(tables, words, where | {"strategy": strategy}), np.arange(4)
    edits = [
        [-Levenshtein.distance(words[i].tolist(), words[j].tolist()) for j in numbers]
        for i in numbers
    ]
    assert engine.paths(np.array([0, 1]), np.array([1, 0])).scores.tolist() == [edits[0][1]] * 2
    assert grid_scores(engine, numbers, numbers[1:]).tolist() == [row[1:] for row in edits]
    assert grid_scores(engine, numbers[1:], numbers).tolist() == edits[1:]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_all_pairs_of_long_words(opencl, shape):
    words, numbers = (
        random_words(np.random.default_rng(7), np.array([200, 129, 65, 64, 13, 14, 30])),
        np.arange(7),
    )
    expected = engine_for(tables_of(shape), words, {"backend": "numpy"}).scores(
        np.repeat(numbers, 7), np.tile(numbers, 7)
    )
    assert (
        grid_scores(engine_for(tables_of(shape), words, opencl), numbers, numbers).ravel().tolist()
        == expected.tolist()
    )


@given(st.lists(st.lists(st.integers(0, 2), max_size=4), max_size=12))
def test_distinct_sequences(sequences):
    offsets = np.cumsum([0, *map(len, sequences)])
    ragged = Ragged(np.array([value for one in sequences for value in one], np.int32), offsets)
    firsts, places = ragged.distinct()
    assert [sequences[firsts[place]] for place in places] == sequences
    assert len(firsts) == len(set(map(tuple, sequences)))


@pytest.mark.parametrize("shape", list(product(MODES, *[(False, True)] * 3)), ids=str)
def test_small_pairs_and_self_scores_equal_the_oracle(shape):
    rng = np.random.default_rng(2)
    for seed in range(6):
        tables = with_rewards(tables_of(shape, seed)) if seed == 3 else tables_of(shape, seed)
        # The larger the diagonal, the more symbols settle their own score without aligning.
        tables = replace(tables, match=tables.match + np.diag(rng.integers(1 + 8 * seed, size=6)))
        words = random_words(rng, rng.integers(1, 7, 8))
        recurrence, lists = Recurrence(tables), [words[k].tolist() for k in range(8)]
        expected = [oracle.best_alignment(tables, word, word)[0] for word in lists]
        assert [self_score(recurrence, word) for word in lists] == expected
        assert (
            engine_for(tables, words, {"backend": "numpy"}).self_scores(slice(0, 8)).tolist()
            == expected
        )

        for a, b in zip(lists[:4], lists[4:], strict=True):
            path, scores = SmallPair(recurrence, a, b).path()
            columns = Ragged(np.frombuffer(path, np.uint8), np.array([0, len(path)]))
            links = paths.positions(columns)[:, paths.is_link(columns.values)].T.tolist()
            assert (sum(scores), list(map(tuple, links))) == oracle.best_alignment(tables, a, b)
