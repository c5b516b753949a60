"""A setting that the usual resolution cannot hold is honoured, or else refused."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpualign as ga
from gpualign.schemes import SCHEMES

from samples import made_up_words

A, B = made_up_words(40, tones=True), made_up_words(40, seed=1, tones=True)
NUMBERS = [
    (name, setting)
    for name, kind in SCHEMES.items()
    for setting, declared in kind.settings.items()
    if type(declared.default) in (int, float, type(None)) and setting != "resolution"
]


def test_a_small_gap_costs_what_it_says():
    """The final vowel's gap costs gap times weight_Z, and the matches are as without it."""
    free, small = (ga.align("pata", "pat", gap=gap).score for gap in (0, 0.02))
    assert free - small == pytest.approx(0.02 * 0.7)
    assert ga.align("pata", "pat", scheme="levenshtein", gap=0.004).score == -0.004


@pytest.mark.parametrize("name", SCHEMES)
def test_the_defaults_keep_their_resolution(name):
    scheme = ga.load_scheme(name)
    assert scheme.fitting_resolution == scheme.resolution and not scheme.lost()


@pytest.mark.parametrize(("name", "setting"), NUMBERS)
def test_no_setting_counts_as_zero(name, setting):
    def integers(scheme):
        return scheme.units(scheme.points({**scheme.parameters, **scheme.options})).tolist()

    for value in (0.02, 0.004, 1 / 47):
        try:
            scheme = ga.load_scheme(name, **{setting: value})
        except ga.InputError as error:
            assert (name, setting, value) == ("aliner", "skip", 0.004) and "count as 0" in str(
                error
            )
            continue
        zero = scheme.replace(resolution=scheme.resolution, **{setting: 0})
        assert integers(scheme) != integers(zero)


@given(st.sampled_from(["sca", "levenshtein", "aline"]), st.integers(1, 300))
def test_typed_decimals_score_as_at_the_finest_resolution(name, hundredths):
    settings = {"skip" if name == "aline" else "gap": hundredths / 100, "mode": "global"}
    own, finest = (
        ga.paired(A, B, scheme=name, measure="score", backend="numpy", **settings, **more)
        for more in ({}, {"resolution": 10_000})
    )
    assert own == pytest.approx(finest, abs=0.05 if name == "aline" else 0)


def test_small_scores_of_models_tables_and_feature_weights():
    model = {"classes": {"P": "p"}, "scores": {"P": {"P": 0.01}}}
    assert ga.align("p", "p", model=model, prosody=False).score == 0.01
    tables = {"gap": {"type": {"vowel": -0.01}}}
    learned = ga.align("pata", "pat", scheme="learned", tables=tables).score
    assert ga.align("pata", "pat").score - learned == pytest.approx(0.01)
    assert ga.align("p", "t", scheme="aline", place=0.02).score == pytest.approx(35 - 0.02 * 0.15)


def test_what_cannot_be_held_is_refused():
    with pytest.raises(ga.InputError, match=r"gap=0\.002` would count as 0.*resolution=10000"):
        ga.load_scheme(gap=0.002, resolution=20)
    with pytest.raises(ga.InputError, match=r"gap=1e-06` would count as 0.*Scale"):
        ga.align("pata", "pat", gap=0.000001)
    assert ga.load_scheme("aline", voice=3.217894321e-9).resolution == 100  # from an optimiser


def test_the_resolution_follows_the_settings_unless_it_is_set(tmp_path):
    fine = ga.load_scheme(gap=0.02)
    assert (fine.resolution, fine.changes) == (1000, {"gap": 0.02})
    assert fine.replace(gap=1) == ga.load_scheme()
    fixed = ga.load_scheme(gap=0.7, resolution=20)
    assert fixed.replace(mode="local").resolution == 20
    for scheme in (fine, fixed):
        scheme.save(tmp_path / "scheme.json")
        assert ga.load_scheme(tmp_path / "scheme.json") == scheme == eval(f"ga.{scheme!r}")


def test_a_checkpoint_of_0_1_0_is_known_by_the_resolution_it_had():
    assert ga.load_scheme(gap=0.7, resolution=20).fingerprint == "load_scheme('sca', gap=0.7)"


@pytest.mark.parametrize(
    ("parameters", "origin", "resolution"),
    [
        ({"gap": 0.7}, "", 20),
        ({"gap": 0.002}, "", 10_000),
        ({"gap": 0.02}, "", 1000),
        ({"gap": 0.913, "weight_mark": 0.004}, "gpualign optimize, seed 0; 9 gold pairs right", 20),
    ],
)
def test_files_of_0_1_0_open_whole(tmp_path, parameters, origin, resolution):
    document = {"format": "gpualign-scheme", "version": 1, "origin": origin, "scheme": "sca"}
    document |= {"parameters": parameters, "options": {"resolution": 20}}
    (tmp_path / "old.json").write_text(json.dumps(document))
    scheme = ga.load_scheme(tmp_path / "old.json", mode="local")
    assert scheme.resolution == resolution and parameters.items() <= scheme.parameters.items()


@pytest.mark.parametrize("name", ["sca", "levenshtein"])
def test_a_tuned_scheme_scores_as_it_was_tuned(name, tmp_path):
    gold = list(ga.align_pairs(A, B, scheme=name, gap=0.1))
    options = {"population": 16, "generations": 4, "replicates": 1, "backend": "numpy"}
    tuned = ga.optimize(gold, scheme=name, **options)
    tuned.scheme.save(tmp_path / "tuned.json")
    found = ga.align_pairs(A, B, scheme=tmp_path / "tuned.json")
    assert found.scheme == tuned.scheme and not tuned.scheme.lost()
    assert sum(a.links == b.links for a, b in zip(found, gold, strict=True)) == tuned.fitness

    narrow = {"scheme": name, "bounds": {"gap": (0.001, 0.004)}, **options}
    with pytest.raises(ga.InputError, match=r"bounds of gap.*use `resolution=10000"):
        ga.optimize(gold, **narrow)
    assert 0.001 <= ga.optimize(gold, resolution=10_000, **narrow).scheme["gap"] <= 0.004
