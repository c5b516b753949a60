// Adds a band of results to the sums that language_sums.py describes.
#include "division.h"

typedef struct {
    Sum same, different;  // concepts
} Sums;

// A distance as a term of a sum, where it is one of `pairs` pairs of words in two entries.
INLINE Sum term_of(float distance, int pairs) {
    return (Sum)(divided(distance == distance ? distance : 0.0f, (float)pairs) * (float)SUM_UNIT);
}

INLINE float lesser_known(float least, float distance) {
    return distance < least || least != least ? distance : least;
}

// The band's rows and columns both start at word `left`. For each word, `concepts` has its entry's
// concept and `sizes` its entry's number of words. `has` is by language and concept.
typedef struct {
    GLOBAL const float *values;
    int width, left;
    GLOBAL const int *language_starts, *concepts, *sizes;
    GLOBAL const unsigned char *has;
    int concept_count, mean;
} Band;

#define BAND_PARAMETERS \
    GLOBAL const float *restrict values, int width, int left, GLOBAL const int *restrict language_starts, \
    GLOBAL const int *restrict concepts, GLOBAL const int *restrict sizes, \
    GLOBAL const unsigned char *restrict has, int concept_count, int mean
#define THE_BAND {values, width, left, language_starts, concepts, sizes, has, concept_count, mean}

// Of all the words of language a with the words `start` to `stop` of language b. Unless the mean is taken,
// those begin with an entry's first word, and an entry counts whole if its first word is among them.
INLINE Sums sums_between(Band band, int a, int b, int start, int stop) {
    GLOBAL const unsigned char *a_has = band.has + a * band.concept_count, *b_has = band.has + b * band.concept_count;
    Sum same = 0, all = 0;
    for (int i = band.language_starts[a]; i < band.language_starts[a + 1]; i += band.mean ? 1 : band.sizes[i]) {
        const int concept = band.concepts[i], height = band.sizes[i];
        if (!b_has[concept]) continue;
        GLOBAL const float *row = band.values + (i - band.left) * band.width;
        if (band.mean) {
            // A mean is a sum over words, which needs no branches.
            for (int j = start; j < stop; j++) {
                const Sum term = term_of(row[j - band.left], height * band.sizes[j]);
                all += term * a_has[band.concepts[j]];
                same += band.concepts[j] == concept ? term : 0;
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
            all += term * a_has[band.concepts[j]];
            same += band.concepts[j] == concept ? term : 0;
        }
    }
    const Sums sums = {same, all - same};
    return sums;
}

// `sums` has a row of `language_count` for each language from `sums_from` on. A launch takes the `rows`
// languages from `first_language` on.
#define SUMS_PARAMETERS GLOBAL Sums *restrict sums, int sums_from, int first_language, int rows, int language_count

// Gives each thread a language a and a later language b, or ends it.
#define TAKE_TWO_LANGUAGES \
    const int a = first_language + thread_index() / (language_count - first_language); \
    const int b = first_language + thread_index() % (language_count - first_language); \
    if (b <= a || a >= first_language + rows) return;

INLINE void add_to(GLOBAL Sums *total, Sums more) {
    total->same += more.same;
    total->different += more.different;
}
