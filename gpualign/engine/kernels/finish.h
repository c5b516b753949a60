// Turns a tile of raw scores into results, a thread to a column.
#include "tile.h"

// `shares` groups share each block. A column's index is that of its word in the tile.
KERNEL finish_tile(TILE_PARAMETERS, COLUMN_PARAMETERS, int column_count, int shares, GLOBAL float *restrict out) {
    const Measure measure = THE_MEASURE;
    const int block = group_index() / shares;
    GridRow grid_row[WIDTH];
    UNROLLED for (int lane = 0; lane < WIDTH; lane++) grid_row[lane] = ROW_OF(block, lane);
    GLOBAL const Lanes *scores = tile + block * word_count;
    for (int column = group_index() % shares * group_size() + local_index(); column < column_count;
         column += shares * group_size()) {
        const int shift = COLUMN_SHIFT(column), norm = COLUMN_NORM(column);
        const Spans raw = {scores[COLUMN_INDEX(column)]};
        UNROLLED for (int lane = 0; lane < WIDTH; lane++) {
            const float value = measured(measure, raw.span[lane], grid_row[lane].shift + shift, grid_row[lane].norm, norm);
            if (column >= grid_row[lane].skipped) out[grid_row[lane].origin + column] = value;
        }
    }
}
