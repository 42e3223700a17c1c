"""Having a teacher pack label plain text, in lots that are kept: each is labelled only once."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np

from udpipe_swap.backends.transformer.encoder import Transformer
from udpipe_swap.corpus.decoding import read_blocks, split_lines
from udpipe_swap.corpus.formats.conllu import looks_like_conllu, read_conllu
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import NO_SPACE, normalize_spaces
from udpipe_swap.errors import InputError
from udpipe_swap.packs.pack import Pack, sha256_of
from udpipe_swap.packs.parts.parser import load_transformer
from udpipe_swap.pipeline.analyser import PackAnalyser
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.pack_models import PackModels
from udpipe_swap.tokenization.passages import cut_passages
from udpipe_swap.training.job import Job
from udpipe_swap.training.records import fingerprint
from udpipe_swap.training.silver import LAST_FILE, Silver, label

log = logging.getLogger(__name__)

# Lines of plain text, or the sentences of a CoNLL-U file, and the file that they are from.
Run = tuple[Path, list[str | Sentence]]
_RUN_CHARACTERS, _LOT_CHARACTERS = 3000, 100_000
_LONGEST_SENTENCE, _WORDS_WITH_VECTORS = 70, 36_000
_BATCH_WORDS = {"cpu": 2000, "cuda": 6000}


def _runs(path: Path) -> Iterator[Run]:
    blocks = read_blocks(path)
    first = next(blocks, "")
    blocks = chain([first], blocks)
    lines = (line for _, line in split_lines(blocks, str(path)))
    run, size = [], 0
    for item in read_conllu(blocks, str(path)) if looks_like_conllu(first) else lines:
        run.append(item)
        if (size := size + len(_text(item))) >= _RUN_CHARACTERS:
            yield path, run
            run, size = [], 0
    if run:
        yield path, run


def _text(item: str | Sentence) -> str:
    return item if isinstance(item, str) else item.text


def _lots(paths: tuple[Path, ...]) -> Iterator[list[Run]]:
    """The files take turns, so that every kind of text is met before the limit is."""
    texts, lot, size = list(map(_runs, paths)), list[Run](), 0
    while runs := [run for text in texts if (run := next(text, None))]:
        lot += runs
        size += sum(len(_text(item)) for _, run in runs for item in run)
        if size >= _LOT_CHARACTERS:
            yield lot
            lot, size = [], 0
    if lot:
        yield lot


def _sentences(run: Run, teacher: PackAnalyser) -> Iterator[Sentence]:
    """In plain text, a line break ends a sentence."""
    path, items = run
    yield from (item.unannotated() for item in items if isinstance(item, Sentence))
    if text := "\n".join(item for item in items if isinstance(item, str)):
        segmenter, is_cut_off = replace(teacher.segmenter("text"), lines="end"), False
        for sentence in (
            s for p in cut_passages([text], str(path), segmenter) for s in segmenter(p)
        ):
            # The lines run on as a paragraph's would, but for headings and the like.
            sentence.comments, is_cut_off = ["# newpar"] * is_cut_off, sentence.text[-1].isalnum()
            normalize_spaces(sentence)
            if sentence.text[-1] in "。！？」』":
                sentence.misc[-1] = NO_SPACE
            yield sentence.unannotated()


def _labelled_lots(job: Job, pack: Pack, home: Path) -> Iterator[Silver]:
    @cache
    def teacher() -> PackAnalyser:
        return PackAnalyser(PackModels(_options(job, pack), pack))

    models = {name: part["files"] for name, part in pack.manifest["parts"].items()}
    texts, tokenizer = list(map(sha256_of, job.unlabelled)), _options(job, pack).tokenizer
    keeps_states = bool(job.recipe.losses.hints)
    home /= fingerprint([models, pack.treebank, texts, tokenizer, keeps_states])[:16]
    for number, lot in enumerate(_lots(job.unlabelled)):
        if not (home / str(number) / LAST_FILE).exists():
            found = (sentence for run in lot for sentence in _sentences(run, teacher()))
            if not (
                short := [sentence for sentence in found if len(sentence) <= _LONGEST_SENTENCE]
            ):
                continue
            silver = label(
                teacher().models.annotator, short, _BATCH_WORDS[job.device], keeps_states
            )
            silver.save(home / str(number))
        yield Silver.load(home / str(number))


def _options(job: Job, pack: Pack) -> Options:
    encoder = "xlmr" if pack.has("xlmr-parser") else "char"
    # The student meets its own tokenizer's words, unless that is to learn from the teacher's.
    is_native = pack.has("native-tokenizer") and not pack.is_multilingual
    is_native &= not job.recipe.distillation.tokenizer_words
    return Options(encoder=encoder, tokenizer="native" if is_native else None, device=job.device)


def label_text(job: Job, folder: Path, scratch: Path) -> None:
    assert job.teacher is not None
    pack, most = job.in_own_language(Pack.open(job.teacher)), job.recipe.distillation.max_words
    gold = [sentence for part in job.data.treebanks.values() for sentence in part]
    # Dev sentences would flatter the student, and repeats teach it nothing.
    seen, parts, words = {tuple(s.forms) for s in (*gold, *job.data.dev)}, [], 0
    for lot in _labelled_lots(job, pack, job.labelled or scratch):
        chosen = []
        for place, sentence in enumerate(lot.sentences):
            if words < most and tuple(sentence.forms) not in seen:
                seen.add(tuple(sentence.forms))
                chosen.append(place)
                words += len(sentence)
        parts.append(lot.select(np.array(chosen, int)))
        log.info("teacher: labelled %s words", f"{words:,}")
        if words >= most:
            break
    if not words:
        raise InputError(f"{job.unlabelled[0]}: no new sentence for the teacher to label")
    silver = Silver.joined(parts)
    silver = silver.with_hints() if job.recipe.losses.hints else silver
    if pack.has("xlmr-parser"):
        _add_word_vectors(silver, gold, load_transformer(pack))
    silver.save(folder)


def _add_word_vectors(silver: Silver, gold: list[Sentence], transformer: Transformer) -> None:
    """The gold words first, however rare: they are the nearest to the pack's own domain."""
    counts = Counter(form.lower() for sentence in silver.sentences for form in sentence.forms)
    own = [form.lower() for sentence in gold for form in sentence.forms]
    silver.words = [*dict.fromkeys([*own, *dict(counts.most_common())])][:_WORDS_WITH_VECTORS]
    silver.word_vectors = transformer.static_vectors(silver.words).astype(np.float16)
