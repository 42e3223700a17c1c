/* Asking an x86 CPU what it can run. */
#include <immintrin.h>
#if defined(__clang__) && defined(_MSC_VER)
/* In its MSVC mode, clang leaves out those that the whole file is not compiled for. */
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <avx512fintrin.h>
#include <avx512bwintrin.h>
#include <avx512vlintrin.h>
#include <avx512vnniintrin.h>
#endif

#ifdef __GNUC__
#define HAS_AVX2 __builtin_cpu_supports("avx2")
#define HAS_AVX512_VNNI (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") && \
                         __builtin_cpu_supports("avx512vl"))
#else
#include <intrin.h>

/* Whether the system saves these registers, and CPUID's leaf 7 has these bits. */
TARGET("xsave") static int has_features(unsigned registers, unsigned in_ebx, unsigned in_ecx) {
    int highest[4], basic[4], extended[4];
    __cpuid(highest, 0);
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    const int has_xgetbv = basic[2] >> 27 & 1;
    return highest[0] >= 7 && has_xgetbv && (_xgetbv(0) & registers) == registers &&
           (extended[1] & in_ebx) == in_ebx && (extended[2] & in_ecx) == in_ecx;
}

#define HAS_AVX2 has_features(0x06, 1u << 5, 0)
#define HAS_AVX512_VNNI has_features(0xE6, 1u << 16 | 1u << 30 | 1u << 31, 1u << 11)
#endif
