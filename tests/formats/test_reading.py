"""Files that come in."""

import csv
import io
import json
import shutil
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import gpualign as ga

from samples import CASES

CLEAN = CASES / "list-clean.tsv"
NAMES = ["Xi'an", "Dutch, Belgian", "Arabic (Gulf)", "Võro"]
quiet = pytest.mark.filterwarnings("ignore::gpualign.InputNotice")


def is_the_clean_list(source, **options):
    found, expected = (
        ga.language_distances(ga.read_wordlist(source, **options)),
        ga.language_distances(CLEAN),
    )
    return (
        found.names == NAMES
        and (found.values == expected.values).all()
        and found.shared[2].tolist() == [3] * 4
    )


def rows_of(name, delimiter):
    return list(csv.reader((CASES / name).read_text("utf-8-sig").splitlines(), delimiter=delimiter))


def written(path, rows, delimiter="\t", encoding="utf-8", end="\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end, quoting=quoting).writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding))
    return path


@pytest.mark.parametrize("path", sorted(CASES.glob("list-*")), ids=lambda path: path.name)
def test_one_list_in_five_forms(path):
    assert is_the_clean_list(path)


LAYOUTS = {
    "long": rows_of("list-clean.tsv", "\t"),
    "wide": rows_of("list-wide-excel.csv", ";")[2:-1],
    "by concept": rows_of("list-concepts-in-rows.csv", ","),
}
CHANGES = {
    "none": lambda rows: rows,
    "titles": lambda rows: [["Field notes, 2024; second trip"], [], ["by", "A. N. Other"], *rows],
    "blank rows": lambda rows: [row for own in rows for row in (own, [], [""] * len(own))],
    "spaces": lambda rows: [[f" {cell} " for cell in row] for row in rows],
    "blank columns": lambda rows: [["", *row, "", ""] for row in rows],
    "corner case": lambda rows: [[rows[0][0].swapcase(), *rows[0][1:]], *rows[1:]],
    "header again": lambda rows: [*rows[:3], rows[0], *rows[3:]],
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_as_people_and_spreadsheets_save_them(tmp_path, layout, change):
    rows = CHANGES[change](LAYOUTS[layout])
    for delimiter, encoding, end, quoting in [
        ("\t", "utf-16", "\r\n", csv.QUOTE_MINIMAL),
        (",", "utf-8-sig", "\r\n", csv.QUOTE_MINIMAL),
        (";", "utf-8", "\r", csv.QUOTE_ALL),
        ("\t", "utf-8", "\n", csv.QUOTE_ALL),
    ]:
        assert is_the_clean_list(
            written(tmp_path / "list.txt", rows, delimiter, encoding, end, quoting)
        ), delimiter
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([int(cell) if cell.isdecimal() else cell or None for cell in row])
    book.save(tmp_path / "list.xlsx")
    assert is_the_clean_list(tmp_path / "list.xlsx")


def test_windows_1252(tmp_path):
    path = written(
        tmp_path / "list.csv",
        [["Language", "two"], ["Võro", "kætø"], ["Old Norse", "tveð"]],
        ";",
        "cp1252",
    )
    with pytest.warns(ga.InputNotice, match="Windows-1252.*kætø.*`encoding`") as notices:
        words = ga.read_wordlist(path)
    assert notices[0].filename == __file__
    assert ga.read_wordlist(path, encoding="windows-1252").forms == words.forms
    assert (words.languages, words.forms) == (["Võro", "Old Norse"], ["kætø", "tveð"])


def test_data_frames():
    long = pd.read_csv(CLEAN, sep="\t", keep_default_na=False)
    wide = pd.read_csv(CASES / "list-concepts-in-rows.csv", index_col=0)
    assert is_the_clean_list(long) and is_the_clean_list(wide) and is_the_clean_list(wide.T)
    assert is_the_clean_list(ga.read_wordlist(CLEAN).to_pandas())
    assert is_the_clean_list(
        long.assign(TOKENS=[list(ga.segment(word)) for word in long["IPA"]], IPA="x")
    )
    assert ga.language_distances(long).to_pandas().loc["Võro", "Võro"] == 0


def test_options_name_columns_and_axes(tmp_path):
    renamed = written(tmp_path / "a.tsv", [["n", "Village", "Item", "Heard"], *LAYOUTS["long"][1:]])
    with pytest.raises(ga.InputError, match="language_column"):
        ga.read_wordlist(renamed)
    assert is_the_clean_list(
        renamed, language_column="village", concept_column="item", form_column="heard"
    )
    with pytest.raises(ga.InputError, match="Did you mean 'Heard'"):
        ga.read_wordlist(
            renamed, language_column="village", concept_column="item", form_column="herd"
        )
    (_, *header), *rows = LAYOUTS["by concept"]
    assert is_the_clean_list(
        written(tmp_path / "b.csv", [["", *header], *rows], ","), rows="concepts"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ID\tDOCULECT\tCONCEPT\tIPA\n7\tA\tx\ta\n8\tA\ty\ta\n7\tB\tx\ta\n", "7 on lines 2 and 4"),
        ("ID\tDOCULECT\tIPA\n1\tA\ta\n", "no concept column"),
        ("DOCULECT\tCONCEPT\tIPA\tIPA\nA\tx\ta\tb\n", "More than one column"),
        ("Language,x,y\nA,a,b\nB,a,b,c\n", "Column 4 has no name"),
        ('Language,x\nA,"a\nB,b\n', "line 2: check the quotation marks"),
        ("<meta>\nDOCULECT\tCONCEPT\tIPA\nA\tx\ta\n", "never ends"),
        ("DOCULECT\tCONCEPT\tIPA\n", "no words"),
        ("", "no words"),
        ("pata\nbata\n", "not a word list"),
        ("a\0b\0", "not text"),
    ],
)
def test_files_that_cannot_be_used(tmp_path, text, message):
    (tmp_path / "list.txt").write_text(text, "utf-8")
    with pytest.raises(ga.InputError, match=message):
        ga.read_wordlist(tmp_path / "list.txt")


def test_no_row_is_dropped_in_silence(tmp_path):
    (tmp_path / "list.csv").write_text(
        "DOCULECT,CONCEPT,TOKENS,IPA\nA,x,p a\n,x,t a\nB, C,x,k a,ka\nB,x,,ma\n", "utf-8"
    )
    with pytest.warns(ga.InputNotice) as notices:
        assert ga.read_wordlist(tmp_path / "list.csv").forms == ["p a", ""]
    assert all(f"(1): line {line}" in str(notices[0].message) for line in (3, 4, 5))


def test_cognates_loans_and_alignments_of_a_lingpy_file(tmp_path):
    rows = [
        "ID|TAXON|GLOSS|TOKENS|COGID|ALIGNMENT",
        '1|A|"x|p a t|5|p a ( t )',
        '2|B|"x|p a|-5|p a ( - )',
        '3|C|"x|k u|0|k u',
    ]
    (tmp_path / "list.tsv").write_text("\n".join(rows).replace("|", "\t"), "utf-8")
    words = ga.read_wordlist(tmp_path / "list.tsv")
    assert (words.concepts, words.loans.tolist(), [c.set for c in words.cognates]) == (
        ['"x'],
        [False, True, False],
        ["5", "5"],
    )
    (found,) = ga.read_alignments(tmp_path / "list.tsv")
    assert (found.rows, found.names) == ((("p", "a"), ("p", "a")), ("A", "B"))


@pytest.fixture
def cldf(tmp_path):
    """The clean list with names of its own for columns, another dialect, and a zipped table."""
    import pycldf

    terms = "http://cldf.clld.org/v1.0/terms.rdf#"
    (tmp_path / "release").mkdir()
    dataset = pycldf.Wordlist.in_dir(tmp_path / "release" / "cldf")
    dataset.add_component("LanguageTable")
    dataset.rename_column("FormTable", "Language_ID", "Lect")
    dataset.rename_column("FormTable", "Segments", "Phones")
    assert dataset["FormTable", "Phones"].propertyUrl.uri == terms + "segments"
    dataset["FormTable"].dialect = pycldf.dataset.TableGroup.fromvalue(
        {"dialect": {"delimiter": "|"}, "tables": []}
    ).dialect
    dataset.write(
        LanguageTable=[{"ID": f"l{k}", "Name": name} for k, name in enumerate(NAMES)],
        FormTable=[
            {
                "ID": f"f{n}",
                "Lect": f"l{NAMES.index(name)}",
                "Parameter_ID": concept,
                "Form": "?",
                "Phones": list(ga.segment(ipa)),
            }
            for n, name, concept, ipa in LAYOUTS["long"][1:]
        ],
        zipped=["FormTable"],
    )
    return dataset.directory


def test_cldf_in_every_wrapping(cldf, tmp_path):
    assert (cldf / "forms.csv.zip").exists()
    archive = shutil.make_archive(tmp_path / "whole", "zip", tmp_path, "release")
    assert all(
        map(is_the_clean_list, (cldf, cldf.parent, cldf / "Wordlist-metadata.json", archive))
    )


def test_cldf_languages_are_keyed_on_their_ids(cldf):
    (cldf / "languages.csv").write_text("ID,Name\nl0,Same\nl1,Same\nl2,nan\n", "utf-8")
    assert ga.read_wordlist(cldf).languages == ["Same (l0)", "Same (l1)", "nan", "l3"]


def test_damaged_cldf(cldf):
    (cldf / "forms.csv.zip").write_bytes(b"not a zip")
    with pytest.raises(ga.InputError, match="unzipped"):
        ga.read_wordlist(cldf)
    (cldf / "Wordlist-metadata.json").write_text(json.dumps({"tables": []}))
    with pytest.raises(ga.InputError, match="no FormTable"):
        ga.read_wordlist(cldf / "Wordlist-metadata.json")
    zipfile.ZipFile(cldf / "empty.zip", "w").close()
    with pytest.raises(ga.InputError, match="no CLDF word list"):
        ga.read_wordlist(cldf / "empty.zip")


def test_asjp_lists(tmp_path):
    text = (
        "     2    40\n(I4,20X,10A1)\n   1   I\n\ni\ne\n\nALPHA{X.Y|Z}\n 1  -22.67   21.75  2500  aaa\n"
        '1 I\tkw~a, %mE* // lit. {me}\n12 two\tXXX //\n4 this\tt"u /\n'
        "BETA{X.Y|Z}\n 1\n001 yo\tNa\nstray\n12 dos\tndy$3//\n"
    )
    (tmp_path / "lists.txt").write_text(text, "latin-1", newline="\r\n")
    with pytest.warns(ga.InputNotice, match="line 16"):
        words = ga.read_wordlist(tmp_path / "lists.txt")
    assert (words.languages, words.concepts) == (["ALPHA", "BETA"], ["I", "this", "two"])
    assert list(ga.encode(words)) == [
        ("kw~", "a"),
        ("m", "E*"),
        ('t"', "u"),
        ("N", "a"),
        ("ndy$", "3"),
    ]
    assert words.loans.tolist() == [False, True, False, False, False]
    with pytest.warns(ga.InputNotice, match="2 of the 40"):
        assert words.select(concepts="asjp40").concepts == ["I", "two"]


def test_word_files(tmp_path):
    (tmp_path / "a.txt").write_text("pata\n\nnan\n\n", "utf-8")
    with pytest.warns(ga.InputNotice, match="line 2"):
        assert ga.read_words(tmp_path / "a.txt").forms == ["pata", "", "nan"]
    (tmp_path / "b.tsv").write_text("read\tɹ iː d\nread\tɹ ɛ d\n", "utf-8")
    words = ga.read_words(tmp_path / "b.tsv")
    assert (words.spellings, words.forms, words.ids) == (
        ["read"] * 2,
        ["ɹ iː d", "ɹ ɛ d"],
        ["1", "2"],
    )
    (tmp_path / "c.csv").write_text("ID;Word;IPA\nw1;cat;kæt\n", "utf-8")
    words = ga.read_words(tmp_path / "c.csv")
    assert (words.spellings, words.forms, words.ids) == (["cat"], ["kæt"], ["w1"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "pata\tbada\nku\t\n"),
        ("b.csv", "id,Word_A,Word_B\n1,pata,bada\n2,ku\n"),
        ("c.csv", "English;German\npata;bada\nku;?\n"),
        (
            "d.psq",
            "title\none\nEnglish\tp a t a\nGerman.\tb a d a\n\ntwo\nEnglish\tk u\nGerman..\t\n",
        ),
        (
            "e.psa",
            "title\none\nA\tp\ta\tt\ta\t-\nB\t-\tb\ta\td\ta\n# 3.5\n\ntwo\nA\tk\tu\nB\t-\t-\n",
        ),
    ],
)
def test_pairs(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    pairs = ga.read_pairs(tmp_path / name)
    np.testing.assert_array_equal(
        ga.paired(pairs.a, pairs.b), ga.paired(["pata", "ku"], ["bada", None])
    )


def test_an_msa_file_with_annotations(tmp_path):
    text = (
        'Set\n"one"\nSt. Kitts.\ta\tl\t-\nB.........\t-\tl\ta\n'
        "LOCAL.....\t*\t*\t*\nSWAPS.....\t+\t-\t+\n# note\n"
    )
    (tmp_path / "one.msa").write_text(text, "utf-8")
    (found,) = ga.read_alignments(tmp_path / "one.msa")
    assert (found.label, found.names, found.swaps, found.words) == (
        "one",
        ("St. Kitts", "B"),
        ((0, 1, 2),),
        (("a", "l"), ("l", "a")),
    )
    (tmp_path / "one.msa").write_text(text.replace("\t-\tl\ta", "\tl\ta"), "utf-8")
    with pytest.raises(ga.InputError, match="equally long"):
        ga.read_alignments(tmp_path / "one.msa")


@quiet
@pytest.mark.parametrize(
    ("path", "languages", "words", "missing"),
    [
        ("cldf/walworthpolynesian", 31, 7518, 0),
        ("cldf/zgraggenmadang", 100, 34285, 0),
        ("cldf/chenhmongmien", 25, 22011, 0),
        ("cldf/iecor", 160, 25731, 6930),
        ("cldf/iecor/forms.csv", 160, 25731, 6930),
        ("cldf/liusinitic", 19, 4302, 0),
        ("northeuralex/words.txt", 1, 121614, 2),
        ("bdpa/pairs.psa", 2, 2 * 5674, 0),
        ("asjp/lists.txt", pytest.approx(4335, abs=1), pytest.approx(188_000, rel=0.01), 0),
    ],
)
def test_real_data_loads_whole(data, path, languages, words, missing):
    found = ga.read_words(data / path)
    encoded = ga.encode(found)
    assert (len(found.languages), len(found), found.forms.count("")) == (languages, words, missing)
    assert (
        np.count_nonzero(encoded.symbols.lengths == 0)
        <= missing + len(encoded.findings.unreadable) + 2
    )
    assert 1000 * sum(problem.count for problem in encoded.findings.problems) < len(
        encoded.symbols.values
    )


def test_real_alignments_load_whole(bdpa_sets, bdpa_pairs):
    assert (len(bdpa_sets), sum(bool(one.swaps) for one in bdpa_sets), len(bdpa_pairs)) == (
        600,
        51,
        5674,
    )


@pytest.mark.parametrize("twin", ["Xi’an", "Xi'an.", "Ｘi'an", "XI'AN"])
def test_names_that_nearly_agree_are_not_parted_in_silence(tmp_path, twin):
    text = f"DOCULECT\tCONCEPT\tIPA\nXi'an\thand\tʂou\n{twin}\tfoot\ttɕyo\n"
    (tmp_path / "list.tsv").write_text(text, "utf-8")
    with pytest.warns(ga.InputNotice, match="differ only in case or typography"):
        ga.read_wordlist(tmp_path / "list.tsv")
