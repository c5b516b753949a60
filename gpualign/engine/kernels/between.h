// Finds the values within a range in each row of a band of results. A group takes a row.
// Its threads take runs of columns in turn: single ones on a GPU, so that their loads are
// coalesced, and on a CPU runs long enough to pass over with a few vector instructions.
#include "platform.h"

#define RUN (GPU_SHAPE ? 1 : 64)
#define EACH_RUN(start) for (int start = local_index() * RUN; start < width; start += group_size() * RUN)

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
