// Adds a band of results to the sums that group_sums.py describes.
#include "division.h"

typedef struct {
    Sum same, different;  // topics
} Sums;

// A distance as a term of a sum, where it is one of `pairs` pairs of words in two cells.
INLINE Sum term_of(float distance, int pairs) {
    return (Sum)(divided(distance == distance ? distance : 0.0f, (float)pairs) * (float)SUM_UNIT);
}

INLINE float lesser_known(float least, float distance) {
    return distance < least || least != least ? distance : least;
}

// The band's rows and columns both start at word `left`. For each word, `topics` has its cell's
// topic and `sizes` its cell's number of words. `has` is by group and topic.
typedef struct {
    GLOBAL const float *values;
    int width, left;
    GLOBAL const int *group_starts, *topics, *sizes;
    GLOBAL const unsigned char *has;
    int topic_count, mean;
} Band;

#define BAND_PARAMETERS \
    GLOBAL const float *restrict values, int width, int left, GLOBAL const int *restrict group_starts, \
    GLOBAL const int *restrict topics, GLOBAL const int *restrict sizes, \
    GLOBAL const unsigned char *restrict has, int topic_count, int mean
#define THE_BAND {values, width, left, group_starts, topics, sizes, has, topic_count, mean}

// Of all the words of group a with the words `start` to `stop` of group b. Unless the mean is taken,
// those begin with a cell's first word, and a cell counts whole if its first word is among them.
INLINE Sums sums_between(Band band, int a, int b, int start, int stop) {
    GLOBAL const unsigned char *a_has = band.has + a * band.topic_count, *b_has = band.has + b * band.topic_count;
    Sum same = 0, all = 0;
    for (int i = band.group_starts[a]; i < band.group_starts[a + 1]; i += band.mean ? 1 : band.sizes[i]) {
        const int topic = band.topics[i], height = band.sizes[i];
        if (!b_has[topic]) continue;
        GLOBAL const float *row = band.values + (i - band.left) * band.width;
        if (band.mean) {
            // A mean is a sum over words, which needs no branches.
            for (int j = start; j < stop; j++) {
                const Sum term = term_of(row[j - band.left], height * band.sizes[j]);
                all += term * a_has[band.topics[j]];
                same += band.topics[j] == topic ? term : 0;
            }
            continue;
        }
        for (int j = start; j < stop; j += band.sizes[j]) {
            GLOBAL const float *corner = row + (j - band.left);
            float least = *corner;
            for (int down = 0; height * band.sizes[j] > 1 && down < height; down++)
                for (int across = 0; across < band.sizes[j]; across++)
                    least = lesser_known(least, corner[down * band.width + across]);
            const Sum term = term_of(least, 1);
            all += term * a_has[band.topics[j]];
            same += band.topics[j] == topic ? term : 0;
        }
    }
    const Sums sums = {same, all - same};
    return sums;
}

// `sums` has a row of `group_count` for each group from `sums_from` on. A launch takes the `rows`
// groups from `first_group` on.
#define SUMS_PARAMETERS GLOBAL Sums *restrict sums, int sums_from, int first_group, int rows, int group_count

// Gives each thread a group a and a later group b, or ends it.
#define TAKE_TWO_GROUPS \
    const int a = first_group + thread_index() / (group_count - first_group); \
    const int b = first_group + thread_index() % (group_count - first_group); \
    if (b <= a || a >= first_group + rows) return;

INLINE void add_to(GLOBAL Sums *total, Sums more) {
    total->same += more.same;
    total->different += more.different;
}
