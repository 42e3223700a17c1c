/* Asking an x86 CPU what it can run. */
#include <immintrin.h>
#if defined(__clang__) && defined(_MSC_VER)
/* In its MSVC mode, clang leaves out those that the whole file is not compiled for. */
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <fmaintrin.h>
#include <avx512fintrin.h>
#include <avx512bwintrin.h>
#include <avx512vlintrin.h>
#include <avx512vnniintrin.h>
#endif

#ifdef __GNUC__
#define HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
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
    const int has_xgetbv = basic[2] >> 27 & 1, has_fma = basic[2] >> 12 & 1;
    return highest[0] >= 7 && has_xgetbv && has_fma && (_xgetbv(0) & registers) == registers &&
           (extended[1] & in_ebx) == in_ebx && (extended[2] & in_ecx) == in_ecx;
}

#define HAS_AVX2 has_features(0x06, 1u << 5, 0)
#define HAS_AVX512_VNNI has_features(0xE6, 1u << 16 | 1u << 30 | 1u << 31, 1u << 11)
#endif

/* Each row has registers of its own. A lone sentence, or a batch's longest, needs few rows. */
#define ONE_ROW(step) step(0)
#define THREE_ROWS(step) step(0) step(1) step(2)
#define SIX_ROWS(step) THREE_ROWS(step) step(3) step(4) step(5)
#define DEFINE_TILES \
    DEFINE_TILE(tile_of_one, ONE_ROW) \
    DEFINE_TILE(tile_of_three, THREE_ROWS) \
    DEFINE_TILE(tile_of_six, SIX_ROWS) \
    KERNEL INLINE void tile(const Layer *layer, int column, Rows rows, int count, Sums sums) { \
        (count > 3 ? tile_of_six : count > 1 ? tile_of_three : tile_of_one)(layer, column, rows, sums); \
    }
