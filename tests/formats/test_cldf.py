"""CLDF by its own rules, in and out. pycldf is the oracle."""

import json
import shutil

import numpy as np
import pycldf
import pytest

import gpualign as ga

from samples import CASES

TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"
quiet = pytest.mark.filterwarnings("ignore::gpualign.InputNotice")


@pytest.fixture
def changed(tmp_path):
    """A copy of a small data set, with other metadata or other files."""

    def changed(edit=lambda document: None, name="cldf-plus-separator", **files):
        folder = shutil.copytree(CASES / "reported" / name, tmp_path / "in")
        document = json.loads((folder / "Wordlist-metadata.json").read_text("utf-8"))
        edit(document)
        (folder / "Wordlist-metadata.json").write_text(json.dumps(document), "utf-8")
        for stem, text in files.items():
            (folder / f"{stem}.csv").write_text(text, "utf-8")
        return folder

    return changed


def column(document, table, place):
    return document["tables"][table]["tableSchema"]["columns"][place]


def opened(folder):
    (metadata,) = folder.glob("*-metadata.json")
    return pycldf.Dataset.from_metadata(metadata)


def texts(cells):
    return [" ".join(filter(None, cell or ())) for cell in cells]


def test_titles_nulls_defaults_and_separators(changed):
    def edit(document):
        column(document, 0, 1).update(titles="Lect", default="A")
        column(document, 0, 4).update(titles=["Sounds"], separator="|", null=["", "NA"])

    forms = "ID,Lect,Parameter_ID,Form,Sounds\nf1,,x,pa,p|a\nf2,B,x,?,NA\nf3,B,x,ta,t|NA|a\n"
    folder = changed(edit, forms=forms)
    words, theirs = ga.read_wordlist(folder), list(opened(folder)["FormTable"])
    assert words.forms == texts(row["Segments"] for row in theirs) == ["p a", "", "t a"]
    assert words.about()["language"] == [row["Language_ID"] for row in theirs] == ["A", "B", "B"]


DIALECTS = [
    ({"header": False}, "f1,A,x,pa,p a\nf2,B,x,a,a\n"),
    ({"headerRowCount": 0}, "f1,A,x,pa,p a\nf2,B,x,a,a\n"),
    ({"skipRows": 2, "commentPrefix": "%"}, "title\n\n{header}\nf1,A,x,pa,p a\n% no\nf2,B,x,a,a\n"),
    ({"skipColumns": 1}, "n,{header}\n1,f1,A,x,pa,p a\n2,f2,B,x,a,a\n"),
    ({"quoteChar": "'"}, "{header}\nf1,A,x,'p,a',p a\nf2,B,x,a,a\n"),
    ({"headerRowCount": 2}, "{header}\nk,l,m,n,o\nf1,A,x,pa,p a\nf2,B,x,a,a\n"),
    ({"encoding": "iso-8859-4"}, "{header}\nf1,A,x,pa,p a\nf2,B,x,a,a\n"),
]


@pytest.mark.parametrize(("dialect", "forms"), DIALECTS)
def test_dialects_are_read_and_written_back(changed, tmp_path, dialect, forms):
    cognates = forms.format(header="ID,Form_ID,Cognateset_ID,Segment_Slice")
    for old, new in (("f1,A,x,pa,p a", "1,f1,s,1"), ("f1,A,x,'p,a',p a", "1,f1,s,1")):
        cognates = (
            cognates.replace(old, new).replace("f2,B,x,a,a", "2,f2,s,1").replace(",n,o", ",n")
        )
    folder = changed(
        lambda document: document.update(dialect=dialect),
        forms=forms.format(header="ID,Language_ID,Parameter_ID,Form,Segments"),
        cognates=cognates,
    )
    found = ga.align_wordlist(folder)
    assert (found.wordlist.forms, found.wordlist.languages) == (["p a", "a"], ["A", "B"])
    found.save(tmp_path / "out.cldf")
    assert [one.rows for one in ga.read_alignments(tmp_path / "out.cldf")] == [
        (("p", "a"), ("-", "a"))
    ]


