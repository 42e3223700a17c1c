/* The parts of a BERT layer that are not in 8 bits, and their gradients. Widths come in panels. */
#include "floats.h"

typedef struct {
    Matrix left, right, sums;
    int rows, depth, columns;
} Factors;

INLINE void run_product(Product product, const Factors *job) {
    /* A shallow product waits for its sums, which come quickest row by row. */
    const int height = job->depth <= 32 ? 8 : job->rows;
    Matrix left = job->left, sums = job->sums;
    for (int first = 0; first < job->rows; first += height) {
        left.values = job->left.values + first * left.stride, sums.values = job->sums.values + first * sums.stride;
        product(left, job->right, sums, smaller(height, job->rows - first), job->depth, job->columns);
    }
}

DISPATCHED(multiply, Factors, run_product)

/* With `slopes`, those at `values` are written there. */
typedef struct {
    float *values, *slopes;
    ptrdiff_t count;
} Gelu;

INLINE float gelu_gate(float x) { return quick_sigmoid(x * (1.5957691f + 0.0713548f * x * x)); }

INLINE void run_gelu(Product product, const Gelu *job) {
    float *__restrict values = job->values, *__restrict slopes = job->slopes;
    const ptrdiff_t count = job->count;
    if (!slopes)
        for (ptrdiff_t n = 0; n < count; n++) values[n] *= gelu_gate(values[n]);
    else
        for (ptrdiff_t n = 0; n < count; n++) {
            const float x = values[n], gate = gelu_gate(x), is_bent = fabsf(x) < 4 ? 1.f : 0.f;
            slopes[n] = gate + is_bent * x * gate * (1 - gate) * (1.5957691f + 0.2140644f * x * x);
            values[n] = x * gate;
        }
}

DISPATCHED(apply_gelu, Gelu, run_gelu)

/* Forwards, `values` are standardised in place. Backwards, `others` go from the outputs' gradient to theirs. */
typedef struct {
    float *values, *others, *scales;
    const float *gains, *biases;
    int rows, width;
    float epsilon;
} Norm;

INLINE void run_norm(Product product, const Norm *job) {
    const int width = job->width;
    const float *__restrict gains = job->gains, *__restrict biases = job->biases;
    for (ptrdiff_t row = 0; row < job->rows; row++) {
        float *__restrict x = job->values + row * width, *__restrict y = job->others + row * width;
        if (biases) {
            SUM_OF(sum, width, x[n])
            const float mean = sum / width;
            SUM_OF(squares, width, (x[n] - mean) * (x[n] - mean))
            const float scale = job->scales[row] = 1 / sqrtf(squares / width + job->epsilon);
            for (int n = 0; n < width; n++) y[n] = (x[n] = (x[n] - mean) * scale) * gains[n] + biases[n];
        } else {
            SUM_OF(sum, width, y[n] * gains[n])
            SUM_OF(along, width, y[n] * gains[n] * x[n])
            const float scale = job->scales[row], mean = sum / width, slope = along / width;
            for (int n = 0; n < width; n++) y[n] = (y[n] * gains[n] - mean - x[n] * slope) * scale;
        }
    }
}

DISPATCHED(apply_norm, Norm, run_norm)

/* One sequence. `mixed` is added to; or, with `by_queries`, it is its own gradient, and those are.
   `room` has (head_width + 2 * length) rows of `length`, rounded up to panels. */
typedef struct {
    const float *queries, *keys, *values;
    float *mixed, *by_queries, *by_keys, *by_values, *room;
    int length, width, head_width;
} Attention;

/* Each row of `left` times each row of `right`. */
INLINE void all_pairs(Product product, const Attention *job, const float *left, const float *right,
                      float *pairs, int span) {
    const int length = job->length, depth = job->head_width;
    float *columns = job->room;
    memset(columns, 0, sizeof(float) * depth * span);
    memset(pairs, 0, sizeof(float) * length * span);
    for (ptrdiff_t row = 0; row < length; row++)
        for (int k = 0; k < depth; k++) columns[k * span + row] = right[row * job->width + k];
    product(left_factor(left, job->width), in_rows(columns, span), in_rows(pairs, span), length, depth, span);
}

INLINE void softmax(float *__restrict scores, int length, int span, float scale) {
    for (int n = length; n < span; n++) scores[n] = -1e30f;
    const float top = greatest(scores, span);
    for (int n = 0; n < span; n++) scores[n] = quick_exp((scores[n] - top) * scale);
    SUM_OF(total, span, scores[n])
    total = 1 / total;
    for (int n = 0; n < span; n++) scores[n] *= total;
}

INLINE void run_attention(Product product, const Attention *job) {
    const int length = job->length, width = job->width, depth = job->head_width;
    const int span = (length + PANEL - 1) / PANEL * PANEL;
    const float scale = 1 / sqrtf((float)depth);
    float *shares = job->room + depth * span, *by_shares = shares + length * span;
#define ADD_MIX(weights, from, to) \
    product(weights, in_rows(job->from + head, width), in_rows(job->to + head, width), length, length, depth)
    for (int head = 0; head < width; head += depth) {
        all_pairs(product, job, job->queries + head, job->keys + head, shares, span);
        for (int row = 0; row < length; row++) softmax(shares + row * span, length, span, scale);
        if (!job->by_queries) {
            ADD_MIX(left_factor(shares, span), values, mixed);
            continue;
        }
        ADD_MIX(transposed(shares, span), mixed, by_values);
        all_pairs(product, job, job->mixed + head, job->values + head, by_shares, span);
        for (int row = 0; row < length; row++) {
            float *__restrict own = shares + row * span, *__restrict by_own = by_shares + row * span;
            SUM_OF(mean, span, own[n] * by_own[n])
            for (int n = 0; n < span; n++) by_own[n] = (by_own[n] - mean) * own[n] * scale;
        }
        ADD_MIX(left_factor(by_shares, span), keys, by_queries);
        ADD_MIX(transposed(by_shares, span), queries, by_keys);
    }
}

DISPATCHED(apply_attention, Attention, run_attention)
