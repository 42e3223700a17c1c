"""Gold sentences in the persons that news lacks, whose forms would be taken for other words."""

from copy import deepcopy
from random import Random

from udpipe_swap.corpus.sentence import BLANK, Sentence, sorted_feats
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
    """Each of `pronouns` is a form, its features, its hosts' UPOS, and how its XPOS begins."""
    random, copies = Random(0), []
    for sentence in sentences if pronouns else ():
        if not (words := _suffixes(sentence)):
            continue
        copies.append(copy := deepcopy(sentence))
        for word in words:
            fitting = [pronoun for pronoun in pronouns if copy.upos[word - 1] in pronoun[2]]
            form, feats, _, xpos = random.choice(fitting)
            copy.xpos[word] = xpos + copy.xpos[word][len(xpos) :]
            for token in copy.multiwords:
                if token.last == word + 1:
                    token.form = token.form.removesuffix(copy.forms[word]) + form
            kept = [own for own in copy.feats[word].split("|") if not own.startswith(_CHANGED)]
            copy.forms[word], copy.feats[word] = form, sorted_feats("|".join([*kept, feats]))
    return copies


def in_second_person(sentences: list[Sentence], auxiliary: list[str]) -> list[Sentence]:
    """`auxiliary` is its form in the first person, and its form and XPOS in the second."""
    copies = []
    for sentence in sentences if auxiliary else ():
        first, second, xpos = auxiliary
        arcs = zip(sentence.heads, sentence.deprels, strict=True)
        with_subject = {head for head, relation in arcs if relation.startswith("nsubj")}
        words = [
            word
            for word, form in enumerate(sentence.forms)
            if form == first
            and sentence.upos[word] == "AUX"
            and with_subject.isdisjoint((word + 1, sentence.heads[word]))
        ]
        if words:
            copies.append(copy := deepcopy(sentence))
            for word in words:
                copy.forms[word] = second
                copy.xpos[word] = BLANK if copy.xpos[word] == BLANK else xpos
                copy.feats[word] = copy.feats[word].replace("Person=1", "Person=2")
    return copies
