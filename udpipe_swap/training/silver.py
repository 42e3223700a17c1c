"""Text labelled by a teacher model, with the teacher's doubts as soft targets."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from udpipe_swap.backends.transformer.encoder import Transformer
from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.kernels.arrays import Array, Tensors, log_softmax, offsets_of, rows_of_runs
from udpipe_swap.model.annotator import Annotator, Request
from udpipe_swap.model.encoders.encoder import Encoded
from udpipe_swap.model.heads.arcs import REACH
from udpipe_swap.model.vocabulary import Vocabulary
from udpipe_swap.system.files import write_atomically
from udpipe_swap.training.examples import Batch, Targets, tag_numbers

SOFT_CHOICES = 3
_WORDS_WITH_VECTORS = 36_000


@dataclass
class Silver:
    """`soft` holds classes and shares for each word, numbered as `tags` and `relations` are."""

    sentences: list[Sentence]
    soft: Tensors
    tags: list[list[str]]
    relations: list[str]
    words: list[str]
    word_vectors: Array

    def soften(self, examples: Batch, vocabulary: Vocabulary) -> None:
        """Replace the hard targets of the last words of `examples`, which are these sentences'."""
        tags = tag_numbers(vocabulary)
        relations = {name: number for number, name in enumerate(vocabulary.relations)}
        numberings: dict[str, tuple[Targets, Array]] = {
            "tags": (examples.tags, np.array([tags.get((a, b, c), -1) for a, b, c in self.tags])),
            "relations": (
                examples.relations,
                np.array([relations.get(r, -1) for r in self.relations]),
            ),
            "arcs": (examples.arcs, np.arange(self.soft["arcs.classes"].max() + 1)),
        }
        for name, (targets, numbers) in numberings.items():
            classes = numbers[self.soft[f"{name}.classes"]]
            own = slice(len(targets.classes) - len(classes), None)
            targets.shares[own] = self.soft[f"{name}.shares"] * (classes >= 0)
            targets.classes[own] = classes.clip(0)

    def save(self, folder: Path) -> None:
        write_atomically(folder / "silver.conllu", "".join(s.to_conllu() for s in self.sentences))
        tensors = self.soft | {"word_vectors": np.ascontiguousarray(self.word_vectors)}
        write_atomically(folder / "silver.safetensors", save(tensors))
        write_atomically(
            folder / "silver.json", json.dumps([self.tags, self.relations, self.words])
        )

    @classmethod
    def load(cls, folder: Path) -> "Silver":
        soft = load_file(folder / "silver.safetensors")
        tags, relations, words = json.loads((folder / "silver.json").read_bytes())
        sentences = read_silver_sentences(folder)
        return cls(sentences, soft, tags, relations, words, soft.pop("word_vectors"))


def read_silver_sentences(folder: Path) -> list[Sentence]:
    return read_conllu_file(folder / "silver.conllu")


def _likeliest(logs: Array) -> tuple[Array, Array]:
    rest, best = logs.copy(), []
    for _ in range(min(SOFT_CHOICES, logs.shape[1])):
        best.append(rest.argmax(axis=1))
        rest[np.arange(len(rest)), best[-1]] = -np.inf
    classes = np.column_stack(best)
    shares = np.exp(log_softmax(np.take_along_axis(logs, classes, axis=1)))
    padding = ((0, 0), (0, SOFT_CHOICES - classes.shape[1]))
    return np.pad(classes, padding), np.pad(shares, padding)


def _likeliest_heads(batch: Encoded, chances: Array) -> tuple[Array, Array]:
    columns, shares = _likeliest(np.log(chances + 1e-30))
    lengths = np.diff(batch.offsets)
    ids = np.arange(1, len(chances) + 1) - np.repeat(batch.offsets[:-1], lengths)
    is_word = (columns != REACH) & (np.take_along_axis(chances, columns, axis=1) > 0)
    return (ids[:, None] + columns - REACH) * is_word, shares


class Teacher:
    """Labels batches of sentences, and remembers what it thought of each word."""

    def __init__(self, annotator: Annotator) -> None:
        self.annotator = annotator
        self.sentences: list[Sentence] = []
        self.soft: dict[str, list[Array]] = {}

    def label(self, sentences: list[Sentence]) -> None:
        annotator = self.annotator
        batch = annotator.encode(sentences, read_tags=False)
        tree = annotator.parse(batch)
        annotator.fill_in(sentences, batch, tree, Request())
        self.sentences += sentences
        relations, shares = _likeliest(tree.relation_scores)
        choices = {
            "tags": _likeliest(annotator.tagger.scores(batch)),
            "relations": (relations, shares * (tree.heads > 0)[:, None]),
            "arcs": _likeliest_heads(batch, tree.chances),
        }
        for name, (classes, shares) in choices.items():
            self.soft.setdefault(f"{name}.classes", []).append(classes.astype(np.int32))
            self.soft.setdefault(f"{name}.shares", []).append(shares.astype(np.float16))

    def silver(self, gold: list[Sentence], order: Array) -> Silver:
        """`order` is each labelled sentence's place in the text."""
        words: list[str] = []
        vectors = np.zeros((0, 1), np.float16)
        transformer = self.annotator.transformer
        if isinstance(transformer, Transformer):
            # The gold words first, however rare: they are the nearest to the pack's own domain.
            counts = Counter(form.lower() for sentence in self.sentences for form in sentence.forms)
            own = [form.lower() for sentence in gold for form in sentence.forms]
            words = list(dict.fromkeys(own + [word for word, _ in counts.most_common()]))
            words = words[:_WORDS_WITH_VECTORS]
            vectors = transformer.static_vectors(words).astype(np.float16)
        offsets, order = offsets_of(map(len, self.sentences)), order.argsort()
        rows = rows_of_runs(offsets[order], np.diff(offsets)[order])
        soft = {name: np.vstack(parts)[rows] for name, parts in self.soft.items()}
        vocabulary = self.annotator.vocabulary
        tags = [list(tag) for tag in vocabulary.tags]
        if self.annotator.design.tagger == "factored":
            # Its XPOS only follows from the features. The student learns a better one from gold.
            tags = [[upos, BLANK, feats] for upos, _, feats in tags]
            for sentence in self.sentences:
                sentence.xpos = [BLANK] * len(sentence)
        return Silver(
            [self.sentences[place] for place in order],
            soft,
            tags,
            vocabulary.relations,
            words,
            vectors,
        )
