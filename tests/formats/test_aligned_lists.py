"""Word lists that `msa` reads with alignments in them, and writes for LingPy."""

import csv
import pickle

import lingpy
import pytest

import gpualign as ga

from samples import CASES

REPORTED = CASES / "reported"
quiet = pytest.mark.filterwarnings("ignore::gpualign.InputNotice")


def rows_by_set(alignments):
    return sorted([" ".join(row) for row in one.rows] for one in alignments if len(one.rows) > 1)


def test_a_ragged_set_is_realigned_and_named(run):
    path = REPORTED / "alignments-ragged.tsv"
    with pytest.warns(ga.InputNotice, match="differ in length.*set 1 at line 2") as notices:
        found = ga.align_wordlist(path)
    assert rows_by_set(found.alignments) == [["f u t", "f u s"], ["h a n t", "- a n t"]]
    assert not any("keep them" in str(notice.message) for notice in notices)
    assert "set 1 at line 2" in run("check", path).stdout


def test_a_word_with_too_few_cognate_ids_is_named_and_left_out(run):
    path = REPORTED / "cogids-too-few.tsv"
    with pytest.warns(ga.InputNotice, match="fewer cognate IDs than morphemes.*line 2"):
        found = ga.align_wordlist(path)
    assert [one.rows for one in found.alignments] == [(("t", "u"),)]
    assert "fewer cognate IDs" in run("check", path).stdout


TABLES = {
    "header in a comment": "# ID|DOCULECT|CONCEPT|IPA|COGID\n1|A|x|hant|1\n2|B|x|ant|1",
    "aliases": "LOCAL_ID|TAXA|CONCEPTS|IPATOKENS|COGID\n7|A|x|h a n t|1\n8|B|x|a n t|1",
    "tokens alone": "ID|DOCULECT|CONCEPT|TOKENS|COGID\n1|A|x|h a n t|1\n2|B|x|a n t|1\n3|C|x||1",
    "segments": "Language|Gloss|Segments|Cogid\nA|x|h a n t|4\nB|x|a n t|-4\nC|x|k u|",
    "text for IDs": "Taxon|ID|Concept|Form|Cogid\nA|a-1|x|hant|hand\nB|0|x|ant|hand",
    "from pandas": "|ID|DOCULECT|CONCEPT|IPA|COGID\n0|1.0|A|x|hant|1.0\n1|2.0|B|x|ant|1.0",
    "names that clash": "ID|DOCULECT|LANGUAGE|CONCEPT|GLOSS|IPA|COGID|Note|NOTE|ISO|ISOCODE\n"
    "1|A|a|x|X|hant|1|||||\n2|B|b|x|X|ant|1|||||",
    "morphemes": "ID|DOCULECT|CONCEPT|TOKENS|COGIDS\n1|A|x|k u + h a n t|1 2\n2|B|x|a n t|2 3",
}


@quiet
@pytest.mark.parametrize("case", TABLES)
def test_lingpy_opens_the_alignments_of_any_table(tmp_path, case):
    (tmp_path / "in.tsv").write_text(TABLES[case].replace("|", "\t"), "utf-8")
    found = ga.align_wordlist(tmp_path / "in.tsv")
    found.save(tmp_path / "out.tsv")
    opened = lingpy.Alignments(str(tmp_path / "out.tsv"))
    assert len(opened) == len(found.wordlist)
    if "ID|" in TABLES[case][:10]:
        assert ga.read_wordlist(tmp_path / "out.tsv").ids == found.wordlist.ids
    assert opened.cols == sorted(found.wordlist.languages)
    reference = "cogids" if case == "morphemes" else "cogid"
    opened = lingpy.Alignments(str(tmp_path / "out.tsv"), ref=reference)
    texts = [" ".join(opened[key, "alignment"]) for key in opened]
    assert texts[0].endswith("h a n t") and texts[1] == "- a n t"

    with (tmp_path / "out.tsv").open(encoding="utf-8") as file:
        columns = [
            list(column[1:]) for column in zip(*csv.reader(file, delimiter="\t"), strict=True)
        ]
    assert all(cells in columns for cells in found.wordlist.table.values())


@quiet
@pytest.mark.parametrize(
    "path",
    [*sorted(CASES.glob("list-*")), REPORTED / "merge-row.msa", REPORTED / "cldf-several-concepts"],
    ids=lambda path: path.name,
)
def test_lingpy_opens_the_alignments_of_any_layout(tmp_path, path):
    found = ga.align_wordlist(path, by="concept")
    found.save(tmp_path / "out.tsv")
    opened = lingpy.Alignments(str(tmp_path / "out.tsv"))
    theirs = [list(map(" ".join, one["alignment"])) for one in opened.msa["cogid"].values()]
    assert sorted(map(sorted, theirs)) == sorted(map(sorted, rows_by_set(found.alignments)))


def test_what_the_readers_return_can_be_pickled(tmp_path):
    (tmp_path / "pairs.csv").write_text("a,b\nhant,ant\npXta,pata\n", "utf-8")
    (tmp_path / "pairs.psa").write_text("t\nx\nA\th\ta\nB\t-\ta\n", "utf-8")
    for name, line in (("pairs.csv", "line 2"), ("pairs.psa", "line 4")):
        pairs = ga.read_pairs(tmp_path / name)
        copy = pickle.loads(pickle.dumps(pairs))
        assert (copy.b.words, copy.labels, copy.b.row_name(0)) == (
            pairs.b.words,
            pairs.labels,
            line,
        )
    gold = ga.read_alignments(tmp_path / "pairs.psa")
    assert pickle.loads(pickle.dumps(gold)) == gold
    lists = [*CASES.glob("list-*"), REPORTED / "cldf-plus-separator", tmp_path / "pairs.psa"]
    for words in map(ga.read_words, lists):
        for own in (words, words.select(languages=words.languages[:1])):
            copy = pickle.loads(pickle.dumps(own))
            assert (copy.forms, copy.cognates, copy.about()) == (
                own.forms,
                own.cognates,
                own.about(),
            )
