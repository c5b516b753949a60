// All pairs on a CPU. A work-item runs many other words through one block's profile, 16 pairs at a
// time. Those words come sorted, as a list of rows to fill in which a prefix that two of them share
// stands once: the row for each of the first few depths is kept in a slot of its own.
#include "platform.h"

#define PROFILE GLOBAL
#define ROW GLOBAL
#include "profile.h"

typedef struct {
    unsigned short code;
    unsigned char from, to;  // slots; slot 0 is the border
    int word;                // whose score this row is, unless a later row is too
} Row;

// `shares` work-items share each block, and between them take the pieces `from` to `to` of the
// list. No piece needs a row from another.
KERNEL sweep(GLOBAL const Block *blocks, int first_block, GLOBAL const Lanes *restrict profiles,
             int barred, GLOBAL Lanes *restrict tile, int word_count, int from, int to, int shares,
             GLOBAL const Row *restrict rows, GLOBAL const int *piece_starts,
             GLOBAL Edge *restrict scratch, int most_columns) {
    const int number = group_index() / shares, share = group_index() % shares;
    const Block block = blocks[first_block + number];
    GLOBAL const Lanes *profile = profiles + block.start;
    GLOBAL Lanes *scores = tile + number * word_count;
    GLOBAL Edge *slots = scratch + group_index() * SLOTS * most_columns;
    Carry carries[SLOTS];
    carries[0] = first_carry();
    for (int j = 0; j < block.columns; j++) slots[j] = border_edge(barred);

    const int stop = piece_starts[from + (to - from) * (share + 1) / shares];
    for (int k = piece_starts[from + (to - from) * share / shares]; k < stop; k++) {
        const Row row = rows[k];
        GLOBAL Edge *here = slots + row.to * block.columns;
        const Carry carry = fill_row(profile, block.columns, row.code, slots + row.from * block.columns,
                                     here, carries[row.from], barred);
        if (LOCAL || EXPANSIONS) carries[row.to] = carry;
        scores[row.word] = score_after(profile, block.columns, block.shortest, here, carry);
    }
}
