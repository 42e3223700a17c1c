/* The step-by-step part of an LSTM and of its gradient, in floats, for training.

   Rows are in torch's packed order: step t holds widths[t] sequences, longest first. */
#include "floats.h"

typedef struct {
    int steps, units, backward, gradient;
    const int64_t *widths, *starts;
    ptrdiff_t gate_stride, state_stride;
    const float *weight; /* (units, 4 * units) forwards, its transpose for the gradient; in panels */
    float *gates;        /* the input's share of each gate; then their values; then their gradients */
    float *states;       /* the outputs, or their gradients */
    float *earlier_states, *earlier_cells; /* (rows, units) */
    float *state, *cell; /* (sequences, units): first, then last; or their gradients, in reverse */
} Recurrence;

INLINE Matrix in_panels(const float *values, int depth) { return strided(values, PANEL, PANEL * depth); }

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
        product(left_factor(run->state, units), in_panels(run->weight, units),
                in_rows(gates, run->gate_stride), width, units, 4 * units);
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
        product(left_factor(run->gates + start * run->gate_stride, run->gate_stride),
                in_panels(run->weight, 4 * units), in_rows(run->state, units), width, 4 * units, units);
    }
}

INLINE void run_either(Product product, const Recurrence *run) {
    if (run->gradient) run_gradient(product, run);
    else run_forwards(product, run);
}

/* Units come in sixteens. */
DISPATCHED(recur, Recurrence, run_either)
