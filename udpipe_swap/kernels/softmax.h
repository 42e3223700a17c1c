/* The cross-entropy of wide rows of scores, and its gradient, each in one pass. */
#include "floats.h"

/* Forwards it writes each row's log of the sum of exponentials, and its mean. With `gradient` it
   reads the first, and writes the row's softmax times `weights`, less `floors`. */
typedef struct {
    const float *scores, *weights, *floors;
    float *totals, *means, *gradient;
    int rows, width;
} Softmax;

INLINE void run_softmax(Product product, const Softmax *job) {
    const int width = job->width, whole = width / PANEL * PANEL;
    for (ptrdiff_t row = 0; row < job->rows; row++) {
        const float *__restrict scores = job->scores + row * width;
        if (job->gradient) {
            float *__restrict gradient = job->gradient + row * width;
            const float total = job->totals[row], weight = job->weights[row], floor = job->floors[row];
            for (int n = 0; n < width; n++) gradient[n] = weight * quick_exp(scores[n] - total) - floor;
            continue;
        }
        const float top = greatest(scores, width);
        SUM_OF(total, whole, quick_exp(scores[n] - top))
        SUM_OF(sum, whole, scores[n])
        for (int n = whole; n < width; n++) total += quick_exp(scores[n] - top), sum += scores[n];
        job->totals[row] = top + logf(total), job->means[row] = sum / width;
    }
}

DISPATCHED(apply_softmax, Softmax, run_softmax)
