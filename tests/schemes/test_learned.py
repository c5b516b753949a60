"""Training whole score tables, and the scheme that comes trained."""

from pathlib import Path

import numpy as np
import pytest
from scipy.stats import mannwhitneyu

import gpualign as ga

from samples import CASES, made_up_words

pytestmark = pytest.mark.filterwarnings("ignore::gpualign.InputNotice")


def shifted_pairs(count, seed):
    """A made-up family in which p answers to n and a b beside it is lost, against SCA's scores."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        c, v, w = rng.choice(list("tkslr")), *rng.choice(list("aeiou"), 2)
        yield ga.Alignment.from_rows([f"{c} {v} p - {w}", f"{c} {v} n b {w}"])


def realigned(gold, **options):
    return ga.align_pairs(*zip(*(pair.words for pair in gold), strict=True), **options)


@pytest.fixture(scope="module")
def trained():
    return ga.optimize(list(shifted_pairs(40, 0)), method="tables", backend="numpy")


def test_training_learns_a_correspondence_for_unseen_pairs(trained):
    seen = {pair.rows for pair in shifted_pairs(40, 0)}
    gold = [pair for pair in shifted_pairs(40, 1) if pair.rows not in seen]
    assert len(gold) > 20
    assert ga.evaluate(realigned(gold, scheme="sca"), gold).perfect == 0
    assert ga.evaluate(realigned(gold, scheme=trained.scheme), gold).perfect == 1


def test_a_seed_gives_the_same_tables_on_another_back_end(trained, opencl):
    again = ga.optimize(list(shifted_pairs(40, 0)), method="tables", **opencl)
    assert again.scheme["tables"] == trained.scheme["tables"] != {}


def test_trained_tables_come_back_from_their_file(trained, tmp_path):
    trained.save(tmp_path / "own.json")
    words = made_up_words(30)
    assert np.array_equal(
        ga.pdist(words, scheme=tmp_path / "own.json"), ga.pdist(words, scheme=trained.scheme)
    )


def test_distances_are_sane_for_sounds_that_training_never_saw():
    words = ["ǃaʘu", "ǂaʘu", "ɓiqʼ", "ʙ̩ɢəʜ", *made_up_words(30)]
    found = ga.cdist(words, words, scheme="learned")
    assert (found.diagonal() == 0).all() and (found >= 0).all() and (found == found.T).all()
    assert found[0, 1] < found[0, 2]


def test_training_beats_sca_on_cognate_sets_that_it_never_saw(data, bdpa_pairs, opencl):
    """Trains on every second set, and tests on the pairs of the others."""
    files = sorted((data / "bdpa" / "msa").glob("*.msa"))
    training = [ga.read_alignments(file)[0] for file in files[::2]]
    unseen = {file.stem for file in files[1::2]}
    gold = [pair for pair in bdpa_pairs if pair.label.split("/")[0] in unseen]
    scheme = ga.optimize(training, method="tables", **opencl).scheme
    trained, sca = (
        ga.evaluate(realigned(gold, scheme=one), gold).perfect for one in (scheme, "sca")
    )
    assert len(gold) > 2500 and trained > sca


def test_the_shipped_tables_separate_cognates_in_a_family_outside_their_training_data(data):
    """They were trained on BDPA, which has no Polynesian. The measure is the area under the ROC curve."""
    words = ga.read_wordlist(data / "cldf" / "walworthpolynesian")
    rows, sets = np.array([(one.row, one.set) for one in words.cognates], object).T
    concepts = np.asarray(words.concept_of)[rows.astype(int)]
    first, second = np.nonzero(np.triu(concepts == concepts[:, None], 1))
    a, b = ([words.forms[row] for row in rows[side]] for side in (first, second))
    cognate = sets[first] == sets[second]

    def area(scheme):
        found = ga.paired(a, b, scheme=scheme)
        others, cognates = (found[chosen & ~np.isnan(found)] for chosen in (~cognate, cognate))
        return mannwhitneyu(others, cognates).statistic / len(others) / len(cognates)

    assert area("learned") > area("sca") > 0.85


def test_a_word_keeps_its_sca_score_with_itself_and_the_tables_still_choose_the_path():
    tables = {"match": {"sca": {"P P": 4, "P N": 30}}}
    assert (
        ga.align("pat", "pat", scheme="learned", tables=tables).score
        == ga.align("pat", "pat").score
    )
    assert ga.align("ap", "anb", scheme="learned", tables=tables).rows[0] == ("a", "p", "-")
    assert ga.align("ap", "anb").rows[0] == ("a", "-", "p")


def test_a_morpheme_mark_on_one_side_costs_little(trained):
    pairs = ga.read_pairs(CASES / "reported" / "morpheme-mark.tsv")
    for scheme in ("learned", trained.scheme):
        marked, unrelated = ga.align_pairs(pairs.a, pairs.b, scheme=scheme)
        assert marked.rows == (tuple("ka+ti"), tuple("ka-ti")) and unrelated.distance > 0.5
        assert marked.distance == pytest.approx(ga.align("ka+ti", "kati").distance, abs=0.01)


def test_any_marks_leave_the_same_sounds_linked():
    marked = [word for word in made_up_words(300, tones=True) if "+" in word[:-1]]
    found = ga.align_pairs(marked, [[s for s in w if s != "+"] for w in marked], scheme="learned")
    for one in found:
        assert all(a == b or (a, b) == ("+", "-") for a, b in zip(*one.rows, strict=True))
    assert len(found) > 50 and found.distances.max() < 0.25


def test_training_gives_marks_no_corrections():
    gold = [ga.Alignment.from_rows(["k a + p - a", "k a - n b a"])] * 8
    tables = ga.optimize(gold, method="tables", backend="numpy").scheme["tables"]
    keys = [key for group in tables.values() for table in group.values() for key in table]
    assert keys and all(value.strip("+") for key in keys for value in key.split(" "))


def test_tables_stored_by_0_1_0_score_as_they_did():
    """The file of the built-in tables is one. 0.1.0 gave this distance."""
    stored = ga.load_scheme(Path(ga.__file__).parent / "schemes" / "data" / "learned.json")
    assert stored == ga.load_scheme("learned", secondary="all", marks_in_tables=True)
    assert ga.align("ka+ti", "kati", scheme=stored).distance == pytest.approx(0.7520767)
    assert stored.fingerprint == "load_scheme('learned')"
