"""Compares the languages of a word list, concept by concept."""

from collections.abc import Iterator

import numpy as np

from gpualign._util.memory import allocate
from gpualign._util.ragged import Array
from gpualign.engine import SUM_UNIT, ConceptTerms, Entries, LanguageSums, SameConceptSums
from gpualign.jobs.job import Job
from gpualign.words.wordlist import Wordlist


class LanguageComparison:
    def __init__(
        self, job: Job, words: Wordlist, *, mean: bool, loans: bool, chance_corrected: bool
    ) -> None:
        self._job, self._mean, self._corrected = job, mean, chance_corrected
        self._measure, self._count = job.measure("distance"), len(words.languages)
        usable = np.flatnonzero((self._measure.norms > 0) & (loans | ~words.loans)).astype(np.int32)
        languages, concepts = words.language_of[usable], words.concept_of[usable]
        #: Whether each language has a usable word for each concept.
        self.has = np.zeros((self._count, len(words.concepts)), bool)
        self.has[languages, concepts] = True
        self._entries = Entries.of(usable, languages, concepts, self._count)

    def sums(self) -> Iterator[tuple[range, Array]]:
        """Yield a range of languages, and their summed word distances to every later language.

        The array's last axis has the sum over shared concepts and, for a chance correction, the sum
        over different concepts. Its columns before the first of those languages are not filled.
        """
        reduction = (
            LanguageSums([self._entries], self.has, self._mean)
            if self._corrected
            else SameConceptSums(self._entries, self.has, self._mean)
        )
        for first, (sums,) in self._job.engine.reduce(reduction, self._measure):
            distances = np.empty(sums.shape)
            np.multiply(sums[:, first:], 1 / SUM_UNIT, out=distances[:, first:])
            yield range(first, first + len(sums)), distances

    def by_concept(self) -> Array:
        """For each concept the distance of each pair of languages, condensed; 0 where one lacks it."""
        count, entries = self._count, self._entries
        found = allocate(
            (self.has.shape[1], count * (count - 1) // 2), np.float32, "Bootstrap fewer languages."
        )
        found[:] = 0
        runs = self._job.engine.reduce(ConceptTerms(entries, self._mean), self._measure)
        for _, (one, other, terms) in runs:
            a, b = entries.languages[one], entries.languages[other]
            found[entries.concepts[one], a * (2 * count - a - 3) // 2 + b - 1] = terms / SUM_UNIT
        return found
