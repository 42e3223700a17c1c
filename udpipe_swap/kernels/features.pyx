"""What a network reads of a word's spelling, as 32-bit keys, and the tables that they index."""

from cpython.unicode cimport (
    Py_UNICODE_ISALPHA, Py_UNICODE_ISDIGIT, Py_UNICODE_ISUPPER, Py_UNICODE_TOLOWER,
)
from libc.math cimport sqrtf
from libc.stdint cimport int8_t, int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

import unicodedata

import numpy as np


cdef extern from "kernel.h" nogil:
    void PREFETCH(const void *)


cdef enum:
    # A longer word is read by its first 8 and last 12 characters.
    LETTERS = 20
    FIRST_LETTERS = 8
    PREFIXES = 3
    SUFFIXES = 5
    MAX_PIECES = 1 + PREFIXES + SUFFIXES + LETTERS
    # Past the last code point.
    WORD_START = 0x110000
    WORD_END = 0x110001

NOTHING = 0


cdef inline uint32_t plain(uint32_t letter):
    """One spelling for the digits, and for the marks that typesetting varies."""
    if letter < 0x80:
        return 48 if 48 <= letter <= 57 else letter
    if 0x201C <= letter <= 0x201F or letter == 0xAB or letter == 0xBB:
        return 34
    if 0x2018 <= letter <= 0x201B or letter == 0xB4:
        return 39
    if 0x2010 <= letter <= 0x2015:
        return 45
    return 46 if letter == 0x2026 else letter


cdef inline uint32_t key_of(const uint32_t *letters, int count, uint64_t kind) noexcept nogil:
    """FNV-1a, folded to 32 bits and never NOTHING."""
    cdef uint64_t value = (14695981039346656037ULL ^ kind) * 1099511628211ULL
    cdef int place
    for place in range(count):
        value = (value ^ letters[place]) * 1099511628211ULL
    return <uint32_t> (value >> 32 ^ value) or 1


cdef uint32_t shape_key(const uint32_t *letters, int count):
    """Xx for a capitalised word, 0.0 for a decimal, and so on."""
    cdef uint32_t[LETTERS] shape
    cdef uint32_t kind
    cdef int place, size = 0
    for place in range(count):
        kind = letters[place]
        if Py_UNICODE_ISALPHA(<Py_UCS4> kind):
            kind = 88 if Py_UNICODE_ISUPPER(<Py_UCS4> kind) else 120
        elif Py_UNICODE_ISDIGIT(<Py_UCS4> kind):
            kind = 48
        elif kind >= 0x80:
            kind = 0x100 + ord(unicodedata.category(chr(kind))[0])
        if size < 2 or kind != shape[size - 1] or (kind == 88 and shape[size - 2] != 88):
            if size != 1 or kind != shape[0] or kind == 88:
                shape[size] = kind
                size += 1
    return key_of(shape, size, 1)


cdef inline bint may_be_respelt(str form) noexcept:
    cdef Py_UCS4 letter
    for letter in form:
        if letter >= 0x300 or letter == 0xAD:
            return True
    return False


def spell(list forms):
    """The keys of each form: its word (n), its pieces (n, many), its characters (n, 22).

    Rows are filled with NOTHING. The pieces are its shape, prefixes, suffixes and 4-grams.
    """
    cdef Py_ssize_t row, size, place
    arrays = [np.zeros((len(forms), width), np.uint32) for width in (1, MAX_PIECES, LETTERS + 2)]
    cdef uint32_t[:, ::1] words = arrays[0], pieces = arrays[1], characters = arrays[2]
    cdef uint32_t[LETTERS] lower
    cdef uint32_t *letters
    cdef int count, filled
    cdef str form
    for row in range(len(forms)):
        form = forms[row]
        if may_be_respelt(form):
            form = unicodedata.normalize("NFC", form.replace("\xad", "") or form)
            if "\uac00" <= max(form) <= "\ud7a3":
                # A Hangul syllable hides the letters that make an ending.
                form = unicodedata.normalize("NFD", form)
        size = len(form)
        count = min(size, <Py_ssize_t> LETTERS)
        letters = &characters[row, 1]
        characters[row, 0], characters[row, count + 1] = WORD_START, WORD_END
        for place in range(count):
            letters[place] = plain(form[place if place < FIRST_LETTERS else size - count + place]) or 1
            lower[place] = Py_UNICODE_TOLOWER(<Py_UCS4> letters[place])
        words[row, 0] = key_of(lower, count, 0)
        pieces[row, 0] = shape_key(letters, count)
        filled = 1
        for place in range(1, min(count, <int> SUFFIXES) + 1):
            pieces[row, filled] = key_of(lower + count - place, place, 2)
            filled += 1
            if place <= PREFIXES:
                pieces[row, filled] = key_of(lower, place, 3)
                filled += 1
        for place in range(count - 4):
            pieces[row, filled] = key_of(lower + place, 4, 4)
            filled += 1
    return arrays[0].ravel(), arrays[1], arrays[2]


