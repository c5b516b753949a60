// A tile of raw scores, as the kernels that read it see it. tiles.py has its Python side.
//
// The tile holds raw scores by block, then by distinct column word, then by lane. Each lane of each
// block is one row of the grid, and has a GridRow.
#include "lanes.h"
#include "measure.h"

typedef struct { GRID_ROW_FIELDS } GridRow;

#define TILE_PARAMETERS \
    MEASURE_PARAMETERS, GLOBAL const Lanes *restrict tile, int word_count, \
    GLOBAL const GridRow *restrict grid_rows, int first_row, int row_count

// A last block may have fewer rows than lanes. Its spare lanes repeat its last row.
#define ROW_OF(block, lane) grid_rows[first_row + min((block) * WIDTH + (lane), row_count - 1)]

// A table of columns has three runs of `column_stride` values: an index, a shift and a norm.
#define COLUMN_PARAMETERS GLOBAL const int *restrict column_data, int column_stride
#define COLUMN_INDEX(k) column_data[k]
#define COLUMN_SHIFT(k) column_data[column_stride + (k)]
#define COLUMN_NORM(k) column_data[2 * column_stride + (k)]

// Reads the lanes of a score one SPAN at a time.
typedef union {
    Lanes lanes;
#if SPAN == 1
    Score span[WIDTH];
#else
    Lanes span[1];
#endif
} Spans;
