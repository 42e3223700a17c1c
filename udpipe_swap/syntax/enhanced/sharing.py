"""The heads and dependents that conjuncts share, and the subjects of controlled verbs."""

from bisect import bisect
from functools import lru_cache

from udpipe_swap.syntax.columns import features, universal
from udpipe_swap.syntax.enhanced.graph import Graph
from udpipe_swap.syntax.enhanced.questions import (
    NO,
    YES,
    Control,
    Role,
    SharedDependent,
    SharedHead,
)
from udpipe_swap.syntax.loops import having
from udpipe_swap.syntax.tree import SUBJECTS

_NEVER_SHARED = frozenset(("cc", "conj", "fixed", "flat", "goeswith", "orphan", "punct", "ref"))
_NO_SHARED_HEAD = ("conj", "goeswith", "orphan", "ref")
_AFTER_ALL = frozenset(
    ("acl", "advcl", "advmod", "amod", "ccomp", "iobj", "nmod", "obj", "obl", "xcomp")
)


@lru_cache(maxsize=1 << 14)
def _agree(feats: str, other: str) -> bool:
    one, two = features(feats), features(other)
    return all(
        one[name] in two[name] or two[name] in one[name]
        for name in ("Person", "Number", "Gender", "Mood")
        if name in one and name in two
    )


def _can_be_subject(graph: Graph, word: int, verb: int) -> bool:
    """Not of a command, or of a verb that has "it" for its subject, or "I" in its ending."""
    person = graph.feature(verb, "Person")
    return (
        graph.feature(verb, "Mood") != "Imp"
        and "expl" not in graph.arcs_from(verb).values()
        and (person not in ("1", "2") or graph.upos[word] not in ("NOUN", "PROPN"))
    )


def share_dependents(graph: Graph, first: int, conjuncts: list[int]) -> None:
    dependents = [
        (word, label, relation)
        for word, label in graph.arcs_from(first).items()
        if (relation := universal(label)) not in _NEVER_SHARED
    ]
    feats = graph.sentence.feats
    for conjunct in conjuncts if dependents else ():
        own, upos = set(map(universal, graph.arcs_from(conjunct).values())), graph.upos[conjunct]
        has_subject = not own.isdisjoint(SUBJECTS)
        is_alike = upos == graph.upos[first]
        is_predicate = is_alike or upos in ("VERB", "AUX", "ADJ") or "cop" in own
        agrees = not (is_alike and upos == "VERB") or _agree(feats[first - 1], feats[conjunct - 1])
        before = (children := graph.children[conjunct])[: bisect(children, conjunct)]
        is_bare = having(before, graph.relations, ("cc", "punct")) == before
        for word, label, relation in dependents:
            is_basic = graph.heads[word] == first
            place = "before" if word < first else "between" if word < conjunct else "after"
            if relation in SUBJECTS:
                if has_subject:
                    continue
                is_usual = is_predicate and agrees and _can_be_subject(graph, word, conjunct)
            else:
                is_usual = place == "after" and relation in _AFTER_ALL
            question = SharedDependent(
                YES if is_usual else NO,
                relation,
                place,
                is_basic,
                relation in own,
                has_subject,
                is_bare,
                "cc" in own,
                upos,
                is_alike,
                agrees,
            )
            if graph.conventions.accepts(question, conjunct, word):
                if relation in SUBJECTS and graph.is_passive(conjunct) != graph.is_passive(first):
                    label = _subject_label(graph, conjunct, word, relation, "coordination")
                graph.attach(conjunct, word, label)


def share_heads(graph: Graph, first: int, conjuncts: list[int]) -> None:
    for head, label in graph.arcs_to(first).items():
        if (relation := universal(label)) in _NO_SHARED_HEAD:
            continue
        is_basic = head == graph.heads[first]
        for conjunct in conjuncts:
            question = SharedHead(
                NO if relation in ("root", "parataxis") else YES,
                relation,
                is_basic,
                graph.upos[conjunct],
                bool(graph.children_by(conjunct, *SUBJECTS)),
                graph.relations[first] == "conj",
            )
            if graph.conventions.accepts(question, head, conjunct):
                own = label
                if is_basic:
                    own = graph.markers.marked(
                        head, conjunct, graph.deprels[first], conjunct, first
                    )
                graph.attach(head, conjunct, own)


def control(graph: Graph, complement: int) -> None:
    """The verb's object is the complement's subject, if it has one; or else its own subject."""
    verb = graph.heads[complement]
    if verb <= 0 or graph.children_by(complement, *SUBJECTS):
        return
    arguments = [(word, universal(label)) for word, label in graph.arcs_from(verb).items()]
    for relation in "obj", "iobj", *SUBJECTS:
        for word in [word for word, own in arguments if own == relation]:
            question = Control(
                YES,
                relation,
                graph.feature(word, "Case"),
                graph.lemma(verb),
                graph.feature(complement, "VerbForm") == "Inf",
                graph.upos[complement],
            )
            if graph.conventions.accepts(question, complement, word):
                subject = "csubj" if relation == "csubj" else "nsubj"
                label = _subject_label(graph, complement, word, subject, "control")
                graph.attach(complement, word, label)
                return


def _subject_label(graph: Graph, verb: int, subject: int, relation: str, source: str) -> str:
    is_passive = graph.is_passive(verb)
    question = Role(relation + ":pass" * is_passive, relation, source, is_passive, graph.upos[verb])
    return graph.conventions.label(question, verb, subject)
