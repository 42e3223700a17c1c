"""The passes over every character of a text: see scan.py."""

from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdint cimport uint8_t, uint32_t

import re

import numpy as np

# Letters and digits form runs; the others stand alone.
cpdef enum Kind:
    UNSEEN
    GAP
    LETTER
    DIGIT
    SINGLE
    PICTURE
    JOINER

# Flags on a kind: only Unicode's rules say which graphemes it is in; it is a combining mark.
cpdef enum Flag:
    CLUSTERS = 8
    COMBINES = 16


cdef inline bint is_unspaced(uint32_t code) noexcept:
    """In the blocks of Thai, kana and Han."""
    return 0xE00 <= code < 0xF00 or 0x3041 <= code < 0xA000


def fill_scan(scan, str text, uint8_t[::1] table, kind_of, list wraps):
    """Give a `Scan` its arrays. `table` keeps what `kind_of` said, and `wraps` are left out."""
    cdef Py_ssize_t place, size = 0, count = len(text), space_count = 0, mark_count = 0, wrap = 0
    arrays = np.empty((3, count), np.intp), np.zeros((4, count), np.uint8), np.empty(count, np.uint32)
    cdef Py_ssize_t[:, ::1] places = arrays[0]
    cdef uint8_t[:, ::1] rows = arrays[1]
    cdef uint32_t[::1] codes = arrays[2]
    cdef Py_ssize_t next_wrap = wraps[0] if wraps else -1
    cdef int kind, before = GAP, breaks = 0, kinds_met = 0, flags_met = 0
    cdef Py_UCS4 letter
    after_wraps = []
    for place in range(count):
        letter = text[place]
        if not table[letter]:
            table[letter] = kind_of(letter)
        kind = table[letter]
        if kind == JOINER | CLUSTERS:
            kind = GAP if before == GAP else SINGLE | CLUSTERS
        if place == next_wrap:
            after_wraps.append(size)
            wrap += 1
            next_wrap = wraps[wrap] if wrap < len(wraps) else -1
        elif kind != GAP or before != GAP:
            places[0, size], codes[size], rows[0, size] = place, 32 if kind == GAP else letter, kind
            rows[1, size], rows[2, size], rows[3, size] = kind % CLUSTERS, kind == GAP, kind == GAP
            places[1, space_count], places[2, mark_count] = size, size
            space_count += kind == GAP
            mark_count += kind % CLUSTERS >= SINGLE and not is_unspaced(letter)
            kinds_met, flags_met, size = kinds_met | 1 << kind % CLUSTERS, flags_met | kind, size + 1
        if letter in "\n\r\u2029" and size and rows[2, size - 1]:
            if letter != "\r" or place + 1 == count or text[place + 1] != "\n":
                rows[3, size - 1] = min(rows[3, size - 1] + 1 + (letter == "\u2029"), 3)
        before = kind
    if size and rows[2, size - 1]:
        size, space_count = size - 1, space_count - 1
    scan.origin, scan.spaces, scan.codes = arrays[0][0, :size], arrays[0][1, :space_count], arrays[2][:size]
    scan.flags, scan.kinds, scan.gaps = arrays[1][0, :size], arrays[1][1, :size], arrays[1][3, :size]
    scan.is_space, scan.wraps = arrays[1][2, :size].view(bool), after_wraps
    scan.text = PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, &codes[0], size)
    scan.marks = Marks(codes[:size], places[2, :mark_count])
    scan.has_pictures = bool(kinds_met >> PICTURE & 1)
    scan.has_flags, scan.has_combining = flags_met >= CLUSTERS, flags_met >= COMBINES


