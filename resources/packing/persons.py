"""Gold sentences in other persons, where pronouns are suffixes and news has only the third."""

from copy import deepcopy
from random import Random

from udpipe_swap.corpus.sentence import Sentence, sorted_feats
from udpipe_swap.corpus.spacing import NO_SPACE

_CHANGED = ("Gender=", "Number=", "Person=")


def _suffixes(sentence: Sentence) -> list[int]:
    """The pronouns of the third person that end a token with a host."""
    ends = {token.last - 1 for token in sentence.multiwords}
    return [
        word
        for word in range(1, len(sentence))
        if sentence.upos[word] == "PRON"
        and "Person=3" in sentence.feats[word]
        and sentence.upos[word - 1] in ("NOUN", "VERB", "ADP")
        and (word in ends or NO_SPACE in sentence.misc[word - 1])
        and len(sentence.forms[word - 1]) > 1
    ]


def in_other_persons(sentences: list[Sentence], pronouns: list[list[str]]) -> list[Sentence]:
    """Each of `pronouns` is a form, its features, and the parts of speech of its hosts."""
    random, copies = Random(0), []
    for sentence in sentences if pronouns else ():
        if not (words := _suffixes(sentence)):
            continue
        copies.append(copy := deepcopy(sentence))
        for word in words:
            form, feats, _ = random.choice([p for p in pronouns if copy.upos[word - 1] in p[2]])
            for token in copy.multiwords:
                if token.last == word + 1:
                    token.form = token.form.removesuffix(copy.forms[word]) + form
            kept = [own for own in copy.feats[word].split("|") if not own.startswith(_CHANGED)]
            copy.forms[word], copy.feats[word] = form, sorted_feats("|".join([*kept, feats]))
    return copies
