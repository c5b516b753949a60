// The lane type: WIDTH scores side by side, of 16 bits if NARROW and else 32.
// A platform that has its own, packed or vector, defines it and HAS_LANES first.
#include "platform.h"

#ifndef HAS_LANES
typedef int Score;
typedef int Lanes;
INLINE Lanes splat(int value) { return value; }
INLINE Lanes add(Lanes a, Lanes b) { return a + b; }
INLINE Lanes larger(Lanes a, Lanes b) { return a > b ? a : b; }
INLINE Lanes smaller(Lanes a, Lanes b) { return a < b ? a : b; }
INLINE Lanes add_larger(Lanes a, Lanes b, Lanes c) { return larger(a + b, c); }
#endif
