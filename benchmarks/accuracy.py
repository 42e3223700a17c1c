"""A pack's scores on a gold file: from raw text, and the checks that need gold tokens."""

import argparse
import random
from pathlib import Path

import numpy as np
import torch
from measure import write_table

from udpipe_swap import Document, Pipeline, Sentence
from udpipe_swap.backends.quick_torch import Packing
from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.evaluation.scorer import score_sentences
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.kernels.int8 import ZERO, activations
from udpipe_swap.model.annotator import Request
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.spelling import WINDOW
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.parser import load_annotator
from udpipe_swap.training.scores import score_pack

CALIBRATION_BINS = 10


class FloatDense:
    """Reads and writes activations on the bytes' scale, but does not round them."""

    def __init__(self, weight: Array, bias: Array, first_width: int | None = None) -> None:
        self.weight, self.bias = weight.astype(np.float32), bias.astype(np.float32)

    def scores(self, *inputs: Array) -> Array:
        return (np.hstack(inputs).astype(np.float32) - ZERO) / 127 @ self.weight.T + self.bias

    def tanh(self, *inputs: Array) -> Array:
        return np.tanh(self.scores(*inputs)) * 127 + ZERO

    def best(self, rows: Array) -> Array:
        return self.scores(rows).argmax(axis=1).astype(np.int32)

    def convolve(self, vectors: Array, rows: Array) -> Array:
        """It feeds the cache of word types, which holds bytes."""
        windows = np.lib.stride_tricks.sliding_window_view(rows, WINDOW, axis=1)
        scores = self.scores(vectors[windows].reshape(windows[..., 0].size, -1))
        scores[windows[..., -1].ravel() == 0] = -np.inf
        return activations(np.tanh(scores.reshape(*windows.shape[:2], -1).max(axis=1)))


class FloatLstm:
    def __init__(self, weight: Array, bias: Array, type_width: int = 0) -> None:
        units = weight.shape[1] // 4
        self.lstm = torch.nn.LSTM(weight.shape[2] - units, units, bidirectional=True)
        for side, parameters in enumerate(self.lstm.all_weights):
            values = weight[side, :, :-units], weight[side, :, -units:], bias[side], 0 * bias[side]
            for parameter, value in zip(parameters, values, strict=True):
                parameter.data[:] = torch.from_numpy(value)

    def __call__(self, words: Array, offsets: Array, *by_type: Array) -> Array:
        words = np.hstack([by_type[0][by_type[1]], words]) if by_type else words
        inputs = torch.from_numpy((words.astype(np.float32) - ZERO) / 127)
        return Packing(offsets).run(self.lstm, inputs).detach().numpy() * 127 + ZERO


class FloatLayers(Layers):
    dense_class, lstm_class = FloatDense, FloatLstm


def is_right(gold: list[Sentence], found: list[Sentence]) -> Array:
    words = ([word for sentence in side for word in sentence.words] for side in (gold, found))
    return np.array(
        [
            (a.head, a.deprel.split(":")[0]) == (b.head, b.deprel.split(":")[0])
            for a, b in zip(*words, strict=True)
        ]
    )


def gold_token_checks(pack: Pack, gold: list[Sentence]) -> dict[str, float]:
    encoder = "char"
    bare = [sentence.unannotated() for sentence in gold]
    text = Document(bare).to_conllu()
    found = Pipeline(model=pack.folder, encoder=encoder, confidence=True)(text).sentences
    right = is_right(gold, found)
    chances = np.array([word.confidence for sentence in found for word in sentence.words])
    bins = np.minimum(chances * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    least_sure = np.argsort(chances, kind="stable")[: len(chances) // 5]
    results = {
        "LAS": 100 * right.mean(),
        "calibration error": np.abs(np.bincount(bins, chances - right)).sum() / len(right),
        "% of errors in the least confident fifth": 100
        * (~right[least_sure]).sum()
        / (~right).sum(),
    }
    load_annotator(pack, encoder, "cpu", FloatLayers).annotate(bare, Request())
    results["LAS in 32-bit floats"] = score_sentences(gold, bare)["LAS"].f1

    draw, partial = random.Random(1), [sentence.unannotated() for sentence in gold]
    for sentence, whole in zip(partial, gold, strict=True):
        sentence.heads = [draw.choice([head, -1]) for head in whole.heads]
    given = np.array([head for sentence in partial for head in sentence.heads])
    kept = Pipeline(model=pack.folder, encoder=encoder, keep=True)(Document(partial).to_conllu())
    heads = np.array([head for sentence in kept for head in sentence.heads])
    return results | {
        "% of given heads kept": 100 * (heads == given)[given >= 0].mean(),
        "LAS of the others, without --keep": 100 * right[given < 0].mean(),
        "LAS of the others, with --keep": 100 * is_right(gold, kept.sentences)[given < 0].mean(),
    }


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("gold", type=Path)
    options.add_argument("packs", type=Path, nargs="+")
    options.add_argument("--output", type=Path, required=True, help="the table of scores")
    options.add_argument("--checks", type=Path, help="a table of the char parsers' other checks")
    arguments = options.parse_args()
    gold, packs = read_conllu_file(arguments.gold), [Pack.open(path) for path in arguments.packs]
    rows: list[dict[str, object]] = [
        {"pack": pack.folder.name, "variant": variant, **scores}
        for pack in packs
        for variant, scores in score_pack(pack, gold).items()
    ]
    write_table(arguments.output, rows)
    if arguments.checks:
        checks = {p.folder.name: gold_token_checks(p, gold) for p in packs if p.has("char-parser")}
        rows = [
            {"from gold tokens": name} | {pack: round(v[name], 3) for pack, v in checks.items()}
            for name in next(iter(checks.values()))
        ]
        write_table(arguments.checks, rows)


if __name__ == "__main__":
    main()
