"""Finds the words that break a rule of UD, and mends each fault by the change that costs least.

Tags and relations come as the codes of `guidelines`. Rows count from the start of the batch.
"""

from libc.limits cimport INT_MAX
from libc.math cimport INFINITY, logf
from libc.stdint cimport uint64_t

import numpy as np

cpdef enum Rule:
    PART_OF_SPEECH = 1
    LEAF = 2
    DIRECTION = 4
    SINGLE = 8
    NOMINAL_OBLIQUE = 16
    FIXED_NAME = 32
    SPLIT_WORD = 64
    CROSSING = 128
    UNLISTED = 256

# A tag's code: its UPOS, the part of speech that it acts as, and these.
cpdef enum TagBit:
    ACTS_AS_SHIFT = 5
    NEGATION = 1 << 10
    POSSESSIVE = 1 << 11
    TYPO = 1 << 12
    BARE_X = 1 << 13
    NOMINAL = 1 << 14
    NAME = 1 << 15
    AUXILIARY = 1 << 16

# A relation's code: the number of its universal relation, and these.
cpdef enum RelationBit:
    UNIVERSAL = 63
    SUBJECT = 1 << 6
    OBJECT = 1 << 7
    MARKS_CLAUSE = 1 << 8
    ARGUMENT = 1 << 9
    RIGHTWARD = 1 << 10
    OBL = 1 << 11
    COP = 1 << 12
    ADVMOD = 1 << 13
    FIXED = 1 << 14
    GOESWITH = 1 << 15
    PUNCT = 1 << 16
    FORBIDDEN = 1 << 17

# What is known of a word.
cpdef enum WordBit:
    TAG_GIVEN = 1
    RELATION_GIVEN = 2
    HEAD_GIVEN = 4
    AFTER_SPACE = 8

cdef enum:
    # Bits in `family` for a second subject and a second object.
    SECOND = 20
    MOST_TAG_CODES = 64

# What the parser's own arc counts for, beside the arc scorer's log-probability.
cdef float VOTE = 3.0
PARSER_VOTE = VOTE


cdef struct Change:
    int word, tag, relation, head
    float cost


