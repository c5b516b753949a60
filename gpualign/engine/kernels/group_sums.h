// Adds a band of results to the sums that group_sums.py describes, a thread to a pair of groups.
// The band's rows and columns both start at word `left`. For each word, `topics` has its cell's
// topic and `sizes` its cell's number of words.
#include "platform.h"

INLINE Sum whole(float distance) { return (Sum)((distance == distance ? distance : 0) * (float)SUM_UNIT); }

INLINE float least_of(GLOBAL const float *corner, int width, int height, int breadth) {
    float least = corner[0];
    for (int i = 0; i < height; i++)
        for (int j = 0; j < breadth; j++) {
            const float distance = corner[i * width + j];
            least = distance < least || least != least ? distance : least;
        }
    return least;
}

KERNEL add_group_sums(GLOBAL const float *values, int width, int left, GLOBAL const int *group_starts,
                      GLOBAL const int *topics, GLOBAL const int *sizes,
                      GLOBAL const unsigned char *has, int topic_count, int first_group,
                      int group_count, int mean, GLOBAL Sum *sums) {
    const int shares = (group_count - first_group + group_size() - 1) / group_size();
    const int a = first_group + group_index() / shares;
    const int b = first_group + group_index() % shares * group_size() + local_index();
    if (b <= a || b >= group_count) return;
    GLOBAL const unsigned char *a_has = has + a * topic_count, *b_has = has + b * topic_count;
    const int start = group_starts[b], stop = group_starts[b + 1];

    Sum same = 0, all = 0;
    for (int i = group_starts[a]; i < group_starts[a + 1]; i += mean ? 1 : sizes[i]) {
        const int topic = topics[i], height = sizes[i];
        if (!b_has[topic]) continue;
        GLOBAL const float *row = values + (i - left) * width;
        if (mean) {
            // A mean is a sum over words, which needs no branches.
            for (int j = start; j < stop; j++) {
                const Sum term = whole(row[j - left] / (float)(height * sizes[j]));
                all += term * a_has[topics[j]];
                same += topics[j] == topic ? term : 0;
            }
            continue;
        }
        for (int j = start; j < stop; j += sizes[j]) {
            GLOBAL const float *corner = row + (j - left);
            const Sum term = whole(height * sizes[j] == 1 ? *corner : least_of(corner, width, height, sizes[j]));
            all += term * a_has[topics[j]];
            same += topics[j] == topic ? term : 0;
        }
    }
    GLOBAL Sum *own = sums + 2 * ((a - first_group) * group_count + b);
    own[0] += same;
    own[1] += all - same;
}
