"""Small inputs that users of other programs have reported, or that real data sets have shown.

The cases about sounds and about distance files are in test_notation.py, test_learned.py and
test_phylogenies.py, and those about ragged and partial sets in test_aligned_lists.py.
"""

import warnings

import numpy as np
import pycldf
import pytest

import gpualign as ga

from samples import CASES

REPORTED = CASES / "reported"


@pytest.fixture
def typed(tmp_path):
    """Writes lines into a file."""

    def typed(*lines, name="typed.csv", encoding="utf-8"):
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding)
        return tmp_path / name

    return typed


def sets_of(found):
    return {
        one.label.partition(":")[0]: [" ".join(word) for word in one.words]
        for one in found.alignments
    }


@pytest.mark.parametrize("name", ["cldf-plus-separator", "cldf-morpheme-index"])
def test_cldf_sets_that_apply_to_morphemes(name):
    found = ga.align_wordlist(REPORTED / name)
    assert found.wordlist.forms[0] == "s a p u + l i m"
    assert sets_of(found) == {"s1": ["s a p u", "s a b o"], "s2": ["l i m", "l e m"]}


def test_cldf_sets_that_apply_to_segments():
    found = ga.align_wordlist(REPORTED / "cldf-segment-indices")
    assert sets_of(found) == {"s2": ["l i m", "l e m"]}


def test_pycldf_reads_the_slices_that_we_write(tmp_path):
    ga.align_wordlist(REPORTED / "write-cldf-slices.tsv").save(tmp_path / "x.cldf")
    theirs = pycldf.Wordlist.from_metadata(tmp_path / "x.cldf" / "Wordlist-metadata.json")
    assert theirs.validate()
    found = [" ".join(theirs.get_subsequence(row)) for row in theirs["CognateTable"]]
    assert found == ["s a p u", "l i m", "l e m"]


def test_columns_in_brackets_are_no_gold_links():
    from lingpy.read.qlc import reduce_alignment

    (found,) = ga.read_alignments(REPORTED / "alignment-brackets.tsv")
    assert found.rows == (("t", "u"), ("t", "u"))
    assert list(map(list, found.rows)) == reduce_alignment([list("(a)tu"), list("(k)tu")])


def test_merge_is_no_language():
    (found,) = ga.read_alignments(REPORTED / "merge-row.msa")
    assert found.names == ("North", "South")


def test_asjp40_says_how_many_it_found(run):
    with pytest.warns(ga.InputNotice, match="4 of the 40"):
        words = ga.read_wordlist(REPORTED / "asjp40-glosses.tsv").select(concepts="asjp40")
    assert words.concepts == ["the eye", "the fish", "to die", "two"]
    result = run("distances", REPORTED / "asjp40-glosses.tsv", "--concepts", "asjp40")
    assert "4 of the 40" in result.stderr


def test_the_target_of_a_borrowing_is_a_loan():
    words = ga.read_wordlist(REPORTED / "cldf-borrowing-table")
    assert words.loans.tolist() == [False, True, False, False]


def test_a_form_counts_for_each_of_its_concepts():
    words = ga.read_wordlist(REPORTED / "cldf-several-concepts")
    assert list(zip(words.ids, words.about()["concept"], strict=True))[:2] == [
        ("f1", "arm"),
        ("f1", "hand"),
    ]
    found = ga.language_distances(words)
    assert found.shared[0, 1] == 2
    assert found.values[0, 1] == pytest.approx(ga.align("lima", "rima").distance)


@pytest.mark.parametrize(
    ("name", "spellings", "forms"),
    [
        ("mfa-probabilities.dict", ["cat", "dog", "fish"], ["kʰ æ t", "d ɒ ɡ", "f ɪ ʃ"]),
        ("word-and-phonemes.tsv", ["knight", "though"], ["n aɪ t", "ð oʊ"]),
        ("lexicon-with-spaces.dict", ["cat", "dog", "fish"], ["k æ t", "d ɒ ɡ", "f ɪ ʃ"]),
        (
            "lexicon-hash-and-tag.tsv",
            ["cat", "#", "#tag", "dog"],
            ["k æ t", "h æ ʃ", "t æ ɡ", "d ɒ ɡ"],
        ),
        ("two-pronunciations.txt", ["either", "either", "cat"], ["/ˈiðɚ/", "/ˈaɪðɚ/", "/ˈkæt/"]),
    ],
)
def test_lexicons(run, name, spellings, forms):
    words = ga.read_words(REPORTED / name)
    assert (words.spellings, words.forms, words.frequencies) == (spellings, forms, None)
    assert "lexicon" in run("check", REPORTED / name).stdout


