/* AVX-512 with VNNI's 8-bit dot products: Intel's servers since 2019, and AMD since Zen 4. */
#include "../int8.h"

#ifdef IS_X86
#include "x86.h"

#define KERNEL TARGET("avx512f,avx512bw,avx512vl,avx512vnni")
#define LANES 16
typedef __m512 Floats;
#define splat _mm512_set1_ps
#define load _mm512_loadu_ps
#define load_sums(from) _mm512_cvtepi32_ps(_mm512_loadu_si512(from))
#define load_levels(from) _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i *)(from))))
#define store _mm512_storeu_ps
#define store_bytes(to, x) _mm_storeu_si128((__m128i *)(to), _mm512_cvtepi32_epi8(_mm512_cvttps_epi32(x)))
#define add _mm512_add_ps
#define multiply _mm512_mul_ps
#define multiply_add _mm512_fmadd_ps
#define divide _mm512_div_ps
#define clamp(x, least, most) _mm512_min_ps(_mm512_max_ps(x, least), most)
#define if_greater(a, b, then, otherwise) _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, _CMP_GT_OQ), otherwise, then)

#ifdef __GNUC__
/* As assembly, because GCC copies every accumulator around the intrinsic. */
#define DOT(total, x, w) __asm__("vpdpbusd %2, %1, %0" : "+v"(total) : "v"(x), "v"(w))
#else
#define DOT(total, x, w) total = _mm512_dpbusd_epi32(total, x, w)
#endif
#define START(r) __m512i a##r = w0, b##r = w1, c##r = w2, d##r = w3;
#define POINT(r) const uint8_t *x##r = rows[side][r];
#define ADD(r) x = _mm512_set1_epi32(four_bytes(x##r + k)); \
    DOT(a##r, x, w0); DOT(b##r, x, w1); if (is_whole) { DOT(c##r, x, w2); DOT(d##r, x, w3); }
#define STORE(r) _mm512_storeu_si512(sums[r], a##r); _mm512_storeu_si512(sums[r] + 16, b##r); \
    _mm512_storeu_si512(sums[r] + 32, c##r); _mm512_storeu_si512(sums[r] + 48, d##r);
#define LOAD(from) w0 = _mm512_loadu_si512(from), w1 = _mm512_loadu_si512((from) + 1), \
    w2 = _mm512_loadu_si512((from) + 2), w3 = _mm512_loadu_si512((from) + 3)

/* A layer's last tile may need only half of its columns. */
#define DEFINE_TILE(name, EACH_ROW) \
    KERNEL INLINE void name##_part(const Layer *layer, int column, Rows rows, Sums sums, int is_whole) { \
        const __m512i *w = (const __m512i *)weights_from(layer, column); \
        __m512i x, LOAD((const __m512i *)(layer->zero_point + column)); \
        EACH_ROW(START) \
        for (int side = 0; side < 2; side++) { \
            EACH_ROW(POINT) \
            for (ptrdiff_t k = 0, width = layer->widths[side]; k < width; k += 4, w += 4) { \
                LOAD(w); \
                EACH_ROW(ADD) \
            } \
        } \
        EACH_ROW(STORE) \
    } \
    KERNEL static void name(const Layer *layer, int column, Rows rows, Sums sums) { \
        if (layer->columns - column > TILE_COLUMNS / 2) name##_part(layer, column, rows, sums, 1); \
        else name##_part(layer, column, rows, sums, 0); \
    }

DEFINE_TILES

#include "layers.h"

static int is_usable(void) { return HAS_AVX512_VNNI; }

const Kernels AVX512_KERNELS = {"avx512-vnni", is_usable, TILE_COLUMNS, LAYERS};
#endif
