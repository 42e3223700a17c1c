"""The enhancements in their order."""

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.syntax.enhanced.conventions import Conventions
from udpipe_swap.syntax.enhanced.graph import Graph
from udpipe_swap.syntax.enhanced.relatives import resolve_relative
from udpipe_swap.syntax.enhanced.sharing import control, share_dependents, share_heads
from udpipe_swap.syntax.loops import having

_ENHANCED = ("acl", "advcl", "conj", "xcomp")


def enhanced_graph(sentence: Sentence, conventions: Conventions) -> Graph:
    """Heads go before their dependents, so that a word passes on what it has gained."""
    graph = Graph(sentence, conventions)
    relations = graph.relations
    graph.markers.mark_cases()
    if "acl" not in relations and "conj" not in relations and "xcomp" not in relations:
        return graph
    top_down = graph.top_down()
    words = having(top_down, relations, _ENHANCED)
    coordinations: dict[int, list[int]] = {}
    for word in words:
        if relations[word] == "acl" or graph.deprels[word] == "advcl:relcl":
            resolve_relative(graph, word)
        elif relations[word] == "conj" and graph.heads[word]:
            coordinations.setdefault(graph.heads[word], []).append(word)
    for word in having(top_down, relations, ("xcomp",), coordinations):
        if relations[word] == "xcomp":
            control(graph, word)
        if word in coordinations:
            share_dependents(graph, word, coordinations[word])
    for first, conjuncts in coordinations.items():
        graph.markers.mark_conjunctions(conjuncts)
        share_heads(graph, first, conjuncts)
    return graph


def enhance(sentence: Sentence, conventions: Conventions, keep: bool = False) -> None:
    """Fill DEPS, or with `keep` only its blank cells. A sentence with no tree stays as it is."""
    given = sentence.deps
    if min(sentence.heads) < 0 or (keep and BLANK not in given):
        return
    deps = enhanced_graph(sentence, conventions).deps()
    if sentence.empty_nodes or given.count(BLANK) < len(given):
        # Its file may have empty nodes, and then the validator allows no orphans in the graph.
        deps = [cell.replace(":orphan", ":dep") for cell in deps]
        if keep:
            deps = [new if old == BLANK else old for old, new in zip(given, deps, strict=True)]
    sentence.deps = deps
