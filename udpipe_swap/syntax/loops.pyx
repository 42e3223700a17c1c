# cython: boundscheck=True, wraparound=True
"""The loops over every word, compiled so that --enhanced and search keep pace with reading."""

cdef list HEADS = [f"{head}:" for head in range(500)]


def children_of(list heads):
    """The root's, each word's, and last those of the words whose head is not known."""
    cdef Py_ssize_t word
    cdef list children = [[] for word in range(len(heads) + 2)]
    for word in range(len(heads)):
        (<list> children[heads[word]]).append(word + 1)
    return children


def without_subtypes(list labels):
    cdef str label
    return [label[: label.find(":")] if ":" in label else label for label in labels]


def having(list words, list relations, tuple wanted):
    """Those of the words whose relation is wanted."""
    return [word for word in words if relations[word] in wanted]


def arc_cells(list heads, list labels):
    """Each arc as DEPS spells it."""
    cdef Py_ssize_t word, head
    cdef list cells = []
    for word in range(len(heads)):
        head = heads[word]
        cells.append((HEADS[head] if 0 <= head < len(HEADS) else f"{head}:") + labels[word])
    return cells


def mask_of(list values, holds):
    """A byte for each value. Each distinct one is tested once."""
    cdef bytearray mask = bytearray(len(values))
    cdef char *flags = mask
    cdef dict known = {}
    cdef Py_ssize_t place
    for place in range(len(values)):
        if (flag := known.get(value := values[place])) is None:
            flag = known[value] = bool(holds(value))
        flags[place] = flag is True
    return mask


def laid_out(list forms, list miscs, str blank, str no_space):
    """The text on one line, and the place of each edge between words."""
    cdef list pieces = [], edges = [0]
    cdef Py_ssize_t word, edge = 0
    cdef str form, misc
    for word in range(len(forms)):
        form, misc = forms[word], miscs[word]
        pieces.append(form)
        edge += len(form)
        if misc is blank or no_space not in misc:
            pieces.append(" ")
            edge += 1
        edges.append(edge)
    return "".join(pieces), edges


def needs_care(row, Py_UCS4 delimiter):
    """Whether a cell may have to be quoted, or kept from being a formula."""
    cdef str cell
    cdef Py_UCS4 letter
    for cell in row:
        if cell and ((letter := cell[0]) in "-=+@" or letter.isspace()):
            return True
        for letter in cell:
            if letter == delimiter or letter in '"\n\r':
                return True
    return False
