// One thread fills one pair's matrix. It does so in strips of columns, narrow enough that
// a GPU holds a strip's row in registers. Only a strip's right edge goes through memory.
#include "pair.h"

#if GPU_SHAPE
#define STRIP 8
#define EACH_COLUMN(k) UNROLLED for (int k = 0; k < STRIP; k++) if (k < width)
#else
#define STRIP 64
#define EACH_COLUMN(k) ROLLED for (int k = 0; k < width; k++)
#endif

// A thread's scratch entries lie `spacing` apart.
INLINE End fill_pair(Tables tables, Pair pair, GLOBAL Edge *spill, GLOBAL unsigned char *moves,
                     int spacing) {
    const int n = pair.a.length, m = pair.b.length;
    End end = end_at(0, 0, 0);
    for (int origin = 0; origin < m; origin += STRIP) {
        const int width = min(STRIP, m - origin);
        Edge up[STRIP];
        Position column[STRIP];
        EACH_COLUMN(k) {
            up[k] = border_edge(FORBIDDEN);
            column[k] = position_in(tables, pair.b, origin + k);
        }
        int corner = 0;
        for (int i = 0; i < n; i++) {
            const Position row = position_in(tables, pair.a, i);
            Edge left = border_edge(FORBIDDEN);
            if (origin) left = spill[i * spacing];
            int diagonal = corner;
            corner = best_of(left);
            EACH_COLUMN(k) {
                const int cell = i * m + origin + k;
                const int move = fill_cell(costs_between(tables, pair, cell, row, column[k]), &left, &up[k], &diagonal);
                if (PATHS) moves[cell * spacing] = move;
                if (LOCAL) end = better_end(end, end_at(best_of(left), i + 1, origin + k + 1));
            }
            if (origin + width < m) spill[i * spacing] = left;
            if (!LOCAL) end.score = best_of(left);
        }
    }
    return end;
}
