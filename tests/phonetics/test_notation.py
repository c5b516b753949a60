"""A word is read alone, and the notations of real lexicons are read as they are meant."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpualign as ga

from samples import CASES, IPA_SCHEMES

REPORTED = CASES / "reported"
quiet = pytest.mark.filterwarnings("ignore::gpualign.InputNotice")


def sounds(word, **options):
    found = ga.encode([word], **options).transcripts
    return " ".join(found.segments[k].sound.key for k in found.words.values)


def tokens_column(*words):
    rows = [(f"L{k}", "hand", word) for k, word in enumerate(words)]
    return ga.read_wordlist(pd.DataFrame(rows, columns=["DOCULECT", "CONCEPT", "TOKENS"]))


def distances_in(name, **options):
    pairs = ga.read_pairs(REPORTED / name)
    return ga.paired(pairs.a, pairs.b, **options).tolist()


@pytest.mark.parametrize(
    ("word", "segments"),
    [
        ("hant", "h a n t"),
        ("h a n t", "h a n t"),
        ("mb a", "mb a"),
        ("k ai", "k ai"),
        ("ŋkw aj", "ŋkw aj"),
        ("x w a˥", "x w a ˥"),
        ("k ai˥˩+ ˈt͡ʃ a", "k ai ˥˩ + ˈt͡ʃ a"),
        ("+k a- t i", "k a + t i"),
        ("k.j a - á/a", "k j a á/a"),
        ("b ɑː ɾ əl", "b ɑː ɾ ə l"),
        ("k ja n", "k j a n"),
        ("la mano", "l a + m a n o"),
        ("a la", "a + l a"),
        ("an a", "a n + a"),
        ("strč krk", "s t r č + k r k"),
        ("a˥i o", "a ˥ i + o"),
    ],
)
def test_a_string_says_itself_whether_it_is_segmented(word, segments):
    expected = tuple(segments.split())
    assert (
        ga.segment(word, scheme="aline") == ga.align(word, "a", scheme="aline").words[0] == expected
    )
    for others in (["p a t a k a"] * 40, ["la mano", "pataka"] * 20):
        assert ga.encode([word, *others], scheme="aline")[0] == expected


def test_the_reported_calls():
    assert ga.cdist(["hant", "h a n d", "m a n o", "r u k a"], ["hant"])[0, 0] == 0
    hand, mano = ga.align_sets([["h a n t", "h a n d"], ["mano", "man"]])
    assert hand.rows == (tuple("hant"), tuple("hand")) and mano.rows == (
        tuple("mano"),
        tuple("man-"),
    )


@quiet
@pytest.mark.parametrize("scheme", IPA_SCHEMES)
def test_a_whole_word_among_declared_segments_is_cut(scheme):
    expected = ga.pdist(["hant", "huru", "ma", "mu"], scheme=scheme).tolist()
    for words in (
        tokens_column("hant", "huru", "ma", "mu"),
        [["hant"], ["hu", "ru"], ["ma"], ["mu"]],
        np.array([["hant"], ["huru"], ["ma"], ["mu"]]),
    ):
        assert ga.pdist(words, scheme=scheme).tolist() == expected
    assert expected[0] > 0


def test_a_whole_word_is_cut_in_every_alphabet():
    assert ga.segment(["Ng~uSa"], alphabet="asjp") == ("Ng~", "u", "S", "a")
    assert ga.segment(["schaf"], profile={"sch": "ʃ", "a": "aː", "f": "f"}) == ("sch", "a", "f")
    assert ga.segment(["shanga"], mapping={"sh": "ʃ", "ng": "ŋ"}) == ("sh", "a", "ng", "a")


def test_a_mapping_is_applied_once():
    assert sounds(["x", "a"], mapping={"x": "ja k", "j": "dʒ"}) == "j a k a"


def test_the_option_keeps_two_sounds_whole_but_never_a_word():
    assert ga.segment("ma na hant", segmented=True) == ("ma", "na", "h", "a", "n", "t")
    assert ga.segment("h a", segmented=False) == ("h", "+", "a")


@quiet
def test_what_one_set_declares_holds_for_no_other():
    declared, plain = tokens_column("la mano", "ai"), ["la mano", "ai"]
    alone = [ga.align_multiple(words, scheme="aline") for words in (declared, plain)]
    assert alone[0] != alone[1]
    assert ga.align_sets([declared, plain], scheme="aline") == alone
    assert ga.align_sets([plain, declared], scheme="aline") == alone[::-1]


PIECES = "p t a i ai mb tʃ ʰ a˥ ˦ˀ˥ u+ + - k.j á/a la ja əl hant k' x' (en) (fr) ? X ˈa ᵐ".split()
spelt = st.lists(st.sampled_from(PIECES), max_size=5)
any_word = st.one_of(
    spelt.map(" ".join), spelt.map("".join), spelt.map("\u00a0".join), spelt, st.none()
)
#: Enough words for the bulk paths, of the kinds that choose each of them.
CROWDS = [
    [],
    *([form.format(a, b, c) for a in "ptkmnslr" for b in "aeiou" for c in "ptkmnslrwjbdgfvz"]
      for form in ("{} {} {} a t a", "{}{}{}ata", "{}{}{} ata")),
]  # fmt: skip


@quiet
@given(
    any_word,
    any_word,
    st.lists(any_word, max_size=3),
    st.sampled_from(CROWDS),
    st.sampled_from([*IPA_SCHEMES, "aliner"]),
    st.sampled_from([None, None, True, False]),
)
def test_no_word_depends_on_the_rest_of_the_call(a, b, others, crowd, scheme, segmented):
    reading = {"scheme": scheme, "segmented": segmented}
    options = reading | {"backend": "numpy"}
    words = [*others, *crowd, a, b]
    try:
        together = ga.encode(words, **reading)
    except ga.InputError as error:
        assert "not IPA" in str(error)  # a refusal of the list is no reading of a word
        return
    alone = ga.align(a, b, **options)
    assert (together[-2], together[-1]) == alone.words
    assert alone.words == (ga.segment(a, **reading), ga.segment(b, **reading))
    for measure in ("score", "distance"):
        found = ga.cdist(together, [*others[:2], b], measure=measure, **options)[-2, -1]
        np.testing.assert_equal(found, np.float32(getattr(alone, measure)))


def test_a_tone_on_a_vowels_token():
    words = ga.read_words(REPORTED / "tone-on-vowel.dict")
    for segmented in (None, True):
        found = ga.encode(words, segmented=segmented)
        assert [" ".join(found[k]) for k in range(3)] == ["m a ˥˩ n", "x w a ˥", "ʈʂʰ a ˧˥"]


@pytest.mark.parametrize("scheme", IPA_SCHEMES)
def test_a_glottalised_tone_is_one_tone(scheme):
    words = ga.read_words(REPORTED / "glottal-tone.tsv")
    assert ga.encode(words, scheme=scheme)[0] == ("m", "a", "˦ˀ˥")
    assert not ga.pdist(words, scheme=scheme, tones=False).any()
    assert ga.align("ma˦ˀ˥", "m a ˦ˀ˥", scheme=scheme).distance == 0


def test_where_a_glottal_sign_belongs():
    assert ga.segment("ma˧˨ˀ ba˧ˀba") == ("m", "a", "˧˨ˀ", "+", "b", "a", "˧", "ˀb", "a")
    assert ga.align("ma˦ˀ˥", "ma˦˥", scheme="levenshtein").distance > 0


@pytest.mark.parametrize("scheme", ["sca", "asjp", "learned", "aline", "levenshtein"])
def test_one_tone_letter_is_a_level_tone(scheme):
    high_and_low, one_and_two = distances_in("single-tone-letters.tsv", scheme=scheme)
    assert high_and_low > 0 == one_and_two
    assert ga.align("ma˧", "ma33", scheme=scheme).distance == 0


def test_ejectives_flags_and_espeaks_vowel():
    with pytest.warns(ga.InputNotice, match="espeak's language flags.*line 4") as notices:
        assert distances_in("notation.tsv", scheme="levenshtein") == [0, 0, 0, 0]
    assert len(notices) == 1


@pytest.mark.parametrize("word", ["ǀ'a", "ǃx'a", "tɬ'a", "aɬ'a", "kx'a", "qχʷ'a", "tɬ' a", "kx' a"])
def test_an_apostrophe_marks_an_ejective(word):
    assert sounds(word) == sounds(word.replace("'", "ʼ")) != sounds(word.replace("'", ""))
    assert ga.encode([word, *CROWDS[2]])[0] == ga.segment(word)


@pytest.mark.parametrize("word", ["al'lora", "a'xa", "ax'a", "eks'tra"])
def test_an_apostrophe_marks_stress(word):
    assert sounds(word) == sounds(word.replace("'", ""))


@pytest.mark.parametrize(
    ("word", "segments"),
    [("ǃkx' a", "ǃkx' a"), ("ŋmgb a", "ŋmgb a"), ("m a˧˨ʔ", "m a ˧˨ ʔ"), ("kʟ̝̊'a", "k ʟ̝̊' a")],
)
def test_complex_sounds_do_not_make_a_word_unsegmented(word, segments):
    assert " ".join(ga.segment(word)) == segments


def test_optional_sounds_are_not_language_flags():
    assert sounds("(ge)mach(en)") == sounds("gemachen") and sounds("(en)tre") == sounds("entre")
    with pytest.warns(ga.InputNotice, match="flags"):
        assert ga.align("(en-us) w iː k (fr-fr)", "wiːk").distance == 0


def test_rare_signs():
    attached_mark, click, tone_letter = distances_in("rare-signs.tsv", scheme="levenshtein")
    assert attached_mark == tone_letter == 0 and click == 0.5
    assert distances_in("rare-signs.tsv") == [0, 0, 0]  # all clicks are in one class


def test_a_profile_with_contexts(tmp_path):
    scheme = ga.load_scheme(profile=REPORTED / "profile-context.tsv")
    scheme.save(tmp_path / "scheme.json")
    for one in (scheme, tmp_path / "scheme.json"):
        assert sounds("caci", scheme=one) == "k a tʃ i"


def test_contexts_can_be_classes_edges_and_patterns(tmp_path):
    rows = [
        "Left|Grapheme|Right|Class|IPA",
        *("|s|||s", "V|s|V||z", "|d|||d", "|d|$||t", "^|h|||NULL", "|h|||x"),
        *("|sc|[ei]||ʃ", "|c|||k", "|a||V|a", "|i||V|i"),
    ]
    (tmp_path / "profile.tsv").write_text("\n".join(rows).replace("|", "\t"), "utf-8")
    for word, expected in {
        "sasid": "s a z i t",
        "hahdas": "a x d a s",
        "scisca": "ʃ i s k a",
    }.items():
        assert sounds(word, profile=tmp_path / "profile.tsv") == expected


def test_a_profile_that_contradicts_itself_or_has_a_broken_context(tmp_path):
    path = tmp_path / "profile.tsv"
    path.write_text("Grapheme\tIPA\nc\ttʃ\nc\tk\na\ta\na\ta\n", "utf-8")
    with pytest.warns(ga.InputNotice, match="different sounds for 'c', and the first"):
        assert sounds("ca", profile=path) == "tʃ a"
    path.write_text("Grapheme\tRight\tIPA\nc\t[ei\ttʃ\n", "utf-8")
    with pytest.raises(ga.InputError, match="context of 'c'"):
        ga.load_scheme(profile=path)
