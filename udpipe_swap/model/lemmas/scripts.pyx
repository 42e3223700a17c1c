"""Edit scripts, as a network ranks them: a change of case, of the start, and of the end."""

cimport cython
from cpython.unicode cimport (
    Py_UNICODE_TOLOWER, Py_UNICODE_TOUPPER, PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData,
)
from libc.math cimport INFINITY
from libc.stdint cimport uint64_t

import unicodedata

from udpipe_swap.corpus.characters import in_nfc
from udpipe_swap.kernels.int8 cimport Kernels, chosen_kernels
from udpipe_swap.model.lemmas.table cimport Table, hash_of, joined, text_hash

cdef enum:
    KEEP
    LOWER
    CAPITALISE

cdef enum:
    TRIED = 8
    SHORTEST_PART = 5
    LONGEST_START = 20
    # A longer form is its own lemma.
    LONGEST_FORM = 80
    ROOM = 4 * LONGEST_FORM

# What it adds to a candidate's score that the dictionary gives it for the form, that it is a lemma
# there, and that the treebank has it with the same UPOS.
cdef double FOR_FORM = 2, LISTED = 3, ATTESTED = 3
# How far below the best script the dictionary's lemma starts, at most.
cdef double UNRANKED = 2.5


cdef struct Word:
    int size
    uint64_t key
    double score
    Py_UCS4 letters[ROOM]


cdef inline void add_text(Word *word, str text, Py_ssize_t start, Py_ssize_t end) noexcept:
    cdef Py_ssize_t place
    for place in range(start, min(end, start + ROOM - word.size)):
        word.letters[word.size] = text[place]
        word.size += 1


cdef inline str text_of(const Word *word):
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, word.letters, word.size)


cdef str by_letter(str text):
    """Hangul as the letters inside its syllables, where its endings begin."""
    cdef Py_UCS4 character, highest = 0
    for character in text:
        highest = max(highest, character)
    return unicodedata.normalize("NFD", text) if 0xAC00 <= highest <= 0xD7A3 else text


cdef inline bint has_at(str text, str part, Py_ssize_t start) noexcept:
    cdef Py_ssize_t place
    for place in range(len(part)):
        if text[start + place] != part[place]:
            return False
    return True


cdef bint edit(Word *lemma, str text, int case, str old_start, str new_start, str old_end, str new_end) except -1:
    """Whether the script fits."""
    cdef Py_ssize_t end = len(text) - len(old_end), place
    if end <= len(old_start) or not has_at(text, old_end, end) or not has_at(text, old_start, 0):
        return False
    lemma.size = 0
    add_text(lemma, new_start, 0, len(new_start))
    add_text(lemma, text, len(old_start), end)
    add_text(lemma, new_end, 0, len(new_end))
    if case == CAPITALISE:
        lemma.letters[0] = Py_UNICODE_TOUPPER(lemma.letters[0])
    for place in range(lemma.size):
        # No Latin, Greek or Cyrillic letter joins the one before it.
        if lemma.letters[place] >= 0x483 or 0x300 <= lemma.letters[place] < 0x386:
            text, lemma.size = in_nfc(text_of(lemma)), 0
            add_text(lemma, text, 0, len(text))
            break
    lemma.key = hash_of(lemma.letters, lemma.size)
    return not (lemma.letters[0].isspace() or lemma.letters[lemma.size - 1].isspace())


cdef bint is_alike(const Word *first, const Word *second) noexcept:
    """But for case."""
    cdef int place
    for place in range(min(first.size, second.size)):
        if first.letters[place] != second.letters[place]:
            if Py_UNICODE_TOLOWER(first.letters[place]) != Py_UNICODE_TOLOWER(second.letters[place]):
                return False
    return first.size == second.size