def test_a_schema_in_a_file_of_its_own_but_not_on_the_web(changed):
    folder = changed()
    metadata = folder / "Wordlist-metadata.json"
    document = json.loads(metadata.read_text("utf-8"))
    (folder / "schema.json").write_text(json.dumps(document["tables"][0]["tableSchema"]), "utf-8")
    document["tables"][0]["tableSchema"] = "schema.json"
    metadata.write_text(json.dumps(document), "utf-8")
    assert ga.read_wordlist(folder).forms[0] == "s a p u + l i m"
    metadata.write_text(json.dumps(document).replace("schema.json", "file:///schema.json"), "utf-8")
    with pytest.raises(ga.InputError, match="must lie beside the metadata"):
        ga.read_wordlist(folder)


def test_morphemes_counted_from_zero(changed):
    cognates = "ID,Form_ID,Cognateset_ID,Morpheme_Index\n1,f1,s1,0\n2,f1,s2,1\n3,f2,s2,0\n"
    words = ga.read_wordlist(changed(name="cldf-morpheme-index", cognates=cognates))
    assert [one.morphemes for one in words.cognates] == [(0,), (1,), (0,)]


def test_slices_that_count_morphemes_between_spaces(changed):
    """Most data sets have this, and so have those that version 0.1.0 wrote."""
    folder = changed(lambda document: column(document, 0, 4).update(separator=" "))
    assert [one.morphemes for one in ga.read_wordlist(folder).cognates] == [(0,), (1,), (0,), (0,)]


def test_a_set_may_skip_a_morpheme(changed):
    forms = "ID,Language_ID,Parameter_ID,Form,Segments\nf1,A,x,_,k a + u m + t\nf2,B,x,_,k a + t\n"
    cognates = "ID,Form_ID,Cognateset_ID,Segment_Slice\n1,f1,s,1 3\n2,f2,s,1:2\n"
    (found,) = ga.align_wordlist(changed(forms=forms, cognates=cognates)).alignments
    assert found.rows == (("k", "a", "+", "t"),) * 2


def test_judgements_that_do_not_fit_are_named(changed):
    cognates = (
        "ID,Form_ID,Cognateset_ID,Segment_Slice\n1,f1,s,5:7\n2,f9,s,1:3\n3,f2,s,x\n4,f2,s,2:9\n"
    )
    words = ga.read_wordlist(changed(name="cldf-segment-indices", cognates=cognates))
    with pytest.warns(ga.InputNotice, match=r"(?s)not in the list.*line 3.*slice.*line 4, line 5"):
        assert [one.segments for one in words.cognates] == [(4, 5, 6)]


def test_slices_of_segments_become_morphemes_for_lingpy(tmp_path):
    ga.align_wordlist(CASES / "reported" / "cldf-segment-indices").save(tmp_path / "out.tsv")
    table = ga.read_wordlist(tmp_path / "out.tsv").table
    assert (table["TOKENS"], table["COGIDS"]) == (["s a p u + l i m", "l e m"], ["0 1", "1"])


@quiet
@pytest.mark.parametrize("by", ["cognates", "concept"])
@pytest.mark.parametrize("path", sorted(CASES.glob("reported/cldf-*")), ids=lambda path: path.name)
def test_the_same_data_set_comes_back_with_alignments(tmp_path, path, by):
    has_sets = (path / "cognates.csv").exists()
    if by == "cognates" and not has_sets:
        with pytest.raises(ga.InputError, match="no cognate sets"):
            ga.align_wordlist(path)
        return
    found = ga.align_wordlist(path, by=by)
    found.save(tmp_path / "out.cldf")
    before, after = opened(path), opened(tmp_path / "out.cldf")
    assert after.validate()
    for table in before.tables:
        old, new = list(table), list(after[str(table.url)])
        assert [{name: row[name] for name in old[0]} for row in new] == old
    table = after["alignments.csv" if has_sets and by == "concept" else "CognateTable"]
    assert sorted(texts(row["Alignment"] for row in table)) == sorted(
        one.alignment for one in found.cognates
    )


