/* Prints a checksum of every layer's outputs, for each instruction set that this CPU has. */
#include "int8.h"
#include <stdio.h>

enum { COLUMNS = 128, FIRST = 48, SECOND = 32, INPUTS = FIRST + SECOND, ROWS = 53 };
static int8_t plain[COLUMNS][INPUTS], weight[COLUMNS * INPUTS];
static int32_t zero_point[COLUMNS];
static float scale[COLUMNS], bias[COLUMNS], floats[ROWS * COLUMNS], cells[ROW_GROUP * SECOND], sizes[ROWS];
static uint8_t first[ROWS * FIRST], second[ROWS * SECOND], bytes[ROWS * COLUMNS], zero_state[SECOND];
static uint32_t seed = 1, sum;

static int random_byte(void) { return (seed = seed * 1664525u + 1013904223u) >> 24; }

static void add_up(const void *memory, size_t size) {
    for (size_t n = 0; n < size; n++) sum = sum * 31 + ((const uint8_t *)memory)[n];
}

int main(void) {
    /* As `Dense` rounds them, any eight weights give a sum that fits 16 bits. */
    for (int c = 0; c < COLUMNS; c++) {
        for (int k = 0; k < INPUTS; k++) zero_point[c] -= 128 * (plain[c][k] = random_byte() % 65 - 32);
        scale[c] = (float)(1 + random_byte()) / 1e6f;
        bias[c] = (float)(random_byte() - 128) / 256;
    }
    for (int n = 0; n < ROWS * FIRST; n++) first[n] = 1 + random_byte() % 255;
    for (int n = 0; n < ROWS * SECOND; n++) second[n] = 1 + random_byte() % 255;
    memset(zero_state, 128, SECOND);
    const Layer layer = {weight, zero_point, NULL, scale, bias, COLUMNS, {FIRST, SECOND}};
    const uint8_t *const inputs[2] = {first, second};
    const int32_t starts[] = {0, 30, 50}, lengths[] = {30, 20, 3};

    for (const Kernels *const *each = KERNELS; *each; each++) {
        const Kernels *kernels = *each;
        const int block = kernels->block_columns;
        /* AVX2 needs the offsets that `Dense` works out, and test_layers.py covers it. */
        if (!kernels->is_usable() || !strcmp(kernels->name, "avx2")) continue;
        for (int c = 0; c < COLUMNS; c++)
            for (int k = 0; k < INPUTS; k++)
                weight[c / block * block * INPUTS + (k / 4 * block + c % block) * 4 + k % 4] = plain[c][k];
        sum = 0;
        kernels->dense(&layer, inputs, NULL, ROWS, floats, NULL);
        add_up(floats, sizeof floats);
        kernels->dense(&layer, inputs, NULL, ROWS, NULL, bytes);
        add_up(bytes, sizeof bytes);
        kernels->dots(floats, floats + 5, COLUMNS, 48, ROWS, sizes);
        add_up(sizes, sizeof sizes);
        sum += kernels->greatest(floats, 301);
        int32_t chosen[ROWS];
        kernels->best(&(Layer){weight, zero_point, NULL, scale, bias, COLUMNS, {INPUTS, 0}}, bytes, 9, chosen);
        add_up(chosen, 9 * sizeof *chosen);
        kernels->rectified_sum((const float *[]){floats, floats + 7, floats + 90}, 3, 48, sizes);
        add_up(sizes, sizeof sizes);
        kernels->pool(plain[0], scale, starts, 3, INPUTS, 0.01f, bytes);
        kernels->convolve(&layer, first, 16, 8, bytes + INPUTS);
        add_up(bytes, sizeof bytes);
        kernels->round_rows(floats, bias, scale, ROWS, COLUMNS, bytes, sizes);
        add_up(bytes, sizeof bytes);
        for (int backward = 0; backward < 2; backward++) {
            kernels->lstm(&layer, &(Sequences){first, zero_state, starts, lengths, 3, backward, SECOND, bytes, cells});
            add_up(bytes, ROWS * SECOND);
        }
        printf("%s %08x\n", kernels->name, (unsigned)sum);
    }
    return 0;
}
