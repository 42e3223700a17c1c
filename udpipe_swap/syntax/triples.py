"""Who does what to whom, read off the enhanced graph."""

from itertools import product
from typing import NamedTuple

from udpipe_swap.corpus.sentence import Sentence, Word
from udpipe_swap.syntax.enhanced.conventions import Conventions
from udpipe_swap.syntax.enhanced.enhancing import enhanced_graph
from udpipe_swap.syntax.enhanced.graph import Graph
from udpipe_swap.syntax.phrases import Phrase, Phrases

_GUIDELINES = Conventions()


class Triple(NamedTuple):
    subject: Phrase | None
    verb: Word
    object: Phrase | None
    negated: bool


class _Clause(NamedTuple):
    """By word id. A predicate, as in "is happy", stands where an object would."""

    verb: int
    subjects: list[int]
    objects: list[int]
    has_predicate: bool = False


def triples(sentence: Sentence) -> list[Triple]:
    graph = enhanced_graph(sentence, _GUIDELINES)
    phrases, found = Phrases(graph), []
    for head in sorted(graph.top_down()):
        verb, subjects, objects, has_predicate = _clause(graph, head)
        for subject, object_ in product(sorted(subjects) or [0], sorted(objects) or [0]):
            if subject or object_:
                triple = Triple(
                    phrases.around(subject) if subject else None,
                    sentence.word(verb),
                    phrases.around(object_, *["case"] * has_predicate) if object_ else None,
                    _is_negative(graph, head, subject, object_),
                )
                found.append(triple)
    return found


def _clause(graph: Graph, head: int) -> _Clause:
    """For a word that heads no clause, it has no arguments."""
    subjects = [
        word
        for word in graph.dependents_by(head, "nsubj")
        if graph.deprels[word] != "nsubj:outer" or graph.upos[head] != "VERB"
    ]
    if graph.upos[head] in ("VERB", "AUX") or graph.is_passive(head):
        return _verbal_clause(graph, head, subjects or _modified_noun(graph, head))
    if copulas := _copulas(graph, head):
        return _Clause(copulas[0], subjects, [head], has_predicate=True)
    if _is_complement(graph, head):
        return _Clause(head, [], [])
    return _Clause(head, subjects, graph.dependents_by(head, "obj"))


def _verbal_clause(graph: Graph, verb: int, subjects: list[int]) -> _Clause:
    objects = graph.dependents_by(verb, "obj")
    if graph.is_passive(verb):
        agents = [word for word, label in graph.arcs_from(verb).items() if label == "obl:agent"]
        return _Clause(verb, agents, objects or subjects)
    complements = [
        word for word in graph.dependents_by(verb, "xcomp") if _is_complement(graph, word)
    ]
    objects = objects or graph.dependents_by(verb, "iobj")
    return _Clause(verb, subjects, objects or complements, has_predicate=not objects)


def _first_conjunct(graph: Graph, word: int) -> int:
    while graph.leans_on_first_conjunct(word) and graph.upos[word] != "VERB":
        word = graph.heads[word]
    return word


def _copulas(graph: Graph, predicate: int) -> list[int]:
    return graph.children_by(_first_conjunct(graph, predicate), "cop")


def _is_complement(graph: Graph, word: int) -> bool:
    """Whether it is a predicate with no verb of its own, as in "became a doctor"."""
    is_verbal = graph.upos[word] in ("VERB", "AUX") or _copulas(graph, word)
    return not is_verbal and graph.relations[_first_conjunct(graph, word)] == "xcomp"


def _modified_noun(graph: Graph, verb: int) -> list[int]:
    """The noun of a participle, as in "the man reading a book"."""
    if graph.leans_on_first_conjunct(verb):
        verb = graph.heads[verb]
    noun = graph.heads[verb]
    is_participle = (
        graph.relations[verb] == "acl"
        and noun not in graph.arcs_from(verb)
        and graph.feature(verb, "VerbForm") != "Inf"
        and not graph.children_by(verb, "mark", "case")
    )
    return [noun] * is_participle


def _is_negative(graph: Graph, head: int, *arguments: int) -> bool:
    words = [head, *graph.children_by(head, "advmod", "aux", "cop", "cc", "neg")]
    if graph.upos[head] == "VERB" and graph.leans_on_first_conjunct(head):
        first = graph.heads[head]
        words += [word for word in graph.children_by(first, "advmod", "aux") if word < first]
    # A negation may hang on the auxiliary, or on an adverb, as in "no longer".
    words += [word for each in words[1:] for word in graph.children_by(each, "advmod")]
    for argument in filter(None, arguments):
        words += [argument, *graph.children_by(argument, "det", "cc")]
    return any(map(graph.negates, words))
