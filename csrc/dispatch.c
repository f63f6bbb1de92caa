#include "kernels.h"

extern const w2v_kernels w2v_base, w2v_avx2, w2v_avx512;

#ifdef __x86_64__
/* The first CPUs with AVX-512 cannot multiply bytes, so they take AVX2's integer kernels. */
static w2v_kernels first_avx512;

__attribute__((constructor)) static void make_first_avx512(void) {
    first_avx512 = w2v_avx512;
    first_avx512.integers = w2v_avx2.integers;
}
#endif

const w2v_kernels *w2v_supported_kernels(int index) {
    const w2v_kernels *supported[3];
    int count = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
        supported[count++] = __builtin_cpu_supports("avx512vnni") ? &w2v_avx512 : &first_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        supported[count++] = &w2v_avx2;
#endif
    supported[count++] = &w2v_base;
    return index < count ? supported[index] : NULL;
}
