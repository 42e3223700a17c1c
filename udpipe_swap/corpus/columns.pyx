"""Work on the columns of sentences, where a Python step for each cell would cost as much as a layer."""

from cpython.object cimport PyObject
from libc.stdint cimport uint8_t


cdef extern from "Python.h":
    str PyUnicode_New(Py_ssize_t size, Py_UCS4 greatest)
    bint PyUnicode_Check(PyObject *)
    int PyUnicode_KIND(PyObject *)
    void *PyUnicode_DATA(PyObject *)
    Py_ssize_t PyUnicode_GET_LENGTH(PyObject *)
    Py_UCS4 PyUnicode_MAX_CHAR_VALUE(PyObject *)
    Py_UCS4 PyUnicode_READ(int kind, void *data, Py_ssize_t place)
    void PyUnicode_WRITE(int kind, void *data, Py_ssize_t place, Py_UCS4 character)
    PyObject *PyList_GET_ITEM(PyObject *, Py_ssize_t)


cdef list NUMERALS = [str(number) for number in range(500)]


cdef inline str numeral(Py_ssize_t number):
    """A head that is not known is negative."""
    return "_" if number < 0 else NUMERALS[number] if number < len(NUMERALS) else str(number)


cdef inline Py_ssize_t write(PyObject *cell, int kind, void *data, Py_ssize_t place) noexcept:
    """Returns the place after the cell."""
    cdef Py_ssize_t letter, size = PyUnicode_GET_LENGTH(cell)
    cdef void *own = PyUnicode_DATA(cell)
    cdef int own_kind = PyUnicode_KIND(cell)
    if kind == 1:
        for letter in range(size):
            (<uint8_t *> data)[place + letter] = (<uint8_t *> own)[letter]
    else:
        for letter in range(size):
            PyUnicode_WRITE(kind, data, place + letter, PyUnicode_READ(own_kind, own, letter))
    return place + size


def word_rows(sentence):
    """CoNLL-U's line for each word, and the blank line after them."""
    cdef Py_ssize_t words = len(sentence.forms), word, column, size = 1, place = 0
    cdef list ids = NUMERALS[1 : words + 1] + [str(word) for word in range(len(NUMERALS), words + 1)]
    cdef list columns = [
        ids, sentence.forms, sentence.lemmas, sentence.upos, sentence.xpos, sentence.feats,
        [numeral(head) for head in sentence.heads], sentence.deprels, sentence.deps, sentence.misc,
    ]
    cdef PyObject *cell
    cdef Py_UCS4 greatest = 127
    # No code of the user's may run between measuring the cells and copying them.
    columns = [cells if type(cells) is list else list(cells) for cells in columns]
    for cells in columns:
        if len(<list> cells) != words:
            raise ValueError("a sentence's columns differ in length")
        for word in range(words):
            cell = PyList_GET_ITEM(<PyObject *> cells, word)
            if not PyUnicode_Check(cell):
                raise TypeError(f"a sentence's cell holds {<object> cell!r}, which is not text")
            size += PyUnicode_GET_LENGTH(cell) + 1
            greatest = max(greatest, PyUnicode_MAX_CHAR_VALUE(cell))

    cdef str rows = PyUnicode_New(size, greatest)
    cdef int kind = PyUnicode_KIND(<PyObject *> rows)
    cdef void *data = PyUnicode_DATA(<PyObject *> rows)
    for word in range(words):
        for column in range(len(columns)):
            cell = PyList_GET_ITEM(PyList_GET_ITEM(<PyObject *> columns, column), word)
            place = write(cell, kind, data, place) + 1
            PyUnicode_WRITE(kind, data, place - 1, "\t")
        PyUnicode_WRITE(kind, data, place - 1, "\n")
    PyUnicode_WRITE(kind, data, place, "\n")
    return rows


def set_column(list sentences, str name, list values):
    """Share out a value for each word of the sentences."""
    cdef Py_ssize_t start = 0, end
    for sentence in sentences:
        end = start + len(sentence.forms)
        setattr(sentence, name, values[start:end])
        start = end
