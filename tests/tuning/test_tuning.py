"""Fitness, the genetic algorithm, its report, and candidate sheets."""

import csv
import shutil

import numpy as np
import openpyxl
import pytest
from scipy import stats

import gpualign as ga
from gpualign.tuning.gold import GoldPairs
from gpualign.tuning.report import wilcoxon

from samples import CASES, MODES, made_up_words

A, B = made_up_words(60, tones=True), made_up_words(60, seed=1, tones=True)
SMALL = {"population": 24, "generations": 6, "replicates": 2}
quiet = pytest.mark.filterwarnings("ignore::gpualign.InputNotice")


def with_values(scheme, member):
    return scheme.replace(**dict(zip(scheme.parameters, map(float, member), strict=True)))


def right_by_aligning(scheme, gold):
    found = ga.align_pairs(
        *zip(*(pair.words for pair in gold), strict=True), scheme=scheme, backend="numpy"
    )
    return [one.links == pair.links for one, pair in zip(found, gold, strict=True)]


@pytest.fixture(scope="module")
def gold():
    return list(ga.align_pairs(A, B, scheme="aline", place=90, manner=10, skip=2, backend="numpy"))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", ["aline", "sca", "levenshtein", "aliner"])
def test_fitness_equals_aligning_with_each_member(where, name, mode):
    scheme = ga.load_scheme(name, mode=mode, **({} if name == "aliner" else {"secondary": "all"}))
    a, b = (
        [[s for s in word if s in "ptkmnsaiue"] or ["a"] for word in side]
        if name == "aliner"
        else side
        for side in (A, B)
    )
    high = np.array([scheme.settings[parameter].bounds[1] for parameter in scheme.parameters])
    population = np.random.default_rng(0).uniform(0, 1.2 * high, (19, len(high)))
    population[::2] = population[::2].round()  # for ties, and for weights of zero
    gold = [
        pair
        for k in range(3)
        for pair in ga.align_pairs(
            a[k::3], b[k::3], scheme=with_values(scheme, population[k]), backend="numpy"
        )
    ]
    expected = [sum(right_by_aligning(with_values(scheme, member), gold)) for member in population]
    assert (
        ga.fitness(population, gold, scheme=scheme, **where).tolist() == expected
        and max(expected) >= 20
    )


def test_fitness_for_an_optimiser_of_ones_own(gold):
    judge = ga.Fitness(gold, scheme="aline")
    assert (
        judge(list(judge.scheme.replace(place=90, manner=10, skip=2).parameters.values())).tolist()
        == [len(judge)]
        == [60]
    )
    with pytest.raises(ga.InputError, match="a column for each of: syllabic"):
        judge([[1, 2]])


@pytest.mark.parametrize("method", ["genetic", "paper"])
def test_a_seed_gives_one_result_on_every_back_end(gold, where, method):
    found, expected = (
        ga.optimize(gold, scheme="aline", method=method, folds=2, **SMALL, **o)
        for o in (where, {"backend": "numpy"})
    )
    assert found.scheme == expected.scheme and (found.history == expected.history).all()
    assert found.fitness == sum(right_by_aligning(found.scheme, gold)) > found.history[0].min()
    assert (
        found.scheme
        != ga.optimize(gold, scheme="aline", method=method, seed=1, **SMALL, **where).scheme
    )


def test_bounds_and_frozen_parameters(gold):
    found = ga.optimize(
        gold, scheme="aline", bounds={"place": (70, 71)}, frozen=["skip"], skip=2.345, **SMALL
    )
    assert found.scheme["skip"] == 2.345 and (abs(found.kept[:, 1] - 70.5) <= 0.5).all()
    for options, message in (
        ({"bounds": {"plase": (0, 1)}}, "'place'"),
        ({"bounds": {"place": (2, 1)}}, "least"),
        ({"folds": 1}, "at least 2"),
    ):
        with pytest.raises(ga.InputError, match=message):
            ga.optimize(gold, scheme="aline", **options)


def test_an_interrupted_run_resumes_to_the_same_result(gold, tmp_path):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    options, seen = {"scheme": "aline", "checkpoint": tmp_path / "state", **SMALL}, []
    with pytest.raises(KeyboardInterrupt):
        ga.optimize(gold, progress=interrupt, **options)
    with pytest.raises(ga.InputError, match="other inputs or settings"):
        ga.optimize(gold[1:], **options)
    resumed = ga.optimize(gold, progress=lambda done, _: seen.append(done), **options)
    assert (
        seen == [4, 5, 6]
        and (resumed.kept == ga.optimize(gold, scheme="aline", **SMALL).kept).all()
    )


