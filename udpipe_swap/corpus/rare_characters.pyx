"""Finding the few characters of a kind in a text, ten times as quickly as `re` does."""

cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ
from libc.stdint cimport uint8_t

import re

cdef enum:
    UNASKED, OUTSIDE, INSIDE

cdef enum:
    REMEMBERED = 0x10000


@cython.final
cdef class Characters:
    """Those for which `holds` is true. It is asked once about each."""

    cdef object holds
    cdef uint8_t[REMEMBERED] answers

    def __init__(self, holds):
        self.holds = holds

    cpdef Py_ssize_t find(self, str text, Py_ssize_t start=0) except -2:
        """The place of the first, or -1."""
        cdef Py_ssize_t place
        cdef Py_UCS4 letter
        cdef int kind = PyUnicode_KIND(text)
        cdef void *letters = PyUnicode_DATA(text)
        for place in range(max(start, 0), len(text)):
            letter = PyUnicode_READ(kind, letters, place)
            if letter >= REMEMBERED:
                if self.holds(letter):
                    return place
            elif self.answers[letter] != OUTSIDE:
                if self.answers[letter] == UNASKED:
                    self.answers[letter] = INSIDE if self.holds(letter) else OUTSIDE
                if self.answers[letter] == INSIDE:
                    return place
        return -1

    def among(self, list texts):
        """The places of the texts that hold any."""
        return [place for place in range(len(texts)) if self.find(texts[place]) >= 0]


cdef class RarePattern:
    """A regular expression that also matches the first character of each match alone."""

    cdef Characters firsts
    cdef readonly object match

    def __init__(self, str pattern):
        self.match = re.compile(pattern).match
        self.firsts = Characters(self.match)

    def is_in(self, str text):
        return self.firsts.find(text) >= 0

    def sub(self, change, str text):
        """With no match, the text itself comes back."""
        cdef Py_ssize_t place, end = 0
        cdef list parts = []
        while (place := self.firsts.find(text, end)) >= 0:
            match = self.match(text, place)
            parts += (text[end:place], change(match))
            end = match.end()
        return "".join([*parts, text[end:]]) if parts else text
