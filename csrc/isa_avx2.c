#ifdef __x86_64__
#define ISA avx2
#define LANES 8
#define TARGET __attribute__((target("avx2,fma")))
#include "isa.h"
#endif
