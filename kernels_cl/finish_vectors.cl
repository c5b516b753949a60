// Turns raw scores into results on a CPU, 16 rows by 16 columns at a time. A column's scores are
// one vector of the tile, so putting the columns in the caller's order needs no gather.
#include "spans.h"
#include "tile.h"

#if WIDTH != 16
#error "the transposition below is written for 16 lanes"
#endif

INLINE Lanes zip_low(Lanes a, Lanes b) {
    return (Lanes)(a.s0, b.s0, a.s1, b.s1, a.s2, b.s2, a.s3, b.s3, a.s8, b.s8, a.s9, b.s9, a.sa, b.sa, a.sb, b.sb);
}

INLINE Lanes zip_high(Lanes a, Lanes b) {
    return (Lanes)(a.s4, b.s4, a.s5, b.s5, a.s6, b.s6, a.s7, b.s7, a.sc, b.sc, a.sd, b.sd, a.se, b.se, a.sf, b.sf);
}

// Transposes the low halves of eight vectors, and their high halves.
INLINE void transpose_halves(Lanes *square) {
    _Pragma("unroll") for (int round = 0; round < 3; round++) {
        Lanes next[8];
        _Pragma("unroll") for (int k = 0; k < 4; k++) {
            next[2 * k] = zip_low(square[k], square[k + 4]);
            next[2 * k + 1] = zip_high(square[k], square[k + 4]);
        }
        _Pragma("unroll") for (int k = 0; k < 8; k++) square[k] = next[k];
    }
}

#define SQUARES 16  // transposed at a time, so that each row of results is written in long runs

// `shares` work-items share each block.
KERNEL finish_tile(TILE_PARAMETERS, COLUMN_PARAMETERS, int column_count, int shares, GLOBAL float *restrict out) {
    const Measure measure = THE_MEASURE;
    const int block = group_index() / shares, share = group_index() % shares;
    const int lanes = min(WIDTH, row_count - block * WIDTH), squares = column_stride / WIDTH;
    GLOBAL const Lanes *scores = tile + block * word_count;
    GLOBAL const Whole *shifts = (GLOBAL const Whole *)column_data + squares, *norms = shifts + squares;

    const int stop = squares * (share + 1) / shares;
    for (int first = squares * share / shares; first < stop; first += SQUARES) {
        const int count = min(SQUARES, stop - first);
        Lanes by_lane[WIDTH][SQUARES];
        for (int s = 0; s < count; s++) {
            Lanes square[WIDTH];
            _Pragma("unroll") for (int k = 0; k < WIDTH; k++) square[k] = scores[COLUMN_INDEX((first + s) * WIDTH + k)];
            transpose_halves(square);
            transpose_halves(square + 8);
            _Pragma("unroll") for (int k = 0; k < 8; k++) {
                by_lane[k][s] = (Lanes)(square[k].lo, square[k + 8].lo);
                by_lane[k + 8][s] = (Lanes)(square[k].hi, square[k + 8].hi);
            }
        }
        for (int lane = 0; lane < lanes; lane++) {
            const GridRow grid_row = grid_rows[first_row + block * WIDTH + lane];
            for (int s = max(0, grid_row.skipped / WIDTH - first); s < count; s++) {
                const int column = (first + s) * WIDTH;
                const Real values = measured(measure, to_whole(by_lane[lane][s]), shifts[first + s] + grid_row.shift,
                                             (Whole)grid_row.norm, norms[first + s]);
                if (column >= grid_row.skipped && column + WIDTH <= column_count) {
                    unaligned_real(out + (grid_row.origin + column)) = values;
                    continue;
                }
                const union { Real whole; float each[WIDTH]; } spread = {values};
                ROLLED for (int c = max(column, grid_row.skipped); c < min(column + WIDTH, column_count); c++)
                    out[grid_row.origin + c] = spread.each[c - column];
            }
        }
    }
}
