"""Sentences as CoNLL-U, written straight into UTF-8."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.list cimport PyList_GET_ITEM
from cpython.object cimport PyObject
from libc.stdint cimport uint8_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy

cimport cython


cdef extern from "Python.h":
    bint PyUnicode_Check(PyObject *)
    bint PyUnicode_IS_ASCII(PyObject *)
    int PyUnicode_KIND(PyObject *)
    void *PyUnicode_DATA(PyObject *)
    Py_ssize_t PyUnicode_GET_LENGTH(PyObject *)
    Py_UCS4 PyUnicode_READ(int kind, void *data, Py_ssize_t place)


cdef inline list as_list(cells, Py_ssize_t size):
    """A copy of any other sequence, so that no code of the user's runs while it is written."""
    cdef list found = cells if type(cells) is list else list(cells)
    if len(found) != size:
        raise ValueError("a sentence's columns differ in length")
    return found


@cython.final
cdef class Writer:
    def __dealloc__(self):
        free(self.data)

    cdef int grow(self, Py_ssize_t more) except -1:
        cdef void *larger = realloc(self.data, 2 * (self.size + more) + 4096)
        if larger == NULL:
            raise MemoryError
        self.data, self.room = <uint8_t *> larger, 2 * (self.size + more) + 4096
        return 0

    cdef inline int cell(self, PyObject *text, uint8_t after) except -1:
        if not PyUnicode_Check(text):
            raise TypeError(f"a sentence's cell holds {<object> text!r}, which is not text")
        cdef Py_ssize_t place, size = PyUnicode_GET_LENGTH(text)
        if self.size + 4 * size + 1 > self.room:
            self.grow(4 * size + 1)
        cdef uint8_t *to = self.data + self.size
        cdef void *letters = PyUnicode_DATA(text)
        cdef int kind = PyUnicode_KIND(text)
        cdef unsigned int code
        if not PyUnicode_IS_ASCII(text):
            for place in range(size):
                code = PyUnicode_READ(kind, letters, place)
                if code < 0x80:
                    to[0], to = code, to + 1
                    continue
                if code < 0x800:
                    to[0], to = 0xC0 | code >> 6, to + 1
                elif code < 0x10000:
                    to[0], to[1], to = 0xE0 | code >> 12, 0x80 | code >> 6 & 0x3F, to + 2
                else:
                    to[0], to[1] = 0xF0 | code >> 18, 0x80 | code >> 12 & 0x3F
                    to[2], to = 0x80 | code >> 6 & 0x3F, to + 3
                to[0], to = 0x80 | code & 0x3F, to + 1
        elif size == 1:
            to[0], to = (<uint8_t *> letters)[0], to + 1
        else:
            memcpy(to, letters, size)
            to += size
        to[0], self.size = after, to + 1 - self.data
        return 0

    cdef inline int number(self, Py_ssize_t value, uint8_t after) except -1:
        """A head that is not known is negative."""
        cdef Py_ssize_t rest = value, digits = 1
        if self.size + 24 > self.room:
            self.grow(24)
        if 0 <= value < 100:
            # With no branch on its length, which the CPU would guess wrong.
            digits += value > 9
            self.data[self.size], self.data[self.size + digits - 1] = ord("0") + value // 10, ord("0") + value % 10
            self.data[self.size + digits], self.size = after, self.size + digits + 1
            return 0
        while rest > 9:
            rest, digits = rest // 10, digits + 1
        for rest in range(digits - 1, -1, -1):
            self.data[self.size + rest], value = ord("_") if value < 0 else ord("0") + value % 10, value // 10
        self.data[self.size + digits], self.size = after, self.size + digits + 1
        return 0

    cdef int multiword(self, token) except -1:
        form, others, misc = token.form, token.lemma_to_deps, token.misc
        self.number(token.first, b"-")
        self.number(token.last, b"\t")
        self.cell(<PyObject *> form, b"\t")
        self.cell(<PyObject *> others, b"\t")
        return self.cell(<PyObject *> misc, b"\n")

    cdef int row(self, Py_ssize_t word_id, Py_ssize_t head, PyObject **cells) except -1:
        """`cells` are the eight that hold text. In a loop, they would share their branches' history."""
        self.number(word_id, b"\t")
        self.cell(cells[0], b"\t")
        self.cell(cells[1], b"\t")
        self.cell(cells[2], b"\t")
        self.cell(cells[3], b"\t")
        self.cell(cells[4], b"\t")
        self.number(head, b"\t")
        self.cell(cells[5], b"\t")
        self.cell(cells[6], b"\t")
        return self.cell(cells[7], b"\n")

    cdef int rows(self, sentence) except -1:
        cdef PyObject *cells[8]
        cdef Py_ssize_t word, head, column, words = len(sentence.forms)
        cdef list heads = as_list(sentence.heads, words)
        cdef tuple columns = (
            as_list(sentence.forms, words), as_list(sentence.lemmas, words),
            as_list(sentence.upos, words), as_list(sentence.xpos, words),
            as_list(sentence.feats, words), as_list(sentence.deprels, words),
            as_list(sentence.deps, words), as_list(sentence.misc, words),
        )
        cdef dict multiwords = {token.first: token for token in sentence.multiwords}, empty_nodes = {}
        for after, line in sentence.empty_nodes:
            empty_nodes.setdefault(after, []).append(line)
        for word in range(words + 1):
            if empty_nodes:
                for line in empty_nodes.get(word, ()):
                    self.cell(<PyObject *> line, b"\n")
            if word == words:
                break
            if multiwords and (token := multiwords.get(word + 1)) is not None:
                self.multiword(token)
            head = heads[word]
            for column in range(8):
                cells[column] = PyList_GET_ITEM(columns[column], word)
            self.row(word + 1, head, cells)
        return self.cell(<PyObject *> "", b"\n")


def conllu_bytes(sentences):
    """With their comments."""
    cdef Writer writer = Writer()
    for sentence in sentences:
        if sentence.is_plus and sentence.extra:
            text = sentence.to_conllu().removesuffix("\n")
            writer.cell(<PyObject *> text, b"\n")
            continue
        for comment in sentence.comments:
            writer.cell(<PyObject *> comment, b"\n")
        writer.rows(sentence)
    return PyBytes_FromStringAndSize(<char *> writer.data, writer.size)


def conllu_rows(sentence):
    cdef Writer writer = Writer()
    writer.rows(sentence)
    return (<char *> writer.data)[: writer.size].decode("utf-8", "surrogatepass")
