# cython: boundscheck=True, wraparound=True
"""The loops over every word, compiled so that --enhanced and search keep pace with reading."""

from sys import intern

cdef enum:
    CACHED_LABELS = 2000
    CACHED_HEADS = 64

# By label: its universal part, and its cells of DEPS by head.
cdef dict universals = {}, cells_of = {}


def children_of(list heads):
    """The root's, each word's, and last those of the words whose head is not known.

    Most words have none, and those share one list.
    """
    cdef Py_ssize_t word, head
    cdef list none = [], children = [none] * (len(heads) + 2)
    for word in range(len(heads)):
        head = heads[word]
        if children[head] is none:
            children[head] = [word + 1]
        else:
            (<list> children[head]).append(word + 1)
    return children


def without_subtypes(list labels):
    cdef str label
    if len(universals) > CACHED_LABELS:
        universals.clear()
    return [
        universals.get(label) or universals.setdefault(label, intern(label.partition(":")[0]))
        for label in labels
    ]


def from_the_top(list children):
    """The words that hang on the root, each after its head."""
    cdef list words = children[0][:]
    for word in words:
        words += <list> children[word]
    return words


def subtree(top, list children, list relations, frozenset left_out):
    """A word and its descendants, less those under certain relations."""
    cdef list words = [top]
    for word in words:
        words += [child for child in <list> children[word] if relations[child] not in left_out]
    return words


def having(list words, list relations, tuple wanted, dict others=None):
    """Those of the words whose relation is wanted, or that are among the `others`."""
    return [word for word in words if relations[word] in wanted or others is not None and word in others]


def labelled(list words, list labels):
    """The label of each of the words that has one."""
    return {word: labels[word] for word in words if labels[word]}


def joined_arcs(dict labels):
    """A cell of DEPS, from each head's label."""
    return "|".join([f"{head}:{labels[head]}" for head in sorted(labels)])


def arc_cells(list heads, list labels):
    """Each arc as DEPS spells it."""
    cdef Py_ssize_t word, head
    cdef list cells = [None] * len(heads), known
    if len(cells_of) > CACHED_LABELS:
        cells_of.clear()
    for word in range(len(heads)):
        head, label = heads[word], labels[word]
        if not 0 <= head < CACHED_HEADS:
            cells[word] = f"{head}:{label}"
            continue
        if (known := cells_of.get(label)) is None:
            known = cells_of[label] = [None] * CACHED_HEADS
        if known[head] is None:
            known[head] = f"{head}:{label}"
        cells[word] = known[head]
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
