"""Segmenting, spelling rules, classes, contexts and features."""

import csv
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpualign as ga
from gpualign._util.ragged import Ragged
from gpualign.phonetics import classes, clts, prosody
from gpualign.phonetics.characters import normalise, trim
from gpualign.phonetics.features import features_of
from gpualign.phonetics.pieces import END, split_all, trimmed
from gpualign.phonetics.readers import IpaReader
from gpualign.phonetics.sounds import Kind, sound_of
from gpualign.phonetics.transcripts import transcribe

from samples import CASES, IPA_SCHEMES

with (CASES / "spellings.tsv").open(encoding="utf-8", newline="") as file:
    SPELLINGS = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
quiet = pytest.mark.filterwarnings("ignore::gpualign.InputNotice")


def sound(text):
    return sound_of(normalise(text))


@pytest.mark.parametrize("case", SPELLINGS, ids=lambda case: case["kind"])
def test_spellings(case):
    for scheme in [*case["schemes"].split(), *["learned"] * (case["distance"] == "0")]:
        distance = ga.align(case["a"], case["b"], scheme=scheme).distance
        assert distance == 0 if case["distance"] == "0" else distance > 0, scheme


@pytest.mark.parametrize(
    ("word", "segments"),
    [
        ("ˈt͡ʃaːta", "ˈt͡ʃ aː t a"),
        ("kaᵐba", "k a ᵐb a"),
        ("atʃa", "a tʃ a"),
        ("at.ʃa", "a t ʃ a"),
        ("atˈtore", "a tˈt o r e"),
        ("pottso", "p o tts o"),
        ("ts'a'na", "ts' a 'n a"),
        ("aʰka", "a ʰk a"),
        ("cça", "c ç a"),
        ("k͡pʷai", "k͡pʷ a i"),
        ("/ɡa:ma55/", "ɡ a: m a 55"),
        ("*pa-ter ", "p a + t e r"),
        ("-la  mano+", "l a + m a n o"),
        ("čaš", "č a š"),
    ],
)
def test_raw_text_keeps_its_spelling(word, segments):
    assert ga.segment(word, scheme="aline") == tuple(segments.split())


def test_options_for_reading():
    assert ga.segment("maia") == ("m", "aia")
    assert ga.segment("maia", merge_vowels=False) == ("m", "a", "i", "a")
    assert ga.segment("ma⁵⁵ma²¹", tones=False) == ("m", "a", "m", "a")
    assert ga.align("mámà", "mama", scheme="levenshtein", tones=False).distance == 0
    assert ga.segment("a i", segmented=False) == ("a", "+", "i")
    assert ga.segment("st ra", segmented=True) == ("st", "ra")
    assert ga.segment('Ng~uSa*k"', alphabet="asjp") == ("Ng~", "u", "S", "a*", 'k"')


def test_a_mapping_takes_the_longest_match_and_keeps_the_spelling(tmp_path):
    (tmp_path / "map.tsv").write_text("sch\tʃ\nch\tx\nx\tks\nä\tɛ\n", "utf-8")
    scheme = ga.load_scheme("levenshtein", mapping=tmp_path / "map.tsv")
    assert ga.segment("schächx", scheme=scheme) == ("sch", "ä", "ch", "k", "s")
    assert ga.align("schächx", ["ʃ", "ɛ", "ch", "k", "s"], scheme=scheme).distance == 0


def test_an_orthography_profile_agrees_with_the_segments_package(tmp_path):
    import segments

    path = tmp_path / "profile.tsv"
    path.write_text(
        "Grapheme\tIPA\n^\tNULL\n$\tNULL\na\ta\nng\tŋ\nn\tn\nx\tk s\n^h\tNULL\nh\tx\ne$\tNULL\ne\tɛ\n",
        "utf-8",
    )
    tokenizer = segments.Tokenizer(segments.Profile.from_file(path))
    scheme = ga.load_scheme("levenshtein", profile=path)
    for word in ("hanga", "axahe", "nene"):
        found = ga.encode([word], scheme=scheme).transcripts
        expected = [
            token for token in tokenizer(f"^{word}$", column="IPA").split() if token != "NULL"
        ]
        assert [found.segments[k].sound.key for k in found.words.values] == expected
    assert ga.segment("anga", scheme=scheme) == ("a", "ng", "a")
    with pytest.warns(ga.InputNotice, match="'t'"):
        ga.segment("anta", scheme=scheme)


@pytest.mark.parametrize(
    "missing", ["", None, float("nan"), "?", "-", "–", "Ø", "XXX", " ", "+", [], ["?"], "[?]", "ˈ"]
)
def test_missing_words(missing):
    for scheme in (*IPA_SCHEMES, "aliner")[: -1 if missing in ("+", "ˈ") else None]:
        found = ga.align(missing, "pata", scheme=scheme)
        assert np.isnan([found.distance, found.score]).all()
        assert found.rows == (("-",) * 4, tuple("pata"))


