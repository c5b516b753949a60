// One pair of words in 32 bits: which pair it is, its costs, its end and its path.
// The lane kernel in listed.h and the wavefront kernel both build on this.
#include "cell.h"
#include "tables.h"

// A launch takes `count` pairs, from number `base` on, or from that entry of `order` if `ordered`.
// Pair p is first[p] with second[p], or a cell of their grid if that has `grid_columns`.
#define PAIR_PARAMETERS \
    TABLE_PARAMETERS, GLOBAL const int *first, GLOBAL const int *second, int grid_columns, \
    GLOBAL const int *order, int ordered, int base, int count, GLOBAL int *scores, \
    GLOBAL const unsigned char *walks, GLOBAL const int *slot_offsets, \
    GLOBAL unsigned char *slots, GLOBAL Edge *spills, GLOBAL unsigned char *move_bytes, int longest, \
    GLOBAL const int *own_offsets, GLOBAL const int *own_scores
#define PAIR_AT(k) \
    pair_numbered(tables, first, second, grid_columns, own_offsets, own_scores, \
                  ordered ? order[base + (k)] : base + (k))

typedef struct {
    int number;
    Word a, b;
    GLOBAL const int *own;  // its match scores, row by row, if OWN_SCORES
} Pair;

INLINE Pair pair_numbered(Tables tables, GLOBAL const int *first, GLOBAL const int *second,
                          int grid_columns, GLOBAL const int *own_offsets, GLOBAL const int *own_scores,
                          int number) {
    Pair pair;
    pair.own = own_scores + (OWN_SCORES ? own_offsets[number] : 0);
    pair.number = number;
    pair.a = word_numbered(tables, first[grid_columns ? number / grid_columns : number]);
    pair.b = word_numbered(tables, second[grid_columns ? number % grid_columns : number]);
    return pair;
}

// Of the pair's `cell`, counted by rows, which lies between positions a and b.
INLINE Costs costs_between(Tables tables, Pair pair, int cell, Position a, Position b) {
    Costs cost;
    cost.match = OWN_SCORES ? pair.own[cell] : tables.match[a.symbol * tables.count + b.symbol];
    cost.right_open = gap_score(tables, OPENING, a.place, b.symbol);
    cost.right_extend = gap_score(tables, EXTENDING, a.place, b.symbol);
    cost.down_open = gap_score(tables, OPENING, b.place, a.symbol);
    cost.down_extend = gap_score(tables, EXTENDING, b.place, a.symbol);
    cost.halfway = EXPANSIONS ? tables.halfway[a.symbol * tables.count + b.symbol] : 0;
    cost.split = tables.single[a.symbol] + b.pair;
    cost.merge = tables.single[b.symbol] + a.pair;
    return cost;
}

// Where an alignment ends. `cell` is i << 16 | j, so that a smaller one comes first by rows.
typedef struct {
    int score, cell;
} End;

INLINE End end_at(int score, int i, int j) {
    End end;
    end.score = score;
    end.cell = i << 16 | j;
    return end;
}

INLINE End better_end(End one, End other) {
    const bool wins = other.score > one.score || (PATHS && other.score == one.score && other.cell < one.cell);
    one.score = wins ? other.score : one.score;
    one.cell = wins ? other.cell : one.cell;
    return one;
}

// Fills slots from `from` on with `rows` symbols of word a and `columns` of word b, against gaps.
INLINE void leave_unpaired(GLOBAL unsigned char *slots, int from, int rows, int columns) {
    for (int k = 0; k < rows + columns; k++)
        slots[from + k] = (k < rows ? HAS_FIRST : HAS_SECOND) | (LOCAL ? OUTSIDE : 0);
}

// Walks back from `end` by the tables of paths.py: STEPS, and after it WALKS for this variant.
// The move byte of cell i, j is at ((i - 1) * m + j - 1) * spacing.
INLINE void trace(Pair pair, End end, GLOBAL const unsigned char *moves, int spacing,
                  GLOBAL const unsigned char *walks, GLOBAL unsigned char *slots) {
    const int m = pair.b.length;
    int i = LOCAL ? end.cell >> 16 : pair.a.length, j = LOCAL ? end.cell & 0xffff : m;
    leave_unpaired(slots, i + j, pair.a.length - i, m - j);
    for (int state = 0; i > 0 && j > 0;) {
        const int walk = walks[WALKS_START + state * 256 + moves[((i - 1) * m + j - 1) * spacing]];
        if ((walk & 7) == STOP) break;
        GLOBAL const unsigned char *step = walks + 3 * (walk & 7);
        const int up = step[0], left = step[1];
        slots[i + j - 1] = step[2];
        if (up + left > 1) slots[i + j - up - left] = 0;
        if (up + left > 2) slots[i + j - 2] = HAS_FIRST | HAS_SECOND;
        i -= up;
        j -= left;
        state = walk >> 3;
    }
    leave_unpaired(slots, 0, i, j);
}