@pytest.mark.parametrize(
    ("name", "languages", "concepts", "first"),
    [
        ("gabmap-no-corner.txt", ["North", "South"], ["hand", "foot", "house"], "hant fut hus"),
        (
            "gabmap-item-called-word.txt",
            ["North", "South"],
            ["hand", "word", "language"],
            "hant vort sprak",
        ),
        ("tsv-quoted-newline.tsv", ["North", "South"], ["hand", "foot"], "hant hand hɔnt"),
        ("lingpy-aliases.tsv", ["A", "B"], ["x"], "t a t a"),
        ("cldf-tokens-column", ["A", "B"], ["eye"], "m a t a s i l m"),
        ("cldf-encoding", ["A", "B"], ["eye"], "š a ŋ č a l m"),
        ("cldf-two-header-rows", ["A", "B"], ["eye"], "m a t a s i l m"),
    ],
)
@pytest.mark.parametrize("read", [ga.read_wordlist, ga.read_words])
def test_word_lists(read, name, languages, concepts, first):
    words = read(REPORTED / name)
    assert (words.languages, words.concepts) == (languages, concepts)
    assert " ".join(words.forms[:3]) == first


def test_a_percent_sign_marks_a_loan_in_asjp_code():
    words = ga.read_wordlist(REPORTED / "asjp-wide-loan.tsv", alphabet="asjp")
    assert (words.forms[0], words.loans.tolist()) == ("uno", [True, False, False, False])


def test_one_bad_byte_is_named():
    with pytest.raises(ga.InputError, match="line 3: a byte is not UTF-8, though the rest"):
        ga.read_wordlist(REPORTED / "one-bad-byte.tsv")


def test_an_empty_file_gets_one_message(run, caplog):
    result = run("check", REPORTED / "empty.tsv", status=2)
    assert result.output.splitlines() == [f"Error: {REPORTED / 'empty.tsv'}: it has no words."]
    assert not caplog.records


def test_no_encoding_is_guessed_beyond_the_three(tmp_path):
    (tmp_path / "odd.csv").write_bytes(b"a\x81b,c")
    with pytest.raises(ga.InputError, match=r"line 1: it is neither UTF-8 nor Windows-1252"):
        ga.read_words(tmp_path / "odd.csv")


def test_a_name_may_start_with_a_hash(typed):
    path = typed("Language,hand", "#Khomani,hant", "Dutch,hɑnt")
    assert ga.read_wordlist(path).languages == ["#Khomani", "Dutch"]


def test_a_label_may_start_with_a_hash_or_a_tag(typed):
    pairs = ga.read_pairs(typed("label,a,b", "#1,hant,hand", "<i>man</i>,mano,man"))
    assert (pairs.labels, pairs.b.words) == (["#1", "<i>man</i>"], ["hand", "man"])


def test_each_line_of_a_file_of_words_is_a_row_of_the_matrix(typed):
    words = ga.read_words(typed("#hant#", "hand", "mano"))
    assert (ga.cdist(words, words) == ga.cdist(*[["hant", "hand", "mano"]] * 2)).all()
    with pytest.warns(ga.InputNotice, match="line 3"):
        words = ga.read_words(typed("IPA", "hant", "", "mano"))
    np.testing.assert_array_equal(ga.cdist(words, words), ga.cdist(*[["hant", None, "mano"]] * 2))


def test_a_wide_sheet_with_a_column_of_numbers(typed):
    path = typed("#,Concept,English,German", "1,hand,hænd,hant", "2,night,naɪt,naxt")
    with pytest.warns(ga.InputNotice, match="left out: #"):
        words = ga.read_wordlist(path)
    assert (words.languages, words.concepts) == (["English", "German"], ["hand", "night"])


