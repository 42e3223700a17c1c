"""Text labelled by a teacher model, with the teacher's doubts as soft targets."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.kernels.arrays import Array, Tensors, batches_by_length, log_softmax, offsets_of
from udpipe_swap.kernels.numbering import picked
from udpipe_swap.kernels.runs import rows_of_runs
from udpipe_swap.model.annotator import Annotator, Request
from udpipe_swap.model.encoders.encoder import Encoded
from udpipe_swap.model.heads.arcs import REACH
from udpipe_swap.model.vocabulary import Vocabulary
from udpipe_swap.system.files import write_atomically
from udpipe_swap.training.parser.examples import HINT_WIDTH, Batch, Targets, tag_numbers

SOFT_CHOICES, LAST_FILE = 3, "silver.json"
_FITTED_WORDS = 50_000


@dataclass
class Silver:
    """`soft` holds classes and shares for each word, numbered as `tags` and `relations` are."""

    sentences: list[Sentence]
    soft: Tensors
    tags: list[list[str]]
    relations: list[str]
    # Some words, and the teacher's vectors of them.
    words: list[str] = field(default_factory=list)
    word_vectors: Array = field(default_factory=lambda: np.zeros((0, 1), np.float16))

    @classmethod
    def joined(cls, parts: list["Silver"]) -> "Silver":
        """All are by one teacher."""
        soft = {name: np.vstack([part.soft[name] for part in parts]) for name in parts[0].soft}
        return replace(parts[0], sentences=[s for part in parts for s in part.sentences], soft=soft)

    def select(self, chosen: Array) -> "Silver":
        offsets = offsets_of(map(len, self.sentences))
        rows = rows_of_runs(offsets[chosen], np.diff(offsets)[chosen])
        soft = {name: table[rows] for name, table in self.soft.items()}
        return replace(self, sentences=[self.sentences[place] for place in chosen], soft=soft)

    def with_hints(self) -> "Silver":
        """In place of the teacher's states, their first principal components."""
        soft = dict(self.soft)
        states = soft.pop("states")
        sample = states[:: len(states) // _FITTED_WORDS + 1].astype(np.float32)
        mean = sample.mean(axis=0)
        variances, directions = np.linalg.eigh((sample - mean).T @ (sample - mean) / len(sample))
        variances, directions = variances[-HINT_WIDTH:].clip(1e-6), directions[:, -HINT_WIDTH:]
        # Half whitened: the main directions count for more, and do not drown the others.
        scaled = directions * variances**-0.25 / np.sqrt(np.sqrt(variances).mean())
        parts = np.array_split(states, len(states) // _FITTED_WORDS + 1)
        soft["hints"] = np.vstack([((part - mean) @ scaled).astype(np.float16) for part in parts])
        return replace(self, soft=soft)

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
        if (hints := self.soft.get("hints")) is not None:
            examples.hints = np.pad(hints, ((len(examples.heads) - len(hints), 0), (0, 0)))

    def save(self, folder: Path) -> None:
        """A folder that has the last file is whole."""
        write_atomically(folder / "silver.conllu", "".join(s.to_conllu() for s in self.sentences))
        tensors = self.soft | {"word_vectors": np.ascontiguousarray(self.word_vectors)}
        write_atomically(folder / "silver.safetensors", save(tensors))
        write_atomically(folder / LAST_FILE, json.dumps([self.tags, self.relations, self.words]))

    @classmethod
    def load(cls, folder: Path) -> "Silver":
        soft = load_file(folder / "silver.safetensors")
        tags, relations, words = json.loads((folder / LAST_FILE).read_bytes())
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


def _label_batch(teacher: Annotator, sentences: list[Sentence], keeps_states: bool) -> Silver:
    batch = teacher.encode(sentences, read_tags=False)
    tree = teacher.parse(batch)
    teacher.fill_in(sentences, batch, tree, Request())
    relations, shares = _likeliest(tree.relation_scores)
    choices = {
        "tags": _likeliest(teacher.tagger.scores(batch)),
        "relations": (relations, shares * (tree.heads > 0)[:, None]),
        "arcs": _likeliest_heads(batch, tree.chances),
    }
    soft = {f"{name}.classes": own[0].astype(np.int32) for name, own in choices.items()}
    soft |= {f"{name}.shares": own[1].astype(np.float16) for name, own in choices.items()}
    soft |= {"states": batch.states} if keeps_states else {}
    # A factored tagger's XPOS only follows from the features. A student learns better from gold.
    gives_xpos = teacher.design.tagger != "factored"
    for sentence in sentences:
        # Its lemmas of new words are guesses, which the student must not take for facts.
        sentence.lemmas = [BLANK] * len(sentence)
        sentence.xpos = sentence.xpos if gives_xpos else [BLANK] * len(sentence)
    tags = [[upos, xpos if gives_xpos else BLANK, f] for upos, xpos, f in teacher.vocabulary.tags]
    return Silver(sentences, soft, tags, teacher.vocabulary.relations)


def label(
    teacher: Annotator, sentences: list[Sentence], batch_words: int, keeps_states: bool = False
) -> Silver:
    batches = list(batches_by_length(np.array([len(s) for s in sentences]), batch_words))
    parts = [_label_batch(teacher, picked(sentences, own), keeps_states) for own in batches]
    return Silver.joined(parts).select(np.concatenate(batches).argsort())
