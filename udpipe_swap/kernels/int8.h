/* Dense and LSTM layers in 8-bit integers, for three instruction sets that give the same bits.

   An activation in [-1, 1] is stored as the byte 128 + round(127 * value). That scale is fixed,
   or the row's own, so a row's result never depends on the rows beside it. */
#include "kernel.h"

#define TILE_ROWS 6
#define TILE_COLUMNS 64
#define GATE_UNITS (TILE_COLUMNS / 4)
#define ROW_GROUP 48
#define GROUP_INPUTS 16

/* A layer reads two inputs side by side. `weight` is [column block][input / 4][64][4], with blocks
   of 8 columns in place of 64 for AVX2. */
typedef struct {
    const int8_t *weight;
    const int32_t *zero_point; /* -128 times the sum of each column's weights */
    const int16_t *offsets;    /* the same for each of AVX2's 16-bit sums */
    const float *scale, *bias;
    int columns, widths[2];
} Layer;

typedef const uint8_t *Rows[2][TILE_ROWS];
typedef int32_t Sums[TILE_ROWS][TILE_COLUMNS];
typedef void (*Tile)(const Layer *, int, Rows, Sums);

INLINE const int8_t *block_weights(const Layer *layer, int column) {
    return layer->weight + (size_t)column * (layer->widths[0] + layer->widths[1]);
}

INLINE int32_t four_bytes(const uint8_t *bytes) {
    int32_t value;
    memcpy(&value, bytes, 4);
    return value;
}

