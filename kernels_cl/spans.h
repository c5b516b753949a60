// Whole and Real as a CPU's vectors, for the kernels that turn raw scores into results.
#include "platform.h"

#define SPAN 16
typedef int16 Whole;
typedef float16 Real;
#ifdef __clang__  // PoCL's convert_float16 is a call that splits the vector
#define to_real(value) __builtin_convertvector(value, Real)
#define to_whole(value) __builtin_convertvector(value, Whole)
#else
#define to_real convert_float16
#define to_whole convert_int16
#endif
#define real_of_bits as_float16
#define bits_of_real as_int16
#define first_of(span) (span).s0
