// Turns the raw scores of listed pairs into results, a thread to a pair.
#include "measure.h"
#include "tables.h"

KERNEL finish_pairs(MEASURE_PARAMETERS, TABLE_PARAMETERS, GLOBAL const int *scores, GLOBAL const int *first,
                    GLOBAL const int *second, int count, GLOBAL const int *norms, GLOBAL float *restrict out) {
    const Measure measure = THE_MEASURE;
    const Tables tables = OPEN_TABLES;
    const int pair = thread_index();
    if (pair >= count) return;
    const int a = first[pair], b = second[pair], shift = shift_of(tables, a) + shift_of(tables, b);
    out[pair] = measured(measure, scores[pair], shift, norms[a], norms[b]);
}
