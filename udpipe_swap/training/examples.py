"""Training sentences as arrays, and batches of them."""

from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.kernels.arrays import Array, offsets_of, rows_of_runs
from udpipe_swap.model.lemma_scripts import find_script
from udpipe_swap.model.vocabulary import Vocabulary, tags_of
from udpipe_swap.trees.projectivity import projective_order

NOT_GIVEN = -100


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
    """Arrays have a row for each word, but `offsets`, and `treebanks` for each sentence."""

    sentences: list[Sentence]
    offsets: Array
    treebanks: Array
    types: Array
    heads: Array
    order: Array
    scripts: Array
    tags: Targets
    relations: Targets
    arcs: Targets
    # Each word's place among all the training words.
    rows: Array
    # Whether the transformer's vectors are those that it gave when it last read these words.
    is_replay: bool = False

    @classmethod
    def of(
        cls,
        treebanks: list[tuple[str, list[Sentence]]],
        vocabulary: Vocabulary,
        forms: Counter[str],
        choices: int,
    ) -> "Batch":
        """All the sentences as one batch, with room for `choices` soft targets a word."""
        sentences = [sentence for _, treebank in treebanks for sentence in treebank]
        types, tags, relations, scripts = (
            {item: number for number, item in enumerate(items)}
            for items in (forms, vocabulary.tags, vocabulary.relations, vocabulary.scripts)
        )

        @cache
        def script_of(form: str, lemma: str) -> int:
            script = None if lemma == BLANK else find_script(form, lemma)
            return scripts.get(script, NOT_GIVEN) if script else NOT_GIVEN

        heads = [head for sentence in sentences for head in sentence.heads]
        names = [name for sentence in sentences for name in sentence.deprels]
        return cls(
            sentences,
            offsets_of(map(len, sentences)),
            np.array([vocabulary.treebanks.index(name) for name, part in treebanks for _ in part]),
            np.array([types[form] for sentence in sentences for form in sentence.forms]),
            np.array(heads, np.int32),
            np.array([place for s in sentences for place in projective_order(s.heads)], np.int32),
            np.array([number for s in sentences for number in map(script_of, s.forms, s.lemmas)]),
            Targets.certain(
                [tags.get(t, NOT_GIVEN) for s in sentences for t in tags_of(s)], choices
            ),
            Targets.certain([relations.get(name, NOT_GIVEN) for name in names], choices),
            Targets.certain(heads, choices),
            np.arange(len(heads)),
        )

    def select(self, chosen: Array, is_replay: bool = False) -> "Batch":
        lengths = self.offsets[chosen + 1] - self.offsets[chosen]
        words = rows_of_runs(self.offsets[chosen], lengths)
        return Batch(
            [self.sentences[index] for index in chosen],
            offsets_of(lengths),
            self.treebanks[chosen],
            self.types[words],
            self.heads[words],
            self.order[words],
            self.scripts[words],
            self.tags[words],
            self.relations[words],
            self.arcs[words],
            self.rows[words],
            is_replay,
        )
