"""Three choices, each by the weights of its options' features: the letters, marks and case."""

cimport cython
from libc.stdint cimport int8_t, uint64_t

from udpipe_swap.model.lemmas.candidates cimport (
    GOLD, LEXICON, LONGEST_FORM, ROOM, Candidate, Candidates,
)
from udpipe_swap.model.lemmas.table cimport Table, hash_of, joined, text_hash

from array import array

cpdef enum Case:
    LOWER
    AS_FORM
    CAPITALISED

cdef enum:
    MOST_FEATS = 12
    MOST_FEATURES = 64 + 4 * MOST_FEATS
    SHORTEST_PART = 3


cdef class Tag:
    """`letter` stands for the UPOS in the tables. `kind` adds the features that make a verb's form."""

    cdef Py_UCS4 letter
    cdef uint64_t xpos, kind, whole
    cdef uint64_t[MOST_FEATS] feats
    cdef int count

    def __init__(self, str letter, str xpos, str feats):
        each = feats.split("|")[:MOST_FEATS]
        self.letter, self.count = letter, len(each)
        self.xpos, self.whole = text_hash(letter + xpos), text_hash(letter + feats)
        self.kind = text_hash(letter + "".join(f for f in each if f.startswith(("VerbForm", "Tense"))))
        for number, feature in enumerate(each):
            self.feats[number] = text_hash(letter + feature)


cdef inline uint64_t ending(const Py_UCS4 *letters, int end, int size) noexcept:
    return hash_of(letters + max(end - size, 0), min(size, end))


cdef int shape_of(str form):
    """Whether it has a capital first, later capitals, small letters, and other characters."""
    cdef int shape = form[0].isupper()
    cdef Py_ssize_t place
    for place in range(1, len(form)):
        shape |= 2 if form[place].isupper() else 4 if form[place].isalpha() else 8
    return shape


