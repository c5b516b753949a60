// From a true score to the number that users see: the twin of measure.py.
#include "division.h"

typedef struct {
    int step, resolution;
} Measure;

#define MEASURE_PARAMETERS int step, int resolution
#define THE_MEASURE {step, resolution}

// `shifts` is the sum of the two words' shifts; a and b are their norms.
INLINE Real measured(Measure measure, Whole raw, Whole shifts, Whole a, Whole b) {
    const Whole zero = 0;
    Whole above = raw * measure.step + shifts, below = measure.resolution;
    if (WHOLE_POINTS) above -= above % measure.resolution;
    if (FORMULA == RELATIVE) {
        below = a + b;  // negative if either word is missing
        above = below - 2 * above;
    } else {
        if (FORMULA == PER_LENGTH) below = a > b ? a : b, above = -above;
        below = (a < b ? a : b) == MISSING ? zero : below;
    }
    if (FORMULA != SCORE) above = above > zero ? above : zero;
    const Real quotient = divided(to_real(above), to_real(below)), undefined = float_of_bits(0x7fc00000);
    return below > zero ? quotient : undefined;
}