cdef class Marks:
    """The characters that are neither letters nor digits."""

    cdef const uint32_t[::1] codes
    cdef const Py_ssize_t[::1] places
    # By a code's last byte, whether any mark has it.
    cdef uint8_t[256] is_met

    def __init__(self, codes, places):
        cdef Py_ssize_t mark
        self.codes, self.places = codes, places
        for mark in range(self.places.shape[0]):
            self.is_met[self.codes[self.places[mark]] & 255] = True

    cpdef list find(self, str marks, str after="", str before="", bint is_glued=False):
        """Their places, in order. `MarkPattern` explains the conditions."""
        cdef uint8_t[256] is_wanted = [0] * 256
        cdef Py_ssize_t mark, place, size = self.codes.shape[0]
        cdef bint is_any = False, is_spaced
        cdef Py_UCS4 letter
        cdef list found = []
        for letter in marks:
            is_wanted[<uint32_t> letter & 255] = True
            is_any |= self.is_met[<uint32_t> letter & 255]
        for mark in range(self.places.shape[0] if is_any else 0):
            place = self.places[mark]
            if not is_wanted[self.codes[place] & 255] or <Py_UCS4> self.codes[place] not in marks:
                continue
            is_spaced = place + 1 == size or self.codes[place + 1] == 32
            if is_glued and is_spaced or after and (not place or <Py_UCS4> self.codes[place - 1] not in after):
                continue
            if not before or place + 1 < size and <Py_UCS4> self.codes[place + 1 + is_spaced] in before:
                found.append(place)
        return found


cdef class MarkPattern:
    """A regular expression that is tried from each of `marks` on, and not at every letter of a text.

    The rest only spare it the common marks at which it cannot match. The mark must come `after`
    one of some characters; `before` one, with or without a space; or have no space after it.
    """

    cdef readonly str pattern
    cdef str marks, after, before
    cdef bint is_glued
    cdef object match_at

    def __init__(self, str marks, str pattern, str after="", str before="", bint is_glued=False):
        self.marks, self.pattern, self.after, self.before, self.is_glued = marks, pattern, after, before, is_glued

    def __call__(self, scan, in_doubt=None):
        """The matches in `scan.lettered`, in order and without overlaps.

        `in_doubt` picks from the marks' places those at which the caller may have something to do.
        """
        cdef Py_ssize_t end = 0
        cdef list found = (<Marks?> scan.marks).find(self.marks, self.after, self.before, self.is_glued)
        if not found or in_doubt is not None and not (found := in_doubt(found)):
            return found
        # A short text needs few of the patterns, and compiling them all would slow the start.
        self.match_at, text = self.match_at or re.compile(self.pattern).match, scan.lettered
        places, found = found, []
        for place in places:
            if <Py_ssize_t> place >= end and (match := self.match_at(text, place)) is not None:
                end = match.end()
                found.append(match)
        return found


def atom_spans(const uint8_t[::1] kinds, const uint8_t[::1] is_inside):
    """The starts and ends of the runs of letters, runs of digits and other graphemes."""
    cdef Py_ssize_t place, count = 0, size = kinds.shape[0]
    ends = np.empty(size + 1, np.intp)
    cdef Py_ssize_t[::1] output = ends
    cdef bint is_last
    for place in range(size):
        is_last = (kinds[place] >= SINGLE) | (kinds[place] != kinds[place + 1] if place + 1 < size else True)
        output[count] = place + 1
        count += is_last & (kinds[place] != GAP) & (is_inside is None or not is_inside[place])
    return with_starts(kinds, ends[:count])


def token_spans(const uint8_t[::1] kinds, const uint8_t[::1] labels):
    """The starts and ends of the stretches whose last characters are labelled, less any space."""
    cdef Py_ssize_t place, count = 0
    ends = np.empty(kinds.shape[0] + 1, np.intp)
    cdef Py_ssize_t[::1] output = ends
    for place in range(min(kinds.shape[0], labels.shape[0])):
        output[count] = place + 1
        count += labels[place] != 0
    return with_starts(kinds, ends[:count])


cdef with_starts(const uint8_t[::1] kinds, ends):
    starts = np.empty(len(ends), np.intp)
    cdef Py_ssize_t[::1] output = starts, lasts = ends
    cdef Py_ssize_t number, start = 0
    for number in range(lasts.shape[0]):
        output[number], start = start + (kinds[start] == GAP), lasts[number]
    return starts, ends
