"""No command and no `save` destroys a file, and what cannot be written is refused first."""

import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import gpualign as ga
from gpualign._util import outputs

from samples import CASES, made_up_words

pytestmark = pytest.mark.filterwarnings("ignore::gpualign.InputNotice")
posix = pytest.mark.skipif(os.name != "posix", reason="needs modes, links and resource limits")

LIST, SHEET = CASES / "list-clean.tsv", CASES / "candidates-v1.csv"
WORDS = made_up_words(12)
QUICK = ["--population", 8, "--generations", 2, "--replicates", 1, "--folds", 0]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copyfile(LIST, "list.tsv")
    shutil.copyfile(SHEET, "sheet.csv")


def contents():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


def refused(reason, save, *arguments, **options):
    before = contents()
    with pytest.raises(ga.InputError, match=reason):
        save(*arguments, **options)
    assert contents() == before


def command_refused(run, reason, *arguments):
    before = contents()
    assert reason in run(*arguments, status=2).stderr
    assert contents() == before


def tuned():
    return ga.optimize("sheet.csv", scheme="aline", population=8, generations=2, replicates=1)


#: For each kind of result: a function that saves it, and an extension that it takes.
SAVERS = {
    "alignments": (lambda words: ga.align_pairs(words.forms, words.forms).save, ".tsv"),
    "neighbours": (lambda words: ga.nearest(words, k=1).save, ".tsv"),
    "matches": (lambda words: ga.within(words, max_distance=0.5).save, ".xlsx"),
    "distances": (lambda words: ga.language_distances(words).save, ".tsv"),
    "heat map": (lambda words: ga.language_distances(words).plot, ".svg"),
    "tree": (lambda words: ga.language_distances(words).tree().save, ".txt"),
    "word list": (lambda words: ga.align_wordlist(words, by="concept").save, ".tsv"),
    "scheme": (lambda words: ga.load_scheme().save, ".json"),
    "tuning": (lambda words: tuned().save, ".json"),
    "parameters": (lambda words: tuned().report.parameters.save, ".csv"),
    "matrix": (lambda words: lambda path: ga.save_matrix(path, words), ".npy"),
}


@posix
@pytest.mark.parametrize("kind", SAVERS)
def test_every_result_spares_inputs_sheets_and_protected_files(kind):
    make, extension = SAVERS[kind]
    save, path = make(ga.read_wordlist("list.tsv")), Path("out" + extension)
    for target, reason in (("list.tsv", "is an input"), ("unread.csv", "someone's marks")):
        shutil.copyfile(SHEET, "unread.csv")
        path.symlink_to(target)
        refused(reason, save, path)
        path.unlink()

    path.write_text("earlier")
    path.chmod(0o444)
    refused("write-protected", save, path)
    path.chmod(0o640)
    save(path)
    assert path.read_bytes() != b"earlier" and stat.S_IMODE(path.stat().st_mode) == 0o640


def test_an_input_is_known_by_any_name_and_after_an_edit(monkeypatch):
    found = ga.language_distances("list.tsv")
    refused("is an input", found.save, "list.tsv")
    Path("list.tsv").write_bytes(LIST.read_bytes() + b"\n")
    Path("inner").mkdir()
    monkeypatch.chdir("inner")
    refused("is an input", found.save, "../list.tsv")


def test_pairs_and_profiles_are_inputs_too():
    Path("pairs.tsv").write_text("a\tb\nhant\thanta\n")
    Path("sounds.tsv").write_text("h\tx\n")
    pairs = ga.read_pairs("pairs.tsv")
    found = ga.align_pairs(pairs.a, pairs.b, mapping="sounds.tsv")
    for name in ("pairs.tsv", "sounds.tsv"):
        refused("is an input", found.save, name)


