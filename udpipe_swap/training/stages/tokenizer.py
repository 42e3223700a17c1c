"""Training the native tokenizer, alone or over the fixed layers of a transformer."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import regex
import torch

from udpipe_swap.backends.transformer.encoder import Transformer
from udpipe_swap.corpus.characters import visible
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import raw_text
from udpipe_swap.evaluation.scorer import score_sentences
from udpipe_swap.kernels.arrays import Array, Tensors, offsets_of
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.orthography import Orthography
from udpipe_swap.model.vocabulary import ANY_TREEBANK
from udpipe_swap.packs.pack import MANIFEST, Pack, language_of
from udpipe_swap.packs.parts.parser import load_transformer
from udpipe_swap.packs.parts.tokenizer import save_tokenizer, stored_native_tokenizer
from udpipe_swap.packs.parts.weights import Bits
from udpipe_swap.tokenization.known_words import KnownWords
from udpipe_swap.tokenization.languages import Language
from udpipe_swap.tokenization.native import AtomVectors, NativeTokenizer
from udpipe_swap.tokenization.segmentation import Passage, Segmenter
from udpipe_swap.tokenization.tokenizer import Tokenizer
from udpipe_swap.training.atoms import Atoms
from udpipe_swap.training.data import lacks_stops, spaced, thinned
from udpipe_swap.training.job import Job
from udpipe_swap.training.loop import CHECKPOINT, Run, fit, shuffled_batches
from udpipe_swap.training.networks.tokenizer import TokenizerNetwork
from udpipe_swap.training.settings import Schedule
from udpipe_swap.training.silver import read_silver_sentences
from udpipe_swap.training.words.known import Clues, no_words, orthography_of
from udpipe_swap.training.words.sources import WordSources

# A transformer's vectors are kept in memory, so a treebank gives at most about so many words.
_WORDS_WITH_VECTORS, _WORDS_AMONG_MANY = 220_000, 12_000
# With those vectors it needs this share of the training.
_SHARE_WITH_VECTORS = 0.4
# Finding words without spaces takes so many times as much.
_TIMES_WITH_LISTS = 2
# Finer weights only make the pack larger.
_MOST_BITS = Bits(5.0, 3.5)
_UNSTOPPED_LINE = regex.compile(r".{0,149}[^.!?]")
_SHORT_SENTENCE, _SHORT_SHARE = regex.compile(r"(?!\p{Lowercase})[^.!?]{5,20}[.!?]"), 0.03
_REPORT_WORDS, _LISTED_AMONG_MANY = 10_000, 40_000


def score_tokenizer(tokenizer: Tokenizer, language: str, gold: list[Sentence]) -> dict[str, float]:
    """F1 of words and sentences, from the raw text of `gold`."""
    found = Segmenter(tokenizer, Language.of(language), verbatim=True)(Passage(raw_text(gold)))
    scores = score_sentences(gold, found)
    return {name: scores[name].f1 for name in ("Words", "Sentences")}


def _examples(
    job: Job, most_words: float = np.inf, known: KnownWords | None = None
) -> dict[str, Clues]:
    if job.data.is_multilingual:
        return {name: _among_many(job, name) for name in job.data.treebanks}
    gold, silver = thinned(job.data.spaced_sentences(), most_words), []
    if job.teacher and (words := job.recipe.distillation.tokenizer_words):
        silver = thinned(read_silver_sentences(job.silver_folder), min(words, most_words))
    orthography = known.orthography if known else orthography_of(job.language)
    atoms = Atoms(gold, orthography, silver, _whole_lines(job, gold))
    sources = WordSources(job.language, job.lexicon, job.text_lines)
    return {job.data.name: Clues(atoms, sources, known)}


def _whole_lines(job: Job, gold: list[Sentence]) -> list[str]:
    """Lines of text show ends that gold lacks: of very short sentences, or Thai's unmarked ones."""
    pattern, share = (_UNSTOPPED_LINE, 1) if lacks_stops(gold) else (_SHORT_SENTENCE, _SHORT_SHARE)
    found = (visible(line) for line in job.text_lines() if pattern.fullmatch(line.strip()))
    lines = list(filter(None, found))
    lines = [lines[n] for n in np.random.default_rng(job.recipe.seed).permutation(len(lines))]
    most = share * sum(len(sentence.text) for sentence in gold)
    return lines[: np.cumsum([*map(len, lines)]).searchsorted(most)]


def _among_many(job: Job, treebank: str) -> Clues:
    language = language_of(treebank)
    sentences = thinned(spaced([job.data.treebanks[treebank]]), _WORDS_AMONG_MANY)
    lexicon = replace(job.lexicon, language=language)
    sources = WordSources(language, lexicon, most_words=_LISTED_AMONG_MANY)
    return Clues(Atoms(sentences, orthography_of(language)), sources)


def train_native_tokenizer(job: Job, folder: Path, scratch: Path) -> None:
    known = None
    start: Tensors = {}
    pack = None if job.data.is_multilingual else job.start
    if pack and pack.has("native-tokenizer") and not pack.is_multilingual:
        known, start = stored_native_tokenizer(pack)
    examples, schedule = _examples(job, known=known), job.recipe.native_tokenizer
    if all(clues.own_words for clues in examples.values()):
        schedule = replace(schedule, words=schedule.words * _TIMES_WITH_LISTS)
    _train(job, examples, schedule, None, start, folder, scratch)


def train_xlmr_tokenizer(job: Job, folder: Path, scratch: Path) -> None:
    settings, schedule = job.recipe.transformer, job.recipe.native_tokenizer
    if (job.pack_folder / MANIFEST).exists():
        transformer = load_transformer(Pack.open(job.pack_folder))
    else:
        transformer = Transformer(settings.base_model, settings.layers, settings.fixed_layers, 0, 1)
    schedule = replace(schedule, words=round(schedule.words * _SHARE_WITH_VECTORS))
    read = transformer.for_parsing(job.device).text_vectors
    _train(job, _examples(job, _WORDS_WITH_VECTORS), schedule, read, {}, folder, scratch)


def _train(
    job: Job,
    treebanks: dict[str, Clues],
    schedule: Schedule,
    transformer: AtomVectors | None,
    start: Tensors,
    folder: Path,
    scratch: Path,
) -> None:
    seed, parts = job.recipe.seed, [clues.atoms for clues in treebanks.values()]
    words = {name: clues.words for name, clues in treebanks.items()}
    vectors = np.vstack([atoms.vectors(transformer) for atoms in parts]) if transformer else None
    torch.manual_seed(seed)
    network = TokenizerNetwork(list(treebanks.values()), vectors, start)
    starts = offsets_of(len(atoms.forms) for atoms in parts)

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
        tokenizer = NativeTokenizer(layers, words[job.data.name], transformer, first)
        scores = score_tokenizer(tokenizer, job.language, thinned(job.data.dev, _REPORT_WORDS))
        return ", ".join(f"{name} {f1:.2f}" for name, f1 in scores.items())

    epochs = schedule.epochs_for(starts[-1])
    run = Run("native tokenizer", schedule, epochs, seed, job.device, scratch / CHECKPOINT, report)
    fit(network, network.loss, batches, replace(run, reports=1) if transformer else run)
    if network.is_multilingual:
        words = {ANY_TREEBANK: no_words(Orthography.of(""))} | words
    bits = Bits(*map(min, job.recipe.storage.bits, _MOST_BITS))
    save_tokenizer(folder, words, network.export(), bits)
