/* The layers, for the instruction set whose file includes this one.

   That file defines KERNEL (its functions' target), `tile`, and Floats: a vector of LANES with
   splat, load, load_sums, load_levels, store, store_bytes, add, multiply, multiply_add, divide, clamp
   and if_greater. Each is exact or rounds once as IEEE 754 says, and they are used in one order, so
   the bits are the same. */

#define LAYERS round_rows, dense, best, lstm, dots, convolve, pool, rectified_sum, greatest

typedef struct {
    Floats above, below;
} Fraction;

/* A minimax fit: within 1.3e-4, and NaN gives -1. */
KERNEL INLINE Fraction tanh_fraction(Floats x) {
    x = clamp(x, splat(-4.7f), splat(4.7f));
    const Floats square = multiply(x, x);
    const Floats above = multiply_add(square, add(square, splat(147.55433f)), splat(1427.2827f));
    const Floats below = multiply_add(square, splat(18.718998f), splat(623.03281f));
    return (Fraction){multiply(x, above), multiply_add(square, below, splat(1427.2827f))};
}

KERNEL INLINE Floats quick_tanh(Floats x) {
    const Fraction tanh = tanh_fraction(x);
    return divide(tanh.above, tanh.below);
}

KERNEL INLINE void store_activations(uint8_t *bytes, Floats values) {
    store_bytes(bytes, multiply_add(values, splat(127.f), splat(128.5f)));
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
    return multiply_add(load_sums(sums), load(layer->scale + column), load(layer->bias + column));
}

/* Floats, or else the bytes of their tanh, for `count` columns. */
KERNEL INLINE void write_outputs(const Layer *layer, int column, int count, const int32_t *sums, float size,
                                 float *floats, uint8_t *bytes) {
    const float *scale = layer->scale + column, *bias = layer->bias + column;
    for (int n = 0; n < count; n += LANES) {
        const Floats outputs = multiply_add(load_sums(sums + n), multiply(load(scale + n), splat(size)), load(bias + n));
        const int fits = n + LANES <= count;
        float spare[LANES];
        if (floats) store(fits ? floats + n : spare, outputs);
        else store_activations(fits ? bytes + n : (uint8_t *)spare, quick_tanh(outputs));
        if (!fits && floats) memcpy(floats + n, spare, sizeof(float) * (count - n));
        else if (!fits) memcpy(bytes + n, spare, count - n);
    }
}

/* Row r reads inputs[0][r] and inputs[1][r], times sizes[r] if there are sizes.
   Writes floats, or else the bytes of their tanh. */
KERNEL static void dense(const Layer *given, const uint8_t *const inputs[2], const float *sizes,
                         int count, float *floats, uint8_t *bytes) {
    /* A copy of its own, which the compiler knows that no output overwrites. */
    const Layer copy = *given, *layer = &copy;
    Rows rows;
    Sums sums = {{0}};
    for (int group = 0; group < count; group += ROW_GROUP)
        for (int column = 0; column < layer->columns; column += TILE_COLUMNS) {
            const int columns = smaller(TILE_COLUMNS, layer->columns - column);
            for (int first = group; first < smaller(count, group + ROW_GROUP); first += TILE_ROWS) {
                for (int side = 0; side < 2; side++)
                    for (int r = 0; r < TILE_ROWS; r++)
                        rows[side][r] =
                            inputs[side] + (size_t)smaller(first + r, count - 1) * layer->widths[side];
                tile(layer, column, rows, smaller(TILE_ROWS, count - first), sums);
                for (int r = 0; r < smaller(TILE_ROWS, count - first); r++) {
                    const size_t at = (size_t)(first + r) * layer->columns + column;
                    const float size = sizes ? sizes[first + r] : 1;
                    if (!floats) write_outputs(layer, column, columns, sums[r], 1, NULL, bytes + at);
                    else if (columns < TILE_COLUMNS) write_outputs(layer, column, columns, sums[r], size, floats + at, NULL);
                    else write_outputs(layer, column, TILE_COLUMNS, sums[r], size, floats + at, NULL);
                }
            }
        }
}

