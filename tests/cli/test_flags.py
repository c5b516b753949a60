"""Messages on the command line name flags, and a flag without effect is refused."""

import shutil
from pathlib import Path

import pytest

import gpualign as ga

PAIR = "title\none\nA...\th\ta\tn\tt\nB...\th\t-\tn\td\n\n"
SET = "title\none\nA...\th\ta\tn\tt\nB...\th\t-\tn\td\nC...\th\ta\tn\t-\n"


@pytest.fixture
def refusal(run):
    shutil.copy(Path(ga.__file__).parent / "data" / "demo.tsv", "words.tsv")
    Path("gold.psa").write_text(PAIR)
    Path("set.msa").write_text(SET)
    return lambda command: run(*command.split(), status=2).stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("msa words.tsv --guide-tree oak", "--guide-tree cannot be 'oak'"),
        ("nearest words.tsv -k 0", "-k must be a whole number"),
        ("distances words.tsv --min-shared -1", "--min-shared must be"),
        ("optimize gold.psa -o x.json --method anneal", "--method cannot be 'anneal'"),
        ("align a b --set mode=lokal", "--set mode cannot be 'lokal'"),
        ("align a b --set gap=0.002 --set resolution=20", "Use --set resolution=10000."),
        ("nearest words.tsv --min-score 1 --max-distance 1", "--max-distance or --min-score"),
    ],
)
def test_a_message_names_the_flag(refusal, command, message):
    assert message in refusal(command)


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        ("align a b --sheet one", "--sheet"),
        ("align a b --backend numpy --device 0", "--device"),
        ("check --word hant --form-column IPA", "--form-column"),
        ("distances words.tsv --tree-method nj", "--tree-method"),
        ("distances words.tsv --tree t.nwk --seed 0", "--seed"),
        ("msa set.msa --by concept", "--by"),
        ("msa set.msa --replace", "--replace"),
        ("msa set.msa --set mode=local", "--set mode=local"),
        ("optimize gold.psa -o x.json --method tables --population 200", "--population"),
        ("optimize gold.psa -o x.json --scheme learned --table t.tsv", "--table"),
        ("evaluate gold.psa gold.psa --scheme aline", "--scheme"),
        ("evaluate gold.psa gold.psa --set gap=2", "--set gap"),
        ("evaluate gold.psa --guide-tree nj", "--guide-tree"),
    ],
)
def test_a_flag_without_effect_is_refused(refusal, command, flag):
    assert f"Error: {flag} has no effect" in refusal(command)


def test_a_users_backticks_stay_as_they_are(refusal):
    assert "'`oak`'" in refusal("msa words.tsv --guide-tree `oak`")
