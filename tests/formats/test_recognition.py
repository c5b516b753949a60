"""Which format a file is taken for, and what becomes of each of its lines."""

import csv
import io
import re
import warnings

import numpy as np
import openpyxl
import pandas as pd
import pytest

import gpualign as ga
from gpualign._util.report import Hints
from gpualign.cli.inspection import inspect_file
from gpualign.formats.registry import FORMATS

from samples import CASES

quiet = pytest.mark.filterwarnings("ignore::gpualign.InputNotice")


def inspected(path, **options):
    return inspect_file(path, Hints(**options), ga.load_scheme("sca"), None)


#: A file, its format, and its words.
FILES = [
    ("DOCULECT,CONCEPT,IPA¶#Khomani,x,pa¶#¶<B>,x,ba", "long", "pa|ba"),
    ("@a: b¶<x>¶y¶</x>¶TAXON→GLOSS→IPA¶A→x→pa¶#¶B→x→ba", "lingpy", "pa|ba"),
    ('"TAXON"→"GLOSS"→"IPA"¶"1"→"A"→"x"→"pa"¶"2"→"B"→"x"→"ba"', "lingpy", "pa|ba"),
    ("Language,Concept,Form,Transcription¶A,x,night,naɪt", "long", "naɪt"),
    ("Language,Concept,Form,Transcription¶A,x,nɛt,naɪt", "long", "nɛt"),
    ("Language,Concept,Orthography,IPA (broad)¶A,x,night,naɪt", "long", "naɪt"),
    ("ID,Language_ID,Parameter_ID,Form,Gloss¶1,A,x,pa,¶2,B,x,ba,note", "long", "pa|ba"),
    ("```¶Language,hand¶A,pa¶```", "wide", "pa"),
    ("language,æg,øje¶A,ɛg,ɔjə", "wide", "ɛg|ɔjə"),
    (",hand,foot¶1,hant,fut¶2,hɔnt,fus", "wide", "hant|fut|hɔnt|fus"),
    ("Taxon,Hand,Word,Meaning¶German,hant,vɔrt,zɪn", "wide", "hant|vɔrt|zɪn"),
    ("Ort,Hund,Fuß¶Berlin,hʊnt,fuːs", "wide", "hʊnt|fuːs"),
    ("iso,hand,foot¶deu,hant,fuːs¶nld,hɑnt,vut", "wide", "hant|fuːs|hɑnt|vut"),
    ("# note¶→hand¶# more¶#North→hant", "wide", "hant"),
    ('Concept→A→B¶x→"pa→ta¶y→ka→t"', "wide", '"pa|ta|ka|t"'),
    ("word→w ɜ d¶form→f ɔ m¶language→l æ ŋ", "lexicon", "w ɜ d|f ɔ m|l æ ŋ"),
    ("language→l æ ŋ¶form→f ɔ m", "lexicon", "l æ ŋ|f ɔ m"),
    ("Aachen→ˈaːxn¶Aal→aːl¶Aas→aːs", "lexicon", "ˈaːxn|aːl|aːs"),
    ("<unk> spn¶cat k æ t¶dog d ɒ ɡ", "lexicon", "spn|k æ t|d ɒ ɡ"),
    ("猫 m a ʊ ˥¶狗 k o ʊ ˨˩˦", "lexicon", "m a ʊ ˥|k o ʊ ˨˩˦"),
    ("cat 0.99 k æ t¶dog 1.0 0.1 1.0 1.0 d ɒ ɡ¶fish f ɪ ʃ", "lexicon", "k æ t|d ɒ ɡ|f ɪ ʃ"),
    ("cat→1.0→k æ t¶dog→d ɒ ɡ¶fish→0.5→f ɪ ʃ", "lexicon", "k æ t|d ɒ ɡ|f ɪ ʃ"),
    ("ice cream→aɪ s k ɹ iː m¶cat→k æ t¶dog d ɒ ɡ", "lexicon", "aɪ s k ɹ iː m|k æ t|d ɒ ɡ"),
    ("# version 2¶cat→k æ t¶# more¶dog→d ɒ ɡ", "lexicon", "k æ t|d ɒ ɡ"),
    ("cat /kæt/¶dog /dɒɡ/", "lexicon", "/kæt/|/dɒɡ/"),
    ('word,ipa¶either,"iðɚ, aɪðɚ"¶cat,kæt', "lexicon", "iðɚ|aɪðɚ|kæt"),
    ("1→hant¶2→hænd", "lexicon", "hant|hænd"),
    ("la mano¶el pie¶la noche", "words", "la mano|el pie|la noche"),
    ("h a n t¶ts aɪ t¶tɕʰ iau ⁵⁵", "words", "h a n t|ts aɪ t|tɕʰ iau ⁵⁵"),
    ("ndz a¶ŋmɡb a", "words", "ndz a|ŋmɡb a"),
    ("ma 55¶ma 214", "words", "ma 55|ma 214"),
    ('"hant¶t"¶ipa', "words", '"hant|t"|ipa'),
    ("# my list¶IPA¶hant¶mano", "words", "hant|mano"),
    ("label,a,b¶x,hant,hænd", "pairs", "hant|hænd"),
]


