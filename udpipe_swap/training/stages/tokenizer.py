"""Training the native tokenizer, alone or over the xlmr parser's transformer."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import raw_text
from udpipe_swap.evaluation.scorer import score_sentences
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.layers import Layers
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.parser import load_annotator
from udpipe_swap.packs.parts.tokenizer import save_native_tokenizer
from udpipe_swap.tokenization.native import NativeTokenizer, WordVectors
from udpipe_swap.tokenization.segmentation import Passage, Segmenter
from udpipe_swap.tokenization.tokenizer import Tokenizer
from udpipe_swap.training.job import Job
from udpipe_swap.training.loop import CHECKPOINT, Run, fit, shuffled_batches
from udpipe_swap.training.networks.tokenizer import Atoms, SegmenterNetwork
from udpipe_swap.training.settings import Schedule

# A transformer's vectors are kept in memory, for runs of sentences up to about so many words.
_WORDS_WITH_VECTORS, _RUN = 120_000, 50
# With those vectors it needs this share of the training.
_SHARE_WITH_VECTORS = 0.4
_QUICK_REPORT_SENTENCES = 100


def score_tokenizer(tokenizer: Tokenizer, gold: list[Sentence]) -> dict[str, float]:
    """F1 of words and sentences, from the raw text of `gold`."""
    found = Segmenter(tokenizer, verbatim=True)(Passage(raw_text(gold)))
    for sentence in found:
        # The scorer wants a tree, though any will do here.
        sentence.heads = [0] + [1] * (len(sentence) - 1)
    scores = score_sentences(gold, found)
    return {name: scores[name].f1 for name in ("Words", "Sentences")}


def train_segmenter(job: Job, folder: Path, scratch: Path) -> None:
    _train(job, Atoms(job.data.spaced_sentences()), job.recipe.segmenter, None, folder, scratch)


def train_xlmr_segmenter(job: Job, folder: Path, scratch: Path) -> None:
    annotator = load_annotator(Pack.open(job.pack_folder), "xlmr", job.device)
    sentences, schedule = job.data.spaced_sentences(), job.recipe.segmenter
    step = sum(map(len, sentences)) // _WORDS_WITH_VECTORS + 1
    atoms = Atoms([s for place, s in enumerate(sentences) if place // _RUN % step == 0])
    schedule = replace(schedule, words=round(schedule.words * _SHARE_WITH_VECTORS))
    _train(job, atoms, schedule, annotator.encoder.in_context, folder, scratch)


def _train(
    job: Job,
    atoms: Atoms,
    schedule: Schedule,
    transformer: WordVectors | None,
    folder: Path,
    scratch: Path,
) -> None:
    seed, vectors = job.recipe.seed, atoms.vectors(transformer) if transformer else None
    torch.manual_seed(seed)
    network = SegmenterNetwork(atoms, vectors)

    def batches(epoch: int, random: np.random.Generator) -> list[list[Array]]:
        passages = atoms.passages(random)
        groups = shuffled_batches(np.array(list(map(len, passages))), schedule.batch_words, random)
        return [[passages[index] for index in group] for group in groups]

    def report() -> str:
        tokenizer = NativeTokenizer(Layers(network.export()), atoms.divisions, transformer)
        dev = job.data.dev[:_QUICK_REPORT_SENTENCES] if transformer else job.data.dev
        return ", ".join(f"{name} {f1:.2f}" for name, f1 in score_tokenizer(tokenizer, dev).items())

    epochs = schedule.epochs_for(len(atoms.forms))
    run = Run("segmenter", schedule, epochs, seed, job.device, scratch / CHECKPOINT, report)
    fit(network, batches, replace(run, reports=1) if transformer else run)
    save_native_tokenizer(folder, atoms.divisions, network.export())
