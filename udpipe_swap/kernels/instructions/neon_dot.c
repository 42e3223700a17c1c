/* NEON with 8-bit dot products: Apple's chips, Graviton 2, Snapdragon X, the Raspberry Pi 5. */
#include "../int8.h"

#ifdef IS_ARM
#include "arm.h"

#define KERNEL
#if defined(__GNUC__) && !defined(__ARM_FEATURE_DOTPROD)
/* As assembly, because compilers disagree on how a function may ask for the intrinsic. */
#define DOT(total, w, x, quad) __asm__(".arch armv8.2-a+dotprod\n\tsdot %0.4s, %1.16b, %2.4b[" #quad "]" \
                                       : "+w"(total) : "w"(w), "w"(x))
#else
#define DOT(total, w, x, quad) total = vdotq_laneq_s32(total, w, x, quad)
#endif
#define EACH_ROW(step, n) step(0, n) step(1, n) step(2, n) step(3, n) step(4, n) step(5, n)
#define START(r, n) int32x4_t low##r = vdupq_n_s32(0), high##r = low##r;
#define READ(r, k) const int8x16_t x##r = load_signed(rows[side][r] + k);
#define ADD(r, quad) DOT(low##r, low, x##r, quad); DOT(high##r, high, x##r, quad);
#define QUAD(quad) low = vld1q_s8(w), high = vld1q_s8(w + 16), w += 32; EACH_ROW(ADD, quad)
#define STORE(r, n) vst1q_s32(sums[r] + n, low##r); vst1q_s32(sums[r] + n + 4, high##r);

static void tile(const Layer *layer, int column, Rows rows, int count, Sums sums) {
    const int8_t *w = weights_from(layer, column);
    for (int n = 0; n < TILE_COLUMNS; n += BLOCK_COLUMNS) {
        EACH_ROW(START, n)
        for (int side = 0; side < 2; side++)
            for (ptrdiff_t k = 0, width = layer->widths[side]; k < width; k += GROUP_INPUTS) {
                int8x16_t low, high;
                EACH_ROW(READ, k)
                QUAD(0) QUAD(1) QUAD(2) QUAD(3)
            }
        EACH_ROW(STORE, n)
    }
}

#include "layers.h"

#if defined(__ARM_FEATURE_DOTPROD)
static int is_usable(void) { return 1; }
#elif defined(__linux__)
#include <sys/auxv.h>
static int is_usable(void) { return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0; }
#elif defined(_WIN32)
#include <windows.h>
static int is_usable(void) { return IsProcessorFeaturePresent(PF_ARM_V82_DP_INSTRUCTIONS_AVAILABLE); }
#else
static int is_usable(void) { return 0; }
#endif

const Kernels NEON_DOT_KERNELS = {"neon-dot", is_usable, BLOCK_COLUMNS, LAYERS};
#endif
