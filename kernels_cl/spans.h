// Whole and Real as a CPU's vectors, for the kernels that turn raw scores into results.
#include "platform.h"

#define SPAN VECTOR_WIDTH
typedef VECTOR(int, SPAN) Whole;
typedef VECTOR(float, SPAN) Real;
#ifdef __clang__  // PoCL's convert_float16 is a call that splits the vector
#define to_real(value) __builtin_convertvector(value, Real)
#define to_whole(value) __builtin_convertvector(value, Whole)
#else
#define to_real VECTOR(convert_float, SPAN)
#define to_whole VECTOR(convert_int, SPAN)
#endif
#define real_of_bits VECTOR(as_float, SPAN)
#define bits_of_real VECTOR(as_int, SPAN)
#define first_of(span) (span).s0

// Vectors that may start at any 4 bytes. PoCL's vload16 and vstore16 are calls that split them.
typedef struct __attribute__((packed, aligned(4))) { Whole values; } UnalignedWhole;
typedef struct __attribute__((packed, aligned(4))) { Real values; } UnalignedReal;
#define unaligned_whole(place) (((GLOBAL UnalignedWhole *)(place))->values)
#define unaligned_real(place) (((GLOBAL UnalignedReal *)(place))->values)
