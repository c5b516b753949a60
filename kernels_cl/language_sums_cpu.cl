// Sums between languages on a CPU. A work-item takes one language with a share of the later ones.
#include "spans.h"
#include "language_sums.h"

typedef VECTOR(long, SPAN) Longs;
#ifdef __clang__
#define to_longs(value) __builtin_convertvector(value, Longs)
#else
#define to_longs VECTOR(convert_long, SPAN)
#endif

typedef union {
    Whole all;
    int lane[SPAN];
} Wholes;

// Of every word of language a with `count` words of language b from word j on. A mean is a sum over
// words, so those fill a vector. The arrays that it reads have room for a whole one at their ends.
INLINE Sums mean_sums(Band band, int a, int b, int j, int count) {
    const Whole concepts = unaligned_whole(band.concepts + j), sizes = unaligned_whole(band.sizes + j), zero = 0;
    Wholes counted = {zero};
    for (int lane = 0; lane < count; lane++) counted.lane[lane] = -HAS(a, j + lane);

    union { Longs all; long lane[SPAN]; } same = {(Longs)0}, every = {(Longs)0};
    for (int i = band.language_starts[a]; i < band.language_starts[a + 1]; i++) {
        if (!HAS(b, i)) continue;
        const Real distances = unaligned_real(VALUES_AT(i, j));
        const Real known = counted.all & (distances == distances) ? distances : (Real)0.0f;
        const Real share = divided(known, to_real(sizes > 0 ? sizes * band.sizes[i] : 1));
        // Few processors convert floats to 64 bits in vectors, so the whole part goes separately.
        const Whole units = to_whole(share), rest = to_whole((share - to_real(units)) * (float)SUM_UNIT);
        const Longs terms = to_longs(units) * SUM_UNIT + to_longs(rest);
        every.all += terms;
        same.all += terms & to_longs(concepts == band.concepts[i]);
    }
    Sums sums = {0, 0};
    for (int lane = 0; lane < count; lane++) {
        sums.same += same.lane[lane];
        sums.different += every.lane[lane] - same.lane[lane];
    }
    return sums;
}

// Of one word of each, which is what most pairs of languages have for a single concept.
INLINE Sums single_sums(Band band, int a, int b, int i, int j) {
    const Sum term = HAS(a, j) && HAS(b, i) ? term_of(*VALUES_AT(i, j)) : 0;
    const Sums sums = {band.concepts[i] == band.concepts[j] ? term : 0, band.concepts[i] == band.concepts[j] ? 0 : term};
    return sums;
}

KERNEL add_language_sums(BAND_PARAMETERS, SUMS_PARAMETERS, int shares) {
    const Band band = THE_BAND;
    const int a = first_language + group_index() / shares, share = group_index() % shares;
    const int later = language_count - a - 1, height = language_starts[a + 1] - language_starts[a];
    for (int b = a + 1 + later * share / shares; height && b < a + 1 + later * (share + 1) / shares; b++) {
        const int start = language_starts[b], stop = language_starts[b + 1];
        if (start == stop) continue;
        Sums total = {0, 0};
        if (height == 1 && stop - start == 1)
            total = single_sums(band, a, b, language_starts[a], start);
        else if (mean)
            for (int j = start; j < stop; j += SPAN) add_sums(&total, mean_sums(band, a, b, j, min(SPAN, stop - j)));
        else
            for (int j = start; j < stop; j += sizes[j]) add_sums(&total, closest_sums(band, a, b, j));
        ADD_TO_SUMS(a, b, total)
    }
}
