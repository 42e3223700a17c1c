"""Relative clauses: the noun takes its pronoun's place in the clause."""

from udpipe_swap.syntax.columns import universal
from udpipe_swap.syntax.enhanced.graph import Graph
from udpipe_swap.syntax.enhanced.questions import NO, YES, Gap, Relativizer, Replacement, Role
from udpipe_swap.syntax.loops import subtree
from udpipe_swap.syntax.tree import SUBJECTS

# A clause's relative pronoun is not to be found under these.
_ISLANDS = frozenset(("acl", "advcl", "appos", "cc", "conj", "goeswith", "parataxis", "punct"))
# The relations that only a pronoun or an adverb can have, and what a noun has instead.
_AS_NOUN = {"advmod": "obl", "det": "nmod"}


def resolve_relative(graph: Graph, clause: int) -> None:
    noun, kind = graph.heads[clause], graph.deprels[clause]
    if noun <= 0:
        return
    if pronoun := _relativizer(graph, noun, clause, kind):
        _refer(graph, noun, pronoun)
    elif kind == "acl:relcl":
        _fill_gap(graph, noun, clause)
    for conjunct in graph.children_by(clause, "conj"):
        if pronoun := _relativizer(graph, noun, conjunct, kind):
            _refer(graph, noun, pronoun)


def _relativizer(graph: Graph, noun: int, clause: int, kind: str) -> int:
    below = subtree(clause, graph.children, graph.relations, _ISLANDS)
    words = sorted([word for word in below if graph.relations[word] != "case"])
    for word in words:
        kinds = graph.feature(word, "PronType")
        is_relative = "Rel" in kinds or ("Int" in kinds and kind == "acl:relcl")
        if word != clause and (is_relative or word == words[0]):
            # Some treebanks give their relative pronouns and adverbs no type.
            is_untyped = not kinds and graph.upos[word] in ("PRON", "ADV") and word > noun
            is_argument = graph.relations[word] != "mark"
            is_sure = is_relative and "Int" not in kinds
            is_sure |= kind.endswith(":relcl") and (is_relative or is_untyped)
            question = Relativizer(
                YES if is_sure and is_argument else NO,
                kind,
                graph.relations[word],
                graph.lemma(word),
                graph.upos[word],
                kinds,
                word == words[0],
            )
            if graph.conventions.accepts(question, noun, word):
                return word
    return 0


def _refer(graph: Graph, noun: int, pronoun: int) -> None:
    head, label = graph.heads[pronoun], graph.deprels[pronoun]
    relation, conventions = graph.relations[pronoun], graph.conventions
    if conventions.accepts(Replacement(YES, True, relation), head, noun):
        label = graph.markers.marked(head, noun, _AS_NOUN.get(relation, label), pronoun)
        question = Role(label, relation, "relative", False, graph.upos[pronoun])
        graph.attach(head, noun, conventions.label(question, head, noun))
    if not conventions.accepts(Replacement(NO, False, relation), head, pronoun):
        graph.labels[pronoun] = ""
    graph.attach(noun, pronoun, "ref")


def _fill_gap(graph: Graph, noun: int, clause: int) -> None:
    verb = clause
    while complements := graph.children_by(verb, "xcomp", "ccomp"):
        if graph.upos[complements[0]] != "VERB":
            break
        verb = complements[0]
    stranded = [word for word in graph.children_by(verb, "obl") if graph.upos[word] == "ADP"]
    if not graph.children_by(clause, *SUBJECTS):
        verb, label, is_usual = clause, "nsubj:pass" if graph.is_passive(clause) else "nsubj", True
    elif stranded or graph.children_by(verb, "obj") or graph.is_passive(verb):
        label, is_usual = "obl", bool(stranded)
    else:
        label, is_usual = "obj", graph.upos[verb] == "VERB"
    question = Gap(
        YES if is_usual else NO,
        universal(label),
        graph.lemma(noun),
        graph.lemma(verb),
        graph.upos[verb],
        bool(graph.children_by(clause, "mark")),
    )
    if graph.conventions.accepts(question, verb, noun):
        role = Role(label, universal(label), "gap", False, graph.upos[noun])
        graph.attach(verb, noun, graph.conventions.label(role, verb, noun))
