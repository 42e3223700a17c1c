/* Plain C, for any CPU. */
#include "../int8.h"

#define KERNEL
#define LANES 1
typedef float Floats;
#define splat(value) (value)
#define load(from) (*(from))
#define load_sums(from) ((float)*(from))
#define load_levels load_sums
#define store(to, x) (*(to) = (x))
#define store_bytes(to, x) (*(to) = (uint8_t)(int32_t)(x))
#define add(a, b) ((a) + (b))
#define multiply(a, b) ((a) * (b))
#define divide(a, b) ((a) / (b))
#define if_greater(a, b, then, otherwise) ((a) > (b) ? (then) : (otherwise))

/* `fmaf` is very slow without the instruction. A sum that is rounded to odd can be rounded again. */
INLINE float multiply_add(float a, float b, float c) {
    const double product = (double)a * b, sum = product + c, share = sum - product;
    const double error = (product - (sum - share)) + (c - share);
    union { double value; int64_t bits; } odd = {sum};
    if (error != 0 && !(odd.bits & 1)) odd.bits += (error > 0) == (sum > 0) ? 1 : -1;
    return (float)odd.value;
}

INLINE float clamp(float x, float least, float most) {
    x = x > least ? x : least;
    return x < most ? x : most;
}

static void tile(const Layer *layer, int column, Rows rows, int count, Sums sums) {
    for (int row = 0; row < count; row++) {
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

const Kernels PORTABLE_KERNELS = {"portable", is_usable, TILE_COLUMNS, LAYERS};
