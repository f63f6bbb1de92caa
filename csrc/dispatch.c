#include "kernels.h"

extern const w2v_kernels w2v_base, w2v_avx2, w2v_avx512;

const w2v_kernels *w2v_supported_kernels(int index) {
    const w2v_kernels *supported[3];
    int count = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
        supported[count++] = &w2v_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        supported[count++] = &w2v_avx2;
#endif
    supported[count++] = &w2v_base;
    return index < count ? supported[index] : NULL;
}