def test_a_version_1_checkpoint_resumes(tmp_path):
    shutil.copy(CASES / "tuning-v1.checkpoint", tmp_path / "state")
    seen, gold = [], [ga.Alignment.from_rows(["p a t a", "p a - -"])]
    ga.optimize(
        gold,
        population=4,
        generations=3,
        replicates=1,
        checkpoint=tmp_path / "state",
        progress=lambda done, _: seen.append(done),
    )
    assert seen == [3]


@pytest.mark.parametrize(("version", "message"), [("", "damaged"), ('"version": 2,', "later")])
def test_a_checkpoint_of_another_version_is_refused(gold, tmp_path, version, message):
    (tmp_path / "state").write_text(f'{{{version} "format": "gpualign-tuning-checkpoint"}}')
    with pytest.raises(ga.InputError, match=message):
        ga.optimize(gold, checkpoint=tmp_path / "state", **SMALL)


def test_a_mismatch_names_the_rows_that_differ():
    one, other = (ga.Alignment.from_rows(["p a"] * 4 + [last]) for last in ("t a", "k a"))
    with pytest.raises(ga.InputError, match=r"one: row 5 has 't a' against 'k a'\.$"):
        ga.evaluate(one, other)


def test_folds_keep_cognate_sets_together():
    sets = [
        ga.Alignment.from_rows(["p a t", "b a -", "p i t", "p a t"], label="same") for _ in range(4)
    ]
    pairs = GoldPairs(ga.optimize, sets, None, {})
    assert (
        pairs.sets.tolist() == np.repeat(range(4), 3).tolist() == pairs.folds("loo", None).tolist()
    )
    folds = pairs.folds(2, np.random.default_rng(0)).reshape(4, 3)
    assert (folds == folds[:, :1]).all() and folds.sum() == 6


def test_what_is_held_out_is_not_tuned_on():
    """Two pairs that contradict each other: each fold's tuning must get the other one wrong."""
    gold = [ga.Alignment.from_rows(rows) for rows in (["p a t", "p a k"], ["p a t -", "p a - k"])]
    report = ga.optimize(gold, scheme="levenshtein", folds="loo", **SMALL).report
    assert (report.tuned.value, report.held_out.value, report.folds) == (0.5, 0, 2)


def test_the_report(gold, tmp_path):
    found = ga.optimize(
        gold, scheme="aline", folds=3, frozen=["voice"], population=60, generations=25
    )
    report, table = found.report, found.report.parameters.to_pandas().set_index("parameter")
    assert report.default.value == np.mean(right_by_aligning(ga.load_scheme("aline"), gold))
    assert report.random.value < report.default.value < report.held_out.value <= report.tuned.value
    assert report.default.low < report.default.value < report.default.high
    before, after = (ga.paired(A, B, scheme=scheme) for scheme in ("aline", found.scheme))
    assert report.wilcoxon == pytest.approx(tuple(stats.wilcoxon(after, before)))
    # These words have no retroflex sound, and the gold was made with a skip far from the default.
    assert table.loc[["retroflex", "voice", "skip"], "flag"].tolist() == [
        "undetermined",
        "frozen",
        "",
    ]
    assert (
        table.loc["skip", "probability"] < 0.05
        and table["median"].tolist() == np.median(found.kept, axis=0).tolist()
    )
    assert table["probability"].isna().tolist() == (table["flag"] != "").tolist()
    assert table["probability"].min() >= 2 / (len(found.kept) + 1) and "nan" not in str(report)
    found.plot(tmp_path / "tuning.svg")
    assert "retroflex (undetermined)" in (tmp_path / "tuning.svg").read_text("utf-8")


@quiet
def test_hidden_weights_are_recovered(bdpa_pairs, opencl):
    """The paper's simulation. bench/tuning.py runs all 100 trials."""
    scheme, recovered = ga.load_scheme("aline"), 0
    for rng in map(np.random.default_rng, range(10)):
        words = zip(
            *(bdpa_pairs[k].words for k in rng.choice(len(bdpa_pairs), 203, replace=False)),
            strict=True,
        )
        made = ga.align_pairs(*words, scheme=with_values(scheme, rng.uniform(0, 100, 13)))
        recovered += ga.optimize(made, scheme=scheme, **opencl).fitness == 203
    assert recovered == 10


@quiet
def test_tuning_on_bdpa_holds_up_on_held_out_pairs(bdpa_pairs, opencl):
    assert ga.optimize(bdpa_pairs, scheme="aline", folds=5, **opencl).report.held_out.value >= 0.86
    assert ga.optimize(bdpa_pairs, scheme="sca", folds=5, **opencl).report.gain.value >= 0


@pytest.fixture(scope="module")
def sheet():
    a, b = ["tɔxtər", "pa", "ma05+ti", "ʃ'niː", "hant"], ["dɔːtə", "pa", "ma5", "snoʊ", "ɑ̃d"]
    with pytest.warns(ga.InputNotice, match="of 5 pairs have only one"):
        return ga.candidates(
            a, b, scheme="aline", members=60, labels=["=daughter", "", "", "snow", ""]
        )