@pytest.mark.parametrize(("text", "format", "forms"), FILES)
def test_a_format_is_recognised_by_its_evidence(typed, text, format, forms):
    assert inspected(typed(text)).facts["format"].endswith(f"({format})")
    assert ga.read_words(typed(text)).forms == forms.split("|")
    assert ga.read_words(typed(text), format=format).forms == forms.split("|")


@pytest.mark.parametrize(
    ("text", "option", "value", "forms"),
    [
        ("Ort,hand¶North,hant¶South,hɔnt", "format", "wide", "hant|hɔnt"),
        (",English,German¶hand,hænd,hant", "rows", "concepts", "hænd|hant"),
        ("x,y,z¶hant,hænd,hɑnt", "rows", "languages", "hænd|hɑnt"),
        ("hant,hænd,hɑnt¶naxt,naɪt,nɑxt", "form_column", "3", "hɑnt|nɑxt"),
        ("Language,Concept,Word,Heard¶A,x,night,naɪt", "form_column", "Heard", "naɪt"),
        ("Language,Concept,Phonetic,Phonemic¶A,x,tʰa,ta", "form_column", "Phonemic", "ta"),
        ("Word,IPA (UK),IPA (US)¶car,kɑː,kɑɹ", "form_column", "IPA (US)", "kɑɹ"),
        ("TAXON→GLOSS→IPA¶<unk>→x→pa¶B→x→ba", "format", "long", "pa|ba"),
    ],
)
def test_where_two_readings_fit_the_refusal_names_the_option(typed, text, option, value, forms):
    with pytest.raises(ga.InputError, match=rf"\b{option}\b"):
        ga.read_words(typed(text))
    assert ga.read_words(typed(text), **{option: value}).forms == forms.split("|")


@pytest.mark.parametrize(
    ("text", "notice", "forms"),
    [
        ("TAXON→GLOSS→IPA¶#Khomani→x→pa¶B→x→ba", "line 2.*format=.long", "ba"),
        ("A,x,pɛ¶TAXON,GLOSS,IPA¶B,x,ba", "above the header.*line 1", "ba"),
        ("TAXON→GLOSS→IPA¶A→x→pa→ta", "past the last column.*line 2", "pa"),
        ('TAXON→GLOSS→IPA¶A→x→"pa¶ta"', "line break.*line 2", "pa\nta"),
        ("Language,Concept,Form,Heard¶A,x,night,naɪt", "seem to be in: Heard", "night"),
        ("Language,hand,foot¶A,pa,¶B,,", "no words.*line 3", "pa"),
        ("kæt→cat¶dɒɡ→dog", "column: 1", "kæt|dɒɡ"),
        ("cat→noun→k æ t¶run→verb→ɹ ʌ n", "column: 3", "k æ t|ɹ ʌ n"),
        ("Wort→Lautung¶Hand→hant¶Stein→ʃtaɪn", "header.*line 1", "hant|ʃtaɪn"),
        ("spelling→heard¶cat→kæt¶dog→dɒɡ", "header.*line 1", "kæt|dɒɡ"),
        ("cat→k æ t¶dog→¶fish→f ɪ ʃ", "without sounds.*line 2", "k æ t||f ɪ ʃ"),
        ("cat→kæt (the animal)¶dog→dɒɡ", "the animal", "kæt|dɒɡ"),
    ],
)
def test_what_is_left_out_or_guessed_is_named(typed, text, notice, forms):
    with pytest.warns(ga.InputNotice, match=notice):
        assert ga.read_words(typed(text)).forms == forms.split("|")


