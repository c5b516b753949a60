"""Fixtures for back ends and real data.

GPUALIGN_DATA names the folder of real data. With GPUALIGN_TEST_ALL=1, as in CI, the tests marked
`exhaustive` run too, and a skipped test is a failure.
"""

import importlib.util
import os
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import gpualign as ga
from gpualign.engine import Placement
from gpualign.engine.choice import devices

TESTS = Path(__file__).parent
EVERYTHING = os.environ.get("GPUALIGN_TEST_ALL") == "1"
HAS_CUPY = importlib.util.find_spec("cupy") is not None

os.environ.setdefault("GPUALIGN_CACHE_DIR", str(Path(tempfile.gettempdir(), "gpualign-tests")))
for name in ("GPUALIGN_BACKEND", "GPUALIGN_DEVICE", "GPUALIGN_OPENCL_SHAPE"):
    os.environ.pop(name, None)
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

#: The options that choose each platform. Without a real CuPy, CUDA runs on the CPU.
PLATFORMS = {
    "numpy": {"backend": "numpy"},
    "opencl": {"backend": "opencl"},
    "opencl-gpu-shape": {"backend": "opencl"},
    "cuda": {"backend": "cuda", "device": 0},
    "cuda-without-dpx": {"backend": "cuda", "device": 0 if HAS_CUPY else 1},
}
_registry_of = cache(lambda platform: devices.Registry())


def pytest_configure(config):
    """LingPy builds its cache on first import, which two workers cannot do at once."""
    if not hasattr(config, "workerinput") and getattr(config.option, "numprocesses", None):
        importlib.import_module("lingpy")


def pytest_collection_modifyitems(config, items):
    left_out = [item for item in items if item.get_closest_marker("exhaustive") and not EVERYTHING]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and EVERYTHING:
        report.outcome, report.longrepr = "failed", f"No test may skip here: {report.longrepr}"
    return report


@pytest.fixture
def use_platform(monkeypatch):
    """Makes a platform available for this test alone, and gives its options."""

    def use(platform):
        monkeypatch.setattr(devices, "registry", _registry_of(platform))
        if platform == "opencl-gpu-shape":
            monkeypatch.setenv("GPUALIGN_OPENCL_SHAPE", "gpu")
        if platform.startswith("cuda") and not HAS_CUPY:
            if not shutil.which("g++"):
                pytest.skip("running CUDA on the CPU needs g++")
            monkeypatch.syspath_prepend(TESTS / "cuda_on_cpu")
            monkeypatch.setitem(sys.modules, "cupy", _simulated_cupy())
        try:
            Placement(**PLATFORMS[platform]).open()
        except ga.BackendError as error:
            pytest.skip(str(error))
        return PLATFORMS[platform]

    return use


@cache
def _simulated_cupy():
    importlib.import_module("cupy")
    return sys.modules.pop("cupy")


@pytest.fixture(params=["numpy", "opencl", "opencl-gpu-shape", "cuda"])
def where(request, use_platform):
    """Options for each back end in turn."""
    return use_platform(request.param)


@pytest.fixture
def opencl(use_platform):
    return use_platform("opencl")


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("GPUALIGN_DATA"):
        pytest.skip("needs real data: set GPUALIGN_DATA")
    return Path(os.environ["GPUALIGN_DATA"])


@pytest.fixture(scope="session")
def bdpa_pairs(data):
    return ga.read_alignments(data / "bdpa" / "pairs.psa")


@pytest.fixture(scope="session")
def bdpa_sets(data):
    return ga.read_alignments(data / "bdpa" / "msa")


@pytest.fixture(scope="session")
def demo():
    return ga.read_wordlist(Path(ga.__file__).parent / "data" / "demo.tsv")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the command line in a folder of its own, and checks its exit status."""
    from typer.testing import CliRunner

    from gpualign.cli import app

    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def typed(tmp_path):
    """Writes a file, with a line break for each ¶ and a tab for each →."""

    def typed(text, name="typed.txt"):
        (tmp_path / name).write_text(text.replace("¶", "\n").replace("→", "\t") + "\n", "utf-8")
        return tmp_path / name

    return typed