def test_nan_and_null_are_words():
    assert ga.paired(["nan", "null"], ["nan", "null"]).tolist() == [0, 0]


def test_unknown_symbols_get_one_notice_and_match_only_themselves():
    cyrillic = "p\u0430ta"
    with pytest.warns(ga.InputNotice) as notices:
        found = ga.cdist(["pata", cyrillic, cyrillic, "слово"], [cyrillic, "pXta"])
    (message,) = (str(notice.message) for notice in notices)
    assert "U+0430), 3 times, first in queries[1]" in message and "meant as a?" in message
    assert "count as missing: queries[3]" in message
    assert found[1, 0] == 0 < found[0, 0] and found[1, 1] > 0 and np.isnan(found[3]).all()
    with pytest.raises(ga.InputError, match=r"U\+0058"):
        ga.align("pXta", "pata", strict=True)


def test_a_stray_tie_bar_is_reported_and_the_sound_kept():
    with pytest.warns(ga.InputNotice, match="tie bar"):
        assert ga.align("pat͡", "pat", scheme="levenshtein").distance == 0


@pytest.mark.parametrize("words", ["вода огонь рука нога дом глаз", "kw~a ESi Nu CaL Zo mEk"])
def test_a_column_in_another_alphabet_is_refused(words):
    with pytest.raises(ga.InputError, match=r"alphabet=.asjp.*profile"):
        ga.pdist(words.split())


@pytest.mark.parametrize(
    ("spellings", "sca", "asjp", "sonority"),
    [
        ("tʃ t͡ʃ t͜ʃ ʧ ˈʧʰ č", "C", "C", 2),
        ("ts t͡s t͜s ʦ t͡sʲ", "C", "c", 2),
        ("dʒ ʤ ⁿdʒ ndʒ", "C", "j", 2),
        ("mb ᵐb ⁿb", "P", "b", 1),
        ("²⁴ ²¹⁴ 24 ˨˦", "2", "2", 8),
        ("+ _ # ◦", "_", "_", 9),
        ("ai a͡i ã aː", "A", "a", 7),
    ],
)
def test_the_class_follows_the_sound(spellings, sca, asjp, sonority):
    for one in map(sound, spellings.split()):
        assert (
            classes.model_class(one, "sca"),
            classes.model_class(one, "asjp"),
            classes.sonority(one),
        ) == (sca, asjp, sonority)


def test_every_letter_of_the_ipa_chart_is_a_sound_with_any_mark():
    chart = (
        "pbtdʈɖcɟkɡqɢʔmɱnɳɲŋɴʙrʀⱱɾɽɸβfvθðszʃʒʂʐçʝxɣχʁħʕhɦɬɮʋɹɻjɰlɭʎʟʘǀǃǂǁɓɗʄɠʛʍwɥʜʢʡɕʑɺɧ"
        "iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜɞʌɔæɐaɶɑɒ"
    )
    assert all(sound(letter).kind is Kind.PHONE for letter in chart)
    words = [
        letter + mark
        for letter in [*chart, *clts.letters()]
        for mark in ["", *"ʰʷʲˠˤːˑʼ˞\u0303\u0325\u0329\u032a\u0324"]
    ]
    for scheme in IPA_SCHEMES:
        assert (ga.paired(words, words, scheme=scheme, strict=True) == 0).all()


@pytest.mark.parametrize(
    ("segment", "expected"),
    [
        ("t", {"place": 0.85, "manner": 1, "voice": 0}),
        ("t̪ʰ", {"place": 0.9, "aspirated": 1}),
        ("dʒ", {"place": 0.75, "manner": 0.9, "voice": 1}),
        ("ɭ̥", {"place": 0.8, "manner": 0.6, "lateral": 1, "retroflex": 1, "voice": 0}),
        ("n̩", {"syllabic": 1, "nasal": 1, "manner": 1}),
        ("j", {"syllabic": 0, "manner": 0.4, "high": 1, "back": 1, "place": 0.7}),
        ("w", {"place": 0.6, "second_place": 1, "round": 1, "back": 0}),
        ("k͡p", {"place": 0.6, "second_place": 1}),
        ("ø̃ː", {"high": 0.5, "back": 1, "round": 1, "nasal": 1, "long": 1}),
        ("ɑi", {"high": 0.5, "back": 0.5, "manner": 0.2}),
    ],
)
def test_features(segment, expected):
    found = features_of(sound(segment))._asdict()
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def plain_contexts(sonority):
    found, fresh = [], True
    for p, s, n in zip([9, *sonority], sonority, [*sonority[1:], 9], strict=False):
        if s >= 8:
            found.append("_" if s == 9 else "T")
            fresh = fresh or s == 9
        elif s == 7 or p >= s >= n or n == 8 or p < s > n:
            first, later = (
                ("X", "Z" if n == 9 else "Y") if s == 7 else "AL" if p >= s >= n or n == 8 else "XY"
            )
            found.append(first if fresh else later)
            fresh = False
        elif p == 9 or p < s or n == 9 or found[-1] == "A":
            found.append("A" if p == 9 else "N" if p >= s and n == 9 else "C")
        else:
            found[-1:] = [found[-1].replace("L", "M"), "B"]
    return found


