"""Training the native tokenizer, alone or over the fixed layers of a transformer."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from udpipe_swap.backends.transformer.encoder import Transformer
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import raw_text
from udpipe_swap.evaluation.scorer import score_sentences
from udpipe_swap.kernels.arrays import Array, Tensors, offsets_of
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.vocabulary import ANY_TREEBANK
from udpipe_swap.packs.pack import MANIFEST, Pack
from udpipe_swap.packs.parts.parser import load_transformer
from udpipe_swap.packs.parts.tokenizer import save_tokenizer, stored_native_tokenizer
from udpipe_swap.tokenization.divisions import Divisions
from udpipe_swap.tokenization.languages import Language
from udpipe_swap.tokenization.native import AtomVectors, NativeTokenizer
from udpipe_swap.tokenization.segmentation import Passage, Segmenter
from udpipe_swap.tokenization.tokenizer import Tokenizer
from udpipe_swap.training.atoms import Atoms
from udpipe_swap.training.data import spaced, thinned
from udpipe_swap.training.job import Job
from udpipe_swap.training.loop import CHECKPOINT, Run, fit, shuffled_batches
from udpipe_swap.training.networks.tokenizer import TokenizerNetwork
from udpipe_swap.training.settings import Schedule
from udpipe_swap.training.silver import read_silver_sentences

# A transformer's vectors are kept in memory, so a treebank gives at most about so many words.
_WORDS_WITH_VECTORS, _WORDS_AMONG_MANY = 120_000, 12_000
# With those vectors it needs this share of the training.
_SHARE_WITH_VECTORS = 0.4
_REPORT_WORDS = 10_000


def score_tokenizer(tokenizer: Tokenizer, language: str, gold: list[Sentence]) -> dict[str, float]:
    """F1 of words and sentences, from the raw text of `gold`."""
    found = Segmenter(tokenizer, Language.of(language), verbatim=True)(Passage(raw_text(gold)))
    scores = score_sentences(gold, found)
    return {name: scores[name].f1 for name in ("Words", "Sentences")}


def _examples(job: Job, most_words: float = np.inf) -> dict[str, Atoms]:
    if job.data.is_multilingual:
        treebanks = job.data.treebanks.items()
        return {name: Atoms(thinned(spaced([part]), _WORDS_AMONG_MANY)) for name, part in treebanks}
    sentences = thinned(job.data.spaced_sentences(), most_words)
    if job.teacher and (words := job.recipe.distillation.tokenizer_words):
        sentences += thinned(read_silver_sentences(job.silver_folder), min(words, most_words))
    return {job.data.name: Atoms(sentences)}


def train_native_tokenizer(job: Job, folder: Path, scratch: Path) -> None:
    _train(job, _examples(job), job.recipe.native_tokenizer, None, folder, scratch)


def train_xlmr_tokenizer(job: Job, folder: Path, scratch: Path) -> None:
    settings, schedule = job.recipe.transformer, job.recipe.native_tokenizer
    if (job.pack_folder / MANIFEST).exists():
        transformer = load_transformer(Pack.open(job.pack_folder))
    else:
        transformer = Transformer(settings.base_model, settings.layers, settings.fixed_layers, 0, 1)
    schedule = replace(schedule, words=round(schedule.words * _SHARE_WITH_VECTORS))
    read = transformer.for_parsing(job.device).text_vectors
    _train(job, _examples(job, _WORDS_WITH_VECTORS), schedule, read, folder, scratch)


def _train(
    job: Job,
    treebanks: dict[str, Atoms],
    schedule: Schedule,
    transformer: AtomVectors | None,
    folder: Path,
    scratch: Path,
) -> None:
    seed, parts = job.recipe.seed, list(treebanks.values())
    vectors = np.vstack([atoms.vectors(transformer) for atoms in parts]) if transformer else None
    start: Tensors = {}
    pack = Pack.open(job.init) if job.init and not transformer and len(parts) == 1 else None
    if pack and pack.has("native-tokenizer") and not pack.is_multilingual:
        known, start = stored_native_tokenizer(pack)
        parts[0].divisions = known | parts[0].divisions
    torch.manual_seed(seed)
    network, starts = (
        TokenizerNetwork(parts, vectors, start),
        offsets_of(len(a.forms) for a in parts),
    )

    def batches(epoch: int, random: np.random.Generator, progress: float) -> list[list[Array]]:
        passages = [
            first + rows
            for atoms, first in zip(parts, starts, strict=False)
            for rows in atoms.passages(random)
        ]
        groups = shuffled_batches(np.array(list(map(len, passages))), schedule.batch_words, random)
        return [[passages[index] for index in group] for group in groups]

    def report() -> str:
        layers, first = Layers(network.export()), int(network.is_multilingual)
        tokenizer = NativeTokenizer(layers, parts[0].divisions, transformer, first)
        scores = score_tokenizer(tokenizer, job.language, thinned(job.data.dev, _REPORT_WORDS))
        return ", ".join(f"{name} {f1:.2f}" for name, f1 in scores.items())

    epochs = schedule.epochs_for(starts[-1])
    run = Run("native tokenizer", schedule, epochs, seed, job.device, scratch / CHECKPOINT, report)
    fit(network, network.loss, batches, replace(run, reports=1) if transformer else run)
    divisions = {ANY_TREEBANK: Divisions({}, {}, {})} if network.is_multilingual else {}
    divisions |= {name: atoms.divisions for name, atoms in treebanks.items()}
    save_tokenizer(folder, divisions, network.export(), job.recipe.storage.bits)
