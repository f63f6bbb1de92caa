#ifdef __x86_64__
#define ISA avx512
#define LANES 16
#define TARGET __attribute__((target("avx512f,avx512dq,avx512bw,fma,prfchw")))
#include "isa.h"
#endif
