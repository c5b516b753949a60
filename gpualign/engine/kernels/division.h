// A division of floats that rounds as NumPy's does.
// Whole and Real are int and float, or vectors of SPAN of them if spans.h comes first.
#include "platform.h"

#ifndef SPAN
#define SPAN 1
typedef int Whole;
typedef float Real;
#define to_real(value) ((float)(value))
#define to_whole(value) ((int)(value))
#define real_of_bits float_of_bits
#define bits_of_real bits_of
#define first_of(span) (span)
#endif

// b is positive, or else the result is not used.
INLINE Real divided(Real a, Real b) {
    const Real rough = a / b;
#if EXACT_DIVISION
    return rough;
#else
    // OpenCL allows an error of 2.5 in the last place, but fma is exact. One correction leaves one of
    // the two floats next to the true quotient, and the smaller remainder tells which is nearer.
    const Real one = rough + fma(-rough, b, a) / b, remainder = fma(-one, b, a);
    const Whole outwards = 1, step = remainder * one > 0.0f ? outwards : -outwards;
    const Real other = real_of_bits(bits_of_real(one) + step);
    return fabs(fma(-other, b, a)) < fabs(remainder) ? other : one;
#endif
}
