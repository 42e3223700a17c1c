"""The edits that rules make to a tokenizer's flags. A rule calls them at most of a text's marks."""

from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport uint8_t

cdef enum:
    TOKEN_END = 1
    SENTENCE_END = 2


cdef uint8_t *flags_of(labels, Py_ssize_t start, Py_ssize_t end) except NULL:
    """A typed memoryview would take longer to make than any edit. The caller keeps the array alive."""
    cdef Py_buffer view
    PyObject_GetBuffer(labels, &view, PyBUF_WRITABLE)
    cdef bint fits = 0 <= start < end <= view.len
    PyBuffer_Release(&view)
    if not fits:
        raise IndexError("the stretch is outside the text")
    return <uint8_t *> view.buf


def cut(labels, *places):
    """A token starts at each place."""
    cdef Py_ssize_t place
    for place in places:
        if place:
            flags_of(labels, place - 1, place)[place - 1] |= TOKEN_END


def make_token(labels, Py_ssize_t start, Py_ssize_t end):
    """If a sentence ended with it, one still does."""
    cdef uint8_t *flags = flags_of(labels, start, end)
    cdef Py_ssize_t place
    for place in range(start, end - 1):
        flags[place] = 0
    flags[end - 1] = TOKEN_END | flags[end - 1] & SENTENCE_END
    if start:
        flags[start - 1] |= TOKEN_END


def end_sentence(labels, Py_ssize_t start, Py_ssize_t end):
    """A sentence ends with these closing marks, and not among them."""
    cdef uint8_t *flags = flags_of(labels, start, end)
    cdef Py_ssize_t place
    for place in range(start, end):
        flags[place] &= ~SENTENCE_END
    flags[end - 1] |= TOKEN_END | SENTENCE_END


def unless_ended(str text, labels, int ends, list places):
    """The marks that are not yet a token before a space, with just a token's or a sentence's `ends`."""
    cdef const uint8_t *flags = flags_of(labels, 0, len(text))
    cdef Py_ssize_t place
    return [
        place
        for place in places
        if not (
            0 < place < len(text) - 1 and text[place + 1] == " " and flags[place - 1] & TOKEN_END
            and flags[place] | SENTENCE_END & ~ends == TOKEN_END | SENTENCE_END
        )
    ]


def unless_after_word(str text, labels, frozenset listed, list places):
    """The marks that are not already parted from a word in lower case, other than a `listed` one."""
    cdef const uint8_t *flags = flags_of(labels, 0, len(text))
    cdef Py_ssize_t place, start
    cdef list others = []
    for place in places:
        start = min(place, len(text))
        while start > 0 and text[start - 1].islower() and text[start - 1].isalpha():
            start -= 1
        # A capital and a few consonants may be an abbreviation.
        start -= start > 0 and place - start > 4 and text[start - 1].isupper() and text[start - 1].isalpha()
        if not (
            0 < start < place - 1 < len(text) and text[start - 1] == " " and flags[place - 1] & TOKEN_END
            and text[start:place].lower() not in listed
        ):
            others.append(place)
    return others
