"""Adpositions, conjunctions and morphological case in labels."""

from udpipe_swap.syntax.columns import universal
from udpipe_swap.syntax.enhanced.graph import Graph
from udpipe_swap.syntax.enhanced.questions import Marking

_MARKED = frozenset(("nmod", "obl", "acl", "advcl"))


def mark_cases(graph: Graph) -> None:
    for word, relation in enumerate(graph.relations):
        if relation in _MARKED:
            head = graph.heads[word]
            graph.arcs[head][word] = marked_label(graph, head, word, graph.deprels[word], word)


def marked_label(graph: Graph, head: int, word: int, label: str, *bearers: int) -> str:
    """`label` with the markers of the first of the `bearers` that has any."""
    if universal(label) not in _MARKED:
        return label
    for bearer in bearers:
        if markers := graph.children_by(bearer, "case", "mark"):
            break
    return graph.conventions.label(_marking(graph, head, label, markers, bearers[0]), head, word)


def mark_conjunctions(graph: Graph, first: int, conjuncts: list[int]) -> None:
    """A conjunct with no conjunction has the next one's, as in "a, b and c"."""
    conjunctions: list[int] = []
    for word in reversed(conjuncts):
        conjunctions = graph.children_by(word, "cc") or conjunctions
        question = _marking(graph, first, graph.deprels[word], conjunctions, word)
        graph.arcs[first][word] = graph.conventions.label(question, first, word)


def _marking(graph: Graph, head: int, label: str, markers: list[int], word: int) -> Marking:
    relation, tags = universal(label), (graph.upos[word], graph.upos[head])
    case = "" if relation == "conj" else graph.feature(word, "Case").lower()
    if not markers:
        adverbs = graph.children_by(word, "advmod") if relation == "advcl" else ()
        adverb = graph.lemma(adverbs[0]) if adverbs else ""
        return Marking(label, relation, "", "", "", "", case, "", adverb, *tags)
    lemmas, forms, marker_case = [], [], ""
    for marker in markers:
        lemma, form = graph.lemma(marker), graph.sentence.forms[marker - 1].lower()
        marker_case = marker_case or graph.feature(marker, "Case").lower()
        for part in graph.children[marker] and graph.children_by(marker, "fixed", "conj"):
            lemma += f"_{graph.lemma(part)}"
            form += f"_{graph.sentence.forms[part - 1].lower()}"
        lemmas.append(lemma)
        forms.append(form)
    spellings = "_".join(lemmas), "_".join(forms), lemmas[0], lemmas[-1]
    return Marking(label, relation, *spellings, case, marker_case, "", *tags)
