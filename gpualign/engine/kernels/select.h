// Picks from each row of a band of results; reductions.py says what. A group takes a row.
// Its threads take runs of columns in turn: single ones on a GPU, so that their loads are
// coalesced, and on a CPU runs long enough to pass over with a few vector instructions.
#include "platform.h"

#define RUN (GPU_SHAPE ? 1 : 64)
#define EACH_RUN(start) for (int start = local_index() * RUN; start < width; start += group_size() * RUN)

// Puts `key` in place of the largest in a heap of k, if it is smaller.
INLINE void offer(GLOBAL Key *heap, int k, Key key) {
    if (key >= heap[0]) return;
    int at = 0;
    for (int child = 1; child < k; child = 2 * at + 1) {
        if (child + 1 < k && heap[child + 1] > heap[child]) child++;
        if (heap[child] <= key) break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = key;
}

INLINE int least_in_run(GLOBAL const int *row, int start, int width) {
    if (start + RUN > width) return 0;
    int least = row[start];
    for (int k = 0; k < RUN; k++) least = min(least, row[start + k]);
    return least;
}

// `values` are the bits of floats that are not negative. Each thread has a heap of k keys.
KERNEL smallest(GLOBAL const int *values, int width, int k, GLOBAL Key *heaps, GLOBAL Key *found WITH_SHARED) {
    USE_SHARED
    GLOBAL const int *row = values + group_index() * width;
    GLOBAL Key *heap = heaps + thread_index() * k;
    int bound = 0x7fffffff;
#if GPU_SHAPE
    // The k-th smallest of the threads' minima is a bound that spares the heaps nearly all work.
    int least = bound;
    EACH_RUN(column) least = min(least, row[column]);
    shared[local_index()] = least;
    group_barrier();
    int no_larger = 0;
    for (int thread = 0; thread < group_size(); thread++) no_larger += shared[thread] <= least;
    shared[group_size() + local_index()] = no_larger >= k ? least : bound;
    group_barrier();
    for (int thread = 0; thread < group_size(); thread++) bound = min(bound, shared[group_size() + thread]);
#endif
    for (int at = 0; at < k; at++) heap[at] = (Key)0x7fffffff << 32;
    EACH_RUN(start) {
        if (least_in_run(row, start, width) > bound) continue;
        for (int column = start; column < min(start + RUN, width); column++) {
            if (row[column] > bound) continue;
            offer(heap, k, (Key)row[column] << 32 | column);
            bound = min(bound, (int)(heap[0] >> 32) - 1);  // a later column loses a tie
        }
    }
    group_fence();
    if (local_index() > 0) return;
    for (int at = k; at < k * group_size(); at++) offer(heap, k, heap[at]);
    for (int at = 0; at < k; at++) found[group_index() * k + at] = heap[at];
}

// Counts each thread's values between two floats, given as bits, into `places`; or if `listing`,
// writes them from each thread's entry of `places` on.
KERNEL between(GLOBAL const float *values, int width, int low_bits, int high_bits, int listing,
               GLOBAL int *places, GLOBAL int *columns, GLOBAL float *kept) {
    GLOBAL const float *row = values + group_index() * width;
    const float low = float_of_bits(low_bits), high = float_of_bits(high_bits);
    int place = listing ? places[thread_index()] : 0;
    EACH_RUN(start) {
        const int stop = min(start + RUN, width);
        int count = 0;
        for (int column = start; column < stop; column++) count += (row[column] >= low) & (row[column] <= high);
        if (!listing) place += count;
        for (int column = start; listing && count && column < stop; column++) {
            if (!(row[column] >= low && row[column] <= high)) continue;
            columns[place] = column;
            kept[place++] = row[column];
        }
    }
    if (!listing) places[thread_index()] = place;
}