cdef class Analysis:
    """A batch's trees. `repair` changes `heads` and the codes in place.

    `rules` has a row for each universal relation: the parts of speech that may have it, the
    relations of its children, those of a possessive's children, and the rules that are waived.
    """

    cdef const uint64_t[:, ::1] rules
    cdef const int[::1] offsets, tag_inventory, relation_inventory
    cdef const unsigned char[::1] known
    cdef int[::1] heads, tag_codes, relation_codes, tags, relations, family, leftmost, rightmost
    cdef const float[:, ::1] relation_scores, chances
    cdef object tag_scores
    cdef list lemmas
    cdef frozenset auxiliaries, copulas
    cdef int start, end

    def __init__(
        self, rules, offsets, heads, tag_codes, relation_codes, known, lemmas, auxiliaries, copulas
    ):
        self.rules, self.offsets, self.heads, self.known = rules, offsets, heads, known
        self.tag_codes, self.relation_codes, self.lemmas = tag_codes, relation_codes, lemmas
        self.auxiliaries, self.copulas = auxiliaries, copulas
        cdef int[:, ::1] room = np.empty((3, len(heads)), np.int32)
        self.family, self.leftmost, self.rightmost = room[0], room[1], room[2]

    def faults(self):
        """For each word, the rules that it breaks."""
        found = np.zeros(self.heads.shape[0], np.int32)
        cdef int[::1] output = found
        cdef int sentence, word
        for sentence in range(self.offsets.shape[0] - 1):
            self.start, self.end = self.offsets[sentence], self.offsets[sentence + 1]
            self.survey()
            self.find_outermost_children()
            for word in range(self.start, self.end):
                output[word] = self.broken(word) | CROSSING * self.crosses(word)
        return found

    def repair(
        self, sentences, tags, relations, tag_inventory, relation_inventory,
        tag_scores, relation_scores, chances,
    ):
        """`tags` and `relations` number the inventories' codes, and are changed in place too.

        `tag_scores` is called for the few words whose tags are in doubt: a row can be thousands wide.
        """
        self.tags, self.relations = tags, relations
        self.tag_inventory, self.relation_inventory = tag_inventory, relation_inventory
        self.tag_scores, self.relation_scores, self.chances = tag_scores, relation_scores, chances
        cdef int sentence, word
        cdef bint mended
        for sentence in sentences:
            self.start, self.end = self.offsets[sentence], self.offsets[sentence + 1]
            mended = True
            while mended and self.count(self.start, 1):
                mended = False
                for word in range(self.start, self.end):
                    if self.broken(word):
                        mended |= self.mend(word)
            self.untangle_punctuation()

    cdef inline int parent(self, int word) noexcept:
        return self.start + self.heads[word] - 1 if self.heads[word] else -1

    cdef bint is_under(self, int word, int ancestor) noexcept:
        while word >= 0 and word != ancestor:
            word = self.parent(word)
        return word == ancestor

    cdef void survey(self) noexcept:
        """Note in `family` which kinds of children each word has."""
        cdef int word, head, code
        for word in range(self.start, self.end):
            self.family[word] = 0
        for word in range(self.start, self.end):
            head, code = self.parent(word), self.relation_codes[word]
            if head >= 0:
                self.family[head] |= (self.family[head] & code & (SUBJECT | OBJECT)) << SECOND | code

    cdef inline bint may_depend(self, int word, int head) noexcept:
        cdef int code = self.relation_codes[word], above = self.relation_codes[head]
        cdef int column = 2 if self.tag_codes[head] & POSSESSIVE else 1
        if self.rules[above & UNIVERSAL, column] >> (code & UNIVERSAL) & 1:
            return True
        if self.rules[code & UNIVERSAL, 3] & LEAF:
            return True
        return code & ADVMOD and self.tag_codes[word] & NEGATION and not above & (PUNCT | GOESWITH)

    cdef int broken(self, int word) except -1:
        """The rules that a word breaks, but for crossing. Call `survey` first."""
        cdef int code = self.relation_codes[word], tag = self.tag_codes[word], faults = 0
        cdef int head = self.parent(word)
        if not self.rules[code & UNIVERSAL, 0] >> (tag >> ACTS_AS_SHIFT & 31) & 1:
            faults |= PART_OF_SPEECH
        if code & FORBIDDEN or code & COP and self.lemmas[word] not in self.copulas:
            faults |= UNLISTED
        if tag & AUXILIARY and self.lemmas[word] not in self.auxiliaries:
            faults |= UNLISTED
        if head >= 0:
            if not self.may_depend(word, head):
                faults |= LEAF
            if code & RIGHTWARD and word < head:
                faults |= DIRECTION
            if code & self.family[head] >> SECOND & (SUBJECT | OBJECT):
                faults |= SINGLE
            if code & OBL and self.tag_codes[head] & NOMINAL:
                if self.relation_codes[head] & ARGUMENT and not self.family[head] & MARKS_CLAUSE:
                    faults |= NOMINAL_OBLIQUE
            if code & FIXED and (tag | self.tag_codes[head]) & NAME:
                faults |= FIXED_NAME
            if code & GOESWITH and not self.continues_word(word, head):
                faults |= SPLIT_WORD
        return faults & ~self.rules[code & UNIVERSAL, 3]

    cdef bint continues_word(self, int word, int head) noexcept:
        if word < head or not self.known[word] & AFTER_SPACE:
            return False
        if not (self.tag_codes[word] & BARE_X and self.tag_codes[head] & TYPO):
            return False
        if word - 1 == head:
            return True
        return self.parent(word - 1) == head and self.relation_codes[word - 1] & GOESWITH

    cdef int count(self, int first, int enough=INT_MAX) except -1:
        """The sentence's faults, or at least `enough` of them. They are likeliest from `first` on."""
        cdef int word, faults, total = 0, size = self.end - self.start
        self.survey()
        for word in range(first, first + size):
            faults = self.broken(word - size * (word >= self.end))
            while faults:
                total, faults = total + 1, faults & (faults - 1)
            if total >= enough:
                break
        return total

    cdef float arc_score(self, int word, int head) noexcept:
        cdef int reach = self.chances.shape[1] // 2, step = head - word
        return logf(1e-5 + (self.chances[word, reach + step] if -reach <= step <= reach else 0))

    cdef float moving_cost(self, int word, int head) noexcept:
        if head == self.parent(word):
            return 0
        return VOTE + max(self.arc_score(word, self.parent(word)) - self.arc_score(word, head), -2)

    cdef bint mend(self, int word) except -1:
        """Make the cheapest change near a faulty word that leaves fewer faults, if there is one."""
        cdef Change best = Change(-1, 0, 0, 0, INFINITY)
        cdef int faults = self.broken(word), head = self.parent(word), before = self.count(word), other
        self.try_labels(word, before, &best)
        if faults & (LEAF | NOMINAL_OBLIQUE | FIXED_NAME | SPLIT_WORD):
            self.try_labels(head, before, &best)
        if faults & SINGLE:
            for other in range(word + 1, self.end):
                if self.parent(other) == head and self.relation_codes[other] & (SUBJECT | OBJECT):
                    self.try_labels(other, before, &best)
                    self.try_heads(other, before, &best)
        self.try_heads(word, before, &best)
        if best.word >= 0:
            self.make(best)
        self.survey()
        return best.word >= 0

    cdef int try_labels(self, int word, int before, Change *best) except -1:
        """Of the tags that the rules cannot tell apart, only the best is worth a try."""
        cdef int[MOST_TAG_CODES] choices
        cdef int size = 1, tag, place
        cdef const float[::1] scores
        cdef float cost
        choices[0] = self.tags[word]
        self.try_relations(Change(word, choices[0], 0, self.parent(word), 0), before, best)
        if self.known[word] & TAG_GIVEN:
            return 0
        scores = np.ascontiguousarray(self.tag_scores(np.array([word]))[0])
        for tag in range(self.tag_inventory.shape[0]):
            if scores[choices[0]] - scores[tag] < best.cost:
                place = 0
                while place < size and self.tag_inventory[choices[place]] != self.tag_inventory[tag]:
                    place += 1
                if place == size < MOST_TAG_CODES:
                    choices[size], size = tag, size + 1
                elif 0 < place < size and scores[tag] > scores[choices[place]]:
                    choices[place] = tag
        for place in range(1, size):
            cost = max(scores[choices[0]] - scores[choices[place]], 0)
            self.try_relations(Change(word, choices[place], 0, self.parent(word), cost), before, best)
        return 0

    cdef int try_heads(self, int word, int before, Change *best) except -1:
        cdef int reach = self.chances.shape[1] // 2, head, old = self.parent(word)
        cdef float cost
        if old < 0 or self.known[word] & HEAD_GIVEN:
            return 0
        for head in range(self.start, self.end):
            if head != old and (abs(head - word) <= reach or head == self.parent(old)):
                cost = self.moving_cost(word, head)
                if cost < best.cost and not self.is_under(head, word):
                    self.try_relations(Change(word, self.tags[word], 0, head, cost), before, best)
        return 0

    cdef int try_relations(self, Change change, int before, Change *best) except -1:
        cdef int word = change.word, old = self.relations[word], relation
        cdef float cost = change.cost
        change.relation = old
        self.consider(change, before, best)
        if self.heads[word] and not self.known[word] & RELATION_GIVEN:
            for relation in range(self.relation_scores.shape[1]):
                if relation != old and not self.relation_inventory[relation] & (FORBIDDEN | GOESWITH):
                    change.relation = relation
                    change.cost = cost + max(
                        self.relation_scores[word, old] - self.relation_scores[word, relation], 0
                    )
                    self.consider(change, before, best)
        return 0

    cdef int consider(self, Change change, int before, Change *best) except -1:
        """Try a change and undo it. `leftmost` serves to remember the heads meanwhile."""
        if change.cost >= best.cost:
            return 0
        cdef int word = change.word, other
        cdef int tag = self.tags[word], relation = self.relations[word]
        cdef int tag_code = self.tag_codes[word], relation_code = self.relation_codes[word]
        for other in range(self.start, self.end):
            self.leftmost[other] = self.heads[other]
        change.cost += self.make(change)
        if change.cost < best.cost and self.count(word, before) < before:
            best[0] = change
        for other in range(self.start, self.end):
            self.heads[other] = self.leftmost[other]
        self.tags[word], self.tag_codes[word] = tag, tag_code
        self.relations[word], self.relation_codes[word] = relation, relation_code
        return 0

    cdef float make(self, Change change) noexcept:
        """Children that the word may not have go to its head. Returns what that costs."""
        cdef int word = change.word, child
        cdef float cost = 0
        if change.tag != self.tags[word]:
            self.tags[word], self.tag_codes[word] = change.tag, self.tag_inventory[change.tag]
        if change.relation != self.relations[word]:
            self.relations[word] = change.relation
            self.relation_codes[word] = self.relation_inventory[change.relation]
        if change.head < 0:
            return 0
        self.heads[word] = change.head - self.start + 1
        for child in range(self.start, self.end):
            if self.parent(child) == word and not self.known[child] & HEAD_GIVEN:
                if not self.may_depend(child, word):
                    cost += self.moving_cost(child, change.head)
                    self.heads[child] = self.heads[word]
        return cost

    cdef void find_outermost_children(self) noexcept:
        cdef int word, head
        for word in range(self.start, self.end):
            self.leftmost[word] = self.rightmost[word] = word
        for word in range(self.start, self.end):
            head = self.parent(word)
            if head >= 0:
                self.leftmost[head] = min(self.leftmost[head], word)
                self.rightmost[head] = max(self.rightmost[head], word)

    cdef inline bint crosses(self, int word) noexcept:
        cdef int code = self.relation_codes[word]
        if not code & PUNCT or not self.heads[word] or self.rules[code & UNIVERSAL, 3] & CROSSING:
            return False
        return self.would_cross(word, self.parent(word))

    cdef bint would_cross(self, int mark, int head) noexcept:
        """Whether a word under the arc is not the head's, or has an arc that passes the mark."""
        cdef int low = min(mark, head), high = max(mark, head), word, above
        for word in range(low + 1, high):
            above = self.parent(word)
            if mark == high and max(above, self.rightmost[word]) > mark:
                return True
            if mark == low and min(above, self.leftmost[word]) < mark:
                return True
            if not low <= above <= high and not self.is_under(word, head):
                return True
        return False

    cdef void untangle_punctuation(self) noexcept:
        """Moving one mark may tangle another; a neighbour, as the last resort, tangles none."""
        cdef int reach = self.chances.shape[1] // 2, mark, head, best
        for reach in (reach, reach, 1, 1):
            self.find_outermost_children()
            for mark in range(self.start, self.end):
                if self.known[mark] & HEAD_GIVEN or not self.crosses(mark):
                    continue
                best = -1
                for head in range(max(mark - reach, self.start), min(mark + reach + 1, self.end)):
                    if best >= 0 and self.mark_score(mark, head) <= self.mark_score(mark, best):
                        continue
                    if self.may_depend(mark, head) and not self.is_under(head, mark):
                        best = best if self.would_cross(mark, head) else head
                if best >= 0:
                    self.heads[mark] = best - self.start + 1
                    self.find_outermost_children()

    cdef float mark_score(self, int mark, int head) noexcept:
        """Among heads that the arc scorer rules out alike, a content word is the better."""
        cdef bint is_leaf = ~self.rules[self.relation_codes[head] & UNIVERSAL, 1] != 0
        return self.arc_score(mark, head) - is_leaf
