"""The lemmas that a form may have: what the edits that fit its start and its ending make of it.

All is in lower case, and without the marks that only lemmas have. `Tables` describes the tables.
"""

from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.string cimport memcpy

from udpipe_swap.model.lemmas.table cimport hash_of, joined

cdef enum:
    # So many of the likeliest edits are tried even where they make no known lemma.
    TRIED_ENDS = 5
    TRIED_STARTS = 3
    # With no known lemma in sight, so many suffixes are taken off for a second step; else one.
    TRIED_SUFFIXES = 4
    SHORTEST_STEM = 2


cdef void clear(Edit *edit) noexcept:
    edit.cut = edit.size = edit.name = edit.strength[GOLD] = edit.strength[LEXICON] = 0
    edit.rank[GOLD] = edit.rank[LEXICON] = NO_RANK


cdef void begin(Edits *edits) noexcept:
    """With the edit that changes nothing."""
    edits.count, edits.ranked[GOLD], edits.ranked[LEXICON] = 1, 0, 0
    clear(&edits.each[0])


cdef void read_edits(Edits *edits, Table table, Py_ssize_t place, int teacher, int most_cut) noexcept:
    """Each is a digit for its strength, one for the letters to cut, and those to add."""
    cdef Edit edit
    cdef int number
    while place and table.at(place - 1) == "\t":
        clear(&edit)
        strength, edit.cut = <int> table.at(place) - ord("0"), <int> table.at(place + 1) - ord("0")
        place += 2
        while table.at(place) not in "\t\n" and edit.size < LONGEST_ADDITION:
            edit.added[edit.size] = table.at(place)
            edit.size, place = edit.size + 1, place + 1
        place += 1
        edit.name = joined(hash_of(edit.added, edit.size), edit.cut) if edit.cut or edit.size else 0
        number = 0
        while number < edits.count and edits.each[number].name != edit.name:
            number += 1
        if number == MOST_EDITS or not 0 <= edit.cut <= most_cut:
            continue
        if number == edits.count:
            edits.each[number], edits.count = edit, number + 1
        if edits.each[number].rank[teacher] == NO_RANK:
            edits.each[number].rank[teacher] = edits.ranked[teacher]
            edits.each[number].strength[teacher] = strength
            edits.ranked[teacher] += 1


cdef void find_edits(Candidates self, Py_UCS4 upos) noexcept:
    """The longest ending or start speaks first. Gold's are keyed by UPOS too."""
    cdef uint64_t[LONGEST_ENDING + 1] endings
    cdef uint64_t key
    cdef int size, teacher, longest = min(self.size, LONGEST_ENDING)
    cdef Table table
    begin(&self.starts)
    begin(&self.ends)
    endings[0] = 0
    for size in range(longest):
        endings[size + 1] = joined(endings[size], self.form[self.size - 1 - size])
        self.lexicon_endings.expect(endings[size + 1])
        self.gold_endings.expect(joined(endings[size + 1], upos))
    for teacher in range(GOLD if upos else LEXICON, LEXICON + 1):
        table = self.gold_endings if teacher == GOLD else self.lexicon_endings
        for size in range(longest, -1, -1):
            key = joined(endings[size], upos) if teacher == GOLD else endings[size]
            read_edits(&self.ends, table, table.find(key), teacher, size)
        table = self.gold_starts if teacher == GOLD else self.lexicon_starts
        for size in range(min(self.size, LONGEST_START), -1, -1):
            key = hash_of(self.form, size)
            key = joined(key, upos) if teacher == GOLD else key
            read_edits(&self.starts, table, table.find(key), teacher, size)


cdef inline int best_rank(Edit *edit) noexcept:
    return min(edit.rank[GOLD], edit.rank[LEXICON]) if edit.name else 0


cdef int keep(Candidates self, bint is_likely) noexcept:
    """Count in the candidate after the last, if it is new, and known or likely. Its number, or -1."""
    cdef Candidate *new = &self.each[self.count]
    cdef int number
    new.key = hash_of(new.letters, new.size)
    for number in range(self.count):
        if self.each[number].key == new.key:
            return number
    new.first_step = NULL
    new.listed, new.attested = self.listed.find(new.key), self.attested.find(new.key)
    if self.count == MOST_CANDIDATES or not (is_likely or new.listed or new.attested):
        return -1
    self.count += 1
    return self.count - 1


cdef int apply(Candidates self, Edit *start, Edit *end, bint is_likely) noexcept:
    cdef Candidate *new = &self.each[self.count]
    cdef int stem = self.size - start.cut - end.cut
    if stem < 1:
        return -1
    memcpy(new.letters, start.added, start.size * sizeof(Py_UCS4))
    memcpy(new.letters + start.size, self.form + start.cut, stem * sizeof(Py_UCS4))
    memcpy(new.letters + start.size + stem, end.added, end.size * sizeof(Py_UCS4))
    new.size, new.start, new.end = start.size + stem + end.size, start, end
    return keep(self, is_likely)