/* Each row's first greatest output. A lane keeps the greatest that it has met, and at which column. */
KERNEL static void best(const Layer *given, const uint8_t *input, int count, int32_t *chosen) {
    const Layer copy = *given, *layer = &copy;
    Rows rows;
    Sums sums;
    float tops[ROW_GROUP][LANES], columns[ROW_GROUP][LANES];
    for (int group = 0; group < count; group += ROW_GROUP, input += ROW_GROUP * layer->widths[0]) {
        const int size = smaller(ROW_GROUP, count - group);
        for (int r = 0; r < size; r++) store(tops[r], splat(-3e38f)), store(columns[r], splat(0.f));
        for (int column = 0; column < layer->columns; column += TILE_COLUMNS)
            for (int first = 0; first < size; first += TILE_ROWS) {
                for (int r = 0; r < TILE_ROWS; r++)
                    rows[0][r] = rows[1][r] = input + smaller(first + r, size - 1) * layer->widths[0];
                tile(layer, column, rows, smaller(TILE_ROWS, size - first), sums);
                for (int r = first; r < smaller(first + TILE_ROWS, size); r++) {
                    Floats top = load(tops[r]), at = load(columns[r]);
                    for (int n = 0; n < TILE_COLUMNS && column + n < layer->columns; n += LANES) {
                        const Floats scores = outputs_of(layer, column + n, sums[r - first] + n);
                        at = if_greater(scores, top, splat((float)(column + n)), at);
                        top = if_greater(scores, top, scores, top);
                    }
                    store(tops[r], top), store(columns[r], at);
                }
            }
        for (int r = 0; r < size; r++) {
            float top = tops[r][0], first = 3e38f;
            for (int n = 1; n < LANES; n++) top = tops[r][n] > top ? tops[r][n] : top;
            for (int n = 0; n < LANES; n++) {
                const float column = tops[r][n] < top ? 3e38f : columns[r][n] + n;
                first = column < first ? column : first;
            }
            chosen[group + r] = (int32_t)first;
        }
    }
}

/* A sigmoid is (1 + tanh(x / 2)) / 2; the halving of x is folded into scale and bias. */
#define GATE(number) \
    tanh_fraction(multiply_add(load_sums(sums[r] + number * GATE_UNITS + n), \
        load(layer->scale + column + number * GATE_UNITS + n), load(biases[r] + column + number * GATE_UNITS + n)))

/* Fractions share one division. All the cells come first, so that the CPU need not wait for any. */
KERNEL INLINE void update_cells(const Layer *layer, int column, int32_t sums[][TILE_COLUMNS], int count,
                                const float *const *biases, float *cells, uint8_t *const *outputs) {
    const ptrdiff_t units = layer->widths[1];
    for (int r = 0; r < count; r++)
        for (int n = 0; n < GATE_UNITS; n += LANES) {
            const Fraction input = GATE(0), forget = GATE(1), candidate = GATE(2);
            const Floats below = multiply(input.below, candidate.below);
            const Floats kept = multiply(add(forget.above, forget.below), load(cells + r * units + n));
            const Floats added = multiply(add(input.above, input.below), candidate.above);
            const Floats above = multiply_add(kept, below, multiply(added, forget.below));
            store(cells + r * units + n, divide(above, multiply(below, add(forget.below, forget.below))));
        }
    for (int r = 0; r < count; r++)
        for (int n = 0; n < GATE_UNITS; n += LANES) {
            const Fraction shown = GATE(3), cell = tanh_fraction(load(cells + r * units + n));
            const Floats above = multiply(add(shown.above, shown.below), cell.above);
            const Floats twice = divide(above, multiply(shown.below, cell.below));
            store_bytes(outputs[r] + column / 4 + n, multiply_add(twice, splat(63.5f), splat(128.5f)));
        }
}

