"""The further sentences that a parser is shown."""

import numpy as np
import pytest

from tests import toy
from tests.support import read
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.training.parser.augmentation import augmented, crossing_copies
from udpipe_swap.trees.validity import tree_faults


def tree(*heads):
    sentence = Sentence.of(["w"] * len(heads))
    sentence.heads = list(heads)
    return sentence


def test_a_changed_sentence_is_still_a_tree_and_the_original_is_untouched():
    text = toy.treebank(200, 0)
    sentences = read(text)
    copies = augmented(sentences, "en", 1, np.random.default_rng(0))
    assert not any(tree_faults(copy.heads) for copy in copies)
    assert sum(a.forms != b.forms for a, b in zip(sentences, copies, strict=True)) > 150
    assert sentences == read(text)


@pytest.mark.parametrize(("crossing", "copies"), [(0, 0), (2, 6), (15, 5), (30, 0)])
def test_crossing_arcs_are_repeated_up_to_their_share_and_a_few_times_at_most(crossing, copies):
    sentences = [tree(3, 4, 0, 3)] * crossing + [tree(2, 0, 2)] * (100 - crossing)
    assert [s.heads for s in crossing_copies(sentences, 0.2)] == [[3, 4, 0, 3]] * copies