cdef int add_exception(Candidates self, Py_ssize_t place) noexcept:
    """It is a digit for the letters to cut, and those to add."""
    cdef Candidate *new = &self.each[self.count]
    new.size = min(max(self.size - (<int> self.exceptions.at(place) - ord("0")), 0), self.size)
    new.start = new.end = NULL
    memcpy(new.letters, self.form, new.size * sizeof(Py_UCS4))
    while self.exceptions.at(place + 1) != "\n" and new.size < ROOM:
        new.letters[new.size] = self.exceptions.at(place + 1)
        new.size, place = new.size + 1, place + 1
    return keep(self, True) if new.size else -1


cdef void add_stems(Candidates self) noexcept:
    """The known lemmas that the form begins with: gold cannot show every chain of suffixes."""
    cdef Candidate *new
    cdef int size
    for size in range(self.size - 1, SHORTEST_STEM - 1, -1):
        new = &self.each[self.count]
        new.size, new.start, new.end = size, NULL, NULL
        memcpy(new.letters, self.form, size * sizeof(Py_UCS4))
        keep(self, False)


cdef void try_edits(Candidates self, Py_UCS4 upos) noexcept:
    """With no `upos`, only as far as the lexicon's choice needs."""
    cdef int first, last, number, rank, lowest = NO_RANK
    cdef Edit *start
    cdef Edit *end
    cdef Py_ssize_t place = self.exceptions.find(hash_of(self.form, self.size))
    self.count, self.lexicons_choice, self.is_exception = 0, -1, place > 0
    if upos or not place:
        find_edits(self, upos)
        for first in range(self.starts.count):
            start = &self.starts.each[first]
            for last in range(self.ends.count if best_rank(start) < TRIED_STARTS else 0):
                end = &self.ends.each[last]
                number = apply(self, start, end, best_rank(end) < (2 if first else TRIED_ENDS))
                rank = end.rank[LEXICON] + (start.rank[LEXICON] + 4 if first else 0)
                if number >= 0 and self.each[number].listed and rank < lowest:
                    self.lexicons_choice, lowest = number, rank
    if place:
        self.lexicons_choice = add_exception(self, place)


cdef void go_further(Candidates self, Candidate *halfway) noexcept:
    """A lexicon may lack a word with a clitic, and give a participle where a treebank has its verb."""
    cdef Candidates further = self.further
    cdef int number
    further.size = halfway.size
    memcpy(further.form, halfway.letters, halfway.size * sizeof(Py_UCS4))
    try_edits(further, 0)
    if further.lexicons_choice >= 0:
        self.each[self.count] = further.each[further.lexicons_choice]
        self.each[self.count].start = self.each[self.count].end = NULL
        number = keep(self, True)
        if number > 0 and &self.each[number] != halfway:
            self.each[number].first_step = halfway.end if halfway.end else &self.irregular


cdef class Candidates:
    """It holds those of the last form, of which the first is the form itself."""

    def __init__(self, tables, bint takes_two_steps=True):
        self.listed, self.attested, self.exceptions = tables.listed, tables.attested, tables.exceptions
        self.gold_starts, self.lexicon_starts = tables.gold_starts, tables.lexicon_starts
        self.gold_endings, self.lexicon_endings = tables.gold_endings, tables.lexicon_endings
        self.suffixing = tables.suffixing
        self.further = Candidates(tables, False) if takes_two_steps else None

    cdef int gather(self, str form, Py_UCS4 upos) except -1:
        cdef int number, tries = TRIED_SUFFIXES
        cdef Candidate *own
        if not 0 < len(form) <= LONGEST_FORM:
            raise ValueError("the form is empty or too long")
        self.size = len(form)
        for number in range(self.size):
            self.form[number] = form[number]
        try_edits(self, upos)
        self.has_stems = self.suffixing.find(joined(0, upos)) > 0
        if self.has_stems:
            add_stems(self)
        if self.further is None or not self.lexicon_endings.text:
            return 0
        for number in range(self.count):
            if self.each[number].listed or self.each[number].attested:
                tries = 1
        for number in range(1, self.count):
            own = &self.each[number]
            if own.size > LONGEST_FORM:
                continue
            if number == self.lexicons_choice:
                go_further(self, own)
            elif tries and own.end and own.end.cut > 1 and not (own.start.name or own.end.size or own.listed):
                tries -= 1
                go_further(self, own)
        return 0

    cdef str spell(self, int number):
        cdef Candidate *own = &self.each[number]
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, own.letters, own.size)

    def in_lexicon(self, str form):
        """The lemma that the lexicon's tables give a form, or None."""
        self.gather(form, 0)
        return self.spell(self.lexicons_choice) if self.lexicons_choice >= 0 else None
