"""Training sentences as arrays, and batches of them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.kernels.arrays import Array, offsets_of
from udpipe_swap.kernels.runs import rows_of_runs
from udpipe_swap.model.vocabulary import Tag, Vocabulary, tags_of
from udpipe_swap.trees.projectivity import projective_order

NOT_GIVEN, HINT_WIDTH = -100, 64
# Each with its name, which may come more than once.
Treebanks = list[tuple[str, list[Sentence]]]


def tag_numbers(vocabulary: Vocabulary) -> dict[Tag, int]:
    """A tag with no XPOS stands for the first that has its UPOS and FEATS."""
    numbers = {tag: number for number, tag in enumerate(vocabulary.tags)}
    return {(tag[0], BLANK, tag[2]): numbers[tag] for tag in reversed(numbers)} | numbers


@dataclass
class Targets:
    """The likeliest few classes of each word, and their shares; gold has one, with all of it."""

    classes: Array
    shares: Array

    @classmethod
    def certain(cls, classes: list[int], width: int) -> "Targets":
        gold = np.array(classes, np.int64)[:, None]
        shares = np.zeros((len(gold), width), np.float32)
        shares[:, :1] = gold != NOT_GIVEN
        return cls(np.repeat(gold.clip(0), width, axis=1), shares)

    def __getitem__(self, words: Array) -> "Targets":
        return Targets(self.classes[words], self.shares[words])


@dataclass
class Batch:
    """Arrays have a row for each word, but `offsets`, `treebanks` and `signals` by sentence."""

    sentences: list[Sentence]
    offsets: Array
    treebanks: Array
    # The treebank that the network is told a sentence is from.
    signals: Array
    types: Array
    heads: Array
    order: Array
    tags: Targets
    relations: Targets
    arcs: Targets
    # The words that have no XPOS, where the treebank that the pack follows has.
    lacks_xpos: Array
    # How a teacher saw each word. A word that no teacher read has zeros.
    hints: Array
    # The transformer's, once it has read the sentences.
    vectors: Tensor | None = None

    @classmethod
    def of(
        cls,
        treebanks: Treebanks,
        vocabulary: Vocabulary,
        forms: Counter[str],
        choices: int,
    ) -> "Batch":
        """All the sentences as one batch, with room for `choices` soft targets a word."""
        sentences = [sentence for _, treebank in treebanks for sentence in treebank]
        types = {form: number for number, form in enumerate(forms)}
        relations = {name: number for number, name in enumerate(vocabulary.relations)}
        tags, has_xpos = tag_numbers(vocabulary), {*treebanks[0][1][0].xpos} != {BLANK}

        def tag_number(tag: Tag) -> int:
            return tags[tag] if tag in tags else tags.get((tag[0], BLANK, tag[2]), NOT_GIVEN)

        owners = [vocabulary.treebanks.index(name) for name, _ in treebanks]
        owners_of_sentences = np.repeat(owners, [len(part) for _, part in treebanks])
        heads = [head for sentence in sentences for head in sentence.heads]
        names = [name for sentence in sentences for name in sentence.deprels]
        return cls(
            sentences,
            offsets_of(map(len, sentences)),
            owners_of_sentences,
            owners_of_sentences,
            np.array([types[form] for sentence in sentences for form in sentence.forms]),
            np.array(heads, np.int32),
            np.array([place for s in sentences for place in projective_order(s.heads)], np.int32),
            Targets.certain([tag_number(t) for s in sentences for t in tags_of(s)], choices),
            Targets.certain([relations.get(name, NOT_GIVEN) for name in names], choices),
            Targets.certain(heads, choices),
            np.array([has_xpos and xpos == BLANK for s in sentences for xpos in s.xpos]),
            np.zeros((len(heads), 0), np.float16),
        )

    def select(self, chosen: Array) -> "Batch":
        lengths = self.offsets[chosen + 1] - self.offsets[chosen]
        words = rows_of_runs(self.offsets[chosen], lengths)
        return Batch(
            [self.sentences[index] for index in chosen],
            offsets_of(lengths),
            self.treebanks[chosen],
            self.signals[chosen],
            self.types[words],
            self.heads[words],
            self.order[words],
            self.tags[words],
            self.relations[words],
            self.arcs[words],
            self.lacks_xpos[words],
            self.hints[words],
        )
