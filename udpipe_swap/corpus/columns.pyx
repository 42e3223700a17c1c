"""Work on the columns of sentences, where a Python step for each cell would cost as much as a layer."""

from cpython.list cimport PyList_GET_ITEM, PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF, Py_REFCNT

cdef str BLANK = "_"


cdef inline list filled(Py_ssize_t size, value):
    cdef list cells = PyList_New(size)
    cdef Py_ssize_t place
    for place in range(size):
        Py_INCREF(value)
        PyList_SET_ITEM(cells, place, value)
    return cells


cpdef bare_sentence(kind):
    """What `kind(...)` gives, without a call of its constructor, and with no columns yet."""
    new = object.__new__(kind)
    new.comments, new.multiwords, new.empty_nodes, new.line, new.is_plus = [], [], [], 0, False
    new.spans = new.metadata = new.extra = new.lang = new.original = None
    return new


def blank_sentence(kind, list forms, list misc=None, line=0):
    cdef Py_ssize_t size = len(forms)
    new = bare_sentence(kind)
    new.forms, new.misc, new.heads = forms, filled(size, BLANK) if misc is None else misc, filled(size, -1)
    new.lemmas, new.upos, new.xpos = filled(size, BLANK), filled(size, BLANK), filled(size, BLANK)
    new.feats, new.deprels, new.deps = filled(size, BLANK), filled(size, BLANK), filled(size, BLANK)
    new.line = line
    return new


def set_column(list sentences, str name, list values, const int[::1] places=None, bint keeps=False):
    """Share out a cell for each word: its own of `values`, the one at its place, or that number.

    With `keeps`, only blank cells change.
    """
    cdef Py_ssize_t word, size, place, start = 0, count = len(values) if places is None else len(places)
    cdef list cells
    for sentence in sentences:
        own = getattr(sentence, name)
        size = len(own)
        if start + size > count:
            raise ValueError("the words have too few values")
        # A list that only the sentence holds is used again.
        if type(own) is not list or Py_REFCNT(own) > 2:
            setattr(sentence, name, own := list(own))
        cells = own
        for word in range(size):
            place = start + word if places is None else places[start + word]
            if values is not None and not 0 <= place < len(values):
                raise ValueError("a place is outside the values")
            if not keeps or cells[word] == BLANK:
                cells[word] = place if values is None else <object> PyList_GET_ITEM(values, place)
        start += size
