// All pairs, with no table look-ups in the inner loop.
//
// The grid has a row for each query and a column for each target. Within the matrix of one pair it is
// the other way round: the query's symbols are the columns, and each symbol of the target fills a row.
//
// A block is WIDTH words of about one length, a word to a lane, along the columns of the matrix.
// Its profile holds every score that those columns can meet, as whole Lanes, so a row of cells for
// any symbol of any other word takes only loads, additions and maxima:
//
//   COLUMN_SIZE runs of a value for each column, which do not depend on the other word's symbol
//   for each symbol: a head of HEAD_SIZE values, then a body of BODY_SIZE for each column
//
// runtime/layouts.py names those values. A shorter word is padded with the symbol `nothing`.
#include "cell.h"
#include "tables.h"

// Odd, so that threads on different symbols read different banks of shared memory.
INLINE int symbol_size(int columns) { return (HEAD_SIZE + BODY_SIZE * columns) | 1; }

INLINE int symbol_start(int columns, int symbol) {
    return COLUMN_SIZE * columns + symbol * symbol_size(columns);
}

typedef struct { BLOCK_FIELDS } Block;

#define EACH_LANE(destination, value) \
    for (int lane = 0; lane < WIDTH; lane++) (destination)[lane] = max(value, floor)

// A group builds one column of one block's profile.
KERNEL build_profiles(TABLE_PARAMETERS, GLOBAL const Block *blocks, GLOBAL const int *block_words,
                      int first_block, int most_columns, int floor, GLOBAL Score *restrict profiles) {
    const Tables tables = OPEN_TABLES;
    const int number = first_block + group_index() / most_columns, j = group_index() % most_columns;
    const Block block = blocks[number];
    if (j >= max(block.longest, 1)) return;
    GLOBAL Score *profile = profiles + block.start * WIDTH;

    Position at[WIDTH];
    int row_of[WIDTH], is_last[WIDTH];
    for (int lane = 0; lane < WIDTH; lane++) {
        const Word word = word_numbered(tables, block_words[number * WIDTH + lane]);
        at[lane] = position_in(tables, word, j);
        row_of[lane] = at[lane].symbol * symbol_count;
        is_last[lane] = -(j + 1 == word.length);
    }
    if (local_index() == 0 && block.longest) {
        GLOBAL Score *column = profile + j * WIDTH;
        const int run = block.longest * WIDTH;
        for (int k = 0; k < 2 * PLACES; k++)
            EACH_LANE(column + k * run, gap_score(tables, k % 2, k / 2, at[lane].symbol));
        for (int lane = 0; lane < WIDTH; lane++) {
            column[COLUMN_SINGLE * run + lane] = tables.single[at[lane].symbol];
            column[COLUMN_PAIR * run + lane] = at[lane].pair;
            column[COLUMN_IS_LAST * run + lane] = is_last[lane];
        }
    }
    for (int symbol = local_index(); symbol < symbol_count - 1; symbol += group_size()) {
        GLOBAL Score *head = profile + symbol_start(block.longest, symbol) * WIDTH;
        if (j == 0) {
            for (int kind = 0; kind < 2; kind++)
                EACH_LANE(head + kind * WIDTH, gap_score(tables, kind, INSIDE, symbol));
            for (int lane = 0; EXPANSIONS && lane < WIDTH; lane++) {
                head[HEAD_SINGLE * WIDTH + lane] = tables.single[symbol];
                head[HEAD_PAIR * WIDTH + lane] = tables.pair[symbol];
            }
        }
        if (!block.longest) continue;
        GLOBAL Score *body = head + (HEAD_SIZE + j * BODY_SIZE) * WIDTH;
        EACH_LANE(body + BODY_MATCH * WIDTH, tables.match[row_of[lane] + symbol]);
        if (EXPANSIONS) EACH_LANE(body + BODY_HALFWAY * WIDTH, tables.halfway[row_of[lane] + symbol]);
        for (int kind = 0; PLACED_GAPS && kind < 2; kind++)
            EACH_LANE(body + (BODY_GAPS + kind) * WIDTH, gap_score(tables, kind, at[lane].place, symbol));
    }
}