def test_loans_and_cognate_sets_as_r_and_pandas_write_them(typed):
    words = ga.read_wordlist(
        typed(
            "ID,DOCULECT,CONCEPT,IPA,LOAN,COGID",
            "1.0,A,stone,ʃtaɪn,0.0,NA",
            "2.0,A,night,naxt,NA,NA",
            "NA,B,stone,stoʊn,1.0,0.0",
            "NA,B,night,naɪt,,0.0",
            "5.0,C,night,nat,FALSE,7.0",
            "6.0,D,night,nɔt,0,-7",
        )
    )
    assert words.loans.tolist() == [False, False, True, False, False, True]
    assert [(one.row, one.set) for one in words.cognates] == [(4, "7"), (5, "7")]
    assert words.ids == ["1", "2", "line-4", "line-5", "5", "6"]


def test_counts_are_frequencies(typed):
    words = ga.read_words(typed("hant\t120", "ʃtaɪn\t120"))
    assert (words.forms, words.frequencies.tolist()) == (["hant", "ʃtaɪn"], [120, 120])


def test_transcriptions_are_preferred_to_spellings(typed):
    words = ga.read_wordlist(typed("Language,Concept,Word,Phonetic", "English,night,night,naɪt"))
    assert (words.forms, words.spellings) == (["naɪt"], ["night"])


@pytest.mark.parametrize("english", [("hænd", "naɪt"), ("hand", "night"), ("walk", "table")])
@pytest.mark.parametrize("read", [ga.read_wordlist, ga.read_words])
def test_words_do_not_become_the_names_of_languages(typed, read, english):
    path = typed("English,German,Dutch", f"{english[0]},hant,hɑnt", f"{english[1]},ʃtaɪn,steːn")
    with pytest.raises(ga.InputError, match="`rows`"):
        read(path)


def test_a_column_of_families_is_no_concept(typed):
    path = typed("Language,Family,hand", "German,Germanic,hant", "Italian,Romance,mano")
    with pytest.warns(ga.InputNotice, match="left out: Family"):
        assert ga.read_wordlist(path).concepts == ["hand"]
    path = typed("Language,family,hand", "German,familiə,hant", "Italian,famiʎʎa,mano")
    assert ga.read_wordlist(path).concepts == ["family", "hand"]


def test_a_gloss_in_brackets_is_not_read_as_sounds(typed):
    path = typed("Language,hand", 'German,"hant (left, right)"', "Dutch,hɑn(t)", "Danish,h ɔ n (t)")
    with pytest.warns(ga.InputNotice, match="left, right.*line 2"):
        assert ga.read_wordlist(path).forms == ["hant", "hɑn(t)", "h ɔ n (t)"]


def test_another_encoding_is_named_by_the_user(typed, run):
    path = typed("Language,four", "Czech,čtiri", "Slovak,štiri", encoding="windows-1250")
    with pytest.warns(ga.InputNotice, match="Windows-1252.*ètiri.*`encoding`"):
        ga.read_wordlist(path)
    assert ga.read_wordlist(path, encoding="windows-1250").forms == ["čtiri", "štiri"]
    assert "No problems" in run("check", path, "--encoding", "windows-1250").stdout


def test_a_query_in_ipa_is_not_read_as_asjp_code_in_silence(typed):
    lists = ga.read_words(typed("A{X|Y}", " 1", "1 I\tya //", "2 you\ttu //", name="lists.txt"))
    with warnings.catch_warnings(action="error"):
        with pytest.raises((ga.InputNotice, ga.InputError), match="ASJP code"):
            ga.nearest(["ja"], lists, k=1)
        ga.nearest(["ya"], lists, k=1, alphabet="asjp")


def test_pairs_with_a_label_and_two_languages(typed):
    pairs = ga.read_pairs(typed("concept,Turkish,Chuvash", "eye,ɡøz,kuɕ", "two,iki,ikə"))
    assert (pairs.labels, pairs.names[0]) == (["eye", "two"], ("Turkish", "Chuvash"))
    assert (pairs.a.words, pairs.b.words) == (["ɡøz", "iki"], ["kuɕ", "ikə"])
