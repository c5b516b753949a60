// Turns raw scores into results, a thread to a column or to a pair.
#include "lanes.h"
#include "measure.h"
#include "tables.h"

// `shares` groups share each block.
KERNEL finish_tile(FINISH_PARAMETERS) {
    const Measure measure = THE_MEASURE;
    const int block = group_index() / shares;
    GLOBAL const Score *scores = (GLOBAL const Score *)(tile + block * word_count);
    for (int column = group_index() % shares * group_size() + local_index(); column < column_count;
         column += shares * group_size()) {
        const int word = column_data[column], shift = column_data[column_stride + column];
        const int norm = column_data[2 * column_stride + column];
        for (int lane = 0; lane < WIDTH && block * WIDTH + lane < line_count; lane++) {
            const Line line = lines[first_line + block * WIDTH + lane];
            if (column >= line.skipped)
                out[line.origin + column] =
                    measured(measure, scores[word * WIDTH + lane], line.shift + shift, line.norm, norm);
        }
    }
}

// The sum of the shifts of a word's symbols.
INLINE int shift_of(Tables tables, GLOBAL const int *shifts, int number) {
    int shift = 0;
    for (int k = tables.offsets[number]; k < tables.offsets[number + 1]; k++) shift += shifts[tables.symbols[k]];
    return shift;
}

KERNEL finish_pairs(MEASURE_PARAMETERS, TABLE_PARAMETERS, GLOBAL const int *scores, GLOBAL const int *first,
                    GLOBAL const int *second, int count, GLOBAL const int *shifts,
                    GLOBAL const int *norms, GLOBAL float *restrict out) {
    const Measure measure = THE_MEASURE;
    const Tables tables = OPEN_TABLES;
    const int pair = thread_index();
    if (pair >= count) return;
    const int a = first[pair], b = second[pair], shift = shift_of(tables, shifts, a) + shift_of(tables, shifts, b);
    out[pair] = measured(measure, scores[pair], shift, norms[a], norms[b]);
}
