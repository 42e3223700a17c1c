/* Matrix products in 16-bit integers, which AVX2 multiplies twice as fast as floats.

   Each row of either factor has its own scale, so its result never depends on the other rows. */
#include <math.h>

#include "kernel.h"

/* A panel holds 16 rows: for each pair of inputs, the 16 rows' pairs as 32-bit words. */
#define PANEL 16
/* So many pairs of products of levels this large still fit a 32-bit sum. */
#define PAIRS_A_SUM 128
#define LEVELS 2895.f
#define PANELS_A_BLOCK 16

typedef struct {
    int32_t *words;
    float *steps;
    ptrdiff_t rows, pairs;
} Panels;

#ifdef HAS_X86_KERNELS
static int has_int16_products(void) { return __builtin_cpu_supports("avx2"); }

/* NaN and infinity make the step NaN, so that they show in the result. */
AVX2 INLINE float step_for(int32_t greatest_bits) {
    float greatest;
    memcpy(&greatest, &greatest_bits, 4);
    return greatest_bits >= 0x7F800000 ? NAN : greatest < 1e-30f ? 1e-30f : greatest / LEVELS;
}

/* Adding 1.5 * 2^23 rounds a float to the integer that is then its low bits. */
AVX2 INLINE uint32_t level(float value) {
    uint32_t bits;
    value += 12582912.f;
    memcpy(&bits, &value, 4);
    return bits & 0xFFFF;
}

/* `source` is [rows][inputs]. `line` is room for one row's pairs. */
AVX2 static void pack_rows(const float *source, ptrdiff_t inputs, Panels *to, int32_t *line) {
    for (ptrdiff_t row = 0; row < to->rows; row++, source += inputs) {
        int32_t greatest = 0, *words = to->words + row / PANEL * PANEL * to->pairs + row % PANEL;
        for (ptrdiff_t k = 0; k < inputs; k++) greatest = greater_size(greatest, source[k]);
        const float scale = 1 / (to->steps[row] = step_for(greatest));
        for (ptrdiff_t k = 0; k < inputs / 2; k++)
            line[k] = level(source[2 * k] * scale) | level(source[2 * k + 1] * scale) << 16;
        if (inputs % 2) line[inputs / 2] = level(source[inputs - 1] * scale);
        for (ptrdiff_t k = 0, pairs = to->pairs; k < pairs; k++) words[k * PANEL] = line[k];
    }
}

/* `source` is [inputs][rows]. `line` and `scales` are room for the rows, in whole panels. */
AVX2 static void pack_columns(const float *source, ptrdiff_t inputs, Panels *to, int32_t *line,
                              float *scales) {
    const ptrdiff_t rows = to->rows, pairs = to->pairs;
    for (ptrdiff_t k = 0; k < inputs; k++)
        for (ptrdiff_t row = 0; row < rows; row++)
            line[row] = greater_size(line[row], source[k * rows + row]);
    for (ptrdiff_t row = 0; row < rows; row++) scales[row] = 1 / (to->steps[row] = step_for(line[row]));
    for (ptrdiff_t k = 0; k < pairs; k++) {
        const int is_whole = 2 * k + 1 < inputs;
        const float *first = source + 2 * k * rows, *second = first + is_whole * rows;
        const uint32_t mask = is_whole ? 0xFFFFFFFF : 0xFFFF;
        for (ptrdiff_t row = 0; row < rows; row++)
            line[row] = (level(first[row] * scales[row]) | level(second[row] * scales[row]) << 16) & mask;
        for (ptrdiff_t row = 0; row < rows; row += PANEL)
            memcpy(to->words + row * pairs + k * PANEL, line + row, PANEL * 4);
    }
}

AVX2 INLINE void store(__m256i sums, float left_step, const float *right_steps, float *output, int adds) {
    __m256 values = _mm256_cvtepi32_ps(sums) * _mm256_set1_ps(left_step) * _mm256_loadu_ps(right_steps);
    if (adds) values += _mm256_loadu_ps(output);
    _mm256_storeu_ps(output, values);
}

#define EACH_ROW(step) step(0) step(1) step(2) step(3)
#define START(r) __m256i low##r = _mm256_setzero_si256(), high##r = low##r;
#define ADD(r) x = _mm256_set1_epi32(left[r]); \
    ADD_TO(low##r, _mm256_madd_epi16(x, low)); ADD_TO(high##r, _mm256_madd_epi16(x, high));
#define STORE(r) store(low##r, left_steps[r], right_steps, output + r * stride, adds); \
    store(high##r, left_steps[r], right_steps + 8, output + r * stride + 8, adds);

/* Four rows of the left factor times a panel of the right, written or added to `output`. */
AVX2 INLINE void add_tile(const int32_t *left, const int32_t *right, int pairs, const float *left_steps,
                          const float *right_steps, float *output, ptrdiff_t stride, int adds) {
    EACH_ROW(START)
#pragma GCC unroll 4
    for (int k = 0; k < pairs; k++, left += PANEL, right += PANEL) {
        __m256i x, low = _mm256_loadu_si256((const __m256i *)right);
        __m256i high = _mm256_loadu_si256((const __m256i *)right + 1);
        EACH_ROW(ADD)
    }
    EACH_ROW(STORE)
}

/* Columns `first` to `end` of left times right's transpose. `output` is padded to whole panels. */
AVX2 static void multiply(const Panels *left, const Panels *right, ptrdiff_t first, ptrdiff_t end,
                          float *output, ptrdiff_t stride) {
    const ptrdiff_t pairs = left->pairs, block = PANELS_A_BLOCK * PANEL;
    for (ptrdiff_t top = 0; top < left->rows; top += block)
        for (ptrdiff_t column = first; column < end; column += PANEL)
            for (ptrdiff_t k = 0; k < pairs; k += PAIRS_A_SUM)
                for (ptrdiff_t row = top; row < top + block && row < left->rows; row += 4)
                    add_tile(left->words + (row - row % PANEL) * pairs + k * PANEL + row % PANEL,
                             right->words + column * pairs + k * PANEL, smaller(PAIRS_A_SUM, pairs - k),
                             left->steps + row, right->steps + column, output + row * stride + column,
                             stride, k > 0);
}
#else
static int has_int16_products(void) { return 0; }
#define pack_rows(...)
#define pack_columns(...)
#define multiply(...)
#endif