@given(st.lists(st.lists(st.integers(1, 9), max_size=9), max_size=5))
def test_contexts_equal_the_rules_taken_one_by_one(words):
    ragged = Ragged(
        np.array([s for word in words for s in word], np.uint8), np.cumsum([0, *map(len, words)])
    )
    assert [prosody.CONTEXTS[k] for k in prosody.contexts(ragged)] == [
        c for word in words for c in plain_contexts(word)
    ]


TRICKY = "ptʃsaiuɡgʧçãɚnᵐʰʷːˈ'.:+- /*()5⁵˥?A\u0361\u035c\u0303\u030c\u0329\u200b\u00a0"


@quiet
@given(
    st.text(TRICKY, max_size=12) | st.text(max_size=8), st.sampled_from(["sca", "aline", "learned"])
)
def test_any_text_is_segmented_without_losing_a_sound(text, scheme):
    def sounds(text):
        return [c for c in normalise(text) if c in clts.letters() or c in "⁵˥ʰʷᵐː"]

    found = ga.encode([text], scheme=scheme, segmented=False)
    assert found.findings.unreadable or sounds("".join(found[0])) == sounds(text)
    for other in (scheme, "aliner", "levenshtein"):
        assert not ga.align(text, text, scheme=other).distance > 0


RESPELLINGS = {
    "NFC": lambda word: unicodedata.normalize("NFC", word),
    "NFD": lambda word: unicodedata.normalize("NFD", word),
    "g": lambda word: word.replace("g", "ɡ"),
    "colon": lambda word: word.replace("ː", ":"),
    "tie": lambda word: word.replace("tʃ", "t͡ʃ"),
    "ligature": lambda word: word.replace("tʃ", "ʧ"),
    "doubled": lambda word: word.replace("mː", "mm").replace("oː", "oo"),
    "digits": lambda word: word.replace("⁵¹", "51"),
    "tone letters": lambda word: word.replace("⁵¹", "˥˩"),
    "apostrophe": lambda word: word.replace("kʼ", "k'"),
    "stress": lambda word: "ˈ" + word.replace("g", "ˌg"),
    "dots": lambda word: word.replace("g", ".g"),
    "enclosed": lambda word: f" /{word}/",
    "starred": lambda word: f"[*{word}]",
    "optional": lambda word: word.replace("g", "(g)"),
    "invisible": lambda word: word.replace("g", "\u200bg") + "\u00a0",
    "marks": lambda word: "+" + word.replace("+", "_#") + "-",
}
syllables = st.tuples(
    *map(
        st.sampled_from,
        (["g", "tʃ", "kʼ", "mː", "ç", "ᵐb"], ["a", "ã", "oː", "ai"], ["", "⁵¹", "+"]),
    )
)
words = st.lists(syllables.map("".join), min_size=1, max_size=3).map("".join)


@given(words, words, st.sampled_from(IPA_SCHEMES))
def test_respelling_changes_no_distance(word, other, scheme):
    respelt = [word, *(rule(word) for rule in RESPELLINGS.values())]
    found = ga.cdist(respelt, [other, word], scheme=scheme, segmented=False)
    assert dict(zip(RESPELLINGS, found[1:].tolist(), strict=True)) == dict.fromkeys(
        RESPELLINGS, found[0].tolist()
    )


@given(
    st.lists(
        st.text(TRICKY + "tdzʒkkxɬǀˀč\u0327\u032fʲ", max_size=9) | st.text(max_size=3),
        min_size=30,
        max_size=30,
    ),
    st.booleans(),
)
def test_cutting_many_words_at_once_equals_cutting_each(texts, merge_vowels):
    def read(words):
        found, rows = transcribe(words, IpaReader(merge_vowels=merge_vowels), segmented=False)
        return [[found.segments[k].sound for k in found.words[row]] for row in rows]

    assert read(texts) == [read([text])[0] for text in texts]


@given(st.lists(st.text("aʃ😀 \t\u2003\0", max_size=9), min_size=1))
def test_splitting_many_texts_at_once_equals_splitting_each(texts):
    texts = texts * (1 + 4000 // len(texts))
    pieces, words = split_all(texts)
    assert [[pieces[k] for k in words[row]] for row in range(40)] == list(
        map(str.split, texts[:40])
    )
    assert len(words) == len(texts) and len(pieces) == len(set(pieces))


@given(st.lists(st.text("aX?-*/[] \u200b\0", max_size=4), min_size=1))
def test_trimming_many_texts_at_once_equals_trimming_each(texts):
    texts = texts * (1 + 4000 // len(texts))
    assert trimmed(texts, END.join(texts) + END) == list(map(trim, texts))
