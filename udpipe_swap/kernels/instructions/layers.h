/* The layers, for the instruction set whose file includes this one.

   That file defines KERNEL (its functions' target), `tile`, and Floats: a vector of LANES with
   splat, load, load_sums, store, store_bytes, add, multiply, divide and clamp. Each of these is
   exact or rounds as IEEE 754 says, and they are used in one order, so the bits are the same. */

/* Lambert's continued fraction: within 1e-4, and NaN gives -1. */
KERNEL INLINE Floats quick_tanh(Floats x) {
    x = clamp(x, splat(-4.97f), splat(4.97f));
    const Floats square = multiply(x, x);
    Floats above = add(splat(378.f), square);
    Floats below = add(splat(3150.f), multiply(square, splat(28.f)));
    above = add(splat(135135.f), multiply(square, add(splat(17325.f), multiply(square, above))));
    below = add(splat(135135.f), multiply(square, add(splat(62370.f), multiply(square, below))));
    return divide(multiply(x, above), below);
}

KERNEL INLINE void store_activations(uint8_t *bytes, Floats values) {
    store_bytes(bytes, add(multiply(values, splat(127.f)), splat(128.5f)));
}

/* Rows of any size as bytes: each is (value - centre) * gain, over its own greatest, `sizes[r]`. */
KERNEL static void round_rows(const float *__restrict values, const float *__restrict centres,
                              const float *__restrict gains, int count, int width,
                              uint8_t *__restrict bytes, float *__restrict sizes) {
    for (int row = 0; row < count; row++, values += width, bytes += width) {
        /* Absolute values as integers, which vectorise. It starts as the bits of a tiny float. */
        int32_t greatest = 1 << 24, size;
        for (int n = 0; n < width; n++) {
            const float value = (values[n] - centres[n]) * gains[n];
            memcpy(&size, &value, 4);
            greatest = (size & 0x7FFFFFFF) > greatest ? size & 0x7FFFFFFF : greatest;
        }
        memcpy(sizes + row, &greatest, 4);
        const float scale = 1 / sizes[row];
        for (int n = 0; n < width; n++)
            bytes[n] = (uint8_t)(int32_t)((values[n] - centres[n]) * gains[n] * scale * 127.f + 128.5f);
    }
}

KERNEL INLINE Floats outputs_of(const Layer *layer, int column, const int32_t *sums) {
    return add(multiply(load_sums(sums), load(layer->scale + column)), load(layer->bias + column));
}

KERNEL INLINE void write_scores(const Layer *layer, int column, const int32_t *sums, float size,
                                float *scores) {
    const float *scale = layer->scale + column, *bias = layer->bias + column;
    for (int n = 0; n < TILE_COLUMNS; n += LANES) {
        const Floats scaled = multiply(multiply(load_sums(sums + n), load(scale + n)), splat(size));
        store(scores + n, add(scaled, load(bias + n)));
    }
}

/* Row r reads inputs[0][r] and inputs[1][r], times sizes[r] if there are sizes.
   Writes floats, or else the bytes of their tanh. */
KERNEL static void dense(const Layer *given, const uint8_t *const inputs[2], const float *sizes,
                         int count, float *floats, uint8_t *bytes) {
    /* A copy of its own, which the compiler knows that no output overwrites. */
    const Layer copy = *given, *layer = &copy;
    Rows rows;
    Sums sums;
    float spare_floats[TILE_COLUMNS];
    uint8_t spare_bytes[TILE_COLUMNS];
    for (int group = 0; group < count; group += ROW_GROUP)
        for (int column = 0; column < layer->columns; column += TILE_COLUMNS) {
            const int columns = smaller(TILE_COLUMNS, layer->columns - column);
            for (int first = group; first < smaller(count, group + ROW_GROUP); first += TILE_ROWS) {
                for (int side = 0; side < 2; side++)
                    for (int r = 0; r < TILE_ROWS; r++)
                        rows[side][r] =
                            inputs[side] + (size_t)smaller(first + r, count - 1) * layer->widths[side];
                tile(layer, column, rows, sums);
                for (int r = 0; r < smaller(TILE_ROWS, count - first); r++) {
                    const size_t at = (size_t)(first + r) * layer->columns + column;
                    if (floats) {
                        float *to = columns == TILE_COLUMNS ? floats + at : spare_floats;
                        write_scores(layer, column, sums[r], sizes ? sizes[first + r] : 1, to);
                        if (to == spare_floats) memcpy(floats + at, to, sizeof(float) * columns);
                    } else {
                        uint8_t *to = columns == TILE_COLUMNS ? bytes + at : spare_bytes;
                        for (int n = 0; n < columns; n += LANES)
                            store_activations(to + n, quick_tanh(outputs_of(layer, column + n, sums[r] + n)));
                        if (to == spare_bytes) memcpy(bytes + at, to, columns);
                    }
                }
            }
        }
}