cdef class KeyIndex:
    """Finds a key's row in a table: 0 for NOTHING, 1 for an unknown key, then `keys` in order."""

    cdef uint32_t[:, ::1] cells
    cdef int shift
    cdef readonly object keys

    def __init__(self, keys):
        cdef const uint32_t[::1] known = keys
        cdef uint32_t cell
        cdef Py_ssize_t place
        self.keys = keys
        self.shift = 32 - (2 * len(keys) + 1).bit_length()
        self.cells = np.zeros((1 << 32 - self.shift, 2), np.uint32)
        for place in range(known.shape[0]):
            cell = self.cell_of(known[place])
            self.cells[cell, 0], self.cells[cell, 1] = known[place], place + 2

    cdef inline uint32_t home(self, uint32_t key) noexcept nogil:
        return <uint32_t> (key * 2654435761U) >> self.shift

    cdef inline uint32_t cell_of(self, uint32_t key) noexcept nogil:
        cdef uint32_t cell = self.home(key)
        while self.cells[cell, 0] and self.cells[cell, 0] != key:
            cell = (cell + 1) & (self.cells.shape[0] - 1)
        return cell

    def __len__(self):
        return len(self.keys) + 2

    def __reduce__(self):
        return KeyIndex, (self.keys,)

    def rows(self, keys):
        cdef const uint32_t[::1] wanted = np.ascontiguousarray(keys).ravel()
        rows = np.zeros(wanted.shape[0], np.int32)
        cdef int32_t[::1] found = rows
        cdef Py_ssize_t place
        with nogil:
            for place in range(wanted.shape[0]):
                PREFETCH(&self.cells[self.home(wanted[min(place + 32, wanted.shape[0] - 1)]), 0])
                if wanted[place]:
                    found[place] = self.cells[self.cell_of(wanted[place]), 1] or 1
        return rows.reshape(keys.shape)


def pool(const int8_t[:, ::1] levels, const float[::1] steps, const int32_t[:, ::1] rows):
    """For each list of table rows, their sum over the root of their number."""
    totals = np.zeros((rows.shape[0], levels.shape[1]), np.float32)
    cdef float[:, ::1] output = totals
    cdef Py_ssize_t word, place, unit, count, width = levels.shape[1]
    cdef const int8_t *source
    cdef float *target
    cdef float step
    if steps.shape[0] != levels.shape[0] or np.max(rows, initial=0) >= levels.shape[0]:
        raise ValueError("a row is outside its table")
    with nogil:
        for word in range(rows.shape[0]):
            for place in range(rows.shape[1]):
                PREFETCH(&levels[rows[min(word + 2, rows.shape[0] - 1), place], 0])
            count = 0
            while count < rows.shape[1] and rows[word, count] > 0:
                count += 1
            target = &output[word, 0]
            for place in range(count):
                source, step = &levels[rows[word, place], 0], steps[rows[word, place]] / sqrtf(count)
                for unit in range(width):
                    target[unit] += step * source[unit]
    return totals


def edge_characters(const int32_t[:, ::1] rows):
    """The table rows of each word's first two and last six characters."""
    edges = np.empty((rows.shape[0], 8), np.int32)
    cdef int32_t[:, ::1] output = edges
    cdef Py_ssize_t word, place, size
    for word in range(rows.shape[0]):
        size = 0
        for place in range(rows.shape[1]):
            size += rows[word, place] > 0
        for place in range(8):
            output[word, place] = rows[word, place + 1 if place < 2 else max(size - place, 0)]
    return edges


def character_windows(const uint8_t[:, ::1] vectors, const int32_t[:, ::1] rows, Py_ssize_t size):
    """The vectors of each `size` characters in a row, and how many such windows each word has."""
    counts = np.maximum(np.count_nonzero(rows, axis=1) - size + 1, 0)
    windows = np.empty((counts.sum(), size * vectors.shape[1]), np.uint8)
    cdef const Py_ssize_t[::1] lengths = counts
    cdef uint8_t[:, ::1] output = windows
    cdef Py_ssize_t word, first, place, row = 0, width = vectors.shape[1]
    if np.max(rows, initial=0) >= vectors.shape[0]:
        raise ValueError("a row is outside its table")
    with nogil:
        for word in range(rows.shape[0]):
            for first in range(lengths[word]):
                for place in range(size):
                    memcpy(&output[row, place * width], &vectors[rows[word, first + place], 0], width)
                row += 1
    return windows, counts


def run_maxima(const uint8_t[:, ::1] values, const Py_ssize_t[::1] lengths):
    """The greatest of each column within each run of rows."""
    maxima = np.zeros((lengths.shape[0], values.shape[1]), np.uint8)
    cdef uint8_t[:, ::1] output = maxima
    cdef Py_ssize_t run, unit, row = 0, width = values.shape[1]
    cdef const uint8_t *source
    cdef uint8_t *target
    if np.sum(lengths) != values.shape[0] or np.min(lengths, initial=0) < 0:
        raise ValueError("the runs do not cover the rows")
    with nogil:
        for run in range(lengths.shape[0]):
            for _ in range(lengths[run]):
                source, target = &values[row, 0], &output[run, 0]
                for unit in range(width):
                    target[unit] = max(target[unit], source[unit])
                row += 1
    return maxima
