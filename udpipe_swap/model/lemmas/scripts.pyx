"""Edit scripts, as a network ranks them: a change of case, of the start, and of the end."""

from libc.math cimport INFINITY

import unicodedata

cdef enum:
    KEEP
    LOWER
    CAPITALISE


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
    if not (text.endswith(old_end) and text.startswith(old_start)):
        return None
    cdef str lemma = new_start + text[len(old_start) : len(text) - len(old_end)] + new_end
    if case == CAPITALISE:
        lemma = lemma[:1].upper() + lemma[1:]
    for character in lemma:
        if character >= 0x300:
            lemma = unicodedata.normalize("NFC", lemma)
            break
    return None if lemma[0].isspace() or lemma[len(lemma) - 1].isspace() else lemma


def ranked_lemmas(list scripts, str form, const float[:, ::1] scores, Py_ssize_t row, int tried):
    """What the best scripts of a row of `scores` make of a form, with their scores, the best first."""
    if scores.shape[1] != len(scripts) or not 0 <= row < scores.shape[0]:
        raise ValueError("the scores do not fit the scripts")
    cdef const float *own = &scores[row, 0]
    cdef Py_ssize_t script, best, last = -1
    cdef float highest, ceiling = INFINITY
    cdef str as_given = letters(form), lower = letters(form.lower())
    cdef dict found = {}
    for _ in range(tried):
        best, highest = -1, -INFINITY
        for script in range(scores.shape[1]):
            if own[script] > highest and (own[script] < ceiling or own[script] == ceiling and script > last):
                best, highest = script, own[script]
        if best < 0:
            break
        last, ceiling = best, highest
        case, old_start, new_start, old_end, new_end = scripts[best]
        if lemma := edited(lower if case else as_given, case, old_start, new_start, old_end, new_end):
            found.setdefault(lemma, highest)
    return found