/* All the gates first: a row at a time, the CPU would wait for each division. */
KERNEL INLINE void update_cells(const Layer *layer, int column, Sums sums, int count, float *cells,
                                uint8_t *const *outputs) {
    const Floats half = splat(0.5f), one = splat(1.f);
    float gates[TILE_ROWS][TILE_COLUMNS];
    /* A sigmoid is (1 + tanh(x / 2)) / 2; the halving of x is folded into scale and bias. */
    for (int r = 0; r < count; r++)
        for (int n = 0; n < TILE_COLUMNS; n += LANES)
            store(gates[r] + n, quick_tanh(outputs_of(layer, column + n, sums[r] + n)));
    for (int r = 0; r < count; r++, cells += layer->widths[1])
        for (int n = 0; n < GATE_UNITS; n += LANES) {
            const float *gate = gates[r] + n;
            const Floats kept = multiply(add(one, load(gate + GATE_UNITS)), load(cells + n));
            const Floats added = multiply(add(one, load(gate)), load(gate + 2 * GATE_UNITS));
            const Floats cell = multiply(half, add(kept, added));
            const Floats shown = multiply(half, add(one, load(gate + 3 * GATE_UNITS)));
            store(cells + n, cell);
            store_activations(outputs[r] + column / 4 + n, multiply(shown, quick_tanh(cell)));
        }
}

KERNEL static void lstm(const Layer *given, const Sequences *batch) {
    const Layer copy = *given, *layer = &copy;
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
            for (int first = 0; first < active; first += TILE_ROWS)
                for (int r = 0; r < TILE_ROWS; r++) {
                    const int s = smaller(first + r, active - 1);
                    const ptrdiff_t word = starts[s] + (batch->backward ? lengths[s] - 1 - step : step);
                    outputs[first + r] = batch->output + word * stride;
                    rows[first / TILE_ROWS][0][r] = batch->input + word * layer->widths[0];
                    rows[first / TILE_ROWS][1][r] = step ? outputs[first + r] + back : batch->zero_state;
                }
            for (int column = 0; column < layer->columns; column += TILE_COLUMNS)
                for (int first = 0; first < active; first += TILE_ROWS) {
                    tile(layer, column, rows[first / TILE_ROWS], sums);
                    update_cells(layer, column, sums, smaller(TILE_ROWS, active - first),
                                 batch->cells + first * units + column / 4, outputs + first);
                }
        }
    }
}

/* One vector times each of `count` rows that are `stride` apart. However wide the CPU's vectors
   are, a product is gathered in DOT_SUMS sums, and these are added in one order. */
KERNEL static void dots(const float *vector, const float *rows, ptrdiff_t stride, int width,
                        int count, float *__restrict products) {
    enum { GROUP = 16, PARTS = DOT_SUMS / LANES };
    float sums[GROUP][DOT_SUMS], quarters[GROUP][4];
    for (int first = 0; first < count; first += GROUP) {
        const int size = smaller(GROUP, count - first);
        for (int r = 0; r < size; r++, rows += stride) {
            Floats totals[PARTS];
            for (int part = 0; part < PARTS; part++) totals[part] = splat(0.f);
            for (int k = 0; k < width; k += DOT_SUMS)
                for (int part = 0, n = k; part < PARTS; part++, n += LANES)
                    totals[part] = add(totals[part], multiply(load(vector + n), load(rows + n)));
            for (int part = 0; part < PARTS; part++) store(sums[r] + part * LANES, totals[part]);
        }
        for (int r = 0; r < size; r++)
            for (int n = 0; n < 4; n++)
                quarters[r][n] = (sums[r][n] + sums[r][n + 4]) + (sums[r][n + 8] + sums[r][n + 12]);
        for (int r = 0; r < size; r++)
            products[first + r] = quarters[r][0] + quarters[r][1] + quarters[r][2] + quarters[r][3];
    }
}