def test_a_data_set_without_metadata_or_in_a_zip(changed, tmp_path):
    folder = changed(name="cldf-morpheme-index", languages="ID,Name,Note\nA,Aa,x\nB,Bb,\nC,Cc,\n")
    (folder / "Wordlist-metadata.json").unlink()
    found = ga.align_wordlist(shutil.make_archive(tmp_path / "release", "zip", tmp_path, "in"))
    found.save(tmp_path / "out.cldf")
    after = opened(tmp_path / "out.cldf")
    assert after.validate() and next(iter(after["LanguageTable"]))["Note"] == "x"
    assert [one.rows for one in ga.read_alignments(tmp_path / "out.cldf")] == [
        one.rows for one in found.alignments
    ]


def test_a_data_set_that_has_changed_is_not_written(changed, tmp_path):
    folder = changed()
    found = ga.align_wordlist(folder)
    (folder / "forms.csv").write_text("ID,Language_ID,Parameter_ID,Form,Segments\nf1,A,x,a,a\n")
    with pytest.raises(ga.InputError, match="has changed"):
        found.save(tmp_path / "out.cldf")
    assert list(tmp_path.iterdir()) == [folder]


def test_a_table_becomes_a_data_set_with_all_its_columns(tmp_path):
    (tmp_path / "list.csv").write_text(
        "ID,Language,Concept,Value,Form,Tokens,COGID,My note,Glottocode,Latitude,Longitude\n"
        "7,Old Norse,hand,hǫnd,hɔnd,h ɔ n d,1,x,oldn1244,63.42,10\n9,B,hand,and,and,a n d,-1,,,,\n",
        "utf-8",
    )
    ga.align_wordlist(tmp_path / "list.csv").save(tmp_path / "out.cldf")
    after = opened(tmp_path / "out.cldf")
    assert after.validate()
    first, second = after["FormTable"]
    assert [first[name] for name in ("ID", "Form", "Value", "My_note")] == [
        "7",
        "hɔnd",
        "hǫnd",
        "x",
    ]
    assert (first["Loan"], second["Loan"]) == (False, True)
    words = ga.read_wordlist(tmp_path / "out.cldf").select(languages=["Old Norse"])
    assert (words.glottocodes, words.coordinates.tolist()) == (["oldn1244"], [[63.42, 10]])


@quiet
@pytest.mark.parametrize("name", ["walworthpolynesian", "liusinitic"])
def test_real_data_sets_come_back_whole(data, tmp_path, name):
    path, out = data / "cldf" / name, tmp_path / "out.cldf"
    words, before = ga.read_wordlist(path), opened(path)
    assert words.forms == texts(row["Segments"] for row in before["FormTable"])
    languages = list(before["LanguageTable"])
    assert words.glottocodes == [row["Glottocode"] or "" for row in languages]
    places = [[row["Latitude"], row["Longitude"]] for row in languages]
    np.testing.assert_array_equal(words.coordinates, np.array(places, float))
    items = words.select(concepts="asjp40")
    glosses = {row["Name"]: row["Concepticon_Gloss"] for row in before["ParameterTable"]}
    assert {"HAND", "THOU", "LOUSE", "COME"} <= {glosses[name] for name in items.concepts}

    ga.align_wordlist(items).save(out)
    assert sorted(file.name for file in out.iterdir()) == sorted(f.name for f in path.iterdir())
    same = {f.name for f in path.iterdir() if f.read_bytes() == (out / f.name).read_bytes()}
    assert {f.name for f in path.iterdir()} - same == {"cognates.csv", "cldf-metadata.json"}
    old, new = list(before["CognateTable"]), list(opened(out)["CognateTable"])
    assert [row | {"Alignment": []} for row in new] == old
    assert sum(bool(row["Alignment"]) for row in new) == len(items.cognates)
