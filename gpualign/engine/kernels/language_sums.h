// What both kinds of device need to add a band of results to the sums of model/language_sums.py.
#include "division.h"

// Over the entries for the same concept, and over those for two different concepts.
typedef struct {
    Sum same, different;
} Sums;

INLINE void add_sums(Sums *total, Sums more) {
    total->same += more.same;
    total->different += more.different;
}

// A distance as a term of a sum. NaN counts as 0.
INLINE Sum term_of(float distance) { return (Sum)((distance == distance ? distance : 0.0f) * (float)SUM_UNIT); }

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
    int concept_count;
} Band;

#define BAND_PARAMETERS \
    GLOBAL const float *restrict values, int width, int left, GLOBAL const int *restrict language_starts, \
    GLOBAL const int *restrict concepts, GLOBAL const int *restrict sizes, \
    GLOBAL const unsigned char *restrict has, int concept_count, int mean
#define THE_BAND {values, width, left, language_starts, concepts, sizes, has, concept_count}
#define HAS(language, word) band.has[(language) * band.concept_count + band.concepts[word]]
#define VALUES_AT(row_word, column_word) (band.values + (((row_word) - band.left) * band.width + (column_word) - band.left))

// Of the closest words of each entry of language a, and the entry of language b that starts at word j.
INLINE Sums closest_sums(Band band, int a, int b, int j) {
    Sums sums = {0, 0};
    if (!HAS(a, j)) return sums;
    for (int i = band.language_starts[a]; i < band.language_starts[a + 1]; i += band.sizes[i]) {
        if (!HAS(b, i)) continue;
        float least = *VALUES_AT(i, j);
        for (int down = 0; band.sizes[i] * band.sizes[j] > 1 && down < band.sizes[i]; down++)
            for (int across = 0; across < band.sizes[j]; across++)
                least = lesser_known(least, *VALUES_AT(i + down, j + across));
        const bool is_same = band.concepts[i] == band.concepts[j];
        sums.same += is_same ? term_of(least) : 0;
        sums.different += is_same ? 0 : term_of(least);
    }
    return sums;
}

// `sums` has a row of `language_count` for each language from `sums_from` on. A launch takes the
// `rows` languages from `first_language` on.
#define SUMS_PARAMETERS GLOBAL Sums *restrict sums, int sums_from, int first_language, int rows, int language_count

// Adds to the sums of language a with language b.
#define ADD_TO_SUMS(a, b, more) { \
        GLOBAL Sums *own = sums + (((a) - sums_from) * language_count + (b)); \
        own->same += (more).same; \
        own->different += (more).different; \
    }
