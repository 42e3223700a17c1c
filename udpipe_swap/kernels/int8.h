/* Dense and LSTM layers in 8-bit integers. Every instruction set gives the same bits.

   An activation in [-1, 1] is stored as the byte 128 + round(127 * value). That scale is fixed,
   or the row's own, so a row's result never depends on the rows beside it. */
#pragma once
#include "kernel.h"

#define TILE_ROWS 6
#define TILE_COLUMNS 64
#define GATE_UNITS (TILE_COLUMNS / 4)
#define ROW_GROUP 48
#define GROUP_INPUTS 16
#define DOT_SUMS 16

/* A layer reads two inputs side by side. `weight` is [block][input / 4][column in block][4]. */
typedef struct {
    const int8_t *weight;
    const int32_t *zero_point; /* -128 times the sum of each column's weights */
    const int16_t *offsets;    /* the same for each of AVX2's 16-bit sums */
    const float *scale, *bias;
    int columns, widths[2];
} Layer;

/* One direction over sequences sorted longest first. A tile's columns hold the input, forget,
   candidate and output gates of 16 units. `cells` is room for ROW_GROUP states.
   With `places`, a word's bias is its row of `biases`. */
typedef struct {
    const uint8_t *input, *zero_state;
    const int32_t *starts, *lengths;
    int count, backward, output_width;
    uint8_t *output;
    float *cells;
    const float *biases;
    const int32_t *places;
} Sequences;

/* What a file in instructions/ provides. The functions are described in layers.h. */
typedef struct {
    const char *name;
    int (*is_usable)(void);
    int block_columns;
    void (*round_rows)(const float *, const float *, const float *, int, int, uint8_t *, float *);
    void (*dense)(const Layer *, const uint8_t *const[2], const float *, int, float *, uint8_t *);
    void (*best)(const Layer *, const uint8_t *, int, int32_t *);
    void (*lstm)(const Layer *, const Sequences *);
    void (*dots)(const float *, const float *, ptrdiff_t, int, int, float *);
    void (*convolve)(const Layer *, const uint8_t *, int, int, uint8_t *);
    void (*pool)(const int8_t *, const float *, const int32_t *, int, int, float, uint8_t *);
    void (*rectified_sum)(const float *const *, int, int, float *);
    int (*greatest)(const float *, int);
} Kernels;

extern const Kernels PORTABLE_KERNELS, AVX2_KERNELS, AVX512_KERNELS, NEON_KERNELS, NEON_DOT_KERNELS;

/* The quickest last, and then NULL. */
static const Kernels *const KERNELS[] = {
    &PORTABLE_KERNELS,
#if defined(IS_X86)
    &AVX2_KERNELS, &AVX512_KERNELS,
#elif defined(IS_ARM)
    &NEON_KERNELS, &NEON_DOT_KERNELS,
#endif
    NULL,
};

/* A tile is the sums of TILE_COLUMNS columns for up to TILE_ROWS rows of each input. */
typedef const uint8_t *Rows[2][TILE_ROWS];
typedef int32_t Sums[TILE_ROWS][TILE_COLUMNS];

INLINE const int8_t *weights_from(const Layer *layer, int column) {
    return layer->weight + (size_t)column * (layer->widths[0] + layer->widths[1]);
}

INLINE int32_t four_bytes(const uint8_t *bytes) {
    int32_t value;
    memcpy(&value, bytes, 4);
    return value;
}
