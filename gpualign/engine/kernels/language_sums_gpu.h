// Sums between languages on a GPU, in two steps. First a thread takes one language with one column of a
// later language, which is a word or an entry, and writes `partial` sums. Then those are added up by language.
#include "language_sums.h"
#include "measure.h"
#include "strips.h"

// `partial` has a row for each of the launch's languages, of `columns` from `first_column` on.
#define PARTIAL_PARAMETERS GLOBAL Sums *restrict partial, int first_column, int columns

// Of every word of language a with word j of language b. A mean is a sum over words.
INLINE Sums mean_sums(Band band, int a, int b, int j) {
    Sums sums = {0, 0};
    if (!HAS(a, j)) return sums;
    for (int i = band.language_starts[a]; i < band.language_starts[a + 1]; i++) {
        const Sum term = HAS(b, i) ? term_of(divided(*VALUES_AT(i, j), (float)(band.sizes[i] * band.sizes[j]))) : 0;
        sums.same += band.concepts[i] == band.concepts[j] ? term : 0;
        sums.different += band.concepts[i] == band.concepts[j] ? 0 : term;
    }
    return sums;
}

// From a band of results. A column is a word, and `languages` has each word's language.
KERNEL sum_columns(BAND_PARAMETERS, PARTIAL_PARAMETERS, GLOBAL const int *restrict languages,
                   int first_language, int rows) {
    const Band band = THE_BAND;
    const int a = first_language + thread_index() / columns, j = first_column + thread_index() % columns;
    if (a >= first_language + rows || languages[j] <= a) return;
    const bool starts_an_entry = languages[j - 1] != languages[j] || concepts[j - 1] != concepts[j];
    Sums sums = {0, 0};
    if (mean)
        sums = mean_sums(band, a, languages[j], j);
    else if (starts_an_entry)
        sums = closest_sums(band, a, languages[j], j);
    partial[thread_index()] = sums;
}

// For the same concept only, which needs so few of a band's pairs that the thread aligns them itself.
// A column is an entry. `entry_of` has the entry for each language and concept, or -1.
KERNEL align_entries(TABLE_PARAMETERS, MEASURE_PARAMETERS, PARTIAL_PARAMETERS, GLOBAL const int *restrict norms,
                     GLOBAL const int *restrict words, GLOBAL const int *restrict word_starts,
                     GLOBAL const int *restrict entry_starts, GLOBAL const int *restrict concepts,
                     GLOBAL const int *restrict entry_of, int concept_count, int mean, int first_language, int rows,
                     GLOBAL Edge *spills) {
    const Tables tables = OPEN_TABLES;
    const Measure measure = THE_MEASURE;
    for (int place = thread_index(); place < rows * columns; place += thread_count()) {
        const int a = first_language + place / columns, other = first_column + place % columns;
        if (other < entry_starts[a + 1]) continue;
        const int own = entry_of[a * concept_count + concepts[other]];
        Sums sums = {0, 0};
        if (own >= 0) {
            const int breadth = word_starts[other + 1] - word_starts[other];
            const int pairs = (word_starts[own + 1] - word_starts[own]) * breadth;
            float least = float_of_bits(0x7fc00000);
            for (int k = 0; k < pairs; k++) {
                const int first = words[word_starts[own] + k / breadth], second = words[word_starts[other] + k % breadth];
                const Pair pair = {0, word_numbered(tables, first), word_numbered(tables, second), 0};
                const int raw = fill_pair(tables, pair, spills + thread_index(), 0, thread_count()).score;
                const int shifts = shift_of(tables, first) + shift_of(tables, second);
                const float distance = measured(measure, raw, shifts, norms[first], norms[second]);
                sums.same += term_of(divided(distance, (float)pairs));
                least = lesser_known(least, distance);
            }
            if (!mean) sums.same = term_of(least);
        }
        partial[place] = sums;
    }
}

// `column_starts` has each language's first column, and then the end.
KERNEL add_columns(PARTIAL_PARAMETERS, GLOBAL const int *restrict column_starts, SUMS_PARAMETERS) {
    const int a = first_language + thread_index() / (language_count - first_language);
    const int b = first_language + thread_index() % (language_count - first_language);
    if (b <= a || a >= first_language + rows) return;
    Sums total = {0, 0};
    for (int j = column_starts[b]; j < column_starts[b + 1]; j++)
        add_sums(&total, partial[(a - first_language) * columns + j - first_column]);
    ADD_TO_SUMS(a, b, total)
}
