"""Options are typed, a wrong or useless one is refused, and public types are exported."""

import dataclasses
import inspect
import re
import subprocess
import sys
import typing
from pathlib import Path
from unittest.mock import Mock

import pytest

import gpualign as ga
from gpualign.jobs.job import Job
from gpualign.jobs.request import Request
from gpualign.schemes import SCHEMES

ROOT = Path(__file__).parent.parent
DEMO = Path(ga.__file__).parent / "data" / "demo.tsv"
A, B = ["hant", "mano", "tɔxtər"], ["hænd", "main", "dɔːtər"]
GOLD = [ga.Alignment.from_rows(["h a n t", "h - n d"]), ga.Alignment.from_rows(["p a", "b a"])]
PUBLIC = {name: getattr(ga, name) for name in ga.__all__}
FUNCTIONS = {name: value for name, value in PUBLIC.items() if inspect.isfunction(value)}


def test_the_typed_settings_are_those_of_the_schemes():
    declared = {name for scheme in SCHEMES.values() for name in scheme.settings}
    assert set(ga.SchemeSettings.__annotations__) == declared


@pytest.mark.parametrize("call", [*FUNCTIONS.values(), ga.Fitness.__init__, ga.Scheme.replace])
def test_no_signature_hides_its_options(call):
    for parameter in inspect.signature(call).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            assert typing.get_origin(parameter.annotation) is typing.Unpack
            assert typing.get_args(parameter.annotation)[0] in PUBLIC.values()


@pytest.mark.exhaustive
def test_mypy_sees_the_options(tmp_path):
    lines = [
        "import gpualign as ga",
        "ga.cdist(['a'], ['b'], mode='local', gap=2, backend='numpy', client=None)",
        "ga.cdist(['a'], ['b'], mod='local')",
        "ga.align('a', 'b', gap='wide')",
        "ga.paired(['a'], ['b'], client=None)",
        "ga.align_wordlist('x.tsv', libary=False)",
        "ga.load_scheme('aline', plaec=3)",
    ]
    (tmp_path / "program.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", str(tmp_path / "program.py")]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert set(re.findall(r"program\.py:(\d+): error", output)) == set("34567"), output


def own_classes(annotation):
    if inspect.isclass(annotation) and annotation.__module__.startswith("gpualign."):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from own_classes(argument)


def test_what_a_call_returns_or_raises_is_exported_and_documented():
    returned = [typing.get_type_hints(call)["return"] for call in FUNCTIONS.values()]
    results = ga.Tuning, ga.TuningReport, ga.AlignedWordlist, ga.WordPairs, ga.Candidates
    for result in results:
        returned += [v for k, v in typing.get_type_hints(result).items() if not k.startswith("_")]
    classes = {found for annotation in returned for found in own_classes(annotation)}
    classes |= {
        c for _, c in inspect.getmembers(ga.errors, inspect.isclass) if issubclass(c, Exception)
    }
    assert {ga.Neighbours, ga.Accuracy, ga.OptionError} <= classes <= set(PUBLIC.values())
    manual = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert [name for name in PUBLIC if not re.search(rf"`(ga\.)?{name}`", manual)] == []


@pytest.mark.parametrize(
    ("call", "meant"),
    [
        (lambda: ga.align_wordlist(DEMO, libary=False), "library"),
        (lambda: ga.align_multiple(A, swap=False), "swaps"),
        (lambda: ga.align_sets([A], refinment=False), "refinement"),
        (lambda: ga.nearest(A, target=B), "targets"),
        (lambda: ga.cdist(A, B, bakend="numpy"), "backend"),
        (lambda: ga.align("a", "b", scheme="aline", plaec=1), "place"),
        (lambda: ga.optimize(GOLD, populaton=8), "population"),
        (lambda: ga.Fitness(GOLD, shceme="sca"), "scheme"),
    ],
)
def test_a_misspelt_option_suggests_the_right_one(call, meant):
    with pytest.raises(ga.OptionError, match=f"Did you mean '{meant}'"):
        call()


USELESS = {
    "client": [
        lambda: ga.paired(A, B, client=Mock()),
        lambda: ga.align("a", "b", client=Mock()),
        lambda: ga.align_pairs(A, B, client=Mock()),
        lambda: ga.align_sets([A], client=Mock()),
        lambda: ga.candidates(A, B, client=Mock()),
        lambda: ga.optimize(GOLD, method="tables", client=Mock()),
    ],
    "device": [lambda: ga.pdist(A, backend="numpy", device=0)],
    "segmented": [lambda: ga.pdist(ga.encode(["h a n t", "m a"]), segmented=False)],
    "mapping": [lambda: ga.load_scheme(alphabet="asjp", mapping={"a": "e"})],
    "profile": [lambda: ga.pdist(A, alphabet="asjp", profile={"a": "e"})],
    "merge_vowels": [lambda: ga.load_scheme("aline", profile={"a": "e"}, merge_vowels=True)],
    "expansion": [lambda: ga.load_scheme("aline", expansions=False, expansion=20)],
    "expansions": [lambda: ga.align_multiple(A, scheme="aline", expansions=True)],
    "mode": [lambda: ga.align_wordlist(DEMO, by="concept", mode="local")],
    "population": [lambda: ga.optimize(GOLD, method="tables", population=200)],
    "generations": [lambda: ga.optimize(GOLD, scheme="learned", generations=3)],
    "seed": [lambda: ga.language_distances(DEMO, backend="numpy").tree(seed=1)],
}


@pytest.mark.parametrize(("name", "call"), [(k, c) for k, calls in USELESS.items() for c in calls])
def test_an_option_without_effect_is_refused(name, call):
    with pytest.raises(ga.OptionError, match=f"^`{name}[^`]*` has no effect"):
        call()


def test_bounds_for_a_frozen_parameter_are_refused():
    with pytest.raises(ga.OptionError, match="bounds of skip have no effect"):
        ga.candidates(A, B, scheme="aline", bounds={"skip": (0, 20)})


def test_what_only_repeats_the_defaults_is_accepted(tmp_path):
    assert ga.paired(A, B, client=None, device=None).tolist() == ga.paired(A, B).tolist()
    assert len(ga.pdist(ga.encode(A, segmented=False), segmented=False)) == 3
    asjp = ga.load_scheme(alphabet="asjp")
    assert ga.load_scheme(**asjp.options) == asjp
    # A scheme's own mode and a file's overruled settings are not options of the call.
    assert len(ga.align_multiple(A, scheme=ga.load_scheme(mode="local")).rows) == 3
    both = ga.load_scheme(mapping={"a": "e"}).replace(alphabet="asjp")
    both.save(tmp_path / "both.json")
    assert ga.load_scheme(tmp_path / "both.json") == both


def test_requests_and_jobs_cannot_be_changed():
    request = Request.of(ga.pdist, {"words": A}, None, {})
    for record in (request, Job.of(request)):
        with pytest.raises(dataclasses.FrozenInstanceError):
            record.scheme = ga.load_scheme("aline")
