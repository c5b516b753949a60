// The wavefront in CUDA: a crew is a warp, and exchanges values by shuffle.
#include "platform.h"

#define CREW 32
#define crew_rank() (local_index() % CREW)
#define crew_fence() __syncwarp()

// Replaces `values` with those of the crew's thread `source`.
INLINE void exchange(int *values, int count, int source, int *) {
    UNROLLED for (int k = 0; k < count; k++) values[k] = __shfl_sync(0xffffffffu, values[k], source);
}

#include "wavefront.h"