static void tile_portable(const Layer *layer, int column, Rows rows, Sums sums) {
    for (int row = 0; row < TILE_ROWS; row++) {
        const int8_t *w = block_weights(layer, column);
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

#ifdef HAS_X86_KERNELS
#define VNNI __attribute__((target("avx512f,avx512bw,avx512vl,avx512vnni")))

/* Four multiplications are added in 16 bits before they are widened. Such a sum may wrap around,
   but with its `offsets` it is right again, since `Dense` keeps the weights small enough. */
AVX2 static void tile_avx2(const Layer *layer, int column, Rows rows, Sums sums) {
    const __m256i ones = _mm256_set1_epi16(1);
    const size_t groups = (layer->widths[0] + layer->widths[1]) / GROUP_INPUTS;
    for (int n = 0; n < TILE_COLUMNS / 8; n++) {
        const __m256i *w = (const __m256i *)block_weights(layer, column) + n * 4 * groups;
        const __m256i *offsets = (const __m256i *)layer->offsets + (column / 8 + n) * groups;
        __m256i totals[TILE_ROWS] = {{0}};
        for (int side = 0; side < 2; side++)
            for (ptrdiff_t k = 0, width = layer->widths[side]; k < width; k += GROUP_INPUTS) {
                const __m256i weights[4] = {w[0], w[1], w[2], w[3]}, offset = *offsets++;
                w += 4;
#pragma GCC unroll 6
                for (int r = 0; r < TILE_ROWS; r++) {
                    __m256i part = offset;
#pragma GCC unroll 4
                    for (int quad = 0; quad < 4; quad++) {
                        __m256i x = _mm256_set1_epi32(four_bytes(rows[side][r] + k + 4 * quad));
                        part = _mm256_add_epi16(part, _mm256_maddubs_epi16(x, weights[quad]));
                    }
                    ADD_TO(totals[r], _mm256_madd_epi16(part, ones));
                }
            }
#pragma GCC unroll 6
        for (int r = 0; r < TILE_ROWS; r++) _mm256_storeu_si256((__m256i *)sums[r] + n, totals[r]);
    }
}

/* As assembly, because GCC copies every accumulator around the intrinsic. */
#define DOT(total, x, w) __asm__("vpdpbusd %2, %1, %0" : "+v"(total) : "v"(x), "v"(w))
#define EACH_ROW(step) step(0) step(1) step(2) step(3) step(4) step(5)
#define START(r) __m512i a##r = w0, b##r = w1, c##r = w2, d##r = w3;
#define POINT(r) const uint8_t *x##r = rows[side][r];
#define ADD(r) x = _mm512_set1_epi32(four_bytes(x##r + k)); \
    DOT(a##r, x, w0); DOT(b##r, x, w1); DOT(c##r, x, w2); DOT(d##r, x, w3);
#define STORE(r) _mm512_storeu_si512(sums[r], a##r); _mm512_storeu_si512(sums[r] + 16, b##r); \
    _mm512_storeu_si512(sums[r] + 32, c##r); _mm512_storeu_si512(sums[r] + 48, d##r);
#define LOAD(from) w0 = _mm512_loadu_si512(from), w1 = _mm512_loadu_si512((from) + 1), \
    w2 = _mm512_loadu_si512((from) + 2), w3 = _mm512_loadu_si512((from) + 3)

VNNI static void tile_vnni(const Layer *layer, int column, Rows rows, Sums sums) {
    const __m512i *w = (const __m512i *)block_weights(layer, column);
    __m512i x, LOAD((const __m512i *)(layer->zero_point + column));
    EACH_ROW(START)
    for (int side = 0; side < 2; side++) {
        EACH_ROW(POINT)
        for (ptrdiff_t k = 0, width = layer->widths[side]; k < width; k += 4, w += 4) {
            LOAD(w);
            EACH_ROW(ADD)
        }
    }
    EACH_ROW(STORE)
}
#endif

INLINE uint8_t to_byte(float value) { return (uint8_t)(int32_t)(value * 127.f + 128.5f); }

/* Rows of any size as bytes: each is (value - centre) * gain, over its own greatest, `sizes[r]`. */
INLINE void round_rows(const float *restrict values, const float *restrict centres,
                       const float *restrict gains, int count, int width, uint8_t *restrict bytes,
                       float *restrict sizes) {
    for (int row = 0; row < count; row++, values += width, bytes += width) {
        int32_t greatest = 1 << 24; /* The bits of a tiny float. */
        for (int n = 0; n < width; n++)
            greatest = greater_size(greatest, (values[n] - centres[n]) * gains[n]);
        memcpy(sizes + row, &greatest, 4);
        const float scale = 1 / sizes[row];
        for (int n = 0; n < width; n++) bytes[n] = to_byte((values[n] - centres[n]) * gains[n] * scale);
    }
}

/* Row r reads inputs[0][r] and inputs[1][r], times sizes[r] if there are sizes.
   Writes floats, or else the bytes of their tanh. */
INLINE void dense(Tile tile, const Layer *layer, const uint8_t *const inputs[2], const float *sizes,
                  int count, float *floats, uint8_t *bytes) {
    Rows rows;
    Sums sums;
    for (int group = 0; group < count; group += ROW_GROUP)
        for (int column = 0; column < layer->columns; column += TILE_COLUMNS) {
            const float *scale = layer->scale + column, *bias = layer->bias + column;
            int columns = smaller(TILE_COLUMNS, layer->columns - column);
            for (int first = group; first < smaller(count, group + ROW_GROUP); first += TILE_ROWS) {
                for (int side = 0; side < 2; side++)
                    for (int r = 0; r < TILE_ROWS; r++)
                        rows[side][r] =
                            inputs[side] + (size_t)smaller(first + r, count - 1) * layer->widths[side];
                tile(layer, column, rows, sums);
                for (int r = 0; r < smaller(TILE_ROWS, count - first); r++) {
                    size_t at = (size_t)(first + r) * layer->columns + column;
                    const float size = sizes ? sizes[first + r] : 1;
                    if (floats)
                        for (int n = 0; n < columns; n++)
                            floats[at + n] = sums[r][n] * scale[n] * size + bias[n];
                    else
                        for (int n = 0; n < columns; n++)
                            bytes[at + n] = to_byte(quick_tanh(sums[r][n] * scale[n] + bias[n]));
                }
            }
        }
}

/* One direction over sequences sorted longest first. A column block holds the input, forget,
   candidate and output gates of 16 units. `cells` is room for ROW_GROUP states. */
typedef struct {
    const uint8_t *input, *zero_state;
    const int32_t *starts, *lengths;
    int count, backward, output_width;
    uint8_t *output;
    float *cells;
} Sequences;

INLINE void update_cells(const int32_t *sums, const float *scale, const float *bias, float *cells,
                         uint8_t *output) {
    float gates[TILE_COLUMNS];
    int32_t states[GATE_UNITS];
    /* A sigmoid is (1 + tanh(x / 2)) / 2; the halving of x is folded into scale and bias. */
    for (int n = 0; n < TILE_COLUMNS; n++) gates[n] = quick_tanh(sums[n] * scale[n] + bias[n]);
#pragma GCC unroll 1
    for (int n = 0; n < GATE_UNITS; n++) {
        float cell = 0.5f * ((1.f + gates[GATE_UNITS + n]) * cells[n] +
                             (1.f + gates[n]) * gates[2 * GATE_UNITS + n]);
        cells[n] = cell;
        states[n] = to_byte(0.5f * (1.f + gates[3 * GATE_UNITS + n]) * quick_tanh(cell));
    }
#pragma GCC unroll 1
    for (int n = 0; n < GATE_UNITS; n++) output[n] = (uint8_t)states[n];
}

INLINE void lstm(Tile tile, const Layer *layer, const Sequences *batch) {
    const int units = layer->widths[1];
    const ptrdiff_t stride = batch->output_width, back = batch->backward ? stride : -stride;
    Rows rows[ROW_GROUP / TILE_ROWS];
    uint8_t *outputs[ROW_GROUP];
    Sums sums;
    for (int group = 0; group < batch->count; group += ROW_GROUP) {
        const int32_t *starts = batch->starts + group, *lengths = batch->lengths + group;
        int active = smaller(ROW_GROUP, batch->count - group);
        memset(batch->cells, 0, sizeof(float) * ROW_GROUP * units);
        for (int step = 0; step < lengths[0]; step++) {
            while (lengths[active - 1] <= step) active--;
            for (int r = 0; r < (active + TILE_ROWS - 1) / TILE_ROWS * TILE_ROWS; r++) {
                int s = smaller(r, active - 1);
                ptrdiff_t word = starts[s] + (batch->backward ? lengths[s] - 1 - step : step);
                outputs[r] = batch->output + word * stride;
                rows[r / TILE_ROWS][0][r % TILE_ROWS] = batch->input + word * layer->widths[0];
                rows[r / TILE_ROWS][1][r % TILE_ROWS] = step ? outputs[r] + back : batch->zero_state;
            }
            for (int column = 0; column < layer->columns; column += TILE_COLUMNS)
                for (int first = 0; first < active; first += TILE_ROWS) {
                    tile(layer, column, rows[first / TILE_ROWS], sums);
                    for (int r = first; r < smaller(active, first + TILE_ROWS); r++)
                        update_cells(sums[r - first], layer->scale + column, layer->bias + column,
                                     batch->cells + r * units + column / 4, outputs[r] + column / 4);
                }
        }
    }
}

typedef struct {
    void (*round_rows)(const float *, const float *, const float *, int, int, uint8_t *, float *);
    void (*dense)(const Layer *, const uint8_t *const[2], const float *, int, float *, uint8_t *);
    void (*lstm)(const Layer *, const Sequences *);
} Kernels;

#define DEFINE_KERNELS(name, target) \
    target static void round_##name(const float *values, const float *centres, const float *gains, \
                                    int count, int width, uint8_t *bytes, float *sizes) { \
        round_rows(values, centres, gains, count, width, bytes, sizes); \
    } \
    target static void dense_##name(const Layer *layer, const uint8_t *const inputs[2], \
                                    const float *sizes, int count, float *floats, uint8_t *bytes) { \
        dense(tile_##name, layer, inputs, sizes, count, floats, bytes); \
    } \
    target static void lstm_##name(const Layer *layer, const Sequences *batch) { \
        lstm(tile_##name, layer, batch); \
    }

DEFINE_KERNELS(portable, )
#ifdef HAS_X86_KERNELS
DEFINE_KERNELS(avx2, AVX2)
DEFINE_KERNELS(vnni, VNNI)
#endif

static const Kernels KERNELS[] = {
    {round_portable, dense_portable, lstm_portable},
#ifdef HAS_X86_KERNELS
    {round_avx2, dense_avx2, lstm_avx2},
    {round_vnni, dense_vnni, lstm_vnni},
#endif
};

/* How many of KERNELS this CPU can run. */
static int usable_kernels(void) {
#ifdef HAS_X86_KERNELS
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl"))
        return 3;
    if (__builtin_cpu_supports("avx2")) return 2;
#endif
    return 1;
}
