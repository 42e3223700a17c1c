"""Trees for the parser's network to train on, where a treebank has only tags and lemmas."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.model.annotator import Annotator, Request
from udpipe_swap.model.vocabulary import ROOT
from udpipe_swap.training.data import TrainingData, has_tree, thinned

_STAND_IN_DEV_WORDS = 5000


def _as_chain(sentence: Sentence) -> Sentence:
    """A tree that takes no learning, and that the parser will never show."""
    relations = [ROOT] + ["dep"] * (len(sentence) - 1)
    return replace(sentence, heads=list(range(len(sentence))), deprels=relations)


def with_trees(
    data: TrainingData, start: Callable[[], Annotator] | None
) -> tuple[TrainingData, bool]:
    """The data, and whether its trees are real.

    The parser that training starts from gives the missing ones. Failing that, sentences with no
    tree are left out, unless there are no others.
    """
    parts = [*data.treebanks.values(), data.dev, *data.devs.values()]
    if all(has_tree(sentence) for part in parts for sentence in part):
        return data, True
    is_real = bool(start) or any(map(has_tree, data.treebanks[data.name]))
    annotator = start and start()

    def completed(sentences: list[Sentence]) -> list[Sentence]:
        if not annotator:
            return list(filter(has_tree, sentences) if is_real else map(_as_chain, sentences))
        copies = deepcopy(sentences)
        annotator.annotate([s for s in copies if not has_tree(s)], Request(True, keep=True))
        return copies

    treebanks = {name: own for name, part in data.treebanks.items() if (own := completed(part))}
    dev = completed(data.dev) or thinned(treebanks[data.name], _STAND_IN_DEV_WORDS)
    devs = {name: own for name, part in data.devs.items() if (own := completed(part))}
    return replace(data, treebanks=treebanks, dev=dev, devs=devs), is_real
