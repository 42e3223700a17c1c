# cython: boundscheck=True, wraparound=True
"""Adpositions, conjunctions and morphological case in labels. Every fifth word has such a label."""

from functools import lru_cache

from udpipe_swap.corpus.sentence import BLANK
from udpipe_swap.syntax.columns import features, universal
from udpipe_swap.syntax.enhanced.questions import Marking

cdef frozenset MARKED = frozenset(("nmod", "obl", "acl", "advcl"))
cdef tuple MARKERS = ("case", "mark")


cdef class Markers:
    """It spells the labels of one graph."""

    cdef list heads, deprels, relations, children, upos, labels, forms, lemmas, feats
    cdef object label_for

    def __init__(self, graph):
        self.heads, self.deprels, self.relations = graph.heads, graph.deprels, graph.relations
        self.children, self.upos, self.labels = graph.children, graph.upos, graph.labels
        sentence, self.label_for = graph.sentence, graph.conventions.label
        self.forms, self.lemmas, self.feats = sentence.forms, sentence.lemmas, sentence.feats

    def mark_cases(self):
        cdef int word
        for word in range(len(self.relations)):
            if self.relations[word] in MARKED:
                self.mark(word, self.children_by(word, MARKERS))

    def mark_conjunctions(self, list conjuncts):
        """A conjunct with no conjunction has the next one's, as in "a, b and c"."""
        cdef list conjunctions = []
        for word in reversed(conjuncts):
            conjunctions = self.children_by(word, ("cc",)) or conjunctions
            self.mark(word, conjunctions)

    def marked(self, head, word, label, *bearers):
        """`label` with the markers of the first of the `bearers` that has any."""
        if universal(label) not in MARKED:
            return label
        for bearer in bearers:
            if markers := self.children_by(bearer, MARKERS):
                break
        return self.label_for(self.marking(head, label, markers, bearers[0]), head, word)

    cdef mark(self, int word, list markers):
        head = self.heads[word]
        question = self.marking(head, self.deprels[word], markers, word)
        self.labels[word] = self.label_for(question, head, word)

    cdef list children_by(self, int head, tuple wanted):
        return [word for word in <list?> self.children[head] if self.relations[word] in wanted]

    cdef str lemma(self, int word):
        lemma = self.lemmas[word - 1]
        return self.forms[word - 1] if lemma == BLANK else lemma

    cdef marking(self, int head, str label, list markers, int word):
        cdef list spellings = []
        cdef int marker, part
        adverb = ""
        for marker in markers:
            lemma, form = self.lemma(marker), self.forms[marker - 1]
            for part in self.children_by(marker, ("fixed", "conj")):
                lemma, form = f"{lemma}_{self.lemma(part)}", f"{form}_{self.forms[part - 1]}"
            spellings.append((lemma, form, self.feats[marker - 1]))
        if label == "advcl" and not markers and (adverbs := self.children_by(word, ("advmod",))):
            adverb = self.lemma(adverbs[0]).lower()
        feats, upos, head_upos = self.feats[word - 1], self.upos[word], self.upos[head]
        return _facts(label, feats, adverb, upos, head_upos, tuple(spellings))


@lru_cache(maxsize=1 << 15)
def _facts(label, feats, adverb, upos, head_upos, markers):
    """Each marker is its lemma, its form and its FEATS."""
    feats = BLANK if universal(label) == "conj" else feats
    lemmas, forms, own_feats = zip(*markers or [("", "", BLANK)], strict=True)
    lemmas = [lemma.lower() for lemma in lemmas]
    case, marker_case = [features(cell).get("Case", "").lower() for cell in (feats, own_feats[0])]
    spellings = "_".join(lemmas), "_".join(forms).lower(), lemmas[0], lemmas[-1]
    return Marking(label, universal(label), *spellings, case, marker_case, adverb, upos, head_upos)
