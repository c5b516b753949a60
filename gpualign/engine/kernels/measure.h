// From a true score to the number that users see: the twin of measure.py.
// Whole and Real are int and float, or vectors of them if the including file says so first.
#include "platform.h"

#ifndef HAS_SPANS
typedef int Whole;
typedef float Real;
INLINE Real to_real(Whole value) { return (float)value; }
#endif

typedef struct {
    int step, formula, resolution, whole_points;
} Measure;

#define MEASURE_PARAMETERS int step, int formula, int resolution, int whole_points
#define THE_MEASURE {step, formula, resolution, whole_points}

// `shifts` is the sum of the two words' shifts; a and b are their norms.
INLINE Real measured(Measure measure, Whole raw, Whole shifts, Whole a, Whole b) {
    const Whole zero = 0;
    Whole above = raw * measure.step + shifts, below = measure.resolution;
    if (measure.whole_points) above -= above % measure.resolution;
    if (measure.formula == RELATIVE) {
        below = a + b;
        above = below - 2 * above;
    } else if (measure.formula == PER_LENGTH) {
        below = a > b ? a : b;
        above = -above;
    }
    if (measure.formula != SCORE) above = above > zero ? above : zero;
    const Real undefined = float_of_bits(0x7fc00000);
    return below > zero && (a < b ? a : b) != MISSING ? to_real(above) / to_real(below) : undefined;
}

// A row of results. The one for column c, unless c is among the `skipped`, goes to origin + c.
typedef struct {
    int shift, norm, skipped, origin;
} Line;

// The tile holds raw scores by block, then by distinct other word, then by lane. For each of the
// caller's columns, `column_data` holds its word's place in the tile, then its shift, then its
// norm, in three runs of `column_stride`.
#define FINISH_PARAMETERS \
    MEASURE_PARAMETERS, GLOBAL const Lanes *restrict tile, int word_count, GLOBAL const Line *lines, \
    int first_line, int line_count, GLOBAL const int *restrict column_data, int column_stride, \
    int column_count, int shares, GLOBAL float *restrict out
