"""Made-up inputs that several test files use."""

import random
from pathlib import Path

CASES = Path(__file__).parent / "cases"
IPA_SCHEMES = ("sca", "dolgo", "asjp", "aline", "levenshtein", "learned")
MODES = ("global", "local", "overlap", "dialign")


def made_up_words(count, seed=0, tones=False):
    """Lists of segments, with homophones and shared prefixes as in a real lexicon."""
    rng = random.Random(seed)
    onsets, vowels, codas = (
        "p t k tʃ m n s l r w kʰ".split(),
        "a i u e oː ai".split(),
        ["", "", "n", "k"],
    )

    def syllable():
        return [
            rng.choice(onsets),
            rng.choice(vowels),
            rng.choice(codas),
            rng.choice(["⁵⁵", "²¹", "+", ""]) * tones,
        ]

    return [
        [s for _ in range(rng.choice([1, 1, 2, 2, 3, 4])) for s in syllable() if s]
        for _ in range(count)
    ]
