"""Having a teacher pack label plain text."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from udpipe_swap.corpus.decoding import read_blocks
from udpipe_swap.corpus.formats.conllu import looks_like_conllu, read_conllu
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import NO_SPACE, normalize_spaces
from udpipe_swap.errors import InputError
from udpipe_swap.kernels.arrays import batches_by_length
from udpipe_swap.packs.pack import Pack
from udpipe_swap.pipeline.analyser import PackAnalyser
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.pack_models import PackModels
from udpipe_swap.tokenization.passages import cut_passages
from udpipe_swap.training.job import Job
from udpipe_swap.training.silver import Teacher

log = logging.getLogger(__name__)

_LONGEST_SENTENCE, _RUN_SENTENCES = 70, 50
_BATCH_WORDS = {"cpu": 2000, "cuda": 6000}


def _sentences(path: Path, teacher: PackAnalyser) -> Iterator[Sentence]:
    """A CoNLL-U file gives its words. In plain text, a line break ends a sentence."""
    blocks = read_blocks(path)
    first = next(blocks, "")
    blocks = chain([first], blocks)
    if looks_like_conllu(first):
        yield from read_conllu(blocks, str(path))
        return
    segmenter, is_cut_off = replace(teacher.segmenter("text"), lines="end"), False
    for passage in cut_passages(blocks, str(path), segmenter):
        for sentence in segmenter(passage):
            # The lines run on as a paragraph's would, but for headings and the like.
            sentence.comments, is_cut_off = ["# newpar"] * is_cut_off, sentence.text[-1].isalnum()
            normalize_spaces(sentence)
            if sentence.text[-1] in "。！？」』":
                sentence.misc[-1] = NO_SPACE
            yield sentence


def _in_turns(texts: list[Iterator[Sentence]]) -> Iterator[Sentence]:
    """Runs of sentences from each, so that every kind of text is met before the limit is."""
    while run := [sentence for text in texts for sentence in islice(text, _RUN_SENTENCES)]:
        yield from run


def load_teacher(job: Job) -> PackAnalyser:
    assert job.teacher is not None
    pack = Pack.open(job.teacher)
    is_known = job.data.name in pack.manifest.get("treebanks", ())
    pack = pack.for_language(job.data.name if is_known else job.language)
    encoder = "xlmr" if pack.has("xlmr-parser") else "char"
    tokenizer = "native" if encoder == "char" and pack.has("native-tokenizer") else None
    options = Options(encoder=encoder, tokenizer=tokenizer, device=job.device)
    return PackAnalyser(PackModels(options, pack))


def label_text(job: Job, folder: Path, scratch: Path) -> None:
    analyser = load_teacher(job)
    gold = [sentence for part in job.data.treebanks.values() for sentence in part]
    # Dev sentences would flatter the student, and repeats teach it nothing.
    seen = {tuple(sentence.forms) for sentence in (*gold, *job.data.dev)}
    sentences, words = [], 0
    for sentence in _in_turns([_sentences(path, analyser) for path in job.unlabelled]):
        if len(sentence) <= _LONGEST_SENTENCE and tuple(sentence.forms) not in seen:
            seen.add(tuple(sentence.forms))
            sentences.append(sentence.unannotated())
            words += len(sentence)
            if words >= job.recipe.distillation.max_words:
                break
    if not sentences:
        raise InputError(f"{job.unlabelled[0]}: no new sentence for the teacher to label")
    teacher, lengths = Teacher(analyser.models.annotator), np.array([len(s) for s in sentences])
    batches = list(batches_by_length(lengths, _BATCH_WORDS[job.device]))
    for done, chosen in enumerate(batches, 1):
        teacher.label([sentences[index] for index in chosen])
        if done * 10 // len(batches) > (done - 1) * 10 // len(batches):
            log.info("teacher: labelled %d%% of %s words", 100 * done // len(batches), f"{words:,}")
    teacher.silver(gold, np.concatenate(batches)).save(folder)
