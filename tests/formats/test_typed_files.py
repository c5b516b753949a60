"""Files as people type them and programs export them: what is a word in them, and what is not."""

import pandas as pd
import pytest

import gpualign as ga
from gpualign._util.report import Hints
from gpualign.cli.inspection import inspect_file

LONG = "Language,Concept,IPA¶A,hand,hænd¶B,hand,hant"
BY_CONCEPT = "Concept,A,B¶hand,hænd,hant"


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        (LONG + "¶Total,2,2", "totals.*line 4"),
        (LONG + "¶total,2,2¶Mean:,1.5,50%", "totals.*line 4, line 5"),
        ("Language,hand¶A,hænd¶B,hant¶Sum,2", "totals.*line 4"),
        ("hænd→66¶hant→192¶TOTAL→258", "totals.*line 3"),
        (LONG.replace("¶", "¶(name),(English),(broad)¶", 1), "describes the columns.*line 2"),
        (LONG.replace("¶", "¶---,---,---¶", 1), "describes the columns.*line 2"),
        ("Word,IPA,Count¶,,-¶hand,hænd,3¶Hand,hant,4", "describes the columns.*line 2"),
        (BY_CONCEPT + "¶ISO,eng,deu¶Family,Germanic,Germanic", "facts.*line 3, line 4"),
        ("Concept,A,A notes,B,Spanish gloss¶hand,hænd,rare,hant,mano", "A notes, Spanish gloss"),
        ("Concept,A,A IPA,B,B (IPA)¶hand,hand,hænd,hand,hant", "left out: A, B"),
        ("Language,Hand,Source¶A,hænd,Smith 1990¶B,hant,own", "left out: Source"),
        ("Concept,A,B¶hand,hænd,0¶foot,2020-03-01,hant", "Numbers.*'0' on line 2.*2020"),
        ("Concept,A,B¶hand,hænd [rare],hant 'palm'", "Remarks.*rare.*palm"),
        ("Concept,A,B¶hand,hænd(sg.),hant (cf. hɑnt)", "Remarks.*sg.*cf"),
        ("Language,Concept,Form,Phonetic¶A,x,hand,hant", None),
        ("TAXON→GLOSS→IPA¶#Khomani→x→¶A→x→hænd¶B→x→hant", "comments.*line 2"),
    ],
)
def test_what_is_not_a_word_is_named(typed, text, notice):
    with pytest.warns(ga.InputNotice, match=notice or "seem to be in: Phonetic"):
        forms = ga.read_words(typed(text)).forms
    assert forms == (["hænd", "hant"] if notice else ["hand"])


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("mano→30¶total→120", "mano|total"),
        ("Language,Concept,Tokens,IPA¶A,x,h a,ha¶B,x,,NA", "h a|"),
        ("Concept,A,B¶word,word,word¶family,familia,familia", "word|word|familia|familia"),
        ("Language,hand,year¶A,lima,taun¶B,lima,taun", "lima|taun|lima|taun"),
        ("Village,hand¶Town,hant¶Place,hand", "hant|hand"),
        ("Concept,North Chipa,North¶hand,ka,ta", "ka|ta"),
        ("ka n a¶ta p u", "ka n a|ta p u"),
        ("s i 1¶s i 6¶j a t 7", "s i 1|s i 6|j a t 7"),
        ("Concept,A,B¶note,not,nota¶count,kaʊnt,kont", "not|nota|kaʊnt|kont"),
        ("Language,hand,foot¶[A],[hant],[fut]¶[B],[hant],[fus]", "[hant]|[fut]|[hant]|[fus]"),
        ("IPA¶55¶35¶ma", "55|35|ma"),
        ("Concept,A,B¶egg,2,h2s¶eye,o:x,9y", "2|h2s|o:x|9y"),
        ("Concept,A,B,C¶hand,NA,hant,#N/A", "hant"),
        ('Language,Concept,Tokens¶A,x,"[\'h\', \'a\']"¶B,x,"c(""k\'"", ""a"")"', "h a|k' a"),
        ("Language name,Concept name,IPA form¶A,hand,hænd", "hænd"),
        ("gloss→IPA¶#1→hant¶<b>x</b>→hænd", "hant|hænd"),
        ("transcriptions¶kæt¶dɔɡ", "kæt|dɔɡ"),
        ("either→/iðɚ/ /aɪðɚ/¶cat→/kæt/", "/iðɚ/|/aɪðɚ/|/kæt/"),
        ("la l a¶de d e¶casa k a s a", "l a|d e|k a s a"),
        ("mb a n a¶ts a¶ai n s", "mb a n a|ts a|ai n s"),
        ("cat 0.5 k æ t¶dog 1 d ɔ ɡ", "k æ t|d ɔ ɡ"),
        ("1. kæt¶2. dɔɡ", "kæt|dɔɡ"),
        ("m a 6 m a 2¶s i 6", "m a 6 m a 2|s i 6"),
        ("Language  Concept  IPA¶Old English  hand  h ɑ n d", "h ɑ n d"),
    ],
)
def test_ordinary_files_are_read_without_a_notice(typed, text, forms):
    assert ga.read_words(typed(text)).forms == forms.split("|")


@pytest.mark.parametrize(
    "text",
    [
        "cat k æ t 120¶dog d ɒ ɡ 30",
        "120 cat k æ t¶30 dog d ɒ ɡ",
        "k æ t 120¶d ɒ ɡ 30",
        "word ipa freq¶cat k æ t 120¶dog d ɒ ɡ 30",
        "Word,IPA,Word frequency¶cat,k æ t,120¶dog,d ɒ ɡ,30",
    ],
)
def test_counts_are_frequencies_and_not_tones(typed, text):
    words = ga.read_words(typed(text))
    assert words.forms == ["k æ t", "d ɒ ɡ"] and words.frequencies.tolist() == [120, 30]