KERNEL static void lstm(const Layer *given, const Sequences *batch) {
    const Layer copy = *given, *layer = &copy;
    const int units = layer->widths[1];
    const ptrdiff_t stride = batch->output_width, back = batch->backward ? stride : -stride;
    Rows rows[ROW_GROUP / TILE_ROWS];
    uint8_t *outputs[ROW_GROUP];
    const float *biases[ROW_GROUP];
    int32_t sums[ROW_GROUP][TILE_COLUMNS];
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
                    biases[first + r] =
                        batch->places ? batch->biases + (ptrdiff_t)batch->places[word] * layer->columns : layer->bias;
                    rows[first / TILE_ROWS][0][r] = batch->input + word * layer->widths[0];
                    rows[first / TILE_ROWS][1][r] = step ? outputs[first + r] + back : batch->zero_state;
                }
            for (int column = 0; column < layer->columns; column += TILE_COLUMNS) {
                for (int first = 0; first < active; first += TILE_ROWS) {
                    for (int r = first; batch->places && r < first + TILE_ROWS; r++)
                        for (int n = 0; n < TILE_COLUMNS; n += 16) PREFETCH(biases[r] + column + n);
                    tile(layer, column, rows[first / TILE_ROWS], smaller(TILE_ROWS, active - first), sums + first);
                }
                update_cells(layer, column, sums, active, biases, batch->cells + column / 4, outputs);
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
                    totals[part] = multiply_add(load(vector + n), load(rows + n), totals[part]);
            for (int part = 0; part < PARTS; part++) store(sums[r] + part * LANES, totals[part]);
        }
        for (int r = 0; r < size; r++)
            for (int n = 0; n < 4; n++)
                quarters[r][n] = (sums[r][n] + sums[r][n + 4]) + (sums[r][n + 8] + sums[r][n + 12]);
        for (int r = 0; r < size; r++)
            products[first + r] = quarters[r][0] + quarters[r][1] + quarters[r][2] + quarters[r][3];
    }
}

/* The tanh of the greatest outputs over `count` windows, which start `step` bytes apart. */
KERNEL static void convolve(const Layer *layer, const uint8_t *letters, int step, int count, uint8_t *bytes) {
    Rows rows;
    Sums sums;
    int32_t most[TILE_COLUMNS];
    uint8_t spare[TILE_COLUMNS];
    for (int column = 0; column < layer->columns; column += TILE_COLUMNS) {
        const int columns = smaller(TILE_COLUMNS, layer->columns - column);
        for (int n = 0; n < TILE_COLUMNS; n++) most[n] = INT32_MIN;
        for (int first = 0; first < count; first += TILE_ROWS) {
            for (int r = 0; r < TILE_ROWS; r++)
                rows[0][r] = rows[1][r] = letters + smaller(first + r, count - 1) * step;
            tile(layer, column, rows, smaller(TILE_ROWS, count - first), sums);
            for (int r = 0; r < smaller(TILE_ROWS, count - first); r++)
                for (int n = 0; n < columns; n++) most[n] = sums[r][n] > most[n] ? sums[r][n] : most[n];
        }
        for (int n = 0; n < columns; n += LANES)
            store_activations(spare + n, quick_tanh(outputs_of(layer, column + n, most + n)));
        memcpy(bytes + column, spare, columns);
    }
}

/* The tanh of the sum of a table's `rows`, over `root`. */
KERNEL static void pool(const int8_t *levels, const float *steps, const int32_t *rows, int count, int width,
                        float root, uint8_t *bytes) {
    for (int n = 0; n < width; n += LANES) {
        /* The last vector may overlap the one before. */
        const int column = smaller(n, width - LANES);
        Floats total = splat(0.f);
        for (int r = 0; r < count; r++)
            total = multiply_add(splat(steps[rows[r]]), load_levels(levels + (ptrdiff_t)rows[r] * width + column), total);
        store_activations(bytes + column, quick_tanh(multiply(total, splat(1 / root))));
    }
}

/* The sum of `count` vectors, with nothing below zero. */
KERNEL static void rectified_sum(const float *const *parts, int count, int width, float *sum) {
    for (int n = 0; n < width; n += LANES) {
        Floats total = load(parts[0] + n);
        for (int part = 1; part < count; part++) total = add(total, load(parts[part] + n));
        store(sum + n, clamp(total, splat(0.f), splat(3e38f)));
    }
}

/* The place of the first of the greatest values. */
KERNEL static int greatest(const float *values, int count) {
    float tops[LANES], top = values[0];
    Floats most = splat(top);
    int n = 0;
    for (; n + LANES <= count; n += LANES) most = clamp(load(values + n), most, splat(3e38f));
    store(tops, most);
    for (; n < count; n++) top = values[n] > top ? values[n] : top;
    for (n = 0; n < LANES; n++) top = tops[n] > top ? tops[n] : top;
    /* With no branch, which the CPU would guess wrong. */
    int first = count;
    for (n = 0; n < count; n++) first = smaller(first, values[n] >= top ? n : count);
    return first < count ? first : 0;
}
