#define FIXED_POINT
#include "isa_avx2.c"
