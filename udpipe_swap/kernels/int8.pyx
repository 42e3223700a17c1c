"""Trained layers run in 8-bit integers. Activations are bytes: see int8.h."""

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t
from libc.stdlib cimport getenv, qsort
from libc.string cimport memcpy

import numpy as np

from udpipe_swap.kernels.runs cimport longest_run


cdef extern from "int8.h" nogil:
    const Kernels *KERNELS[]


cdef dict usable_kernels():
    cdef int place = 0
    places = {}
    while KERNELS[place]:
        if KERNELS[place].is_usable():
            places[KERNELS[place].name.decode()] = place
        place += 1
    return places


cdef dict USABLE = usable_kernels()
INSTRUCTION_SETS = tuple(USABLE)
cdef int QUICKEST = max(USABLE.values())
ZERO = 128


cdef const Kernels *chosen_kernels() except NULL:
    cdef const char *wanted = getenv("UDPIPE_SWAP_INSTRUCTIONS")
    return KERNELS[<int> USABLE.get(wanted.decode("latin-1"), QUICKEST) if wanted else QUICKEST]


def activations(values):
    """Floats in [-1, 1] as the layers read them."""
    levels = values * 127 + 128.5
    levels[np.isnan(levels)] = ZERO
    return levels.astype(np.uint8)