@cython.final
cdef class Chooser:
    """With `notes`, it also lists every option's features, for training."""

    cdef Candidates candidates
    cdef Table listed, attested
    cdef const int8_t[::1] weights
    cdef uint64_t mask, template
    # Those of the option that is being described.
    cdef int[MOST_FEATURES] own
    cdef int count, best_score, option, best
    cdef readonly object features, option_ends

    def __init__(self, tables, weights, bint notes=False):
        if weights.ndim != 1 or len(weights).bit_count() != 1:
            raise ValueError("the number of its weights is no power of two")
        self.candidates, self.listed, self.attested = Candidates(tables), tables.listed, tables.attested
        self.weights, self.mask = weights, len(weights) - 1
        self.features, self.option_ends = (array("i"), array("i")) if notes else (None, None)

    cdef inline void begin(self) noexcept:
        self.option = self.best = self.template = self.count = 0

    cdef inline void add(self, uint64_t first, uint64_t second=0, uint64_t third=0) noexcept:
        """Features are told apart by the order in which an option adds them."""
        self.template += 1
        self.own[self.count] = joined(joined(joined(self.template, first), second), third) & self.mask
        self.count += 1

    cdef void end_option(self):
        cdef int number, score = 0
        for number in range(self.count):
            score += self.weights[self.own[number]]
        if not self.option or score > self.best_score:
            self.best, self.best_score = self.option, score
        if self.features is not None:
            self.features.extend([self.own[number] for number in range(self.count)])
            self.option_ends.append(len(self.features))
        self.option, self.template, self.count = self.option + 1, 0, 0

    cdef int commonness(self, Py_ssize_t listed) noexcept:
        return self.listed.at(listed) if listed else 0

    cdef int attestation(self, Py_ssize_t attested, Tag tag) noexcept:
        """2 where gold has the lemma with this UPOS, and 1 where only with others."""
        if self.attested.has(attested, tag.letter) or self.attested.has(attested, <int> tag.letter - 32):
            return 2
        return attested > 0

    cdef int last_part(self, const Py_UCS4 *letters, int size) noexcept:
        """The length of the longest known lemma that it ends in: a compound inflects as that does."""
        cdef uint64_t key = 0
        cdef uint64_t[ROOM] keys
        cdef int length
        for length in range(1, size - 1):
            key = keys[length] = joined(key, letters[size - length])
        for length in range(size - 2, SHORTEST_PART - 1, -1):
            if self.listed.find(keys[length]) or self.attested.find(keys[length]):
                return min(length, 8)
        return 0

    def __call__(self, list keys, list forms, list tags):
        """Each form's `letters`, and their `case`."""
        lemmas, cases = [], []
        for key, form, tag in zip(keys, forms, tags, strict=True):
            lemmas.append(lemma := key if len(key) > LONGEST_FORM else self.letters(key, form, tag))
            cases.append(self.case(lemma, form, tag))
        return lemmas, cases

    cpdef str letters(self, str key, str form, Tag tag):
        """The lemma of a form whose spelling in the tables is `key`."""
        cdef Candidates found = self.candidates
        cdef int number, shape = shape_of(form)
        found.gather(key, tag.letter)
        self.begin()
        for number in range(found.count if found.count > 1 or self.features is not None else 0):
            self.describe(found, number, shape, tag)
            self.end_option()
        return found.spell(self.best) if self.best else key

    def options(self):
        """Those that `letters` last chose among."""
        return [self.candidates.spell(number) for number in range(self.candidates.count)]

    cdef void describe(self, Candidates found, int number, int shape, Tag tag):
        cdef Candidate *own = &found.each[number]
        cdef uint64_t upos = tag.letter, edit = 1, start = 0
        cdef int size, stem_end = found.size, is_same = number == 0
        cdef int listed = self.commonness(own.listed), attested = self.attestation(own.attested, tag)
        cdef int known = (listed > 0) + 2 * attested
        cdef int by_lexicon = (number == found.lexicons_choice) + 2 * found.is_exception
        cdef int part = 9 if known else self.last_part(own.letters, own.size)
        by_lexicon += 4 * (found.lexicons_choice >= 0)
        self.add(listed, attested, is_same)
        self.add(upos, listed, is_same)
        self.add(tag.kind, known, is_same)
        self.add(by_lexicon, is_same)
        self.add(tag.kind, by_lexicon, is_same)
        self.add(upos, by_lexicon, known)
        self.add(upos, part, is_same)
        self.add(upos, shape, is_same + 2 * known)
        self.add(upos, min(own.size, 6), known)
        self.add(upos, self.listed.has(own.listed, "l") + 2 * self.listed.has(own.listed, "c"))
        self.add(tag.whole, is_same)
        for size in range(1, 5):
            self.add(upos, ending(own.letters, own.size, size), known > 0 if size < 3 else 0)
        if own.end:
            stem_end -= own.end.cut
            edit = joined(own.end.name, ending(found.form, found.size, own.end.cut))
            if own.start.name:
                start = joined(own.start.name, hash_of(found.form, own.start.cut))
            for size in (GOLD, LEXICON):
                self.add(min(own.end.rank[size], 6), own.end.strength[size], known > 0)
                self.add(upos, min(own.end.rank[size], 4), is_same)
                self.add(start > 0, min(own.start.rank[size], 3), own.start.strength[size])
            self.add(start, tag.kind)
            self.add(start, tag.xpos)
            self.add(start, known, start and edit)
            self.add(start, hash_of(found.form, min(own.start.cut + 2, found.size)), upos)
        if own.first_step:
            self.template = 30
            self.add(tag.kind, known)
            self.add(tag.whole)
            self.add(upos, own.first_step.name, by_lexicon)
            self.add(upos, ending(found.form, found.size, 2))
            self.add(upos, ending(found.form, found.size, 3))
            for size in range(tag.count):
                self.template = 36
                self.add(tag.feats[size])
        if found.has_stems and own.key == hash_of(found.form, min(own.size, found.size)):
            self.describe_stem(found, own, tag, listed, attested)
        self.template = 40
        self.add(edit, known > 0)
        self.add(edit, tag.kind)
        self.add(edit, tag.xpos)
        self.add(edit, tag.whole)
        self.add(edit, upos, by_lexicon)
        for size in range(1, 4):
            self.add(edit, upos, ending(found.form, stem_end, size))
        for size in range(tag.count):
            self.template = 60
            self.add(tag.feats[size], edit)
            self.add(tag.feats[size], is_same, start)
            self.add(tag.feats[size], ending(own.letters, own.size, 2))

    cdef void describe_stem(self, Candidates found, Candidate *own, Tag tag, int listed, int attested):
        """By what follows it, and by whether the form begins with a longer or a shorter lemma."""
        cdef int size, longer = 0, shorter = 0, rest = found.size - own.size
        for size in range(3, found.size + 1):
            if self.attestation(self.attested.find(hash_of(found.form, size)), tag) == 2:
                longer, shorter = longer | (size > own.size), shorter | (size < own.size)
        self.template = 80
        self.add(attested, longer + 2 * shorter, rest > 0)
        self.add(tag.letter, attested, longer + 2 * shorter)
        self.add(own.end == NULL, attested, listed)
        self.add(attested, min(own.size, 5), min(rest, 6))
        for size in range(1, 4):
            self.add(tag.letter, hash_of(found.form + own.size, min(size, rest)))

    cpdef int case(self, str lemma, str form, Tag tag) except -1:
        """The `Case` of a lemma that `letters` gave."""
        cdef uint64_t key = text_hash(lemma), upos = tag.letter
        cdef Py_ssize_t listed = self.listed.find(key), attested = self.attested.find(key)
        cdef int in_lexicon = self.listed.has(listed, "l") + 2 * self.listed.has(listed, "c")
        cdef int in_gold = self.attested.has(attested, upos) + 2 * self.attested.has(attested, upos - 32)
        cdef int case, number, shape = shape_of(form)
        cdef uint64_t last = text_hash(lemma, max(len(lemma) - 3, 0))
        self.begin()
        for case in (LOWER, AS_FORM, CAPITALISED):
            self.template = 100 + 20 * case
            self.add(shape)
            self.add(upos, shape & 3 > 0)
            self.add(upos, shape)
            self.add(upos, shape, in_lexicon)
            self.add(upos, shape & 3, in_gold)
            self.add(in_gold, in_lexicon, shape & 1)
            self.add(tag.xpos, shape & 3)
            self.add(upos, shape, min(len(form), 6))
            self.add(upos, shape & 1, last)
            for number in range(tag.count):
                self.template = 115 + 20 * case
                self.add(tag.feats[number], shape & 3)
            self.end_option()
        return self.best

    def marks(self, str lemma, Tag tag, int count):
        """The letters that a mark goes after, each with the mark's number."""
        cdef Py_UCS4[ROOM] letters
        cdef int place, mark, size = min(len(lemma), ROOM)
        for place in range(size):
            letters[place] = lemma[place]
        chosen = []
        for place in range(1, size + 1):
            self.begin()
            self.end_option()
            for mark in range(1, count + 1):
                self.template = 100 * (1 + mark)
                self.describe_place(letters, place, size, tag)
                self.end_option()
            if self.best:
                chosen.append((place - 1, self.best - 1))
        return chosen

    cdef int as_first_part(self, Py_UCS4 *letters, int size) noexcept:
        """Whether it is a known lemma as it stands, or without a linking letter."""
        cdef uint64_t key = hash_of(letters, size), unlinked = hash_of(letters, size - 1)
        if self.listed.find(key) or self.attested.find(key):
            return 2 + (self.attested.find(key) > 0)
        return self.listed.find(unlinked) or self.attested.find(unlinked) and 1

    cdef void describe_place(self, Py_UCS4 *letters, int place, int size, Tag tag):
        cdef int length, left = min(place, 7), right = min(size - place, 7)
        cdef uint64_t upos = tag.letter, tail = hash_of(letters + place, size - place)
        cdef int first = min(self.as_first_part(letters, place), 3)
        cdef int listed = self.commonness(self.listed.find(tail))
        cdef int attested = self.attestation(self.attested.find(tail), tag)
        self.add(upos, left, right)
        self.add(right, listed, attested)
        self.add(left, first, upos)
        self.add(min(left, 5) * 8 + min(right, 5), first, (listed > 0) + 2 * attested)
        self.add(self.last_part(letters, place), listed > 0)
        self.add(hash_of(letters, place))
        self.add(tail)
        self.add(tail, tag.whole if right < 6 else upos)
        self.add(right, tag.xpos)
        for length in range(1, 6):
            self.add(ending(letters, place, length), listed > 0 and length < 4)
            self.add(hash_of(letters + place, min(length, size - place)), first > 0 and length < 4)
        for length in range(1, 3):
            self.add(ending(letters, place, length), hash_of(letters + place, min(length, size - place)))
