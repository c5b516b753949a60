// Sums between languages on a CPU, a work-item to a pair of languages.
#include "language_sums.h"

KERNEL add_language_sums(BAND_PARAMETERS, SUMS_PARAMETERS) {
    TAKE_TWO_LANGUAGES
    const Band band = THE_BAND;
    add_to(sums + (a - sums_from) * language_count + b, sums_between(band, a, b, language_starts[b], language_starts[b + 1]));
}
