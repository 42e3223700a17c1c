"""Raw text's sentences with no object for each, which they get only if something asks for it."""

cimport cython
from cpython.list cimport PyList_GET_ITEM, PyList_New, PyList_SET_ITEM
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF

import numpy as np

from udpipe_swap.corpus.columns import bare_sentence
from udpipe_swap.corpus.conllu_writer cimport Writer
from udpipe_swap.corpus.sentence import BLANK, Sentence


cdef extern from "../kernels/kernel.h" nogil:
    void PREFETCH(const void *)


cdef enum:
    LEMMAS, UPOS, XPOS, FEATS, HEADS, DEPRELS, DEPS, COLUMNS

cdef enum:
    AHEAD = 6

cdef tuple NAMES = ("lemmas", "upos", "xpos", "feats", "heads", "deprels", "deps")


@cython.final
cdef class SentenceTable:
    """`forms` and `misc` have a cell for each word, and `spans` a row for each token.

    `words` and `tokens` say where each sentence begins in them, and where the last ends.
    `multiwords` are by sentence, and `opens` says which sentences begin a paragraph.
    """

    cdef list forms, misc, words, tokens, texts, opens
    cdef dict multiwords
    cdef object spans, lang
    # Each column's values, and for each word the place of its own. A head is its place.
    cdef list values
    cdef int[:, ::1] places

    def __init__(self, forms, misc, words, spans, tokens, texts, opens, multiwords, lang):
        self.forms, self.misc, self.words, self.spans, self.tokens = forms, misc, words, spans, tokens
        self.texts, self.opens, self.multiwords, self.lang = texts, opens, multiwords, lang
        self.values = [[BLANK] for _ in NAMES]
        self.places = np.zeros((len(forms), COLUMNS), np.int32)
        self.places[:, <int> HEADS] = -1

    cdef list cells(self, int column, Py_ssize_t start, Py_ssize_t end):
        cdef list cells = PyList_New(end - start), values = self.values[column]
        cdef Py_ssize_t word
        for word in range(start, end):
            value = self.places[word, column] if column == HEADS else values[self.places[word, column]]
            Py_INCREF(value)
            PyList_SET_ITEM(cells, word - start, value)
        return cells

    cdef sentence(self, Py_ssize_t number):
        cdef Py_ssize_t start = self.words[number], end = self.words[number + 1]
        cdef Py_ssize_t word
        for word in range(start, end):
            PREFETCH(PyList_GET_ITEM(self.values[LEMMAS], self.places[word, <int> LEMMAS]))
            PREFETCH(PyList_GET_ITEM(self.forms, word))
        new, text = bare_sentence(Sentence), "# text = " + <str> self.texts[number]
        new.forms, new.misc = self.forms[start:end], self.misc[start:end]
        new.lemmas, new.upos = self.cells(LEMMAS, start, end), self.cells(UPOS, start, end)
        new.xpos, new.feats = self.cells(XPOS, start, end), self.cells(FEATS, start, end)
        new.heads, new.deprels = self.cells(HEADS, start, end), self.cells(DEPRELS, start, end)
        new.deps = self.cells(DEPS, start, end)
        new.comments = ["# newpar", text] if self.opens[number] else [text]
        if number in self.multiwords:
            new.multiwords = self.multiwords[number]
        new.spans, new.lang = self.spans[self.tokens[number] : self.tokens[number + 1]], self.lang
        return new

    cdef int write(self, Writer writer, Py_ssize_t number, str sent_id) except -1:
        cdef Py_ssize_t word, column, start = self.words[number], end = self.words[number + 1]
        cdef Py_ssize_t last = self.places.shape[0] - 1, divided = 0
        cdef list lemmas = self.values[LEMMAS], multiwords = self.multiwords.get(number) or []
        cdef PyObject *cells[8]
        if self.opens[number]:
            writer.cell(<PyObject *> "# newpar", b"\n")
        writer.cell(<PyObject *> sent_id, b"\n")
        writer.cell(<PyObject *> "# text =", b" ")
        writer.cell(PyList_GET_ITEM(self.texts, number), b"\n")
        for word in range(start, end):
            PREFETCH(PyList_GET_ITEM(lemmas, self.places[min(word + AHEAD, last), <int> LEMMAS]))
            PREFETCH(PyList_GET_ITEM(self.forms, min(word + AHEAD, last)))
            if divided < len(multiwords) and <Py_ssize_t> multiwords[divided].first == word - start + 1:
                writer.multiword(multiwords[divided])
                divided += 1
            cells[0], cells[7] = PyList_GET_ITEM(self.forms, word), PyList_GET_ITEM(self.misc, word)
            for column in range(<int> HEADS):
                cells[1 + column] = PyList_GET_ITEM(self.values[column], self.places[word, column])
            for column in range(<int> DEPRELS, <int> COLUMNS):
                cells[column] = PyList_GET_ITEM(self.values[column], self.places[word, column])
            writer.row(word - start + 1, self.places[word, <int> HEADS], cells)
        return writer.cell(<PyObject *> "", b"\n")


@cython.final
cdef class Selection:
    """Some of a table's sentences. Indexing makes a new `Sentence`, which the table never sees."""

    cdef readonly SentenceTable table
    cdef readonly list numbers

    def __init__(self, SentenceTable table not None, list numbers not None):
        for number in numbers:
            if not 0 <= <Py_ssize_t> number < len(table.texts):
                raise ValueError("a sentence is outside the table")
        self.table, self.numbers = table, numbers

    def __len__(self):
        return len(self.numbers)

    def __getitem__(self, Py_ssize_t place):
        if not 0 <= place < len(self.numbers):
            raise IndexError(place)
        return self.table.sentence(self.numbers[place])

    def sentences(self):
        return [self.table.sentence(number) for number in self.numbers]

    def lengths(self):
        cdef list words = self.table.words
        return [words[number + 1] - words[number] for number in self.numbers]

    def multiwords(self):
        return [self.table.multiwords.get(number, ()) for number in self.numbers]

    def forms(self):
        cdef list found = [], words = self.table.words, forms = self.table.forms
        cdef Py_ssize_t number, word
        for number in self.numbers:
            for word in range(<Py_ssize_t> words[number], <Py_ssize_t> words[number + 1]):
                found.append(forms[word])
        return found

    def set_column(self, str name, list values, const int[::1] places=None):
        """As `columns.set_column`. Where there are `places`, each call must give the same `values`."""
        cdef SentenceTable table = self.table
        cdef Py_ssize_t column = NAMES.index(name), number, word, place, given = 0, first = 0
        cdef Py_ssize_t count = len(values) if places is None else places.shape[0]
        if (values is None) != (column == HEADS):
            raise ValueError("only heads are numbers")
        if places is None:
            first = len(table.values[column])
            table.values[column] += values
        elif values is not None and table.values[column] is not values:
            if len(table.values[column]) > 1 or not values:
                raise ValueError("the column has other values")
            table.values[column] = values
        for number in self.numbers:
            for word in range(<Py_ssize_t> table.words[number], <Py_ssize_t> table.words[number + 1]):
                if given == count:
                    raise ValueError("the words have too few values")
                place, given = given if places is None else places[given], given + 1
                if values is not None and not 0 <= place < len(values):
                    raise ValueError("a place is outside the values")
                table.places[word, column] = first + place

    def conllu_bytes(self, str sent_id):
        """Each sentence has the comment `sent_id` before its text."""
        cdef Writer writer = Writer()
        for number in self.numbers:
            self.table.write(writer, number, sent_id)
        return (<char *> writer.data)[: writer.size] if writer.size else b""