def test_the_option_format(typed, run):
    path = typed("title¶label¶A→p a¶B→b a")
    assert ga.read_pairs(path, format="psa").b.words == ["b a"]
    assert "(msa)" in run("check", path, "--format", "msa").stdout
    assert "b a" in run("align", "--pairs", path, "--format", "psa").stdout
    with pytest.raises(ga.InputError, match="Did you mean 'lexicon'"):
        ga.read_words(path, format="lexikon")
    with pytest.raises(ga.InputError, match="not a word list with languages"):
        ga.read_wordlist(typed("cat→k æ t"))


@quiet
@pytest.mark.parametrize("format", FORMATS)
def test_the_wrong_format_gives_a_result_or_a_message(typed, format):
    sources = [typed(text, f"{k}.txt") for k, (text, _, _) in enumerate(FILES)]
    sources += [typed("", "empty.txt"), CASES / "reported" / "cldf-encoding"]
    for source in [*sources, pd.DataFrame({"IPA": ["pa"]})]:
        try:
            assert len(ga.read_words(source, format=format)) > 0
        except ga.InputError as error:
            assert str(error).startswith((str(source), "the DataFrame"))


def test_an_option_without_effect_says_so():
    with pytest.warns(ga.InputNotice, match="no effect.*`rows`, `sheet`"):
        ga.read_wordlist(CASES / "list-clean.tsv", rows="concepts", sheet="Data")


def test_a_refusal_names_the_other_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read this first"])
    book.create_sheet("Data").append(["Language", "hand"])
    book.save(tmp_path / "list.xlsx")
    with pytest.raises(ga.InputError, match=r"not: Data\. Choose another with `sheet`"):
        ga.read_wordlist(tmp_path / "list.xlsx")


def test_a_data_frame_of_words_keeps_its_missing_rows():
    with pytest.warns(ga.InputNotice, match="missing"):
        words = ga.read_words(pd.DataFrame({"IPA": [None, "hant", None, "mano", None]}))
    assert words.forms == ["", "hant", "", "mano", ""]


def test_cmudict_s_conventions(typed):
    text = (
        ";;; old¶ABOUT  AH0 B AW1 T¶ABOUT(1)  B AW1 T # fast¶#HASH  HH AE1 SH¶,COMMA  K AA1 M AH0"
    )
    words = ga.read_words(typed(text, "cmu.dict"))
    assert words.spellings == ["ABOUT", "ABOUT", "#HASH", ",COMMA"]
    assert words.forms == ["AH0 B AW1 T", "B AW1 T", "HH AE1 SH", "K AA1 M AH0"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cat→k æ t→120¶dog→d ɒ ɡ→7", [120, 7]),
        ("cat→120→k æ t¶dog→7→d ɒ ɡ", [120, 7]),
        ("1→hant→120¶2→hænd→7", [120, 7]),
        ("120→hant¶7→hænd", [120, 7]),
        ("hant 120¶ʃtaɪn 7", [120, 7]),
        ("    120 hant¶      7 ʃtaɪn", [120, 7]),
        ("word→ipa→tokens¶cat→kæt→1e+05¶dog→dɒɡ→7", [100_000, 7]),
        ("word;ipa;freq¶cat;kæt;1,25¶dog;dɒɡ;7,125¶ox;ɒks;NA", [1.25, 7.125, np.nan]),
        ("word→ipa→count¶cat→kæt→1,234,567¶dog→dɒɡ→7,125", [1_234_567, 7125]),
        ("word→ipa→count¶cat→kæt→1.234,5¶dog→dɒɡ→7.125", [1234.5, 7125]),
        ("word→ipa→count¶cat→kæt→4.125¶dog→dɒɡ→7.125", [4.125, 7.125]),
        ("word→ipa→count¶either→iðɚ, aɪðɚ→3¶dog→dɒɡ→7", [3, 3, 7]),
    ],
)
def test_frequencies(typed, text, expected):
    words = ga.read_words(typed(text))
    np.testing.assert_array_equal(words.frequencies, expected)
    np.testing.assert_array_equal(ga.read_words(words.to_pandas()).frequencies, expected)


