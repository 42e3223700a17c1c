"""Pretrained word vectors as the start of the word table."""

from pathlib import Path

import numpy as np
import torch

from udpipe_swap.corpus.decoding import read_blocks, split_lines
from udpipe_swap.errors import InputError, input_error
from udpipe_swap.kernels import features
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.training.layers.speller import TrainableSpeller

# The files list the commonest words first; each word kept adds 72 bytes to the pack.
MAX_VECTORS = 100_000
_FIXED_BELOW = 4


def read_vectors(path: Path) -> tuple[list[str], Array]:
    """word2vec's or fastText's text format, with or without the line of counts."""
    words: list[str] = []
    rows: list[Array] = []
    width = promised = 0
    for number, line in split_lines(read_blocks(path), str(path)):
        cells = line.replace("\t", " ").rstrip(" ").split(" ")
        if not line.strip():
            continue
        if not width and len(cells) == 2 and all(cell.isdecimal() for cell in cells):
            promised, width = map(int, cells)
            continue
        width = width or len(cells) - 1
        try:
            row = np.array(cells[-width:], np.float32)
            if not 0 < width < len(cells) or not np.isfinite(row).all():
                raise ValueError
        except ValueError:
            cause = f"expected a word and {width or 'its'} numbers, as in a .vec file"
            raise input_error(str(path), number, cause) from None
        words.append(" ".join(cells[:-width]))
        rows.append(row)
        if len(words) == MAX_VECTORS:
            break
    if not rows or len(rows) < min(promised, MAX_VECTORS):
        raise InputError(f"{path}: the file holds only {len(rows)} vectors: is it cut off?")
    return words, np.stack(rows)


def by_key(words: list[str], vectors: Array, width: int) -> tuple[Array, Array]:
    """Word keys, and their vectors' first principal components. The first spelling wins."""
    keys, firsts = np.unique(features.spell(words)[0], return_index=True)
    vectors = vectors.astype(np.float32)
    chosen = vectors[firsts] / np.maximum(
        np.linalg.norm(vectors[firsts], axis=1, keepdims=True), 1e-9
    )
    chosen -= chosen.mean(axis=0)
    directions = np.linalg.eigh(chosen.T @ chosen)[1][:, ::-1][:, :width]
    reduced = np.zeros((len(keys), width), np.float32)
    reduced[:, : directions.shape[1]] = chosen @ directions
    return keys, reduced * 0.5 / max(float(reduced.std()), 1e-9)


def start_from(speller: TrainableSpeller, keys: Array, vectors: Array, counts: Array) -> None:
    """`counts` is how often training sees each row of the word table."""
    rows = speller.words.index.rows(keys)
    speller.words.weight.data[rows] = torch.from_numpy(vectors)
    speller.fixed_words[rows] = counts[rows] < _FIXED_BELOW
