// Counts the gold pairs that each member of a population gets right; model/population.py says how.
// A lane is a member, so all lanes walk the same cells and nothing diverges. Arrays by member hold
// `blocks` Lanes to a row on a GPU, where neighbouring threads read together, and on a CPU have
// all of one block's rows together.
#include "cell.h"

#define SPACING (GPU_SHAPE ? blocks : 1)
#define OF_BLOCK(array, rows) ((array) + block * (GPU_SHAPE ? 1 : (rows)))

// A thread holds this many rows of a pair's matrix in registers, and fills them column by column. A
// CPU has registers for two only if it has the widest vectors.
#define STRIP (GPU_SHAPE ? STRIP_ROWS : WIDTH / VECTOR_WIDTH)
#define EACH_ROW(k) UNROLLED for (int k = 0; k < STRIP; k++) if (k > 0 && top + k >= n) break; else

// Thread t serves block t % stride, if there is one. `stride` is a whole number of groups.
#define BLOCK_AND_SHARE \
    const int stride = (blocks + group_size() - 1) / group_size() * group_size(); \
    const int block = thread_index() % stride, share = thread_index() / stride; \
    if (block >= blocks) return;

// Works out floor(basis . coefficients / DIVISOR) for each formula and member, and scales it to leave
// the low bits free for a note. A member has `size` coefficients, a block has WIDTH members, and
// `shares` threads divide the formulas of one block.
// A row of `basis` is `size` factors, and then whether a result of zero is forbidden.
KERNEL build_values(GLOBAL const int *basis, int formula_count, int size, GLOBAL const Lanes *coefficients,
                    int blocks, int shares, GLOBAL Lanes *restrict values) {
    BLOCK_AND_SHARE
    for (int formula = share; formula < formula_count; formula += shares) {
        GLOBAL const int *row = basis + formula * (size + 1);
        Lanes sum = splat(0);
        for (int k = 0; k < size; k++)
            if (row[k]) sum = sum + coefficients[k * blocks + block] * row[k];
        const Lanes value = if_greater(splat(0), sum, sum - (DIVISOR - 1), sum) / DIVISOR;
        const Lanes if_zero = splat(row[size] ? FORBIDDEN : 0);
        OF_BLOCK(values, formula_count)[formula * SPACING] = if_equal(value, splat(0), if_zero, value * SCORE_UNIT);
    }
}

typedef struct ALIGNED(16) { CELL_FIELDS } Cell;
typedef struct { BORDER_FIELDS } Border;
typedef struct { GOLD_PAIR_FIELDS } GoldPair;

// A later end wins only with a higher score, whatever its notes.
INLINE Lanes first_best(Lanes end, Lanes later, int note) {
    return if_greater(later, end | NOTE_MASK, later | note, end);
}

// The WRONG bit of each lane's alignment of a pair of n by m, whose two words' `borders` adjoin.
INLINE Lanes is_wrong(GLOBAL const Cell *restrict cells, GLOBAL const Border *restrict borders, int n, int m,
                        int if_empty, GLOBAL const Lanes *restrict values, int spacing,
                        GLOBAL Edge *restrict row, int row_spacing) {
// In bytes and 64 bits, a GPU finds a value's address in one instruction.
#define VALUE(formula) (*(GLOBAL const Lanes *)((GLOBAL const char *)values + (Sum)(formula) * value_bytes))
    const int value_bytes = spacing * sizeof(Lanes);
    Lanes end = splat(if_empty), left_border = splat(NOTE_START);
    for (int top = 0; top < n; top += STRIP) {
        Edge left[STRIP];
        Lanes diagonal[STRIP], ends[STRIP], top_border = splat(0);
        EACH_ROW(k) {
            diagonal[k] = left_border;
            left_border = (left_border + VALUE(borders[top + k].gap)) | borders[top + k].note;
            left[k] = border_edge(FORBIDDEN);
            left[k].open = left_border;
            ends[k] = end;
        }
        ROLLED for (int j = 0; j < m; j++) {
            Edge up = border_edge(FORBIDDEN);
            if (top) {
                up = row[j * row_spacing];
            } else {
                top_border = top_border + VALUE(borders[n + j].gap);
                up.open = top_border | borders[n + j].note;
            }
            GLOBAL const Cell *next = cells + (top * m + j);
            EACH_ROW(k) {
                const Cell cell = *next;
                next += m;
                const Costs cost = {
                    VALUE(cell.match), VALUE(cell.right_open), VALUE(cell.right_extend), VALUE(cell.down_open),
                    VALUE(cell.down_extend), VALUE(cell.halfway), splat(cell.split), splat(cell.merge),
                    cell.match_note, cell.split_note, cell.merge_note, cell.right_note, cell.down_note,
                    cell.start_note};
                fill_cell(cost, &left[k], &up, &diagonal[k]);
                if (LOCAL) ends[k] = first_best(ends[k], best_of(left[k]), cell.end_note);
            }
            if (top + STRIP < n) row[j * row_spacing] = up;
        }
        EACH_ROW(k) end = LOCAL ? first_best(end, ends[k], 0) : best_of(left[k]);
    }
    return end & WRONG;
}

INLINE void add_counts(GLOBAL Lanes *counts, Lanes more) {
    const union { Lanes all; int lane[WIDTH]; } spread = {more};
    UNROLLED for (int lane = 0; lane < WIDTH; lane++)
        if (spread.lane[lane]) atomic_add((GLOBAL int *)counts + lane, spread.lane[lane]);
}

// Share s has the pairs from share_starts[s]. `counts` starts as zeros, and is added to. Its first row
// has how many pairs each member gets right, and its second how many of those are in the fold that
// the member holds out. With `by_pair` it has a row for each pair instead.
KERNEL count_correct(GLOBAL const GoldPair *pairs, GLOBAL const Cell *cells, GLOBAL const Border *borders,
                     GLOBAL const int *share_starts, int first_share, GLOBAL const Lanes *values, int formula_count,
                     GLOBAL const Lanes *held_out_fold, int blocks, GLOBAL Edge *rows, int longest, int by_pair,
                     GLOBAL Lanes *counts) {
    BLOCK_AND_SHARE
    GLOBAL Edge *row = rows + (GPU_SHAPE ? thread_index() : thread_index() * longest);
    // The cells ask for values in no order, and a CPU would wait for each to come from memory. So
    // read them once in order. Prefetch hints are mostly dropped at this rate.
    for (int formula = 0; !GPU_SHAPE && formula < formula_count; formula++)
        (void)*(GLOBAL const volatile int *)(OF_BLOCK(values, formula_count) + formula);
    Lanes correct = splat(0), held = splat(0);
    for (int k = share_starts[first_share + share]; k < share_starts[first_share + share + 1]; k++) {
        const GoldPair pair = pairs[k];
        const Lanes is_correct = is_wrong(cells + pair.first_cell, borders + pair.first_border, pair.n, pair.m,
                                          pair.if_empty, OF_BLOCK(values, formula_count), SPACING, row,
                                          GPU_SHAPE ? thread_count() : 1) ^ WRONG;
        if (by_pair) counts[k * blocks + block] = is_correct;
        correct = correct + is_correct;
        held = held + if_equal(held_out_fold[block], splat(pair.fold), is_correct, splat(0));
    }
    if (by_pair) return;
    add_counts(counts + block, correct);
    add_counts(counts + blocks + block, held);
}
