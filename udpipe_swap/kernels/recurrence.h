/* The step-by-step part of an LSTM and of its gradient, in floats, for training.

   Rows are in torch's packed order: step t holds widths[t] sequences, longest first. */
#include "kernel.h"

typedef struct {
    int steps, units, backward;
    const int64_t *widths, *starts;
    ptrdiff_t gate_stride, state_stride;
    const float *weight; /* (units, 4 * units) forwards, its transpose for the gradient; in panels */
    float *gates;        /* the input's share of each gate; then their values; then their gradients */
    float *states;       /* the outputs, or their gradients */
    float *earlier_states, *earlier_cells; /* (rows, units) */
    float *state, *cell; /* (sequences, units): first, then last; or their gradients, in reverse */
} Recurrence;

typedef void (*Product)(const float *, ptrdiff_t, const float *, float *, ptrdiff_t, int, int, int);

#ifdef __GNUC__
#define VECTOR(lanes) __attribute__((vector_size(4 * (lanes)), aligned(4), may_alias))
#define PORTABLE_LANES 4
#else
#define VECTOR(lanes)
#define PORTABLE_LANES 1
#endif

/* The weights lie a panel of so many columns after another. */
#define PANEL 16

/* c += a b, in tiles of `height` rows by `span` vectors, and then what is left, narrower. */
#define PRODUCT_TILES(height, span, lanes) \
    for (; column + (span) * (lanes) <= columns; column += (span) * (lanes)) \
        for (int first = 0; first < rows; first += height) { \
            vector sums[height][span] = {0}; \
            const float *left[height]; \
            for (int r = 0; r < height; r++) left[r] = a + smaller(first + r, rows - 1) * a_stride; \
            const float *right[span]; \
            for (int v = 0, at = column; v < span; v++, at += lanes) \
                right[v] = b + (ptrdiff_t)(at - at % PANEL) * depth + at % PANEL; \
            for (ptrdiff_t k = 0; k < depth; k++) \
                for (int r = 0; r < height; r++) \
                    for (int v = 0; v < span; v++) \
                        sums[r][v] += left[r][k] * *(const vector *)(right[v] + k * PANEL); \
            for (int r = 0; r < height; r++) \
                if (first + r < rows) \
                    for (int v = 0; v < span; v++) \
                        ((vector *)(c + (first + r) * c_stride + column))[v] += sums[r][v]; \
        }

/* Lambert's continued fraction, as in instructions/layers.h. */
INLINE float quick_tanh(float x) {
    x = x > -4.97f ? x : -4.97f;
    x = x < 4.97f ? x : 4.97f;
    float square = x * x;
    return x * (135135.f + square * (17325.f + square * (378.f + square))) /
           (135135.f + square * (62370.f + square * (3150.f + square * 28.f)));
}

INLINE float quick_sigmoid(float x) { return 0.5f + 0.5f * quick_tanh(0.5f * x); }

INLINE void run_forwards(Product product, const Recurrence *run) {
    const int units = run->units;
    for (int done = 0; done < run->steps; done++) {
        int step = run->backward ? run->steps - 1 - done : done, width = (int)run->widths[step];
        ptrdiff_t start = run->starts[step];
        float *gates = run->gates + start * run->gate_stride;
        if (run->earlier_states) {
            memcpy(run->earlier_states + start * units, run->state, sizeof(float) * width * units);
            memcpy(run->earlier_cells + start * units, run->cell, sizeof(float) * width * units);
        }
        product(run->state, units, run->weight, gates, run->gate_stride, width, units, 4 * units);
        for (ptrdiff_t row = 0; row < width; row++, gates += run->gate_stride) {
            float *state = run->state + row * units, *cell = run->cell + row * units;
            for (int n = 0; n < 2 * units; n++) gates[n] = quick_sigmoid(gates[n]);
            for (int n = 2 * units; n < 3 * units; n++) gates[n] = quick_tanh(gates[n]);
            for (int n = 3 * units; n < 4 * units; n++) gates[n] = quick_sigmoid(gates[n]);
            for (int n = 0; n < units; n++)
                cell[n] = gates[units + n] * cell[n] + gates[n] * gates[2 * units + n];
            for (int n = 0; n < units; n++) state[n] = gates[3 * units + n] * quick_tanh(cell[n]);
            memcpy(run->states + (start + row) * run->state_stride, state, sizeof(float) * units);
        }
    }
}

INLINE void step_back(int units, float *__restrict input, float *__restrict forget,
                      float *__restrict candidate, float *__restrict output, const float *__restrict before,
                      const float *__restrict from_above, float *__restrict state, float *__restrict cell) {
    for (int n = 0; n < units; n++) {
        float i = input[n], f = forget[n], g = candidate[n], o = output[n];
        float squashed = quick_tanh(f * before[n] + i * g), by_state = from_above[n] + state[n];
        float by_cell = cell[n] + by_state * o * (1 - squashed * squashed);
        input[n] = by_cell * g * i * (1 - i);
        forget[n] = by_cell * before[n] * f * (1 - f);
        candidate[n] = by_cell * i * (1 - g * g);
        output[n] = by_state * squashed * o * (1 - o);
        cell[n] = by_cell * f;
        state[n] = 0;
    }
}

INLINE void run_gradient(Product product, const Recurrence *run) {
    const int units = run->units;
    for (int done = 0; done < run->steps; done++) {
        int step = run->backward ? done : run->steps - 1 - done, width = (int)run->widths[step];
        ptrdiff_t start = run->starts[step];
        for (ptrdiff_t row = 0; row < width; row++) {
            float *gates = run->gates + (start + row) * run->gate_stride;
            step_back(units, gates, gates + units, gates + 2 * units, gates + 3 * units,
                      run->earlier_cells + (start + row) * units,
                      run->states + (start + row) * run->state_stride, run->state + row * units,
                      run->cell + row * units);
        }
        product(run->gates + start * run->gate_stride, run->gate_stride, run->weight, run->state,
                units, width, 4 * units, units);
    }
}

#define DEFINE_RECURRENCE(name, target, lanes, span) \
    target static void product_##name(const float *a, ptrdiff_t a_stride, const float *b, float *c, \
                                      ptrdiff_t c_stride, int rows, int depth, int columns) { \
        typedef float vector VECTOR(lanes); \
        int column = 0; \
        PRODUCT_TILES(6, span, lanes) \
        PRODUCT_TILES(6, 2, lanes) \
        PRODUCT_TILES(6, 1, lanes) \
    } \
    target static void recur_##name(const Recurrence *run, int gradient) { \
        if (gradient) run_gradient(product_##name, run); \
        else run_forwards(product_##name, run); \
    }

DEFINE_RECURRENCE(portable, , PORTABLE_LANES, 2)
#if defined(IS_X86) && defined(__GNUC__)
DEFINE_RECURRENCE(avx2, TARGET("avx2,fma"), 8, 2)
DEFINE_RECURRENCE(avx512, TARGET("avx512f"), 16, 4)
#endif

/* `widest` limits the instruction set: 0 portable, 1 AVX2, 2 AVX-512. Units come in sixteens. */
static void recur(const Recurrence *run, int gradient, int widest) {
#if defined(IS_X86) && defined(__GNUC__)
    if (widest >= 2 && __builtin_cpu_supports("avx512f"))
        recur_avx512(run, gradient);
    else if (widest >= 1 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        recur_avx2(run, gradient);
    else
#endif
    recur_portable(run, gradient);
}
