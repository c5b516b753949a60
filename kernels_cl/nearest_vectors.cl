// The search for the nearest words, on a CPU's vectors.
#include "spans.h"
#include "nearest.h"