def test_a_program_may_write_read_and_write_its_own_result():
    for gap in (1, 2):
        ga.align_wordlist("list.tsv", by="concept", gap=gap).save("aligned.tsv")
        assert len(ga.read_wordlist("aligned.tsv")) == len(ga.read_wordlist("list.tsv"))
        ga.load_scheme(gap=gap).save("scheme.json")
        assert ga.load_scheme("scheme.json")["gap"] == gap
    with Path("aligned.tsv").open("a") as file:
        file.write("# checked by hand\n")
    refused("is an input", ga.language_distances("list.tsv").save, "aligned.tsv")


@pytest.mark.parametrize(
    "source", ["release", "release/cldf", "release/cldf/Wordlist-metadata.json"]
)
def test_all_of_a_cldf_data_set_is_an_input(run, source):
    data = Path("release/cldf")
    shutil.copytree(CASES / "reported" / "cldf-plus-separator", data, copy_function=shutil.copyfile)
    data.chmod(0o755)
    metadata = data / "Wordlist-metadata.json"
    document = json.loads(metadata.read_text("utf-8"))
    document["tables"].append(
        {"url": "more/notes.csv", "tableSchema": {"columns": [{"name": "ID"}]}}
    )
    metadata.write_text(json.dumps(document), "utf-8")
    (data / "more").mkdir()
    (data / "more" / "notes.csv").write_text("ID\n")

    command_refused(run, "is an input", "optimize", source, "-o", metadata)
    for table in ("forms.csv", "cognates.csv", "more/notes.csv"):
        command_refused(run, "is an input", "distances", source, "-o", data / table)
    for _ in range(2):  # a result beside the tables is none of them
        run("distances", source, "-o", data / "distances.csv")
    refused("is an input", ga.language_distances(source).save, data / "cognates.csv")


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx", "utf16.txt"])
def test_a_marked_sheet_is_replaced_only_by_a_sheet_on_request(run, name):
    text = SHEET.read_text("utf-8-sig")
    Path("utf16.txt").write_text(text.replace(",", "\t"), "utf-16")
    book = openpyxl.Workbook()
    page = book.create_sheet("second")
    for line in text.splitlines():
        page.append(line.split(","))
    book.save("sheet.xlsx")
    command_refused(run, "someone's marks", "align", "hant", "hand", "-o", name)

    Path("pairs.tsv").write_text("a\tb\npatak\ttakpa\n")
    arguments = ["candidates", "pairs.tsv", "--members", 20, "-o"]
    command_refused(run, "--overwrite", *arguments, name)
    command_refused(run, "is an input", *arguments, "pairs.tsv", "--overwrite")
    before = Path(name).read_bytes()
    run(*arguments, name, "--overwrite")
    assert Path(name).read_bytes() != before


def test_a_sheet_that_is_marked_during_the_job_is_kept():
    with pytest.raises(ga.InputError, match="marks"), outputs.replacing("new.csv") as temporary:
        temporary.write_text("result")
        shutil.copyfile(SHEET, "new.csv")
    assert Path("new.csv").read_bytes() == SHEET.read_bytes()


@pytest.mark.parametrize("restart", [[], ["--restart"]])
@pytest.mark.parametrize("text", ["a\tnote\n", '{"format": "gpualign-scheme"}'])
def test_only_a_checkpoint_is_discarded(run, restart, text):
    for name in ("notes.tsv", "s.json.checkpoint", "m.npy.checkpoint", "n.npy.partial"):
        Path(name).write_text(text)
    tuning = ["optimize", "sheet.csv", "-o", "s.json", *QUICK, *restart]
    command_refused(run, "not a checkpoint", *tuning, "--checkpoint", "notes.tsv")
    command_refused(run, "not a checkpoint", *tuning)
    command_refused(run, "not a checkpoint", "matrix", "list.tsv", "-o", "m.npy", *restart)
    command_refused(run, "not an unfinished matrix", "matrix", "list.tsv", "-o", "n.npy", *restart)


