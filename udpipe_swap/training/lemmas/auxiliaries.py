"""Lemmas for the forms of auxiliaries that gold lacks, as news lacks the second person.

A wrong one costs much: UD allows only listed lemmas as AUX, so the tag and the relation go too.
"""

from collections import Counter
from difflib import get_close_matches

from udpipe_swap.corpus.sentence import column_of
from udpipe_swap.model.lemmas.lemmatizer import Lemmatizer, seen_form
from udpipe_swap.model.orthography import as_standard, lower
from udpipe_swap.model.vocabulary import Tag
from udpipe_swap.syntax.validator_lists import validator_list
from udpipe_swap.training.lemmas.conventions import GoldWord
from udpipe_swap.training.silver import Silver

_LEAST_COUNT, _LEAST_LIKENESS = 5, 0.65


def remember_auxiliaries(lemmatizer: Lemmatizer, words: Counter[GoldWord], silver: Silver) -> None:
    """A form that the teacher mostly takes for one gets the lemma of gold's most similar form."""
    language = lemmatizer.language
    allowed = validator_list("data", "auxiliaries", language)
    known = {
        seen_form(lower(word.form, language), language): word.lemma
        for word, _ in reversed(words.most_common())
        if word.tag[0] == "AUX" and word.lemma in allowed
    }
    main_verbs = {word.lemma for word in words if word.tag[0] == "VERB"}
    tags = _mostly_auxiliaries(silver, language)
    spelt = as_standard([*tags], language)
    for form, lemma in zip(spelt, lemmatizer(spelt, [*tags.values()]), strict=True):
        key = seen_form(form, language)
        # Endings are shared among verbs, so the likeness must begin at the start.
        kindred = [own for own in known if own[0] == key[0]]
        if lemma not in allowed and (like := get_close_matches(key, kindred, 1, _LEAST_LIKENESS)):
            for upos in ["AUX", "VERB"] if known[like[0]] in main_verbs else ["AUX"]:
                lemmatizer.seen.setdefault(f"{key}\t{upos}", known[like[0]])


def _mostly_auxiliaries(silver: Silver, language: str) -> dict[str, Tag]:
    """By the teacher's likeliest tags: the sentences' own have been held to UD's rules already."""
    forms = [lower(form, language) for form in column_of(silver.sentences, "forms")]
    tags = (silver.tags[number] for number in silver.soft["tags.classes"][:, 0].tolist())
    tagged = [(form, tag) for form, tag in zip(forms, tags, strict=True) if tag[0] == "AUX"]
    counts, in_all = Counter(form for form, _ in tagged), Counter(forms)
    return {
        form: (upos, xpos, feats)
        for form, (upos, xpos, feats) in tagged
        if counts[form] >= max(_LEAST_COUNT, in_all[form] / 2)
    }
