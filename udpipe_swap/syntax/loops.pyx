# cython: boundscheck=True, wraparound=True
"""The loops over every word of a tree, compiled so that --enhanced keeps pace with --fast."""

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