def _aligned(words):
    """A flat copy that starts a cache line, as vector loads need."""
    room = np.empty(words.size + 16, np.int32)
    copy = room[(64 - room.ctypes.data % 64) // 4 :][: words.size]
    copy.reshape(words.shape)[:] = words
    return copy


def _round_weights(const float[:, ::1] weight):
    """Levels, each row's step, and the sum of the levels in each of AVX2's 16-bit lanes.

    The step is the finest at which no input can overflow a pair's sum, or a lane's of four pairs.
    """
    cdef Py_ssize_t rows = weight.shape[0], inputs = weight.shape[1], row, group, place
    cdef int8_t[:, ::1] levels = np.empty((rows, inputs), np.int8)
    cdef int32_t[:, ::1] sums = np.zeros((rows, 2 * inputs // GROUP_INPUTS), np.int32)
    cdef float[::1] steps = np.empty(rows, np.float32)
    cdef float[2] lanes
    cdef float step, first, second
    for row in range(rows):
        step = 1e-12
        for group in range(0, inputs, GROUP_INPUTS):
            lanes[0] = lanes[1] = 0
            for place in range(GROUP_INPUTS // 2):
                first, second = weight[row, group + 2 * place], weight[row, group + 2 * place + 1]
                lanes[place % 2] += abs(first) + abs(second)
                step = max(step, max(abs(first), abs(second), abs(first + second)) * <float> (1.0 / 127))
            # 254 and the rounding of eight weights, times 127, stay under 2 ** 15.
            step = max(step, max(lanes[0], lanes[1]) * <float> (1.0 / 254))
        steps[row], step = step, 1 / step
        for place in range(inputs):
            levels[row, place] = <int> (weight[row, place] * step + <float> 128.5) - 128
            sums[row, place // GROUP_INPUTS * 2 + place // 2 % 2] += levels[row, place]
    return np.asarray(levels), np.asarray(steps), np.asarray(sums)


cdef class Dense:
    """`weight` is (outputs, inputs). The inputs may come as two arrays, split at `first_width`."""

    cdef Layer layer
    cdef const Kernels *kernels
    cdef object arrays

    def __init__(self, weight, bias, first_width=None):
        outputs, inputs = weight.shape
        first_width = inputs if first_width is None else first_width
        if (
            inputs % GROUP_INPUTS or first_width % GROUP_INPUTS or not 0 <= first_width <= inputs
            or not 0 < outputs == len(bias)
        ):
            raise ValueError("a layer's inputs must come in sixteens, and match its bias")
        self.kernels = chosen_kernels()

        padded = np.zeros((outputs + -outputs % TILE_COLUMNS, inputs), np.float32)
        padded[:outputs] = weight
        levels, steps, lane_sums = _round_weights(padded)
        blocks = levels.view(np.int32).reshape(-1, self.kernels.block_columns, inputs // 4)
        lanes = (-ZERO * lane_sums).astype(np.int16).view(np.int32).reshape(-1, 8, inputs // GROUP_INPUTS)

        cdef int8_t[::1] weights = _aligned(blocks.transpose(0, 2, 1)).view(np.int8)
        cdef int16_t[::1] offsets = _aligned(lanes.transpose(0, 2, 1)).view(np.int16)
        cdef int32_t[::1] zero_points = -ZERO * levels.sum(axis=1, dtype=np.int32)
        cdef float[::1] scales = (steps / 127).astype(np.float32)
        # No padding is ever the best output.
        cdef float[::1] biases = np.full(len(padded), -np.inf, np.float32)
        np.asarray(biases)[:outputs] = bias
        self.arrays = (weights, offsets, zero_points, scales, biases)
        self.layer.offsets = &offsets[0]
        self.layer.weight, self.layer.zero_point = &weights[0], &zero_points[0]
        self.layer.scale, self.layer.bias, self.layer.columns = &scales[0], &biases[0], outputs
        self.layer.widths[0], self.layer.widths[1] = first_width, inputs - first_width

    def scores(self, const uint8_t[:, ::1] first, const uint8_t[:, ::1] second=None):
        """The outputs, as floats."""
        scores = np.empty((first.shape[0], self.layer.columns), np.float32)
        cdef float[:, ::1] output = scores
        self.run(first, second, &output[0, 0], NULL)
        return scores

    def tanh(self, const uint8_t[:, ::1] first, const uint8_t[:, ::1] second=None):
        """The tanh of the outputs, as activations."""
        levels = np.empty((first.shape[0], self.layer.columns), np.uint8)
        cdef uint8_t[:, ::1] output = levels
        self.run(first, second, NULL, &output[0, 0])
        return levels

    def best(self, const uint8_t[:, ::1] rows):
        """Which output is each row's greatest. The scores are never stored."""
        if self.layer.widths[1] or rows.shape[1] != self.layer.widths[0]:
            raise ValueError("the input does not fit the layer")
        chosen = np.empty(rows.shape[0], np.int32)
        cdef int32_t[::1] output = chosen
        with nogil:
            self.kernels.best(&self.layer, &rows[0, 0], rows.shape[0], &output[0])
        return chosen

    def convolve(self, const uint8_t[:, ::1] vectors, const int32_t[:, ::1] rows):
        """For each list of `rows` of `vectors`, up to a 0: the tanh of its windows' greatest outputs."""
        cdef int word, size, width = vectors.shape[1], window = self.layer.widths[0] // width
        cdef uint8_t[:, ::1] letters = np.empty((rows.shape[1], width), np.uint8)
        levels = np.zeros((rows.shape[0], self.layer.columns), np.uint8)
        cdef uint8_t[:, ::1] output = levels
        if self.layer.widths[1] or window * width != self.layer.widths[0]:
            raise ValueError("the input does not fit the layer")
        with nogil:
            for word in range(rows.shape[0]):
                size = 0
                while size < rows.shape[1] and 0 < rows[word, size] < vectors.shape[0]:
                    memcpy(&letters[size, 0], &vectors[rows[word, size], 0], width)
                    size += 1
                if size >= window:
                    self.kernels.convolve(&self.layer, &letters[0, 0], width, size - window + 1, &output[word, 0])
        return levels

    def fill(
        self, const float[:, ::1] rows, const float[::1] centres, const float[::1] gains,
        float[:, ::1] output,
    ):
        """Write the outputs for (rows - centres) * gains, which may be of any size."""
        cdef int count = rows.shape[0], width = self.layer.widths[0]
        if (
            self.layer.widths[1] or not rows.shape[1] == len(centres) == len(gains) == width
            or (output.shape[0], output.shape[1]) != (count, self.layer.columns)
        ):
            raise ValueError("the input does not fit the layer")
        if not count:
            return
        cdef uint8_t[:, ::1] levels = np.empty((count, width), np.uint8)
        cdef float[::1] sizes = np.empty(count, np.float32)
        cdef const uint8_t *inputs[2]
        inputs[0] = inputs[1] = &levels[0, 0]
        with nogil:
            self.kernels.round_rows(
                &rows[0, 0], &centres[0], &gains[0], count, width, &levels[0, 0], &sizes[0]
            )
            self.kernels.dense(&self.layer, inputs, &sizes[0], count, &output[0, 0], NULL)

    cdef run(self, const uint8_t[:, ::1] first, const uint8_t[:, ::1] second, float *floats, uint8_t *levels):
        cdef const uint8_t *inputs[2]
        if (
            first.shape[1] != self.layer.widths[0]
            or (0 if second is None else second.shape[1]) != self.layer.widths[1]
            or (second is not None and second.shape[0] != first.shape[0])
        ):
            raise ValueError("the input does not fit the layer")
        inputs[0] = &first[0, 0]
        inputs[1] = inputs[0] if second is None else &second[0, 0]
        with nogil:
            self.kernels.dense(&self.layer, inputs, NULL, first.shape[0], floats, levels)


cdef int longest_first(const void *first, const void *second) noexcept nogil:
    return 1 if (<const int64_t *> first)[0] < (<const int64_t *> second)[0] else -1


cdef class BiLstm:
    """`weight` is (2 directions, 4 * units, inputs + units), with the gates in torch's order.

    The first `type_width` inputs are the same for all words of a type, and are multiplied once.
    """

    cdef list directions, by_type
    cdef int units
    cdef uint8_t[::1] zero_state

    def __init__(self, weight, bias, type_width=0):
        self.units = weight.shape[1] // 4
        self.zero_state = np.full(self.units, ZERO, np.uint8)
        if len(weight) != 2 or weight.shape[1] % TILE_COLUMNS or bias.shape != weight.shape[:2]:
            raise ValueError("an LSTM's units must come in sixteens, and match its bias")
        rows = np.arange(4 * self.units).reshape(4, -1, GATE_UNITS).transpose(1, 0, 2).ravel()
        halves = np.repeat(np.float32([0.5, 0.5, 1, 0.5]), self.units)[rows]
        inputs, self.directions, self.by_type = weight.shape[2] - self.units - type_width, [], []
        for side in range(2):
            own, biases = weight[side, rows] * halves[:, None], bias[side, rows] * halves
            self.directions.append(Dense(own[:, type_width:], biases, inputs))
            if type_width:
                self.by_type.append(Dense(own[:, :type_width], biases))

    def __call__(
        self, const uint8_t[:, ::1] words, const int[::1] offsets,
        const uint8_t[:, ::1] vectors=None, const Py_ssize_t[::1] types=None,
    ):
        """(words, inputs) to (words, 2 * units), for the sequences that start at `offsets`.

        With a `type_width`, those inputs are the rows `types` of `vectors`, and `words` has the rest.
        """
        cdef Dense direction = self.directions[0]
        cdef int run, count = offsets.shape[0] - 1
        cdef Py_ssize_t size = words.shape[0]
        longest_run(offsets, size)
        if words.shape[1] != direction.layer.widths[0] or (types is None) != (not self.by_type):
            raise ValueError("the input does not fit the layer")
        # One block holds the sequences' order, their starts and lengths, their cells and their types.
        cdef int64_t[::1] order = np.empty(2 * count + ROW_GROUP * self.units // 2 + size // 2 + 1, np.int64)
        cdef int32_t *starts = <int32_t *> &order[count]
        cdef int32_t *lengths = starts + count
        for run in range(count):
            order[run] = <int64_t> (offsets[run + 1] - offsets[run]) << 32 | offsets[run]
        qsort(&order[0], count, sizeof(int64_t), longest_first)
        for run in range(count):
            starts[run], lengths[run] = <int32_t> order[run], order[run] >> 32
        states = np.empty((size, 2 * self.units), np.uint8)
        cdef uint8_t[:, ::1] output = states, distinct
        cdef float[::1] biases
        cdef Sequences batch
        cdef int side
        batch.input, batch.zero_state = &words[0, 0], &self.zero_state[0]
        batch.starts, batch.lengths, batch.count = starts, lengths, count
        batch.cells, batch.places = <float *> &order[2 * count], NULL
        batch.output_width = 2 * self.units
        if types is not None:
            if vectors is None or types.shape[0] != size:
                raise ValueError("each word needs a type")
            batch.places = <int32_t *> (batch.cells + ROW_GROUP * self.units)
            distinct = distinct_rows(vectors, types, <int32_t *> batch.places)
            biases = np.empty(distinct.shape[0] * 4 * self.units + 16, np.float32)
            batch.biases = <float *> (<size_t> &biases[16] & ~<size_t> 63)
        for side in range(2):
            if types is not None:
                (<Dense> self.by_type[side]).run(distinct, None, <float *> batch.biases, NULL)
            direction = self.directions[side]
            batch.backward, batch.output = side, &output[0, side * self.units]
            with nogil:
                direction.kernels.lstm(&direction.layer, &batch)
        return states


cdef uint8_t[:, ::1] distinct_rows(const uint8_t[:, ::1] vectors, const Py_ssize_t[::1] types, int32_t *places):
    """The types' vectors, nearly all only once. It writes each word's place among them."""
    cdef Py_ssize_t word, earlier, count = 0, mask = (2 << len(types).bit_length()) - 1
    cdef int32_t[::1] latest = np.zeros(mask + 1, np.int32)
    cdef uint8_t[:, ::1] found = np.empty((types.shape[0], vectors.shape[1]), np.uint8)
    for word in range(types.shape[0]):
        if not 0 <= types[word] < vectors.shape[0]:
            raise ValueError("a type has no vector")
        earlier = latest[types[word] & mask]
        if earlier < word and types[earlier] == types[word]:
            places[word] = places[earlier]
        else:
            memcpy(&found[count, 0], &vectors[types[word], 0], vectors.shape[1])
            places[word], latest[types[word] & mask], count = count, word, count + 1
    return found[:count]