def test_a_frequency_that_has_two_readings_is_not_guessed(typed):
    with pytest.warns(ga.InputNotice, match="1.200 on line 1"):
        words = ga.read_words(typed("hant→1.200¶ʃtaɪn→7"))
    np.testing.assert_array_equal(words.frequencies, [np.nan, 7])


def test_asjp40_by_gloss_and_by_concepticon_id(typed):
    text = "Concept,A¶to fish,pa¶fish (n.),pa¶you (pl),pa¶thou,pa¶58_Water,pa¶the drink,pa"
    with pytest.warns(ga.InputNotice, match="3 of the 40"):
        found = ga.read_wordlist(typed(text)).select(concepts="asjp40")
    assert found.concepts == ["fish (n.)", "thou", "58_Water"]
    text = "TAXON,GLOSS,IPA,CONCEPTICON_ID¶A,Auge,pa,1248.0¶A,horn,pa,9999.0¶A,Hund,pa,NA"
    with pytest.warns(ga.InputNotice, match="1 of the 40"):
        found = ga.read_wordlist(typed(text)).select(concepts="asjp40")
    assert (found.concepts, found.concepticon_ids) == (["Auge"], ["1248"])
    with pytest.raises(ga.InputError, match="none of the 40"):
        ga.read_wordlist(typed("Concept,A¶Hund,pa")).select(concepts="asjp40")


def test_check_says_what_each_line_is(typed):
    path = typed('Trip 2¶¶Language,hand¶A,"pa¶ta"¶# note¶,ka¶Language,hand¶B,ba')
    assert inspected(path).facts["lines"] == (
        "9: 2 with words; 1 title (1); 2 header (3, 8); 1 comment (6); 1 left out (7); "
        "1 that continue a cell; 1 blank"
    )


def accounts_for_every_line(path):
    found = inspected(path)
    total, _, parts = found.facts["lines"].replace(",", "").partition(": ")
    data = path.read_bytes()
    text = (
        data.decode("utf-16") if data[:2] in (b"\xff\xfe", b"\xfe\xff") else data.decode("latin-1")
    )
    lines = len(re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text))
    counted = sum(int(part.split()[0]) for part in parts.split("; "))
    return int(total) == counted == lines and not any("not read (" in n for n in found.notices)


def test_check_accounts_for_every_line(typed):
    refused = ("empty.tsv", "one-bad-byte.tsv", "profile-context.tsv")
    paths = [*CASES.glob("list-*"), CASES / "candidates-v1.csv", *CASES.glob("reported/*.*")]
    paths += [typed(text, f"{k}.txt") for k, (text, _, _) in enumerate(FILES)]
    assert [p for p in paths if p.name not in refused and not accounts_for_every_line(p)] == []


@pytest.mark.parametrize(
    "name",
    ["asjp/lists.txt", "bdpa/pairs.psa", "dialects/Pennsylvania.u16", "cldf/iecor/forms.csv"],
)
def test_check_accounts_for_every_line_of_real_data(data, name):
    assert accounts_for_every_line(data / name)


def result_of(kind, path):
    if kind == "pairs":
        pairs = ga.read_pairs(path)
        return pairs.labels, pairs.a.words, pairs.b.words
    if kind == "candidates":
        return [one.rows for one in ga.read_alignments(path)]
    words = ga.read_words(path)
    frequencies = [0] * len(words) if words.frequencies is None else words.frequencies
    about = [cells for name, cells in words.about().items() if name != "id"]
    rows = zip(words.forms, *about, frequencies, words.loans, strict=True)
    return sorted(rows), sorted((words.forms[c.row], c.set) for c in words.cognates)


def table(text):
    return [line.split(",") for line in text.split("¶")]


