/* What the compiled layers share. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) && defined(__GNUC__)
#define HAS_X86_KERNELS 1
#include <immintrin.h>
#define AVX2 __attribute__((target("avx2")))
/* As assembly, because GCC copies every accumulator around the intrinsic. */
#define ADD_TO(total, value) __asm__("vpaddd %1, %0, %0" : "+x"(total) : "x"(value))
#endif
#ifdef __GNUC__
#define INLINE static inline __attribute__((always_inline))
#else
#define INLINE static inline
#endif

/* Lambert's continued fraction: within 1e-4, and NaN gives -1. */
INLINE float quick_tanh(float x) {
    x = x > -4.97f ? x : -4.97f;
    x = x < 4.97f ? x : 4.97f;
    float square = x * x;
    return x * (135135.f + square * (17325.f + square * (378.f + square))) /
           (135135.f + square * (62370.f + square * (3150.f + square * 28.f)));
}

INLINE int smaller(int a, int b) { return a < b ? a : b; }

/* The bits of the greater absolute value. As integers they vectorise, and NaN is the greatest. */
INLINE int32_t greater_size(int32_t bits, float value) {
    int32_t size;
    memcpy(&size, &value, 4);
    size &= 0x7FFFFFFF;
    return size > bits ? size : bits;
}
