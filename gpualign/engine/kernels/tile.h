// A tile of raw scores, as the kernels that read it see it. tiles.py has its Python side.
//
// The tile holds raw scores by block, then by distinct column word, then by lane. Each lane of each
// block is one row of the grid, and has a Line.
#include "lanes.h"
#include "measure.h"

typedef struct { LINE_FIELDS } Line;

#define TILE_PARAMETERS \
    MEASURE_PARAMETERS, GLOBAL const Lanes *restrict tile, int word_count, \
    GLOBAL const Line *restrict lines, int first_line, int line_count

// A last block may have fewer rows than lanes. Its spare lanes repeat its last row.
#define LINE_OF(block, lane) lines[first_line + min((block) * WIDTH + (lane), line_count - 1)]

// A table of columns has three runs of `column_stride` values: a place, a shift and a norm.
#define COLUMN_PARAMETERS GLOBAL const int *restrict column_data, int column_stride
#define COLUMN_PLACE(k) column_data[k]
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
