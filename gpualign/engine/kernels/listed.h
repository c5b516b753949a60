// Listed pairs, a pair to a thread.
#include "strips.h"

// Each thread takes `run` pairs in turn. On a GPU, neighbouring threads' scratch is interleaved.
KERNEL listed(PAIR_PARAMETERS, int run) {
    const Tables tables = OPEN_TABLES;
    const int thread = thread_index(), spacing = GPU_SHAPE ? thread_count() : 1;
    GLOBAL Edge *spill = spills + (GPU_SHAPE ? thread : thread * longest);
    GLOBAL unsigned char *moves = move_bytes + (!PATHS ? 0 : GPU_SHAPE ? thread : thread * longest * longest);
    for (int k = thread * run; k < min(count, (thread + 1) * run); k++) {
        const Pair pair = PAIR_AT(k);
        const End end = fill_pair(tables, pair, spill, moves, spacing);
        scores[pair.number] = end.score;
        if (PATHS) trace(pair, end, moves, spacing, walks, slots + slot_offsets[pair.number]);
    }
}
