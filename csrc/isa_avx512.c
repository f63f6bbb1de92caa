#ifdef __x86_64__
#define ISA avx512
#define LANES 16
#ifdef FIXED_POINT
#define TARGET __attribute__((target("avx512f,avx512dq,avx512bw,avx512vnni,fma,prfchw")))
#else
#define TARGET __attribute__((target("avx512f,avx512dq,fma,prfchw")))
#endif
#include "isa.h"
#endif
