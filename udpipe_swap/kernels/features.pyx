"""What a network reads of a word's spelling, as 32-bit keys, and the tables that they index."""

from cpython.unicode cimport (
    Py_UNICODE_ISALPHA, Py_UNICODE_ISDIGIT, Py_UNICODE_ISUPPER, Py_UNICODE_TOLOWER,
)
from libc.math cimport sqrtf
from libc.stdint cimport int8_t, int32_t, uint8_t, uint32_t, uint64_t

import unicodedata

import numpy as np

from udpipe_swap.kernels.int8 cimport GROUP_INPUTS, Kernels, chosen_kernels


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
    KNOWN_LETTERS = 1 << 14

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


cdef struct Letter:
    # `kind` is what stands for it in a word's shape.
    uint32_t code, lower, kind
    bint may_be_respelt


# Unicode's tables are slow, so what they said of the latest letters is kept.
cdef Letter[KNOWN_LETTERS] known_letters


cdef int look_up(uint32_t code, Letter *letter) except -1:
    cdef Py_UCS4 usual = plain(code) or 1
    cdef str text = chr(code)
    letter.code, letter.lower, letter.kind = code + 1, Py_UNICODE_TOLOWER(usual), usual
    if Py_UNICODE_ISALPHA(usual):
        letter.kind = 88 if Py_UNICODE_ISUPPER(usual) else 120
    elif Py_UNICODE_ISDIGIT(usual):
        letter.kind = 48
    elif usual >= 0x80:
        letter.kind = 0x100 + ord(unicodedata.category(usual)[0])
    letter.may_be_respelt = (
        code == 0xAD or 0x1100 <= code < 0x1200 or 0xAC00 <= code <= 0xD7A3
        or unicodedata.category(text)[0] == "M" or not unicodedata.is_normalized("NFC", text)
    )
    return 0


cdef inline Letter *letter_of(uint32_t code) except NULL:
    cdef Letter *letter = &known_letters[code % KNOWN_LETTERS]
    if letter.code != code + 1:
        look_up(code, letter)
    return letter


cdef uint32_t shape_key(const uint32_t *kinds, int count) noexcept:
    """Xx for a capitalised word, 0.0 for a decimal, and so on."""
    cdef uint32_t[LETTERS] shape
    cdef uint32_t kind
    cdef int place, size = 0
    for place in range(count):
        kind = kinds[place]
        if size < 2 or kind != shape[size - 1] or (kind == 88 and shape[size - 2] != 88):
            if size != 1 or kind != shape[0] or kind == 88:
                shape[size] = kind
                size += 1
    return key_of(shape, size, 1)


cdef inline bint may_be_respelt(str form) except -1:
    cdef Py_UCS4 letter
    for letter in form:
        if letter >= 0xAD and letter_of(letter).may_be_respelt:
            return True
    return False


def spell(list forms):
    """The keys of each form: its word (n), its pieces (n, many), its characters (n, 22).

    Rows are filled with NOTHING. The pieces are its shape, prefixes, suffixes and 4-grams.
    """
    cdef Py_ssize_t row, size, place
    arrays = [np.zeros((len(forms), width), np.uint32) for width in (1, MAX_PIECES, LETTERS + 2)]
    cdef uint32_t[:, ::1] words = arrays[0], pieces = arrays[1], characters = arrays[2]
    cdef uint32_t[LETTERS] lower, kinds
    cdef uint32_t code
    cdef Letter *letter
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
            code = form[place if place < FIRST_LETTERS else size - count + place]
            letters[place], letter = plain(code) or 1, letter_of(code)
            lower[place], kinds[place] = letter.lower, letter.kind
        words[row, 0] = key_of(lower, count, 0)
        pieces[row, 0] = shape_key(kinds, count)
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
    cdef const Kernels *kernels
    cdef readonly object keys

    def __init__(self, keys):
        cdef const uint32_t[::1] known = keys
        cdef uint32_t cell
        cdef Py_ssize_t place
        self.keys, self.kernels = keys, chosen_kernels()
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

    def pooled(self, const uint32_t[:, ::1] keys, const int8_t[:, ::1] levels, const float[::1] steps):
        """For each list of keys, the tanh of their rows' sum over the root of their number.

        A word's cells are fetched three words ahead, and its rows one.
        """
        cdef Py_ssize_t word, place, words = keys.shape[0], width = levels.shape[1]
        if not steps.shape[0] == levels.shape[0] == len(self) or keys.shape[1] > MAX_PIECES or width < GROUP_INPUTS:
            raise ValueError("the table does not fit its keys")
        vectors = np.empty((words, width), np.uint8)
        cdef uint8_t[:, ::1] output = vectors
        cdef int32_t[2][MAX_PIECES] rows
        cdef int[2] counts
        with nogil:
            for word in range(words + 1):
                place = 0
                while word + 2 < words and place < keys.shape[1] and keys[word + 2, place]:
                    PREFETCH(&self.cells[self.home(keys[word + 2, place]), 0])
                    place += 1
                place = 0
                while word < words and place < keys.shape[1] and keys[word, place]:
                    rows[word % 2][place] = self.cells[self.cell_of(keys[word, place]), 1] or 1
                    PREFETCH(&steps[rows[word % 2][place]])
                    PREFETCH(&levels[rows[word % 2][place], 0])
                    PREFETCH(&levels[rows[word % 2][place], width - 1])
                    place += 1
                counts[word % 2], place = place, 1 - word % 2
                if word:
                    self.kernels.pool(
                        &levels[0, 0], &steps[0], rows[place], counts[place], width,
                        sqrtf(counts[place]), &output[word - 1, 0],
                    )
        return vectors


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