@cython.final
cdef class ScriptChooser:
    """`dictionary` has each form's lemma, as a digit for the letters to cut and those to add."""

    cdef list scripts
    cdef Table dictionary, attested
    cdef dict seen
    cdef const Kernels *kernels
    # Of the form at hand: its spellings, its scripts' scores, how many were tried, and their lemmas.
    cdef str as_given, small
    cdef float *scores
    cdef int tried, count
    cdef Word found[TRIED + 1]
    cdef Word listed

    def __init__(self, list scripts, Table dictionary, dict seen):
        self.scripts, self.dictionary, self.seen = [*map(tuple, scripts)], dictionary, seen
        self.kernels = chosen_kernels()

    def __call__(self, float[:, ::1] scores, list forms, list smalls, list tags, list is_listed):
        """`smalls` are the forms in lower case. The dictionary speaks for those that are listed.

        It uses up the `scores`.
        """
        cdef Py_ssize_t row, count = len(forms)
        if scores.shape[1] != len(self.scripts) or not scores.shape[0] == count == len(smalls) == len(tags) == len(is_listed):
            raise ValueError("the scores do not fit the scripts")
        for row in range(count):
            self.dictionary.expect(text_hash(forms[row]))
        lemmas = []
        for row in range(count):
            self.scores = &scores[row, 0]
            lemmas.append(self.lemma(forms[row], smalls[row], (<tuple?> tags[row])[0], is_listed[row]))
        return lemmas

    cdef str lemma(self, str form, str small, str upos, bint is_listed):
        cdef str lower = small if form == small else form.lower()
        cdef Word *best = self.found
        cdef int number
        if len(form) > LONGEST_FORM:
            return form
        if small != lower and upos != "PROPN":
            form = lower = small
        self.as_given, self.small, self.tried, self.count = by_letter(form), by_letter(lower), 0, 0
        while not self.count and self.try_next(-INFINITY):
            pass
        if not self.count:
            best.size, best.score, best.key, self.count = 0, 0, text_hash(form), 1
            add_text(best, form, 0, len(form))
        if is_listed:
            self.weigh(small if best.letters[0].islower() else form, small, upos)
        elif upos == "PROPN" and self.look_up(form, 0) and self.listed.key == text_hash(form):
            return form
        for number in range(1, self.count):
            best = &self.found[number] if self.found[number].score > best.score else best
        return form if best.key == text_hash(form) else text_of(best)

    cdef bint try_next(self, double least) except -1:
        """Add the lemma that the next best script makes, if any. False where no script is left."""
        if self.tried == min(TRIED, len(self.scripts)):
            return False
        cdef int script = self.kernels.greatest(self.scores, len(self.scripts))
        cdef Word *lemma = &self.found[self.count]
        if self.scores[script] < least:
            return False
        lemma.score, self.scores[script], self.tried = self.scores[script], -INFINITY, self.tried + 1
        case, old_start, new_start, old_end, new_end = <tuple> self.scripts[script]
        if edit(lemma, self.small if case else self.as_given, case, old_start, new_start, old_end, new_end):
            self.count += self.place_of(lemma, False) == self.count
        return True

    cdef int place_of(self, const Word *lemma, bint in_any_case) noexcept:
        cdef int number
        for number in range(self.count):
            if self.found[number].key == lemma.key or in_any_case and is_alike(&self.found[number], lemma):
                return number
        return self.count

    cdef int place_of_listed(self, bint in_any_case) except -1:
        while self.place_of(&self.listed, in_any_case) == self.count and self.try_next(-INFINITY):
            pass
        return self.place_of(&self.listed, in_any_case)

    cdef weigh(self, str form, str small, str upos):
        cdef int number, listed = -1
        cdef Word *own
        cdef double first = self.found[0].score
        while self.try_next(first - LISTED - ATTESTED):
            pass
        if self.look_up(form, 0) or small != form and self.look_up(small, 0) or self.is_compound(form):
            listed = self.place_of_listed(True)
            own = &self.found[listed]
            if listed == self.count:
                own[0], self.count = self.listed, listed + 1
                own.score = -INFINITY
            # Its one lemma for a form may be a verb's, which is seldom as short as a noun.
            if upos != "VERB" and own.size > len(form) and self.found[0].key == text_hash(form):
                self.found[0].score += LISTED + FOR_FORM
            own.score = max(own.score, first - UNRANKED) + FOR_FORM
        for number in range(self.count if self.count > 1 else 0):
            own = &self.found[number]
            own.score += LISTED * (number == listed or self.is_own_lemma(own))
            own.score += ATTESTED * self.is_attested(own, upos)

    cdef bint is_compound(self, str form) except -1:
        """It is inflected as its last part is."""
        cdef Py_ssize_t cut
        for cut in range(3, min(len(form) - SHORTEST_PART + 1, LONGEST_START)):
            if self.look_up(form, cut) and self.place_of_listed(False) < self.count:
                return True
        return False

    cdef bint is_attested(self, const Word *lemma, str upos) except -1:
        cdef uint64_t key = lemma.key
        cdef Py_ssize_t place
        if self.attested is None:
            lines = {(<str> entry).split("\t")[1] + own + "\t\n" for entry, own in self.seen.items()}
            self.attested = Table("".join(lines))
        for place in range(len(upos) - 1, -1, -1):
            key = joined(key, upos[place])
        return self.attested.find(key) > 0

    cdef bint is_own_lemma(self, const Word *word) noexcept:
        cdef Py_ssize_t place = self.dictionary.find(word.key)
        return place and self.dictionary.cell_end(place) - place <= (self.dictionary.at(place) == "0")

    cdef bint look_up(self, str form, Py_ssize_t start) noexcept:
        """Whether the dictionary has the form's end from `start` on. Its lemma is then `listed`."""
        cdef Py_ssize_t place = self.dictionary.find(text_hash(form, start)), end, cut
        if not place:
            return False
        end, cut = self.dictionary.cell_end(place), <int> self.dictionary.at(place) - ord("0")
        self.listed.size = 0
        add_text(&self.listed, form, 0, len(form) if end == place else max(len(form) - cut, start) if 0 <= cut <= 9 else start)
        add_text(&self.listed, self.dictionary.text, place + 1, end)
        self.listed.key = hash_of(self.listed.letters, self.listed.size)
        return self.listed.size > start
