"""A parser's network as training begins: new, or as the pack of `--init` left it."""

import numpy as np
import torch

from udpipe_swap.backends.transformer.encoder import Transformer
from udpipe_swap.kernels.arrays import Array, Tensors
from udpipe_swap.model.orthography import as_read
from udpipe_swap.packs.parts.parser import load_transformer
from udpipe_swap.training.job import Job
from udpipe_swap.training.layers.speller import SpellingKeys
from udpipe_swap.training.networks.parser import Network
from udpipe_swap.training.parser import vectors
from udpipe_swap.training.parser.trees import Trees
from udpipe_swap.training.settings import Storage
from udpipe_swap.training.silver import Silver


def first_transformer(job: Job, treebanks: int) -> Transformer:
    if job.start:
        started = load_transformer(job.start)
        own = started.treebank_vectors
        own.data = torch.nn.functional.pad(own, (0, 0, 0, treebanks - len(own)))
        return started
    settings = job.recipe.transformer
    rank = settings.adapter_rank if settings.adapters else 0
    return Transformer(settings.base_model, settings.layers, settings.fixed_layers, rank, treebanks)


def first_network(
    job: Job, trees: Trees, transformer: Transformer | None, start: Tensors, silver: Silver | None
) -> Network:
    recipe, forms = job.recipe, trees.forms
    keys = SpellingKeys.count(forms, recipe.storage.words, recipe.storage.pieces)
    if pretrained := _word_vectors(job, trees, keys, silver):
        keys.words = np.union1d(keys.words, pretrained[0])
    network = Network(trees.design, recipe.teaching, keys.with_those_of(start), transformer)
    speller = network.encoder.speller
    network.encoder.types = types = speller.spell(forms)
    if pretrained:
        counts = np.bincount(types.words, list(forms.values()), len(speller.words.index))
        vectors.start_from(speller, *pretrained, counts)
    if start:
        network.restore(start)
    return network


def _word_vectors(
    job: Job, trees: Trees, keys: SpellingKeys, silver: Silver | None
) -> tuple[Array, Array] | None:
    """Keys and their vectors: the user's, or else the teacher's."""
    recipe, width = job.recipe, trees.design.shape.word_width
    if job.vectors:
        return vectors.by_key(*vectors.read_vectors(job.vectors), width)
    if not (silver and silver.words and recipe.distillation.teacher_vectors) or job.init:
        return None
    own, found = vectors.by_key(
        as_read(silver.words, trees.design.language), silver.word_vectors, width
    )
    # In a table that is cut down for size, they only start the rows that it has.
    is_kept = np.isin(own, keys.words) | (recipe.storage.words >= Storage.words)
    return own[is_kept], found[is_kept]
