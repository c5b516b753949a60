// Sums between groups on a CPU, a work-item to a pair of groups.
#include "group_sums.h"

KERNEL add_group_sums(BAND_PARAMETERS, SUMS_PARAMETERS) {
    TAKE_TWO_GROUPS
    const Band band = THE_BAND;
    add_to(sums + (a - sums_from) * group_count + b, sums_between(band, a, b, group_starts[b], group_starts[b + 1]));
}
