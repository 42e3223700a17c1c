/* AVX2: nearly every x86 CPU since 2013. */
#include "../int8.h"

#ifdef IS_X86
#include "x86.h"

#define KERNEL TARGET("avx2,fma")
#define LANES 8
typedef __m256 Floats;
#define splat _mm256_set1_ps
#define load _mm256_loadu_ps
#define load_sums(from) _mm256_cvtepi32_ps(_mm256_loadu_si256((const __m256i *)(from)))
#define load_levels(from) _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)(from))))
#define store _mm256_storeu_ps
#define add _mm256_add_ps
#define multiply _mm256_mul_ps
#define multiply_add _mm256_fmadd_ps
#define divide _mm256_div_ps
#define clamp(x, least, most) _mm256_min_ps(_mm256_max_ps(x, least), most)
#define if_greater(a, b, then, otherwise) _mm256_blendv_ps(otherwise, then, _mm256_cmp_ps(a, b, _CMP_GT_OQ))

KERNEL INLINE void store_bytes(uint8_t *to, Floats x) {
    const __m256i whole = _mm256_cvttps_epi32(x);
    const __m128i halves = _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
    _mm_storel_epi64((__m128i *)to, _mm_packus_epi16(halves, halves));
}

#ifdef __GNUC__
/* As assembly, because GCC copies every accumulator around the intrinsic. */
#define ADD_TO(total, value) __asm__("vpaddd %1, %0, %0" : "+x"(total) : "x"(value))
/* On AMD's cores, only the broadcast of a float leaves the arithmetic units free. */
KERNEL INLINE __m256i spread(const uint8_t *bytes) {
    __m256i four;
    __asm__("vbroadcastss %1, %0" : "=x"(four) : "m"(*(const uint8_t(*)[4])bytes));
    return four;
}
#else
#define spread(bytes) _mm256_set1_epi32(four_bytes(bytes))
#define ADD_TO(total, value) total = _mm256_add_epi32(total, value)
#endif
#define START(r) __m256i total##r = _mm256_setzero_si256();
#define POINT(r) const uint8_t *x##r = rows[side][r];
#define QUAD(r, n) _mm256_maddubs_epi16(spread(x##r + k + 4 * n), w##n)
#define ADD(r) part = _mm256_add_epi16(_mm256_add_epi16(offset, QUAD(r, 0)), QUAD(r, 1)); \
    part = _mm256_add_epi16(_mm256_add_epi16(part, QUAD(r, 2)), QUAD(r, 3)); \
    ADD_TO(total##r, _mm256_madd_epi16(part, ones));
#define STORE(r) _mm256_storeu_si256((__m256i *)(sums[r] + n), total##r);

/* Four multiplications are added in 16 bits before they are widened. Such a sum may wrap around,
   but with its `offsets` it is right again, since `Dense` keeps the weights small enough. */
#define DEFINE_TILE(name, EACH_ROW) \
    KERNEL static void name(const Layer *layer, int column, Rows rows, Sums sums) { \
        const size_t groups = (layer->widths[0] + layer->widths[1]) / GROUP_INPUTS; \
        const __m256i *w = (const __m256i *)weights_from(layer, column), ones = _mm256_set1_epi16(1); \
        const __m256i *offsets = (const __m256i *)layer->offsets + column / LANES * groups; \
        for (int n = 0; n < smaller(TILE_COLUMNS, layer->columns - column); n += LANES) { \
            EACH_ROW(START) \
            for (int side = 0; side < 2; side++) { \
                EACH_ROW(POINT) \
                for (ptrdiff_t k = 0, width = layer->widths[side]; k < width; k += GROUP_INPUTS, w += 4) { \
                    __m256i part, w0 = w[0], w1 = w[1], w2 = w[2], w3 = w[3], offset = *offsets++; \
                    EACH_ROW(ADD) \
                } \
            } \
            EACH_ROW(STORE) \
        } \
    }

DEFINE_TILES

#include "layers.h"

static int is_usable(void) { return HAS_AVX2; }

const Kernels AVX2_KERNELS = {"avx2", is_usable, LANES, LAYERS};
#endif
