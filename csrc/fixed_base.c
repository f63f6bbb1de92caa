#ifdef __aarch64__
#define FIXED_POINT
#include "isa_base.c"
#else /* SSE2 cannot multiply fractions. */
#include "kernels.h"
const w2v_integer_kernels w2v_fixed_base = {0};
#endif
