"""A CoNLL-U sentence that is just as the standard has it, read with no Python step for each cell."""

from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.string cimport memchr, memcmp

from udpipe_swap.corpus.limits import MAX_SENTENCE_WORDS, MAX_TOKEN_CHARACTERS
from udpipe_swap.corpus.sentence import BLANK, NO_HEAD, Multiword, Sentence

cdef enum:
    ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC, COLUMNS
    RECENT_CELLS = 1 << 14
    LONGEST_RECENT_CELL = 200

cdef struct Row:
    # Each cell ends one byte before the next starts.
    const char *starts[COLUMNS + 1]
    unsigned int hashes[COLUMNS]

cdef Py_ssize_t LONGEST_LINE = MAX_TOKEN_CHARACTERS, MOST_WORDS = MAX_SENTENCE_WORDS
# By hash. Most cells have just been seen, and need no new string.
cdef list recent = [""] * RECENT_CELLS
cdef str blank = BLANK


cdef bint find_cells(const char *place, const char *end, Row *row) noexcept:
    """Whether the line has ten, with no space at its end."""
    cdef unsigned int hash_
    cdef int column
    if end - place > LONGEST_LINE or (end - 1)[0] == b" ":
        return False
    for column in range(COLUMNS):
        if place >= end:
            return False
        row.starts[column], hash_ = place, 0
        while place < end and place[0] != b"\t":
            hash_ = 33 * hash_ + <unsigned char> place[0]
            place += 1
        row.hashes[column] = hash_
        place += 1
    row.starts[COLUMNS] = place
    return place == end + 1


cdef str cell(Row *row, int column):
    """A blank one is a ValueError."""
    cdef const char *start = row.starts[column]
    cdef Py_ssize_t size = row.starts[column + 1] - start - 1, known_size
    cdef Py_ssize_t slot = row.hashes[column] % RECENT_CELLS
    if size == 1 and start[0] == b"_":
        return blank
    cdef str text = recent[slot]
    cdef const char *known = PyUnicode_AsUTF8AndSize(text, &known_size)
    if size and size == known_size and not memcmp(start, known, size):
        return text
    text = PyUnicode_DecodeUTF8(start, size, NULL)
    if not size or text.isspace():
        raise ValueError
    if size <= LONGEST_RECENT_CELL:
        recent[slot] = text
    return text


cdef Py_ssize_t number(const char *start, const char *end) noexcept:
    """Negative for anything but a few digits with no leading zero."""
    cdef Py_ssize_t place, value = 0
    if not 0 < end - start < 10 or (start[0] == b"0" and end - start > 1):
        return -1
    for place in range(end - start):
        if not b"0" <= start[place] <= b"9":
            return -1
        value = 10 * value + start[place] - ord("0")
    return value


cdef Py_ssize_t count_words(const char *place, const char *end) noexcept:
    """The lines whose id is a whole number."""
    cdef Py_ssize_t words = 0
    while place < end:
        while b"0" <= place[0] <= b"9":
            place += 1
        words += place[0] == b"\t"
        place = <const char *> memchr(place, b"\n", end - place) + 1
    return words


cdef inline void put(list column, Py_ssize_t word, value) noexcept:
    """Into a place that is still empty."""
    Py_INCREF(value)
    PyList_SET_ITEM(column, word, value)


cdef read(const char *place, const char *end, Py_ssize_t first_line):
    cdef Row row
    cdef const char *line_end
    cdef const char *dash
    cdef Py_ssize_t words = 0, covered = 0, highest = 0, head
    cdef int column
    cdef list comments = [], multiwords = []
    while place < end and place[0] == b"#":
        line_end = <const char *> memchr(place, b"\n", end - place)
        comments.append(PyUnicode_DecodeUTF8(place, line_end - place, NULL))
        place = line_end + 1
    cdef Py_ssize_t size = count_words(place, end)
    cdef list columns = [PyList_New(size) for column in range(FORM, COLUMNS)]
    while place < end:
        line_end = <const char *> memchr(place, b"\n", end - place)
        if line_end == place or not find_cells(place, line_end, &row):
            return None
        if number(place, row.starts[FORM] - 1) == words + 1:
            head = number(row.starts[HEAD], row.starts[DEPREL] - 1)
            if head < 0 and cell(&row, HEAD) != "_":
                return None
            for column in range(FORM, COLUMNS):
                value = cell(&row, column) if column != HEAD else NO_HEAD if head < 0 else head
                put(columns[column - FORM], words, value)
            words, highest = words + 1, max(highest, head)
        else:
            dash = <const char *> memchr(place, b"-", row.starts[FORM] - place)
            if not dash or number(place, dash) != words + 1 or covered > words:
                return None
            covered = number(dash + 1, row.starts[FORM] - 1)
            if covered <= words:
                return None
            middle = "\t".join([cell(&row, column) for column in range(LEMMA, MISC)])
            multiwords.append(Multiword(words + 1, covered, cell(&row, FORM), cell(&row, MISC), middle))
        place = line_end + 1
    if not 0 < words == size <= MOST_WORDS or max(covered, highest) > words:
        return None
    return Sentence(*columns, comments, multiwords, [], first_line + len(comments))


def plain_sentence(str text, Py_ssize_t first_line):
    """From its comments, its rows and an empty line; or None, if they need the careful reader."""
    cdef Py_ssize_t size
    cdef const char *start
    if not text.endswith("\n\n") or "global.columns" in text:
        return None
    try:
        start = PyUnicode_AsUTF8AndSize(text, &size)
        return read(start, start + size - 1, first_line)
    except ValueError:
        return None
