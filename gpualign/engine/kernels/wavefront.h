// Listed pairs, a pair to a team of threads that sweeps its anti-diagonals.
//
// Member t of a team owns row top + t of a strip of rows, and at step s fills column s - t. The cell
// above it was filled one step before by member t - 1, which hands its edge down. The last row of
// a strip goes through memory to the first row of the next. Several teams make up a crew: the
// threads that can exchange values, and must all take every step together.
//
// The platform's file comes first, and defines CREW, crew_rank, exchange and crew_fence.
#include "pair.h"

// Replaces a struct of ints with that of the crew's thread `source`. It goes through a union, since C
// does not let a pointer to one member reach the next, and Mesa's compiler relies on that.
#define EXCHANGE(Type, value, source) { \
        union { Type whole; int ints[sizeof(Type) / sizeof(int)]; } both = {value}; \
        exchange(both.ints, sizeof(Type) / sizeof(int), source, shared); \
        value = both.whole; \
    }

INLINE int crew_largest(int value, SHARED int *board) {
    for (int distance = CREW / 2; distance > 0; distance /= 2) {
        int other = value;
        exchange(&other, 1, crew_rank() ^ distance, board);
        value = max(value, other);
    }
    return value;
}

// `team` is a power of two, at most CREW.
KERNEL wavefront(PAIR_PARAMETERS, int team WITH_SHARED) {
    USE_SHARED
    const Tables tables = OPEN_TABLES;
    const int k = thread_index() / team, member = thread_index() % team;
    const Pair pair = PAIR_AT(min(k, count - 1));
    const int n = k < count ? pair.a.length : 0, m = pair.b.length;
    const int rows = crew_largest(n, shared), columns = crew_largest(m, shared);
    GLOBAL unsigned char *moves = move_bytes + (PATHS ? k * longest * longest : 0);

    End end = end_at(LOCAL || n == 0 || m == 0 ? 0 : FORBIDDEN, 0, 0);
    for (int top = 0; top < rows; top += team) {
        const int i = top + member, side = top / team & 1;
        GLOBAL const Edge *spill_in = spills + (2 * k + side) * longest;
        GLOBAL Edge *spill_out = spills + (2 * k + 1 - side) * longest;
        const Position row = position_in(tables, pair.a, i);
        Edge left = border_edge(FORBIDDEN), up = left;
        int diagonal = 0;
        for (int step = 0; step < columns + min(team, rows - top) - 1; step++) {
            EXCHANGE(Edge, up, crew_rank() - (member > 0))
            const int j = step - member;
            if (i < n && j >= 0 && j < m) {
                if (member == 0) up = border_edge(FORBIDDEN);
                if (member == 0 && top > 0) up = spill_in[j];
                const Costs cost = costs_between(tables, pair, i * m + j, row, position_in(tables, pair.b, j));
                const int move = fill_cell(cost, &left, &up, &diagonal);
                if (PATHS) moves[i * m + j] = move;
                if (member == team - 1 && i + 1 < n) spill_out[j] = up;
                if (LOCAL || (i + 1 == n && j + 1 == m))
                    end = better_end(end, end_at(best_of(left), i + 1, j + 1));
            }
        }
        crew_fence();
    }

    for (int distance = team / 2; distance > 0; distance /= 2) {
        End other = end;
        EXCHANGE(End, other, crew_rank() ^ distance)
        end = better_end(end, other);
    }
    if (k < count && member == 0) {
        scores[pair.number] = end.score;
        if (PATHS) trace(pair, end, moves, 1, walks, slots + slot_offsets[pair.number]);
    }
}
