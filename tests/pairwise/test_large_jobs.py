"""Matrices on disk that survive being stopped, and jobs on a cluster."""

import json
import logging
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import gpualign as ga
from gpualign.engine import estimate, front

from samples import CASES, made_up_words

WORDS = made_up_words(120)
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(front, "_STRETCH_PAIRS", (500, 500))


def test_square_condensed_and_rectangular(where, tmp_path):
    for arguments, options, expected in [
        ((WORDS,), {}, ga.cdist(WORDS, WORDS)),
        ((WORDS,), {"condensed": True}, ga.pdist(WORDS)),
        ((WORDS[:9], WORDS), {"measure": "score"}, ga.cdist(WORDS[:9], WORDS, measure="score")),
        (([],), {}, np.empty((0, 0), np.float32)),
    ]:
        ga.save_matrix(tmp_path / "m.npy", *arguments, **options, **where)
        np.testing.assert_array_equal(np.load(tmp_path / "m.npy"), expected, strict=True)
        assert [file.name for file in tmp_path.iterdir()] == ["m.npy"]


def stopped(tmp_path, how):
    """Run the job in a process of its own, which `how` makes fail."""
    script = f"""
import os, resource, signal, gpualign as ga
from gpualign.engine import front
front._STRETCH_PAIRS = 500, 500
calls = 0
def killing(function, at):
    def call(*arguments):
        global calls
        calls += 1
        return os.kill(os.getpid(), signal.SIGKILL) if calls == at else function(*arguments)
    return call
{how}
ga.save_matrix("m.npy", {WORDS!r})
"""
    return subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )


@posix
@pytest.mark.parametrize(
    "how",
    [
        "os.fsync = killing(os.fsync, 1)",
        "os.fsync = killing(os.fsync, 9)",
        "os.replace = killing(os.replace, 1)",
        "os.replace = killing(os.replace, 12)",
        "os.replace = killing(os.replace, 32)",
        "resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))",
    ],
)
def test_a_stopped_job_resumes_and_gives_the_same_bytes(tmp_path, how):
    done = stopped(tmp_path, how)
    assert done.returncode == -9 or "run the same job again" in done.stderr
    assert not (tmp_path / "m.npy").exists()

    totals = set()
    ga.save_matrix(tmp_path / "m.npy", WORDS, progress=lambda _, total: totals.add(total))
    np.save(tmp_path / "whole.npy", ga.cdist(WORDS, WORDS))
    assert (tmp_path / "m.npy").read_bytes() == (tmp_path / "whole.npy").read_bytes()
    assert (totals == {len(WORDS) ** 2}) == how.endswith(
        " 1)"
    )  # work that was done is not done again


@posix
def test_a_partial_file_cannot_be_loaded_or_resumed_by_another_job(tmp_path):
    stopped(tmp_path, "os.fsync = killing(os.fsync, 9)")
    with pytest.raises(ValueError, match="pickle"):
        np.load(tmp_path / "m.npy.partial")
    for words, options in ((WORDS[::-1], {}), (WORDS, {"gap": 2}), (WORDS, {"measure": "score"})):
        with pytest.raises(ga.InputError, match="other inputs or settings"):
            ga.save_matrix(tmp_path / "m.npy", words, **options)
    ga.save_matrix(tmp_path / "m.npy", WORDS, gap=2, restart=True)
    assert (np.load(tmp_path / "m.npy") == ga.cdist(WORDS, WORDS, gap=2)).all()


def test_a_version_1_checkpoint_resumes(tmp_path):
    shutil.copy(CASES / "matrix-v1.checkpoint", tmp_path / "m.npy.checkpoint")
    ((_, stop),) = json.loads((CASES / "matrix-v1.checkpoint").read_text())["state"]["done"]
    (tmp_path / "m.npy.partial").write_bytes(bytes(128) + np.full(stop, 7, "<f4").tobytes())
    ga.save_matrix(tmp_path / "m.npy", WORDS)
    assert (
        np.load(tmp_path / "m.npy").ravel().tolist()
        == [7] * stop + ga.cdist(WORDS, WORDS).ravel()[stop:].tolist()
    )


def test_a_matrix_larger_than_the_disk_is_refused(tmp_path):
    with pytest.raises(ga.InputError, match=r"400,000\.0 GB"):
        ga.save_matrix(tmp_path / "m.npy", ["a"] * 10**7)
    assert not list(tmp_path.iterdir())


def test_a_big_job_says_its_size_and_time_first(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(estimate, "_ANNOUNCED_PAIRS", {None: 10_000, True: 10_000, False: 10_000})
    with caplog.at_level(logging.INFO, "gpualign"):
        ga.save_matrix(tmp_path / "m.npy", WORDS, backend="numpy")
    assert "14,400 values" in caplog.text and "14,400 pairs on NumPy, in about" in caplog.text


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster) as client:
        yield client


@pytest.mark.parametrize("backend", ["numpy", "opencl"])
def test_a_cluster_gives_what_one_machine_does(client, use_platform, backend, demo, tmp_path):
    gold = list(ga.align_pairs(WORDS[:30], WORDS[30:60], gap=3))
    jobs = [
        lambda **options: [ga.cdist(WORDS, WORDS[:50], **options), ga.pdist(WORDS, **options)],
        lambda **options: ga.nearest(WORDS, k=3, **options),
        lambda **options: ga.within(WORDS, max_distance=0.3, **options),
        lambda **options: [
            ga.language_distances(demo, chance_corrected=c, **options).values for c in (False, True)
        ],
        lambda **options: [
            ga.optimize(gold, population=8, generations=3, replicates=2, **options).kept
        ],
        lambda **options: [
            ga.save_matrix(tmp_path / "m.npy", WORDS, **options) or np.load(tmp_path / "m.npy")
        ],
    ]
    for job in jobs:
        for found, expected in zip(
            job(client=client, **use_platform(backend)), job(backend="numpy"), strict=True
        ):
            np.testing.assert_array_equal(found, expected)


@posix
@pytest.mark.parametrize("count", [1, 2], ids=["one worker", "all workers"])
def test_workers_killed_in_mid_job(client, count):
    client.wait_for_workers(2)
    victims = list(client.run(os.getpid).values())[:count]

    def kill(done, total):
        while victims and done > total // 4:
            os.kill(victims.pop(), 9)

    np.testing.assert_array_equal(
        ga.cdist(WORDS, WORDS, client=client, progress=kill), ga.cdist(WORDS, WORDS)
    )
    assert not victims


def test_the_command_line_takes_a_scheduler(client, run):
    alone = run("distances", CASES / "list-clean.tsv").stdout
    assert (
        run("distances", CASES / "list-clean.tsv", "--scheduler", client.scheduler.address).stdout
        == alone
    )
