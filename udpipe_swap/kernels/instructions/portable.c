/* Plain C, for any CPU. */
#include "../int8.h"

#define KERNEL
#define LANES 1
typedef float Floats;
#define splat(value) (value)
#define load(from) (*(from))
#define load_sums(from) ((float)*(from))
#define store(to, x) (*(to) = (x))
#define store_bytes(to, x) (*(to) = (uint8_t)(int32_t)(x))
#define add(a, b) ((a) + (b))
#define multiply(a, b) ((a) * (b))
#define divide(a, b) ((a) / (b))

INLINE float clamp(float x, float least, float most) {
    x = x > least ? x : least;
    return x < most ? x : most;
}

static void tile(const Layer *layer, int column, Rows rows, Sums sums) {
    for (int row = 0; row < TILE_ROWS; row++) {
        const int8_t *w = weights_from(layer, column);
        int32_t totals[TILE_COLUMNS] = {0};
        for (int side = 0; side < 2; side++)
            for (int k = 0; k < layer->widths[side]; k += 4, w += 4 * TILE_COLUMNS) {
                const uint8_t *x = rows[side][row] + k;
                int16_t a = x[0] - 128, b = x[1] - 128, c = x[2] - 128, d = x[3] - 128;
                /* Two products of values within 127 fit 16 bits. */
                for (int n = 0; n < TILE_COLUMNS; n++)
                    totals[n] += (int16_t)(a * w[4 * n] + b * w[4 * n + 1]) +
                                 (int16_t)(c * w[4 * n + 2] + d * w[4 * n + 3]);
            }
        memcpy(sums[row], totals, sizeof totals);
    }
}

#include "layers.h"

static int is_usable(void) { return 1; }

const Kernels PORTABLE_KERNELS = {"portable", is_usable, TILE_COLUMNS, round_rows, dense, lstm, dots};
