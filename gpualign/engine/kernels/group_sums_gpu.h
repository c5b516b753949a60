// Sums between groups on a GPU, in two steps. First a thread takes one group with one column of a
// later group, which is a word or a cell, and writes `partial` sums. Then those are added up by group.
#include "group_sums.h"
#include "measure.h"
#include "strips.h"

// `partial` has a row for each of the launch's groups, of `columns` from `first_column` on.
#define PARTIAL_PARAMETERS GLOBAL Sums *restrict partial, int first_column, int columns

// From a band of results. A column is a word, and `groups` has each word's group.
KERNEL sum_columns(BAND_PARAMETERS, PARTIAL_PARAMETERS, GLOBAL const int *restrict groups, int first_group, int rows) {
    const Band band = THE_BAND;
    const int a = first_group + thread_index() / columns, j = first_column + thread_index() % columns;
    if (a >= first_group + rows || groups[j] <= a) return;
    const bool starts_a_cell = groups[j - 1] != groups[j] || topics[j - 1] != topics[j];
    Sums sums = {0, 0};
    if (has[a * topic_count + topics[j]] && (mean || starts_a_cell)) sums = sums_between(band, a, groups[j], j, j + 1);
    partial[thread_index()] = sums;
}

// For the same topic only, which needs so few of a band's pairs that the thread aligns them itself.
// A column is a cell. `cell_of` has the cell for each group and topic, or -1.
KERNEL align_cells(TABLE_PARAMETERS, MEASURE_PARAMETERS, PARTIAL_PARAMETERS, GLOBAL const int *restrict norms,
                   GLOBAL const int *restrict words, GLOBAL const int *restrict word_starts,
                   GLOBAL const int *restrict cell_starts, GLOBAL const int *restrict topics,
                   GLOBAL const int *restrict cell_of, int topic_count, int mean, int first_group, int rows,
                   GLOBAL Edge *spills) {
    const Tables tables = OPEN_TABLES;
    const Measure measure = THE_MEASURE;
    for (int task = thread_index(); task < rows * columns; task += thread_count()) {
        const int a = first_group + task / columns, other = first_column + task % columns;
        if (other < cell_starts[a + 1]) continue;
        const int own = cell_of[a * topic_count + topics[other]];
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
                sums.same += term_of(distance, pairs);
                least = lesser_known(least, distance);
            }
            if (!mean) sums.same = term_of(least, 1);
        }
        partial[task] = sums;
    }
}

// `column_starts` has each group's first column, and then the end.
KERNEL add_columns(PARTIAL_PARAMETERS, GLOBAL const int *restrict column_starts, SUMS_PARAMETERS) {
    TAKE_TWO_GROUPS
    Sums total = {0, 0};
    for (int j = column_starts[b]; j < column_starts[b + 1]; j++) {
        const Sums more = partial[(a - first_group) * columns + j - first_column];
        total.same += more.same;
        total.different += more.different;
    }
    add_to(sums + (a - sums_from) * group_count + b, total);
}
