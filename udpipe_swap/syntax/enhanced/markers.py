"""Adpositions, conjunctions and morphological case in labels."""

from functools import lru_cache

from udpipe_swap.corpus.sentence import BLANK
from udpipe_swap.syntax.columns import features, universal
from udpipe_swap.syntax.enhanced.graph import Graph
from udpipe_swap.syntax.enhanced.questions import Marking
from udpipe_swap.syntax.loops import having, places_of

_MARKED = frozenset(("nmod", "obl", "acl", "advcl"))
_MARKERS = ("case", "mark")


def mark_cases(graph: Graph) -> None:
    relations, label_for = graph.relations, graph.conventions.label
    for word in places_of(relations, _MARKED):
        head, markers = graph.heads[word], having(graph.children[word], relations, _MARKERS)
        question = _marking(graph, head, graph.deprels[word], markers, word)
        graph.labels[word] = label_for(question, head, word)


def marked_label(graph: Graph, head: int, word: int, label: str, *bearers: int) -> str:
    """`label` with the markers of the first of the `bearers` that has any."""
    if universal(label) not in _MARKED:
        return label
    for bearer in bearers:
        if markers := graph.children_by(bearer, *_MARKERS):
            break
    return graph.conventions.label(_marking(graph, head, label, markers, bearers[0]), head, word)


def mark_conjunctions(graph: Graph, first: int, conjuncts: list[int]) -> None:
    """A conjunct with no conjunction has the next one's, as in "a, b and c"."""
    conjunctions: list[int] = []
    for word in reversed(conjuncts):
        conjunctions = graph.children_by(word, "cc") or conjunctions
        question = _marking(graph, first, graph.deprels[word], conjunctions, word)
        graph.labels[word] = graph.conventions.label(question, first, word)


def _marking(graph: Graph, head: int, label: str, markers: list[int], word: int) -> Marking:
    sentence, spellings, adverb = graph.sentence, [], ""
    for marker in markers:
        lemma, form = graph.lemma(marker), sentence.forms[marker - 1]
        for part in graph.children[marker] and graph.children_by(marker, "fixed", "conj"):
            lemma, form = f"{lemma}_{graph.lemma(part)}", f"{form}_{sentence.forms[part - 1]}"
        spellings.append((lemma, form, sentence.feats[marker - 1]))
    if label == "advcl" and not markers and (adverbs := graph.children_by(word, "advmod")):
        adverb = graph.lemma(adverbs[0])
    feats = sentence.feats[word - 1]
    return _facts(label, feats, adverb, graph.upos[word], graph.upos[head], *spellings)


@lru_cache(maxsize=1 << 15)
def _facts(
    label: str, feats: str, adverb: str, upos: str, head_upos: str, *markers: tuple[str, str, str]
) -> Marking:
    """Each marker is its lemma, its form and its FEATS."""
    feats = BLANK if universal(label) == "conj" else feats
    lemmas, forms, own_feats = zip(*markers or [("", "", BLANK)], strict=True)
    case, marker_case = (features(cell).get("Case", "").lower() for cell in (feats, own_feats[0]))
    spellings = "_".join(lemmas), "_".join(forms).lower(), lemmas[0], lemmas[-1]
    return Marking(label, universal(label), *spellings, case, marker_case, adverb, upos, head_upos)