def test_a_damaged_checkpoint_can_be_discarded(run):
    Path("s.json.checkpoint").write_bytes((CASES / "tuning-v1.checkpoint").read_bytes()[:150])
    tuning = ["optimize", "sheet.csv", "-o", "s.json", *QUICK]
    command_refused(run, "is damaged", *tuning)
    run(*tuning, "--restart")
    assert Path("s.json").exists() and not Path("s.json.checkpoint").exists()


@pytest.mark.parametrize("restart", [[], ["--restart"]])
def test_a_second_matrix_job_is_refused_while_the_first_runs(restart):
    command = [sys.executable, "-m", "gpualign", "matrix", "list.tsv", "-o", "m.npy", *restart]
    second = []

    def start_another(done, total):
        if not second:
            second.append(subprocess.run([*command, "--backend", "numpy"], capture_output=True))

    ga.save_matrix("m.npy", WORDS, progress=start_another)
    assert second[0].returncode == 2 and b"Another job is writing m.npy" in second[0].stderr
    np.testing.assert_array_equal(np.load("m.npy"), ga.cdist(WORDS, WORDS))
    assert sorted(map(str, contents())) == ["list.tsv", "m.npy", "sheet.csv"]


@posix
def test_private_data_are_never_readable_by_others():
    Path("private.tsv").touch(0o600)
    with outputs.replacing("private.tsv") as temporary:
        assert stat.S_IMODE(temporary.stat().st_mode) == 0o600


@posix
def test_a_link_stays_and_a_pipe_is_not_replaced(run):
    Path("link.tsv").symlink_to("real.tsv")
    run("distances", "list.tsv", "-o", "link.tsv")
    assert Path("link.tsv").is_symlink() and "Võro" in Path("real.tsv").read_text("utf-8")
    os.mkfifo("pipe.tsv")
    command_refused(run, "not an ordinary file", "distances", "list.tsv", "-o", "pipe.tsv")


def test_too_many_rows_for_xlsx_are_refused_before_computing(run, monkeypatch):
    Path("words.txt").write_text("\n".join(map("".join, made_up_words(1100))), "utf-8")
    for name in ("nearest", "language_distances"):
        monkeypatch.setattr(ga, name, None)
    command_refused(run, "1,100,000 rows", "nearest", "words.txt", "-k", 1000, "-o", "x.xlsx")
    rows = "".join(f"L{k}\thand\tpa\n" for k in range(1 << 14))
    Path("many.tsv").write_text("DOCULECT\tCONCEPT\tIPA\n" + rows)
    command_refused(run, "16,385 columns", "distances", "many.tsv", "-o", "x.xlsx")


FULL_DISK = """
import resource, sys, matplotlib.font_manager
from gpualign.cli import main
resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))
main()
"""


@posix
@pytest.mark.parametrize(
    "arguments",
    [
        "nearest list.tsv",
        "nearest list.tsv -o out.tsv",
        "nearest list.tsv -o out.xlsx",
        "distances list.tsv -o out.npy",
        "distances list.tsv -o d.tsv --plot out.pdf",
        "msa list.tsv --by concept -o out.cldf",
    ],
)
def test_a_full_disk_gives_one_message_and_keeps_the_earlier_result(arguments):
    """A limit on the size of files stands in for the disk, also for the one under standard output."""
    for extension in (".tsv", ".xlsx", ".npy", ".pdf"):
        Path("out" + extension).write_text("earlier")
    before = contents()
    with Path("printed").open("w") as printed:
        done = subprocess.run(
            [sys.executable, "-B", "-c", FULL_DISK, *arguments.split(), "--backend", "numpy"],
            stdout=printed,
            stderr=subprocess.PIPE,
            text=True,
        )
    assert done.returncode == 2 and done.stderr.startswith("Error: Cannot write"), done.stderr
    assert len(done.stderr.splitlines()) == 1, done.stderr
    for name in ("printed", "d.tsv"):
        Path(name).unlink(missing_ok=True)
    assert contents() == before
