"""Held-out accuracy of the learned scheme, its distances, and its speed. Takes a few minutes."""

import time
from collections import defaultdict
from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy.stats import mannwhitneyu

import gpualign as ga

from common import Results, data, northeuralex, sample, seconds

FAMILIES = {
    "Bulgarian": "Slavic",
    "Dutch": "Germanic",
    "Norwegian": "Germanic",
    "Bai": "Sinitic",
    "French": "Romance",
}
SCHEMES = ("sca", "learned", "aline", "asjp", "dolgo", "levenshtein")

FILES = sorted(data("bdpa", "msa").glob("*.msa"))
SETS = {file.stem: ga.read_alignments(file)[0] for file in FILES}
GROUPS = {file.stem: file.read_text("utf-8").split("\n")[0].strip() for file in FILES}
PAIRS = ga.read_alignments(data("bdpa", "pairs.psa"))


def right(found: list[ga.Alignment], gold: list[ga.Alignment]) -> list[bool]:
    return [ga.evaluate(one, other).perfect == 1 for one, other in zip(found, gold, strict=True)]


def pairs_right(pairs: list[ga.Alignment], scheme: ga.Scheme | str) -> list[bool]:
    return right(
        list(ga.align_pairs(*zip(*(pair.words for pair in pairs), strict=True), scheme=scheme)),
        pairs,
    )


def validated(
    fold_of: Callable[[str], object],
) -> tuple[dict[object, list[tuple[bool, bool]]], list[bool], float]:
    """By fold, whether sca and the tables trained on the other folds get each pair right; the same of
    those tables for each set; and the longest training, in seconds of processor time."""
    by_fold, sets, longest = {}, [], 0.0
    for fold in sorted(set(map(fold_of, SETS)), key=str):
        started = time.process_time()
        training = [one for name, one in SETS.items() if fold_of(name) != fold]
        # As the tables that come with gpualign were trained, and as they are used.
        scheme = ga.optimize(
            training, method="tables", secondary="all", marks_in_tables=True
        ).scheme
        scheme = scheme.replace(secondary="tones", marks_in_tables=False)
        longest = max(longest, time.process_time() - started)
        pairs = [pair for pair in PAIRS if fold_of(pair.label.split("/")[0]) == fold]
        by_fold[fold] = list(
            zip(pairs_right(pairs, "sca"), pairs_right(pairs, scheme), strict=True)
        )
        held = [one for name, one in SETS.items() if fold_of(name) == fold]
        sets += right(ga.align_sets([one.words for one in held], scheme=scheme), held)
    return by_fold, sets, longest


def separation(name: str, scheme: str) -> float:
    """The area under the ROC curve for telling cognates from other words for the same concept."""
    words = ga.read_wordlist(data("cldf", name))
    set_of, rows = {cognate.row: cognate.set for cognate in words.cognates}, defaultdict(list)
    for row in set_of:
        rows[words.concept_of[row]] += [row] * bool(words.forms[row])
    pairs = [pair for own in rows.values() for pair in combinations(own, 2)]
    distances = ga.paired(
        *([words.forms[row] for row in side] for side in zip(*pairs, strict=True)), scheme=scheme
    )
    cognate = np.array([set_of[a] == set_of[b] for a, b in pairs])
    others, cognates = (distances[chosen & ~np.isnan(distances)] for chosen in (~cognate, cognate))
    return mannwhitneyu(others, cognates).statistic / len(others) / len(cognates)


def main() -> None:
    results = Results("The learned scheme, always tested on what it was not trained on")
    folds = dict(zip(SETS, np.random.default_rng(0).permutation(len(SETS)) % 10, strict=True))
    by_fold, sets, longest = validated(folds.get)
    results.at_least(
        "pairs right, in ten folds of cognate sets",
        100 * np.concatenate([*by_fold.values()])[:, 1].mean(),
        93.5,
        "%",
    )
    results.at_least("multiple alignments right, likewise", 100 * np.mean(sets), 86, "%")
    results.at_most("training, for one fold", longest, 60, "s of processor time")

    by_family, _, _ = validated(lambda name: FAMILIES.get(GROUPS[name], GROUPS[name]))
    before, after = 100 * np.concatenate([*by_family.values()]).mean(axis=0)
    results.at_least(
        f"with whole families held out: {after:.1f}%, less sca's {before:.1f}%",
        after - before,
        0.01,
        "points",
    )
    for family, found in by_family.items():
        results.at_least(
            f"  {family} ({len(found):,} pairs)",
            100 * np.diff(np.mean(found, axis=0))[0],
            -1,
            "points",
        )

    for scheme in SCHEMES[2:]:
        results.note(f"{scheme}: pairs right", 100 * np.mean(pairs_right(PAIRS, scheme)), "%")
    for name in ("iecor", "walworthpolynesian"):
        areas = {scheme: 100 * separation(name, scheme) for scheme in SCHEMES}
        print(
            f"{name}, area under the ROC curve: "
            + ", ".join(f"{scheme} {area:.1f}" for scheme, area in areas.items())
        )
        results.at_least("  learned less sca", areas["learned"] - areas["sca"], 0, "points")

    a, b = (sample(northeuralex(), 20_000, seed) for seed in (1, 2))
    sca, learned = (
        seconds(lambda scheme=scheme: ga.cdist(a, b, scheme=scheme)) for scheme in SCHEMES[:2]
    )
    results.at_least("cdist, 20,000 by 20,000: rate over sca's", sca / learned, 0.5)
    results.finish()


if __name__ == "__main__":
    main()