def test_candidates_are_distinct_and_hold_the_schemes_own(sheet):
    assert 2 not in [choice.number for choice in sheet]
    for choice in sheet:
        links = [alignment.links for alignment in choice.alignments]
        assert (
            len(set(links)) == len(links) > 1
            and ga.align(*choice.alignments[0].words, scheme="aline").links in links
        )


@quiet
def test_a_sample_is_stratified():
    whole, sample = (
        ga.candidates(A, B, scheme="aline", members=30, sample=size) for size in (None, 15)
    )
    expected, found = (
        np.bincount([len(choice.alignments) for choice in one], minlength=32)
        for one in (whole, sample)
    )
    assert len(sample) == 15 and (abs(found - expected * 15 / len(whole)) < 1).all()


def marked(path, marks, change=lambda rows: rows):
    """As a spreadsheet saves it: with semicolons, and with numbers as numbers."""
    with path.open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    for row in rows:
        row[5] = "X" if (row[0], row[2], row[3]) in marks else ""
    with path.with_name("marked.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [
            [int(cell) if cell.isascii() and cell.isdecimal() else cell for cell in row]
            for row in change(rows)
        ]
        csv.writer(file, delimiter=";").writerows([header, *rows])
    return path.with_name("marked.csv")


def test_a_marked_sheet_comes_back_intact(sheet, tmp_path):
    sheet.save(tmp_path / "sheet.csv")
    with pytest.raises(ga.InputError, match="exists"):
        sheet.save(tmp_path / "sheet.csv")
    chosen = sheet.choices[:-1]
    marks = {(str(choice.number), "2", "ab"[choice.number % 2]) for choice in chosen}
    with pytest.warns(ga.InputNotice, match=r"without a mark are skipped \(1\)"):
        found = ga.read_alignments(
            marked(
                tmp_path / "sheet.csv",
                marks,
                lambda rows: sorted(rows, key=lambda row: row[0:1] + row[4:]),
            )
        )
    assert [one.rows for one in found] == [choice.alignments[1].rows for choice in chosen]
    assert found[0].label == "=daughter"

    with pytest.raises(ga.InputError, match=r"pair 1 \(rows 2 and 5\)"):
        ga.read_alignments(marked(tmp_path / "sheet.csv", {("1", "1", "a"), ("1", "2", "a")}))
    with pytest.raises(ga.InputError, match="no candidate is marked"):
        ga.read_alignments(tmp_path / "sheet.csv")


@quiet
def test_a_marked_workbook(sheet, tmp_path):
    sheet.save(tmp_path / "sheet.xlsx")
    book = openpyxl.load_workbook(tmp_path / "sheet.xlsx")
    book.active["F3"] = 1
    book.save(tmp_path / "sheet.xlsx")
    assert [one.rows for one in ga.read_alignments(tmp_path / "sheet.xlsx")] == [
        sheet.choices[0].alignments[0].rows
    ]


def test_a_workbook_shows_whole_words_and_narrow_segments(sheet, tmp_path):
    sheet.save(tmp_path / "sheet.xlsx")
    page = openpyxl.load_workbook(tmp_path / "sheet.xlsx").active
    word, segment = (page.column_dimensions[letter].width for letter in "EG")
    assert word > max(len(cell.value or "") for cell in page["E"]) and segment < 8
    assert (page["B2"].value, page["B2"].data_type, page["B2"].number_format) == (
        "=daughter",
        "s",
        "@",
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.encode("cp1252", "replace"), r"ʃ has become \?"),
        (lambda text: text.encode("utf-8-sig").decode("latin-1").encode(), "another encoding"),
        (lambda text: text.replace("side", "which").encode(), "lost its column side"),
    ],
)
def test_a_sheet_that_a_spreadsheet_has_damaged_is_refused(sheet, tmp_path, damage, message):
    sheet.save(tmp_path / "sheet.csv")
    path = marked(tmp_path / "sheet.csv", {("1", "1", "a")})
    path.write_bytes(damage(path.read_text("utf-8")))
    with pytest.raises(ga.InputError, match=message):
        ga.read_alignments(path)


def test_a_version_1_sheet_opens():
    (found,) = ga.read_alignments(CASES / "candidates-v1.csv")
    assert found.rows == (("h", "a", "n", "-", "t"), ("-", "-", "-", "ɑ̃", "d"))


@pytest.mark.parametrize("count", [20, 51, 400])
def test_the_signed_rank_test_equals_scipys_with_ties_and_zeros(count):
    one, other = np.random.default_rng(count).integers(0, 12, (2, count)) / 8
    expected = stats.wilcoxon(one + 0.125, other)
    assert wilcoxon(one + 0.125, other) == pytest.approx((expected.statistic, expected.pvalue))
