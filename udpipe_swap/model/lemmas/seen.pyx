"""Looking words up among those that a treebank had."""


cdef bint is_address(str form):
    """Or a handle, or a file's name."""
    name, _, ending = form.rpartition(".")
    if name and 2 <= len(ending) <= 3 and ending.isascii() and ending.isalpha() and ending.islower():
        return True
    return form.startswith(("#", "www.")) or "@" in form or "://" in form


cpdef bint inflects(str form):
    """Signs, numbers, handles and addresses do not."""
    cdef Py_UCS4 letter
    cdef Py_ssize_t letters = 0
    for letter in form:
        letters += letter.isalpha()
    return letters > 0 and (letters == len(form) or not is_address(form))


cdef str verb_or_auxiliary(dict seen, str guessed, str small):
    """A form seen only as an auxiliary is that one still, unless the guess is a known verb."""
    auxiliary = seen.get(f"{small}\tAUX", guessed)
    if auxiliary != guessed:
        for entry, lemma in seen.items():
            if lemma == guessed and "\tVERB" in entry:
                return guessed
    return auxiliary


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
        # Other scripts' digits share their keys with these, and so would lend their lemmas.
        if lemma and "0" <= form[0] <= "9" and lemma[0] > "9" and lemma[0].isdigit():
            lemma = None
        if not lemma and inflects(form):
            unseen.append(len(lemmas))
            unseen_forms.append(form)
            unseen_tags.append(tag)
        lemmas.append(lemma or form)
    if unseen:
        for place, lemma in zip(unseen, guess(unseen_forms, unseen_tags), strict=True):
            if (<tuple> tags[place])[0] == "VERB":
                key = keys[place]
                lemma = verb_or_auxiliary(seen, lemma, key if key.islower() else lower(key))
            lemmas[place] = lemma
    return lemmas
