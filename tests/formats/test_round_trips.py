"""Rows that are written in any format come back the same."""

import csv
import io
import shutil

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpualign as ga
from gpualign.formats.lingpy import alignment_files as blocks

pytestmark = pytest.mark.filterwarnings("ignore::gpualign.InputNotice")

NAMES = [
    "Xi'an",
    "Dutch, Belgian",
    "Arabic (Gulf)",
    "Võro",
    "#Khomani",
    "<B>",
    "@C: d",
    "=E",
    "nan",
]
NAMES += ['"F"', "G;H", "ǃXóõ", "007", "-I"]
CONCEPTS = [
    "hand",
    "to die",
    "I, me",
    "word",
    "language",
    "family",
    "#1",
    "+",
    "hair (of head)",
    "æg",
]
SOUNDS = ["p", "t", "kʰ", "m", "n", "ʃ", "tʃ", "a", "i", "u", "ə", "ɛː", "ʔ"]

words = st.lists(st.sampled_from(SOUNDS), min_size=2, max_size=5).map(" ".join)
rows = st.lists(
    st.tuples(st.sampled_from(NAMES), st.sampled_from(CONCEPTS), words), min_size=1, max_size=8
)
savings = st.sampled_from(
    [(",", "utf-8-sig", "\r\n"), (";", "utf-8", "\n"), ("\t", "utf-16", "\r\n"), ("xlsx", "", "")]
)


def saved(folder, table, saving):
    delimiter, encoding, end = saving
    if delimiter == "xlsx":
        book = openpyxl.Workbook()
        for row in table:
            book.active.append(row)
        for cell in (cell for row in book.active for cell in row):
            cell.data_type = "s"
        book.save(folder / "table.xlsx")
        return folder / "table.xlsx"
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows(table)
    (folder / "table.txt").write_bytes(text.getvalue().encode(encoding))
    return folder / "table.txt"


def rows_in(source):
    found = ga.read_wordlist(source)
    about = found.about()
    return list(zip(about["language"], about["concept"], found.forms, strict=True))


@given(rows, savings)
def test_long_tables(tmp_path, rows, saving):
    table = [("ID", "Language", "Concept", "Tokens"), *((f"w{k}", *r) for k, r in enumerate(rows))]
    path = saved(tmp_path, table, saving)
    assert rows_in(path) == rows == rows_in(ga.read_wordlist(path).to_pandas())


@given(rows, savings, st.booleans())
def test_wide_sheets(tmp_path, rows, saving, by_concept):
    cells = {}
    for language, concept, word in rows:
        down, across = (concept, language) if by_concept else (language, concept)
        cells.setdefault(down, {}).setdefault(across, []).append(word)
    header = list(dict.fromkeys(name for row in cells.values() for name in row))
    table = [["Concept" if by_concept else "Language", *header]]
    table += [[name, *(", ".join(row.get(k, ())) for k in header)] for name, row in cells.items()]
    assert sorted(rows_in(saved(tmp_path, table, saving))) == sorted(rows)


@given(rows, st.sampled_from([".tsv", ".cldf", ".msa"]))
def test_what_msa_writes(tmp_path, rows, extension):
    frame = pd.DataFrame(rows, columns=["DOCULECT", "CONCEPT", "TOKENS"])
    frame.insert(0, "ID", [f"w{k}" for k in range(len(rows))])
    found = ga.align_wordlist(frame, by="concept", backend="numpy")
    shutil.rmtree(tmp_path)
    tmp_path.mkdir()
    found.save(path := tmp_path / f"out{extension}")
    if extension == ".msa":
        assert sorted(rows_in(path)) == sorted(rows)
    else:
        assert rows_in(path) == rows and ga.read_wordlist(path).ids == list(frame["ID"])
    expected = [(one.names, one.rows) for one in found.alignments if len(one.rows) > 1]
    if expected:
        back = ga.read_alignments(path)
        assert [(one.names, one.rows) for one in back if len(one.rows) > 1] == expected


spellings = st.sampled_from(
    ["cat", "Hand", "#tag", "<unk>", "word", "ipa", "o'clock", "кот", "nan"]
)
entries = st.lists(st.tuples(spellings, words, st.integers(0, 10**6)), min_size=1, max_size=6)


@given(entries, savings, st.booleans(), st.booleans())
def test_lexicons(tmp_path, entries, saving, has_header, has_counts):
    table = [("Word", "IPA", "Count")] * has_header + [(a, b, str(n)) for a, b, n in entries]
    found = ga.read_words(saved(tmp_path, [row[: 2 + has_counts] for row in table], saving))
    assert list(zip(found.spellings, found.forms, strict=True)) == [row[:2] for row in entries]
    assert not has_counts or found.frequencies.tolist() == [row[2] for row in entries]


@given(entries, st.sampled_from([" ", "  ", "\t0.99\t0.1\t1.0\t1.0\t", " 1.0 "]))
def test_speech_lexicons(tmp_path, entries, between):
    (tmp_path / "a.dict").write_text("".join(f"{a}{between}{b}\n" for a, b, _ in entries), "utf-8")
    found = ga.read_words(tmp_path / "a.dict")
    assert list(zip(found.spellings, found.forms, strict=True)) == [row[:2] for row in entries]


@given(st.lists(words, min_size=1, max_size=8), st.booleans())
def test_one_word_a_line(tmp_path, forms, spaced):
    forms = forms if spaced else [form.replace(" ", "") for form in forms]
    (tmp_path / "words.txt").write_text("\n".join(forms), "utf-8")
    assert ga.read_words(tmp_path / "words.txt").forms == forms


@given(st.lists(st.tuples(st.sampled_from(NAMES), words, words), min_size=1, max_size=5), savings)
def test_pairs(tmp_path, pairs, saving):
    labels, a, b = map(list, zip(*pairs, strict=True))
    found = ga.read_pairs(saved(tmp_path, [("label", "a", "b"), *pairs], saving))
    assert (found.labels, found.a.words, found.b.words) == (labels, a, b)
    found = ga.read_pairs(saved(tmp_path, list(zip(a, b, strict=True)), saving))
    assert (found.a.words, found.b.words) == (a, b)

    aligned = list(ga.align_pairs(a, b, backend="numpy"))
    (tmp_path / "pairs.psa").write_text(blocks.psa_text(aligned, "title"), "utf-8")
    assert [one.rows for one in ga.read_alignments(tmp_path / "pairs.psa")] == [
        one.rows for one in aligned
    ]


@given(st.lists(st.lists(st.text("ptkaiu3N", min_size=1), min_size=1, max_size=3), min_size=1))
def test_asjp_lists(tmp_path, synonyms):
    items = [f"{k} gloss{k}\t{', '.join(own)} // a, b" for k, own in enumerate(synonyms, 1)]
    (tmp_path / "lists.txt").write_text("\n".join(["A{X|Y}", " 1", *items]), "ascii")
    assert ga.read_wordlist(tmp_path / "lists.txt").forms == [w for own in synonyms for w in own]
