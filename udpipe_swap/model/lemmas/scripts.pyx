"""Edit scripts, as a network ranks them: a change of case, of the start, and of the end."""

from libc.math cimport INFINITY

import unicodedata

from udpipe_swap.model.lemmas.table cimport Table, text_hash

cdef enum:
    KEEP
    LOWER
    CAPITALISE

cdef enum:
    TRIED = 8
    BLOCK = 32
    SHORTEST_PART = 5
    LONGEST_START = 20

# What it adds to a candidate's score that the dictionary gives it for the form, that it is a lemma
# there, and that the treebank has it with the same UPOS.
cdef double FOR_FORM = 2, LISTED = 3, ATTESTED = 3
# How far below the best script the dictionary's lemma starts, at most.
cdef double UNRANKED = 2.5


cdef str letters(str text):
    """Composed, but Hangul as the letters inside its syllables, where its endings begin."""
    cdef Py_UCS4 character, highest = 0
    for character in text:
        highest = max(highest, character)
    if highest < 0x300:
        return text
    return unicodedata.normalize("NFD" if 0xAC00 <= highest <= 0xD7A3 else "NFC", text)


cdef str edited(str text, int case, str old_start, str new_start, str old_end, str new_end):
    cdef Py_UCS4 character
    if len(text) <= len(old_start) + len(old_end):
        return None
    if old_end and not text.endswith(old_end) or old_start and not text.startswith(old_start):
        return None
    cdef str lemma = new_start + text[len(old_start) : len(text) - len(old_end)] + new_end
    if case == CAPITALISE:
        lemma = lemma[:1].upper() + lemma[1:]
    for character in lemma:
        if character >= 0x300:
            lemma = unicodedata.normalize("NFC", lemma)
            break
    return None if lemma[0].isspace() or lemma[len(lemma) - 1].isspace() else lemma


cdef int best_scripts(const float *scores, int size, int *best) noexcept:
    """The best first. Returns how many."""
    cdef int first, script, place, is_better, count = 0
    cdef float least = -INFINITY
    cdef const float *block
    for first in range(0, size, <int> BLOCK):
        is_better = first + BLOCK > size
        if not is_better:
            block = scores + first
            for place in range(BLOCK):
                is_better += block[place] > least
        for script in range(first, min(first + BLOCK, size) if is_better else first):
            if scores[script] > least:
                count = min(count + 1, TRIED)
                place = count - 1
                while place and scores[best[place - 1]] < scores[script]:
                    best[place], place = best[place - 1], place - 1
                best[place] = script
                least = scores[best[count - 1]] if count == TRIED else least
    return count


cdef class ScriptChooser:
    """`dictionary` has each form's lemma, as a digit for the letters to cut and those to add."""

    cdef list scripts, found
    cdef Table dictionary
    cdef dict seen, classes_of_lemmas
    cdef double[TRIED + 1] scores

    def __init__(self, list scripts, Table dictionary, dict seen):
        self.scripts, self.dictionary, self.seen = [*map(tuple, scripts)], dictionary, seen

    def __call__(self, const float[:, ::1] scores, list forms, list smalls, list tags, list is_listed):
        """`smalls` are the forms in lower case. The dictionary speaks for those that are listed."""
        cdef Py_ssize_t row = 0, best, number
        cdef str form, small, upos
        if scores.shape[1] != len(self.scripts) or scores.shape[0] != len(forms):
            raise ValueError("the scores do not fit the scripts")
        lemmas = []
        for form, small, tag, weighs in zip(forms, smalls, tags, is_listed, strict=True):
            upos, lower = (<tuple> tag)[0], small if form == small else form.lower()
            if small != lower and upos != "PROPN":
                form = lower = small
            self.rank(form, lower, &scores[row, 0], TRIED if weighs else 1)
            if weighs:
                self.weigh(small if (<str> self.found[0])[0].islower() else form, small, upos)
            elif upos == "PROPN" and self.in_dictionary(form, 0) == form:
                self.found = [form]
            best, row = 0, row + 1
            for number in range(1, len(self.found)):
                best = number if self.scores[number] > self.scores[best] else best
            lemmas.append(self.found[best])
        return lemmas

    cdef rank(self, str form, str lower, const float *scores, int wanted):
        """Find what the best scripts make of a form."""
        cdef int[TRIED] best
        cdef int place
        cdef str as_given = letters(form), small = letters(lower)
        self.found = []
        for place in range(best_scripts(scores, len(self.scripts), best)):
            case, old_start, new_start, old_end, new_end = <tuple> self.scripts[best[place]]
            lemma = edited(small if case else as_given, case, old_start, new_start, old_end, new_end)
            if lemma and lemma not in self.found:
                self.scores[len(self.found)] = scores[best[place]]
                self.found.append(lemma)
                if len(self.found) == wanted:
                    break
        if not self.found:
            self.found, self.scores[0] = [form], 0

    cdef weigh(self, str form, str small, str upos):
        cdef list found = self.found
        cdef Py_ssize_t number = 0
        cdef str lemma, listed = self.in_dictionary(form, 0)
        cdef double unranked = self.scores[0] - UNRANKED
        if listed := listed or (self.in_dictionary(small, 0) if small != form else None) or self.as_compound(form):
            lower = listed.lower()
            for number in range(len(found) + 1):
                if number == len(found):
                    found.append(listed)
                    self.scores[number] = unranked
                if len(lemma := found[number]) == len(listed) and lemma.lower() == lower:
                    listed = lemma
                    break
            # Its one lemma for a form may be a verb's, which is seldom as short as a noun.
            if upos != "VERB" and len(listed) > len(form) and form == found[0]:
                self.scores[0] += LISTED + FOR_FORM
            self.scores[number] = max(self.scores[number], unranked) + FOR_FORM
        for number in range(len(found) if len(found) > 1 else 0):
            lemma = found[number]
            self.scores[number] += LISTED * (lemma == listed or self.in_dictionary(lemma, 0) == lemma)
            self.scores[number] += ATTESTED * self.is_attested(lemma, upos)

    cdef str as_compound(self, str form):
        """It is inflected as its last part is."""
        cdef Py_ssize_t cut
        for cut in range(3, min(len(form) - SHORTEST_PART + 1, LONGEST_START)):
            if (last := self.in_dictionary(form, cut)) and form[:cut] + last in self.found:
                return form[:cut] + last
        return None

    cdef bint is_attested(self, str lemma, str upos) except -1:
        if self.classes_of_lemmas is None:
            self.classes_of_lemmas = {}
            for key, own in self.seen.items():
                self.classes_of_lemmas.setdefault((<str> key).split("\t")[1], set()).add(own)
        return lemma in self.classes_of_lemmas.get(upos, ())

    cdef str in_dictionary(self, str form, Py_ssize_t start):
        """The lemma of the form's end, from `start` on."""
        cdef Table table = self.dictionary
        cdef Py_ssize_t place = table.find(text_hash(form, start)), end, cut
        if not place:
            return None
        end, cut = table.cell_end(place), <int> table.at(place) - ord("0")
        if end == place:
            return form[start:]
        stem = form[start : max(len(form) - cut, 0)] if 0 <= cut <= 9 else ""
        return stem + table.text[place + 1 : end]
