/* Products and smooth functions in floats, as quickly as the CPU can. Their last bits depend on it. */
#pragma once
#include <math.h>

#include "kernel.h"

#ifdef __GNUC__
#define VECTOR(lanes) __attribute__((vector_size(4 * (lanes)), aligned(4), may_alias))
#define PORTABLE_LANES 4
#else
#define VECTOR(lanes)
#define PORTABLE_LANES 1
#endif

/* Columns come in panels of so many. */
#define PANEL 16

/* Rows are `stride` apart. Columns are `step` apart in a product's left factor, and panels in its right. */
typedef struct {
    float *values;
    ptrdiff_t stride, step;
} Matrix;

INLINE Matrix strided(const float *values, ptrdiff_t stride, ptrdiff_t step) {
    return (Matrix){(float *)values, stride, step};
}
INLINE Matrix left_factor(const float *values, ptrdiff_t stride) { return strided(values, stride, 1); }
INLINE Matrix transposed(const float *values, ptrdiff_t stride) { return strided(values, 1, stride); }
INLINE Matrix in_rows(const float *values, ptrdiff_t stride) { return strided(values, stride, PANEL); }

/* c += a b */
typedef void (*Product)(Matrix a, Matrix b, Matrix c, int rows, int depth, int columns);

/* Tiles of `height` rows by `span` vectors, as far as they fit. */
#define PRODUCT_TILES(height, span, lanes) \
    for (; column + (span) * (lanes) <= columns; column += (span) * (lanes)) \
        for (int first = 0; first < rows; first += height) { \
            vector sums[height][span] = {0}; \
            const float *left[height], *right[span]; \
            for (int r = 0; r < height; r++) left[r] = a.values + smaller(first + r, rows - 1) * a.stride; \
            for (int v = 0, at = column; v < span; v++, at += lanes) \
                right[v] = b.values + at / PANEL * b.step + at % PANEL; \
            for (ptrdiff_t k = 0; k < depth; k++) \
                for (int r = 0; r < height; r++) \
                    for (int v = 0; v < span; v++) \
                        sums[r][v] += left[r][k * a.step] * *(const vector *)(right[v] + k * b.stride); \
            for (int r = 0; r < height; r++) \
                if (first + r < rows) \
                    for (int v = 0; v < span; v++) \
                        ((vector *)(c.values + (first + r) * c.stride + column))[v] += sums[r][v]; \
        }

#define DEFINE_PRODUCT(name, target, lanes, height, span) \
    target static void name(Matrix a, Matrix b, Matrix c, int rows, int depth, int columns) { \
        typedef float vector VECTOR(lanes); \
        int column = 0; \
        if (columns != 4 * (lanes)) PRODUCT_TILES(height, span, lanes) \
        PRODUCT_TILES(height, 2, lanes) \
        PRODUCT_TILES(8, 1, lanes) \
    }

/* DISPATCHED defines `name(job, widest)`, which runs `body(product, job)` as compiled for this CPU.
   `widest` limits the instruction set: 0 portable, 1 AVX2, 2 AVX-512. */
DEFINE_PRODUCT(portable_product, , PORTABLE_LANES, 6, 2)
#if defined(IS_X86) && defined(__GNUC__)
DEFINE_PRODUCT(avx2_product, TARGET("avx2,fma"), 8, 6, 2)
DEFINE_PRODUCT(avx512_product, TARGET("avx512f"), 16, 8, 3)
#define DISPATCHED(name, Job, body) \
    TARGET("avx2,fma") static void avx2_##name(const Job *job) { body(avx2_product, job); } \
    TARGET("avx512f") static void avx512_##name(const Job *job) { body(avx512_product, job); } \
    static void name(const Job *job, int widest) { \
        if (widest >= 2 && __builtin_cpu_supports("avx512f")) avx512_##name(job); \
        else if (widest >= 1 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) avx2_##name(job); \
        else body(portable_product, job); \
    }
#else
#define DISPATCHED(name, Job, body) \
    static void name(const Job *job, int widest) { body(portable_product, job); }
#endif

/* Lambert's continued fraction, as in instructions/layers.h. */
INLINE float quick_tanh(float x) {
    x = x > -4.97f ? x : -4.97f;
    x = x < 4.97f ? x : 4.97f;
    float square = x * x;
    return x * (135135.f + square * (17325.f + square * (378.f + square))) /
           (135135.f + square * (62370.f + square * (3150.f + square * 28.f)));
}

INLINE float quick_sigmoid(float x) { return 0.5f + 0.5f * quick_tanh(0.5f * x); }

/* For x <= 0: a whole power of two, times a series. It stays far above the slow subnormal floats. */
INLINE float quick_exp(float x) {
    /* The greater of x and -25, with no branch to keep GCC from vectorising. */
    x = (x + 25.f + fabsf(x + 25.f) - 50.f) * (0.5f * 1.442695f);
    const int32_t whole = (int32_t)(x - 0.5f);
    const union { int32_t bits; float value; } power = {(whole + 127) << 23};
    const float rest = (x - (float)whole) * 0.6931472f;
    return power.value * (1 + rest * (1 + rest * (0.5f + rest * (1.f / 6 + rest * (1.f / 24)))));
}

/* Adds up `term` for n below `count`, a multiple of PANEL, in an order that vectorises. */
#define SUM_OF(total, count, term) \
    float total = 0; \
    { \
        float parts[PANEL] = {0}; \
        for (int panel = 0; panel < (count); panel += PANEL) \
            ROLLED for (int lane = 0; lane < PANEL; lane++) { \
                const int n = panel + lane; \
                parts[lane] += (term); \
            } \
        for (int lane = 0; lane < 4; lane++) \
            total += (parts[lane] + parts[lane + 4]) + (parts[lane + 8] + parts[lane + 12]); \
    }

INLINE float greatest(const float *values, int count) {
    float tops[PANEL], top = values[0];
    int n = 0;
    for (int lane = 0; lane < PANEL; lane++) tops[lane] = top;
    for (; n + PANEL <= count; n += PANEL)
        ROLLED for (int lane = 0; lane < PANEL; lane++)
            tops[lane] = values[n + lane] > tops[lane] ? values[n + lane] : tops[lane];
    for (; n < count; n++) top = values[n] > top ? values[n] : top;
    for (int lane = 0; lane < PANEL; lane++) top = tops[lane] > top ? tops[lane] : top;
    return top;
}
