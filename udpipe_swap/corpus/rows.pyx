"""CoNLL-U's rows, written in one pass: joining ten cells a word in Python costs as much as a layer."""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ
from libc.string cimport memcpy


cdef extern from "Python.h":
    str PyUnicode_New(Py_ssize_t size, Py_UCS4 greatest)
    Py_UCS4 PyUnicode_MAX_CHAR_VALUE(str text)
    void PyUnicode_WRITE(int kind, void *data, Py_ssize_t place, Py_UCS4 character)


cdef list NUMBERS = [str(number) for number in range(500)]


cdef inline str numeral(Py_ssize_t number):
    """A head that is not known is negative."""
    return "_" if number < 0 else NUMBERS[number] if number < len(NUMBERS) else str(number)


def word_rows(columns, Py_ssize_t head_column):
    """A line for each word: its id, and its cell of each column. Those of `head_column` are numbers."""
    cdef list lists = [cells if type(cells) is list else list(cells) for cells in columns], cells
    cdef Py_ssize_t words = len(lists[0]), word, column, size = 0, place = 0, letter
    cdef Py_UCS4 greatest = 127
    cdef str cell
    lists[head_column] = [numeral(head) for head in <list> lists[head_column]]
    lists.insert(0, [numeral(word + 1) for word in range(words)])
    for cells in lists:
        if len(cells) != words:
            raise ValueError("a sentence's columns differ in length")
        for cell in cells:
            size += len(cell) + 1
            greatest = max(greatest, PyUnicode_MAX_CHAR_VALUE(cell))

    cdef str rows = PyUnicode_New(size, greatest)
    cdef int kind = PyUnicode_KIND(rows), own_kind
    cdef char *data = <char *> PyUnicode_DATA(rows)
    cdef void *own
    for word in range(words):
        for column in range(len(lists)):
            cell = <str> (<list> lists[column])[word]
            own, own_kind, size = PyUnicode_DATA(cell), PyUnicode_KIND(cell), len(cell)
            if own_kind == kind:
                memcpy(data + kind * place, own, kind * size)
            else:
                for letter in range(size):
                    PyUnicode_WRITE(kind, data, place + letter, PyUnicode_READ(own_kind, own, letter))
            place += size + 1
            PyUnicode_WRITE(kind, data, place - 1, "\t")
        PyUnicode_WRITE(kind, data, place - 1, "\n")
    return rows
