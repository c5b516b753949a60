"""Lists the alignments that random parameters give, so that a linguist can mark the gold ones."""

from collections.abc import Iterable, Mapping
from typing import Unpack

import numpy as np

from gpualign._util.ragged import Array, Ragged
from gpualign.engine import Engine, Recurrence, paths
from gpualign.errors import InputError, check_count, notify
from gpualign.formats.layouts.candidate_sheet import Candidates, Choice
from gpualign.jobs.job import Job
from gpualign.jobs.options import Options
from gpualign.jobs.request import Request
from gpualign.pairwise.rows import as_alignments
from gpualign.schemes import SchemeLike
from gpualign.tuning.fitness import compared_symbols
from gpualign.tuning.space import SearchSpace
from gpualign.words.alignment import Alignment
from gpualign.words.encoding import Words


def candidates(
    words_a: Words,
    words_b: Words,
    *,
    scheme: SchemeLike | None = None,
    labels: Iterable[str] | None = None,
    members: int = 1000,
    sample: int | None = None,
    seed: int = 0,
    bounds: Mapping[str, tuple[float, float]] | None = None,
    frozen: Iterable[str] | None = None,
    **options: Unpack[Options],
) -> Candidates:
    """Align each pair under the scheme and under random `members`, and keep the distinct alignments.

    Pairs that have only one are dropped. `sample` keeps so many of the others, in proportion from
    each number of candidates. Pairs with one label stay in one fold when the sheet is used as gold.
    `frozen` parameters do not vary; by default that is ALINE's `skip`.
    """
    request = Request.of(candidates, {"words_a": words_a, "words_b": words_b}, scheme, options)
    count, rng = request.check_paired(), np.random.default_rng(check_count("seed", seed, least=0))
    names = [""] * count if labels is None else list(map(str, labels))
    if len(names) != count:
        raise InputError(f"There are {count:,} pairs, but {len(names):,} labels.")
    job = Job.of(request)
    a, b = job.numbers
    words = job.words.take(np.column_stack([a, b]).ravel())
    compared = compared_symbols(words, len(job.alphabet))
    formulas, coefficients = job.scheme.formulas(job.alphabet, compared)
    if frozen is None:
        frozen = {"skip"} & job.scheme.parameters.keys()
    space = SearchSpace.of(job.scheme, bounds, frozen)
    population = np.vstack([space.start, space.random(rng, check_count("members", members))])

    frequency: dict[int, int] = {}
    found: list[list[tuple[int, Alignment]]] = [[] for _ in range(count)]
    advance = job.where.counter(count * len(population))
    for member in coefficients(dict(zip(space.names, population.T, strict=True))):
        engine = Engine(Recurrence(formulas.tables_for(member)), job.words, job.where)
        columns = engine.paths(a, b, advance).columns
        keys = _link_keys(columns).tolist()
        new = np.array([pair for pair, key in enumerate(keys) if key not in frequency], np.intp)
        frequency |= {key: frequency.get(key, 0) + 1 for key in keys}
        for pair, alignment in zip(new, as_alignments(job, new, columns.take(new)), strict=True):
            found[pair].append((keys[pair], alignment))

    kept = np.flatnonzero([len(distinct) > 1 for distinct in found])
    if len(kept) < count:
        notify(
            f"{count - len(kept):,} of {count:,} pairs have only one alignment, "
            "or a missing word, and are left out."
        )
    if sample is not None and check_count("sample", sample) < len(kept):
        kept = kept[_stratified(np.array([len(found[pair]) for pair in kept]), sample, rng)]
    choices = []
    for pair in kept.tolist():
        commonest = sorted(found[pair], key=lambda item: -frequency[item[0]])
        choices.append(Choice(pair + 1, names[pair], [alignment for _, alignment in commonest]))
    return Candidates(choices, f"{job.scheme.made_with}; seed {seed}")


def _link_keys(columns: Ragged) -> Array:
    """For each pair a 64-bit hash of its number and its links."""
    i, j = paths.positions(columns)
    linked = paths.is_link(columns.values)
    pairs = np.arange(len(columns)) << 32
    links = pairs[columns.owners()] + (i + 1 << 16) + j + 1
    keys: Array = columns.sums(_scrambled(links) * linked) + _scrambled(pairs)
    return keys


def _scrambled(values: Array) -> Array:
    """The finaliser of SplitMix64."""
    bits = values.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return bits.view(np.int64)


def _stratified(strata: Array, size: int, rng: np.random.Generator) -> Array:
    """A stratified sample: sort the items by stratum, shuffle each, and take them at even steps."""
    order = np.lexsort((rng.random(len(strata)), strata))
    return np.sort(order[((np.arange(size) + rng.random()) * len(strata) / size).astype(np.intp)])
