"""The forms of verbs and pronouns that a small treebank of news lacks, and no lexicon gives."""

from collections import Counter

from udpipe_swap.corpus.sentence import BLANK
from udpipe_swap.model.language_facts import replacements
from udpipe_swap.training.lemmas.conventions import GoldWord

_VERBAL = ("VERB", "AUX")


def unseen_verb_forms(words: Counter[GoldWord], in_use: list[str], language: str) -> list[GoldWord]:
    """Gold's verbs with each ending of the language, where that makes a word that is `in_use`."""
    verbs = [word for word in words if word.tag[0] in _VERBAL]
    lemmas = {
        word.lemma.removesuffix(infinitive) + ending: word.lemma
        for ending, infinitive in replacements("conjugation", language).items()
        for word in verbs
        if word.lemma.endswith(infinitive)
    }
    lemmas |= replacements("irregular verb forms", language)
    unseen = lemmas.keys() & set(in_use) - {word.form for word in verbs}
    return [
        GoldWord(form, (upos, BLANK, BLANK), lemmas[form])
        for form in sorted(unseen)
        for upos in _VERBAL
    ]


def unseen_pronouns(words: Counter[GoldWord], language: str) -> list[GoldWord]:
    seen = {word.form for word in words if word.tag[0] == "PRON"}
    lemmas = replacements("pronoun forms", language).items()
    return [
        GoldWord(form, ("PRON", BLANK, BLANK), lemma) for form, lemma in lemmas if form not in seen
    ]