// What one row of the matrix leaves for the next, beside its edges.
typedef struct {
    Lanes best;  // of all cells so far, if LOCAL
    Lanes pair;  // its symbol's, if EXPANSIONS
} Carry;

INLINE Carry first_carry(void) {
    Carry carry;
    carry.best = carry.pair = splat(0);
    return carry;
}

// A row that is being filled. PROFILE_SPACE and ROW_SPACE are the address spaces that the including kernel
// keeps profiles and rows in.
typedef struct {
    int head, place;
    Lanes pair, diagonal;
    Edge left;
} RowState;

// Starts the row for one symbol; `code` is symbol | place << PLACE_SHIFT.
INLINE RowState start_row(PROFILE_SPACE const Lanes *profile, int columns, int code, Carry *carry, int floor) {
    RowState state;
    state.head = symbol_start(columns, PLACED_GAPS ? code & ((1 << PLACE_SHIFT) - 1) : code);
    state.place = PLACED_GAPS ? code >> PLACE_SHIFT : INSIDE;
    const Lanes own_pair = EXPANSIONS ? profile[state.head + HEAD_PAIR] : splat(0);
    state.pair = smaller(own_pair, carry->pair);
    carry->pair = own_pair;
    state.diagonal = splat(0);
    state.left = border_edge(floor);
    return state;
}

// Fills a row's cells `from` to `to`. `above` may be `here`.
INLINE RowState fill_cells(PROFILE_SPACE const Lanes *profile, int columns, RowState state, int from, int to,
                        ROW_SPACE const Edge *above, ROW_SPACE Edge *here, Carry *carry) {
    PROFILE_SPACE const Lanes *head = profile + state.head;
    const Lanes down_open = head[OPENING], down_extend = head[EXTENDING];
    const Lanes single = EXPANSIONS ? head[HEAD_SINGLE] : splat(0);
    UNROLLED for (int j = from; j < to; j++) {
        PROFILE_SPACE const Lanes *column = profile + j, *body = head + HEAD_SIZE + j * BODY_SIZE;
        Costs cost;
        cost.match = body[BODY_MATCH];
        cost.right_open = column[(2 * state.place + OPENING) * columns];
        cost.right_extend = column[(2 * state.place + EXTENDING) * columns];
        cost.down_open = PLACED_GAPS ? body[BODY_GAPS + OPENING] : down_open;
        cost.down_extend = PLACED_GAPS ? body[BODY_GAPS + EXTENDING] : down_extend;
        cost.halfway = EXPANSIONS ? body[BODY_HALFWAY] : splat(0);
        cost.split = add(single, column[COLUMN_PAIR * columns]);
        cost.merge = add(state.pair, column[COLUMN_SINGLE * columns]);
        Edge up = above[j];
        fill_cell(cost, &state.left, &up, &state.diagonal);
        here[j] = up;
        if (LOCAL) carry->best = larger(carry->best, best_of(state.left));
    }
    return state;
}

INLINE Carry fill_row(PROFILE_SPACE const Lanes *profile, int columns, int code, ROW_SPACE const Edge *above,
                      ROW_SPACE Edge *here, Carry carry, int floor) {
    fill_cells(profile, columns, start_row(profile, columns, code, &carry, floor), 0, columns, above, here, &carry);
    return carry;
}

// Each lane's score, if the other word ends with this row.
INLINE Lanes score_after(PROFILE_SPACE const Lanes *profile, int columns, int shortest, ROW_SPACE const Edge *row,
                         Carry carry) {
    if (LOCAL) return carry.best;
    if (columns && shortest == columns) return best_of(row[columns - 1]);
    Lanes score = splat(0);
    UNROLLED for (int j = 0; j < columns; j++)
        score |= best_of(row[j]) & profile[COLUMN_IS_LAST * columns + j];
    return score;
}