@pytest.mark.parametrize(
    "text",
    [
        "english,german¶hænd,hant",
        "reference,hypothesis¶hænd,hant",
        "lang1,lang2¶hænd,hant",
        "ipa_en,ipa_de¶hænd,hant",
        "0,1¶hænd,hant",
        '"","V1","V2"¶"1","hænd","hant"',
        "word1,word2,ipa1,ipa2¶hand,Hand,hænd,hant",
        "Source,Target,Source IPA,Target IPA¶hand,Hand,hænd,hant",
    ],
)
def test_the_header_of_pairs_is_no_pair(typed, text):
    pairs = ga.read_pairs(typed(text))
    assert (pairs.a.texts(), pairs.b.texts()) == (["hænd"], ["hant"])


def test_a_header_without_pairs_is_refused(typed):
    with pytest.raises(ga.InputError, match="no words"):
        ga.read_pairs(typed("label,a,b"))


def test_counts_are_not_one_side_of_a_pair(typed):
    with pytest.raises(ga.InputError, match="holds numbers"):
        ga.read_pairs(typed("hant,120¶fuːs,30"))


@pytest.mark.parametrize(
    "text",
    [
        "English,German,Dutch¶Monday,moːntaːk,maːndɑx¶Tuesday,diːnstaːk,dɪnzdɑx",
        "Word,Quechua,Aymara¶hand,maki,ampara¶foot,tʃaki,kaju",
        ",Quechua,Aymara¶kettle,manka,phuku",
    ],
)
def test_languages_across_are_not_taken_for_concepts(typed, text):
    with pytest.raises(ga.InputError, match="`rows`"):
        ga.read_words(typed(text))
    assert len(ga.read_wordlist(typed(text), rows="concepts").languages) == 2


@pytest.mark.parametrize("marks", ["T F", "WAHR FALSCH", "loan native", "F -"])
def test_loans_as_programs_and_people_mark_them(typed, marks):
    rows = "".join(f"¶{name},x,pa,{mark}" for name, mark in zip("AB", marks.split(), strict=True))
    assert ga.read_wordlist(typed("Language,Concept,IPA,Loan" + rows)).loans.tolist() == [1, 0]


def test_a_column_that_marks_every_word_as_a_loan_is_named(typed):
    with pytest.warns(ga.InputNotice, match="Every word counts as a loan.*no evidence"):
        ga.read_wordlist(typed("Language,Concept,IPA,Loan¶A,x,pa,clearly¶B,x,pa,no evidence"))


def test_cognate_sets_as_programs_and_people_write_them(typed):
    words = ga.read_wordlist(typed("Language,Concept,IPA,COGID¶A,x,pa,?¶A,y,ku,None¶B,y,gu,3"))
    assert [(cognate.row, cognate.set) for cognate in words.cognates] == [(2, "3")]
    words = ga.read_wordlist(typed('Language,Concept,IPA,COGIDS¶A,x,pa+ku,"[1, 2]"'))
    assert [cognate.set for cognate in words.cognates] == ["1", "2"]
    words = ga.read_wordlist(typed("Language,Concept,IPA,COGID¶A,x,pa,1¶A,y,ku,1¶A,z,ti,1"))
    with pytest.warns(ga.InputNotice, match="join the words of most concepts: 1"):
        assert len(words.cognates) == 3


def test_the_columns_of_a_data_frame_are_no_words():
    frame = pd.DataFrame({"foo": ["cat", "dog"], "bar": ["kæt", "dɒɡ"]})
    with pytest.warns(ga.InputNotice, match="column names") as notices:
        assert ga.read_words(frame).forms == ["kæt", "dɒɡ"]
        assert ga.read_words(frame[["bar"]]).forms == ["kæt", "dɒɡ"]
        assert ga.read_pairs(frame).b.texts() == ["kæt", "dɒɡ"]
    assert len(notices) == 3
    assert ga.read_words(pd.DataFrame(["kæt", "dɒɡ"])).forms == ["kæt", "dɒɡ"]


def test_a_list_in_a_cell_holds_segments_or_synonyms():
    frame = pd.DataFrame({"Language": ["A"], "hand": [["hant", "mano"]], "foot": [["f", "uː"]]})
    assert ga.read_wordlist(frame).forms == ["hant", "mano", "f uː"]


def test_a_form_column_for_the_other_file_does_not_stop_a_list_of_words(typed):
    with pytest.warns(ga.InputNotice, match="no effect.*form_column"):
        assert ga.read_words(typed("hant¶mano"), form_column="Narrow").forms == ["hant", "mano"]


def test_text_that_went_through_the_wrong_encoding_is_named():
    with pytest.warns(ga.InputNotice, match="UTF-8 that was opened as Windows-1252"):
        ga.segment("ʃipən".encode().decode("windows-1252"))


def test_a_row_of_a_set_that_starts_like_a_comment_is_named(typed):
    with pytest.warns(ga.InputNotice, match="comments.*line 4"):
        ga.read_words(typed("title¶hand¶A→hant¶#Khomani→hant", "set.msq"))


def test_check_counts_the_lines_of_a_folder(typed):
    typed("title¶hand¶A→h→a¶B→h→e¶¶# a note", "hand.msa")
    folder = typed("title¶foot¶A→f→u¶B→v→u¶LOCAL→*→*", "foot.msa").parent
    lines = inspect_file(folder, Hints(), ga.load_scheme("sca"), None).facts["lines"]
    assert lines.startswith("11 in 2 files: 4 with words; 4 title or label")
    assert all(kind in lines for kind in ("1 annotation", "1 comment", "1 blank"))
