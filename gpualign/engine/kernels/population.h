// Counts the gold pairs that each member of a population gets right; population.py says how.
// A lane is a member, so all lanes walk the same cells and nothing diverges. Arrays by member hold
// `blocks` Lanes to a row on a GPU, where neighbouring threads read together, and on a CPU have
// all of one block's rows together.
#include "cell.h"

#define SPACING (GPU_SHAPE ? blocks : 1)
#define OF_BLOCK(array, rows) ((array) + block * (GPU_SHAPE ? 1 : (rows)))

// Thread t serves block t % stride, if there is one. `stride` is a whole number of groups.
#define BLOCK_AND_SHARE \
    const int stride = (blocks + group_size() - 1) / group_size() * group_size(); \
    const int block = thread_index() % stride, share = thread_index() / stride; \
    if (block >= blocks) return;

// A row of `basis` is `size` factors, and then whether a result of zero is forbidden.
KERNEL build_values(GLOBAL const int *basis, int formulas, int size, GLOBAL const Lanes *coefficients,
                    int blocks, int shares, GLOBAL Lanes *restrict values) {
    BLOCK_AND_SHARE
    for (int formula = share; formula < formulas; formula += shares) {
        GLOBAL const int *row = basis + formula * (size + 1);
        Lanes sum = splat(0);
        for (int k = 0; k < size; k++)
            if (row[k]) sum += coefficients[k * blocks + block] * row[k];
        const Lanes value = (sum < splat(0) ? sum - (DIVISOR - 1) : sum) / DIVISOR;
        const Lanes if_zero = splat(row[size] ? FORBIDDEN : 0);
        OF_BLOCK(values, formulas)[formula * SPACING] = value == splat(0) ? if_zero : value * POINT;
    }
}

// CELL and BORDER of population.py.
typedef struct {
    int match, halfway, right_open, right_extend, down_open, down_extend, split, merge;
    int match_note, split_note, merge_note, right_note, down_note, start_note, end_note;
} Cell;

typedef struct {
    int gap, note;
} Border;

// The WRONG bit of each lane's alignment of a pair of n by m, whose two words' `borders` adjoin.
INLINE Lanes judge_pair(GLOBAL const Cell *restrict cell, GLOBAL const Border *restrict borders, int n, int m,
                        int if_empty, GLOBAL const Lanes *restrict values, int spacing,
                        GLOBAL Edge *restrict row, int row_spacing) {
#define VALUE(formula) values[(formula) * spacing]
    Lanes border = splat(0);
    for (int j = 0; j < m; j++) {
        border += VALUE(borders[n + j].gap);
        Edge edge = border_edge(FORBIDDEN);
        edge.open = border | borders[n + j].note;
        row[j * row_spacing] = edge;
    }

    Lanes end = splat(if_empty);
    border = splat(NOTE_START);
    for (int i = 0; i < n; i++) {
        Lanes diagonal = border;
        border = (border + VALUE(borders[i].gap)) | borders[i].note;
        Edge left = border_edge(FORBIDDEN);
        left.open = border;
        for (int j = 0; j < m; j++, cell++) {
            const Costs cost = {
                VALUE(cell->match), VALUE(cell->right_open), VALUE(cell->right_extend), VALUE(cell->down_open),
                VALUE(cell->down_extend), VALUE(cell->halfway), splat(cell->split), splat(cell->merge),
                cell->match_note, cell->split_note, cell->merge_note, cell->right_note, cell->down_note,
                cell->start_note};
            Edge up = row[j * row_spacing];
            fill_cell(cost, &left, &up, &diagonal);
            row[j * row_spacing] = up;
            if (LOCAL) end = best_of(left) > (end | NOTE_BITS) ? best_of(left) | cell->end_note : end;
        }
        if (!LOCAL) end = best_of(left);
    }
    return end & WRONG;
}

typedef struct {
    int first_cell, first_border, n, m, if_empty, fold;
} GoldPair;

// Share s has the pairs from share_starts[s]. For it and each member, `counts` gets how many are
// right, and then how many of those are in the fold that the member holds out.
KERNEL count_right(GLOBAL const GoldPair *pairs, GLOBAL const Cell *cells, GLOBAL const Border *borders,
                   GLOBAL const int *share_starts, int first_share, GLOBAL const Lanes *values, int formulas,
                   GLOBAL const Lanes *held_out, int blocks, GLOBAL Edge *rows, int longest, GLOBAL Lanes *counts) {
    BLOCK_AND_SHARE
    GLOBAL Edge *row = rows + (GPU_SHAPE ? thread_index() : thread_index() * longest);
    // The cells ask for values in no order, and a CPU would wait for each to come from memory. So
    // read them once in order. Prefetch hints are mostly dropped at this rate.
    for (int formula = 0; !GPU_SHAPE && formula < formulas; formula++)
        (void)*(GLOBAL const volatile int *)(OF_BLOCK(values, formulas) + formula);
    Lanes right = splat(0), held = splat(0);
    for (int k = share_starts[first_share + share]; k < share_starts[first_share + share + 1]; k++) {
        const GoldPair pair = pairs[k];
        const Lanes is_right = WRONG ^ judge_pair(cells + pair.first_cell, borders + pair.first_border, pair.n, pair.m,
                                                  pair.if_empty, OF_BLOCK(values, formulas), SPACING, row,
                                                  GPU_SHAPE ? thread_count() : 1);
        right += is_right;
        held += held_out[block] == splat(pair.fold) ? is_right : splat(0);
    }
    counts[2 * (first_share + share) * blocks + block] = right;
    counts[(2 * (first_share + share) + 1) * blocks + block] = held;
}
