from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t


cdef extern from "int8.h" nogil:
    enum: TILE_COLUMNS, GATE_UNITS, ROW_GROUP, GROUP_INPUTS, DOT_SUMS

    ctypedef struct Layer:
        const int8_t *weight
        const int32_t *zero_point
        const int16_t *offsets
        const float *scale
        const float *bias
        int columns
        int widths[2]

    ctypedef struct Sequences:
        const uint8_t *input
        const uint8_t *zero_state
        const int32_t *starts
        const int32_t *lengths
        int count, backward, output_width
        uint8_t *output
        float *cells
        const float *biases
        const int32_t *places

    ctypedef struct Kernels:
        const char *name
        bint (*is_usable)() noexcept nogil
        int block_columns
        void (*round_rows)(
            const float *, const float *, const float *, int, int, uint8_t *, float *
        ) noexcept nogil
        void (*dense)(
            const Layer *, const uint8_t **, const float *, int, float *, uint8_t *
        ) noexcept nogil
        void (*best)(const Layer *, const uint8_t *, int, int32_t *) noexcept nogil
        void (*lstm)(const Layer *, const Sequences *) noexcept nogil
        void (*dots)(const float *, const float *, Py_ssize_t, int, int, float *) noexcept nogil
        void (*convolve)(const Layer *, const uint8_t *, int, int, uint8_t *) noexcept nogil
        void (*pool)(const int8_t *, const float *, const int32_t *, int, int, float, uint8_t *) noexcept nogil
        void (*rectified_sum)(const float **, int, int, float *) noexcept nogil
        int (*greatest)(const float *, int) noexcept nogil


cdef const Kernels *chosen_kernels() except NULL
