// Adds a band of results to the sums that group_sums.py describes, a thread to a pair of groups.
// The band's rows and columns both start at word `left`.
#include "platform.h"

INLINE Sum whole(float distance) { return distance == distance ? (Sum)(distance * (float)SUM_UNIT) : 0; }

INLINE Sum cell_term(GLOBAL const float *corner, int width, int height, int breadth, int mean) {
    if (height * breadth == 1) return whole(corner[0]);
    Sum total = 0;
    float least = corner[0];
    for (int i = 0; i < height; i++)
        for (int j = 0; j < breadth; j++) {
            const float distance = corner[i * width + j];
            if (mean) total += whole(distance / (float)(height * breadth));
            least = distance < least || least != least ? distance : least;
        }
    return mean ? total : whole(least);
}

KERNEL add_group_sums(GLOBAL const float *values, int width, int left, GLOBAL const int *cell_starts,
                      GLOBAL const int *word_starts, GLOBAL const int *topics,
                      GLOBAL const unsigned char *has, int topic_count, int first_group,
                      int group_count, int mean, GLOBAL Sum *sums) {
    const int shares = (group_count - first_group + group_size() - 1) / group_size();
    const int a = first_group + group_index() / shares;
    const int b = first_group + group_index() % shares * group_size() + local_index();
    if (b <= a || b >= group_count) return;
    GLOBAL const unsigned char *a_has = has + a * topic_count, *b_has = has + b * topic_count;

    Sum same = 0, all = 0;
    for (int i = cell_starts[a]; i < cell_starts[a + 1]; i++) {
        if (!b_has[topics[i]]) continue;
        GLOBAL const float *row = values + (word_starts[i] - left) * width;
        const int height = word_starts[i + 1] - word_starts[i];
        for (int j = cell_starts[b]; j < cell_starts[b + 1]; j++) {
            const int breadth = word_starts[j + 1] - word_starts[j];
            const Sum term = cell_term(row + (word_starts[j] - left), width, height, breadth, mean);
            all += a_has[topics[j]] ? term : 0;
            if (topics[i] == topics[j]) same += term;
        }
    }
    GLOBAL Sum *own = sums + 2 * ((a - first_group) * group_count + b);
    own[0] += same;
    own[1] += all - same;
}