KINDS = {
    "long": table("ID,TAXON,GLOSS,TOKENS,COGID,LOAN¶1,Võro,x,k æ,1,0¶2,B,x,k a,1,1¶3,B,y,t u,0,0"),
    "wide": table("Site,hand,foot¶North,hant,fut¶South,hɔnt,fuəs¶Võro,kæsi,jalɡ"),
    "lexicon": table("word,ipa,frequency¶cat,kæt,1200¶dog,dɒɡ,35¶café,kæfeɪ,7"),
    "pairs": table("label,a,b¶hand,hant,hænd¶night,naxt,naɪt¶water,vasər,wɔːtə"),
    "candidates": list(
        csv.reader((CASES / "candidates-v1.csv").read_text("utf-8-sig").splitlines())
    ),
}
CHANGES = {
    "titles": lambda rows: [["Field notes, 2024"], [], ["Exported by", "Ann"], *rows],
    "blank rows": lambda rows: [row for own in rows for row in (own, [], [""] * len(own))],
    "spaces": lambda rows: [[f" {cell} " for cell in row] for row in rows],
    "blank columns": lambda rows: [["", *row, ""] for row in rows],
    "reversed columns": lambda rows: [row[::-1] for row in rows],
    "header again": lambda rows: [*rows[:2], rows[0], *rows[2:]],
    "comment": lambda rows: [*rows[:2], ["# checked again"], *rows[2:]],
    "floats": lambda rows: [[c + ".0" * c.isdecimal() for c in row] for row in rows],
    "pandas' index": lambda rows: [[str(k - 1) * bool(k), *row] for k, row in enumerate(rows)],
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("kind", KINDS)
def test_ordinary_variants_give_the_clean_file_s_result(tmp_path, kind, change):
    def saved(rows, delimiter, encoding, **options):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter, **options).writerows(rows)
        (tmp_path / "table.txt").write_bytes(text.getvalue().encode(encoding))
        return tmp_path / "table.txt"

    with warnings.catch_warnings(action="ignore"):
        clean, rows = (
            result_of(kind, saved(KINDS[kind], ",", "utf-8")),
            CHANGES[change](KINDS[kind]),
        )
        assert result_of(kind, saved(rows, "\t", "utf-16")) == clean
        assert result_of(kind, saved(rows, ",", "utf-8-sig", lineterminator="\r")) == clean
        assert result_of(kind, saved(rows, ";", "utf-8", quoting=csv.QUOTE_ALL)) == clean


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("hant\nʃip\n".encode("utf-16-le"), {}, "UTF-16 without a byte order mark"),
        (b"\xef\xbb\xbfhant\ncaf\xe9\n", {}, "line 2"),
        (b"hant\ncaf\xe9\n", {"encoding": "utf-8"}, "line 2: it is not utf-8"),
        (b"hant\n", {"encoding": "klingon"}, "encoding cannot be 'klingon'"),
        (b"hant\n", {"encoding": "base64"}, "encoding cannot be 'base64'"),
        (b"\xef\xbb\xbf", {}, "it has no words"),
    ],
)
def test_bytes_that_cannot_be_decoded(tmp_path, data, options, message):
    (tmp_path / "words.txt").write_bytes(data)
    with pytest.raises(ga.InputError, match=message):
        ga.read_words(tmp_path / "words.txt", **options)


def test_named_encodings(tmp_path):
    for encoding in ("utf-16-le", "mac-roman", "latin-1"):
        (tmp_path / "pairs.csv").write_bytes("a,b\nkæt,kø\n".encode(encoding))
        assert ga.read_pairs(tmp_path / "pairs.csv", encoding=encoding).a.words == ["kæt"]
    (tmp_path / "list.csv").write_bytes(b"TAXON,GLOSS,IPA,NOTE\nA,x,pa,caf\xe9\n")
    assert ga.read_wordlist(tmp_path / "list.csv").forms == ["pa"]  # only a note is in doubt


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Exported by,Ann¶Date,2024-01-02¶¶hant,hænd¶naxt,naɪt", "hant"),
        ("Exported by,Ann¶Turkish,Chuvash¶ɡøz,kuɕ¶iki,ikə", "ɡøz"),
        ("Turkish,Chuvash¶Kara göz,kuɕ¶iki,ikə¶ben,epə", "Kara göz"),
        ("# my pairs¶#hant,hand¶mano,man", "#hant"),
    ],
)
@quiet
def test_the_first_pair_below_titles(typed, text, first):
    assert ga.read_pairs(typed(text)).a.words[0] == first
