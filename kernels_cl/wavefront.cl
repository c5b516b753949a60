// The wavefront in OpenCL: a crew is a work-group, and exchanges values through local memory.
#include "platform.h"

#define CREW GROUP_SIZE
#define crew_rank() local_index()
#define crew_fence() group_fence()

// Replaces `values` with those of the crew's thread `source`. `board` holds 3 * CREW of them.
INLINE void exchange(int *values, int count, int source, SHARED int *board) {
    for (int k = 0; k < count; k++) board[k * CREW + crew_rank()] = values[k];
    group_barrier();
    for (int k = 0; k < count; k++) values[k] = board[k * CREW + source];
    group_barrier();
}

#include "wavefront.h"
