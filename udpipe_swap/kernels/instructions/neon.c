/* NEON as every 64-bit ARM CPU has it. */
#include "../int8.h"

#ifdef IS_ARM
#include "arm.h"

#define KERNEL
#define ROWS_AT_ONCE 2
#define QUAD(x, n) vreinterpretq_s8_s32(vdupq_laneq_s32(vreinterpretq_s32_s8(x), n))

/* Four products are added in 16 bits before they are widened: `Dense` keeps the weights small
   enough. `totals[pair]` holds two partial sums for each of two columns. */
INLINE void add_group(int32x4_t totals[4], int8x16_t inputs, const int8_t *w) {
    const int8x16_t x[4] = {QUAD(inputs, 0), QUAD(inputs, 1), QUAD(inputs, 2), QUAD(inputs, 3)};
    UNROLLED for (int half = 0; half < 2; half++) {
        int8x16_t weights = vld1q_s8(w + 16 * half);
        int16x8_t low = vmull_s8(vget_low_s8(weights), vget_low_s8(x[0]));
        int16x8_t high = vmull_high_s8(weights, x[0]);
        UNROLLED for (int quad = 1; quad < 4; quad++) {
            weights = vld1q_s8(w + 32 * quad + 16 * half);
            low = vmlal_s8(low, vget_low_s8(weights), vget_low_s8(x[quad]));
            high = vmlal_high_s8(high, weights, x[quad]);
        }
        totals[2 * half] = vpadalq_s16(totals[2 * half], low);
        totals[2 * half + 1] = vpadalq_s16(totals[2 * half + 1], high);
    }
}

static void tile(const Layer *layer, int column, Rows rows, int count, Sums sums) {
    for (int n = 0; n < TILE_COLUMNS; n += BLOCK_COLUMNS)
        for (int first = 0; first < count; first += ROWS_AT_ONCE) {
            const int8_t *w = weights_from(layer, column + n);
            int32x4_t totals[ROWS_AT_ONCE][4];
            UNROLLED for (int pair = 0; pair < 4 * ROWS_AT_ONCE; pair++)
                totals[pair / 4][pair % 4] = vdupq_n_s32(0);
            for (int side = 0; side < 2; side++)
                for (int k = 0; k < layer->widths[side]; k += GROUP_INPUTS, w += GROUP_INPUTS * BLOCK_COLUMNS)
                    UNROLLED for (int r = 0; r < ROWS_AT_ONCE; r++)
                        add_group(totals[r], load_signed(rows[side][first + r] + k), w);
            UNROLLED for (int r = 0; r < ROWS_AT_ONCE; r++) {
                vst1q_s32(sums[first + r] + n, vpaddq_s32(totals[r][0], totals[r][1]));
                vst1q_s32(sums[first + r] + n + 4, vpaddq_s32(totals[r][2], totals[r][3]));
            }
        }
}

#include "layers.h"

static int is_usable(void) { return 1; }

const Kernels NEON_KERNELS = {"neon", is_usable, BLOCK_COLUMNS, LAYERS};
#endif
