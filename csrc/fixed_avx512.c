#define FIXED_POINT
#include "isa_avx512.c"
