// A recurrence's tables and the words, as runtime/layouts.py lays them out.
#include "platform.h"

typedef struct {
    int count;  // of symbols; the last is `nothing`
    GLOBAL const int *gaps, *boundary, *shift, *single, *pair, *match, *halfway;
    GLOBAL const unsigned short *symbols;
    GLOBAL const int *offsets;
} Tables;

#define TABLE_PARAMETERS \
    GLOBAL const int *table_data, int symbol_count, GLOBAL const unsigned short *symbols, \
    GLOBAL const int *offsets
#define OPEN_TABLES open_tables(table_data, symbol_count, symbols, offsets)

INLINE Tables open_tables(TABLE_PARAMETERS) {
    Tables tables;
    tables.count = symbol_count;
    tables.gaps = table_data + GAPS_START(symbol_count);
    tables.boundary = table_data + BOUNDARY_START(symbol_count);
    tables.shift = table_data + SHIFT_START(symbol_count);
    tables.single = table_data + SINGLE_START(symbol_count);
    tables.pair = table_data + PAIR_START(symbol_count);
    tables.match = table_data + MATCH_START(symbol_count);
    tables.halfway = table_data + HALFWAY_START(symbol_count);
    tables.symbols = symbols;
    tables.offsets = offsets;
    return tables;
}

enum { OPENING, EXTENDING };

// The score of a gap against `symbol`, where the other word has reached `place`.
INLINE int gap_score(Tables tables, int kind, int place, int symbol) {
    return tables.gaps[(kind * PLACES + place) * tables.count + symbol];
}

typedef struct {
    int start, length;
} Word;

INLINE Word word_numbered(Tables tables, int number) {
    Word word;
    word.start = tables.offsets[number];
    word.length = tables.offsets[number + 1] - word.start;
    return word;
}

// The sum of the shifts of a word's symbols.
INLINE int shift_of(Tables tables, int number) {
    int shift = 0;
    for (int k = tables.offsets[number]; k < tables.offsets[number + 1]; k++) shift += tables.shift[tables.symbols[k]];
    return shift;
}

// All that the cell rule needs to know of one position in a word.
typedef struct {
    int symbol;
    int place;
    int pair;  // what this symbol and the one before add to an expansion of the two
} Position;

INLINE Position position_in(Tables tables, Word word, int index) {
    Position at;
    at.symbol = index < word.length ? tables.symbols[word.start + index] : tables.count - 1;
    at.place = !PLACED_GAPS ? INSIDE : index + 1 >= word.length ? AT_END : tables.boundary[at.symbol];
    at.pair = 0;
    if (EXPANSIONS && index > 0 && index < word.length)
        at.pair = min(tables.pair[at.symbol], tables.pair[tables.symbols[word.start + index - 1]]);
    return at;
}
