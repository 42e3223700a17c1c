"""Looking words up among those that a treebank had."""


cpdef bint inflects(str form):
    """Signs, numbers, handles and addresses do not."""
    cdef Py_UCS4 letter
    cdef Py_ssize_t letters = 0
    for letter in form:
        letters += letter.isalpha()
    return letters > 0 and (letters == len(form) or form[0] not in "@#" and "://" not in form)


def look_up(dict seen, list forms, list keys, list tags, lower, guess):
    """Each form's lemma. `keys` spell the forms as `seen` does, and `guess` gets those that it lacks."""
    cdef list lemmas = [], unseen = [], unseen_forms = [], unseen_tags = []
    cdef str form, key, entry, upos, xpos, feats
    cdef Py_ssize_t place
    for form, key, tag in zip(forms, keys, tags, strict=True):
        upos, xpos, feats = <tuple> tag
        entry = f"{form}\t{upos}"
        lemma = seen.get(entry)
        if lemma is None and key != form:
            entry = f"{key}\t{upos}"
            lemma = seen.get(entry)
        else:
            key = form
        if lemma is not None:
            by_xpos = feats == "_" and seen.get(f"{entry}\t{xpos}")
            lemma = by_xpos or seen.get(f"{entry}\t{feats}") or lemma
        elif upos != "PROPN" and not key.islower():
            lemma = seen.get(f"{lower(key)}\t{upos}")
        if not lemma and inflects(form):
            unseen.append(len(lemmas))
            unseen_forms.append(form)
            unseen_tags.append(tag)
        lemmas.append(lemma or form)
    if unseen:
        for place, lemma in zip(unseen, guess(unseen_forms, unseen_tags), strict=True):
            lemmas[place] = lemma
    return lemmas
