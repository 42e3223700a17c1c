"""Having a teacher pack label plain text."""

import logging
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from udpipe_swap.corpus.conllu_format import looks_like_conllu, read_conllu
from udpipe_swap.corpus.decoding import read_blocks
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import InputError
from udpipe_swap.kernels.arrays import batches_by_length
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.parser import load_annotator
from udpipe_swap.packs.parts.stanza import load_stanza
from udpipe_swap.packs.parts.tokenizer import load_native_tokenizer
from udpipe_swap.tokenization.passages import cut_passages
from udpipe_swap.tokenization.segmentation import Segmenter
from udpipe_swap.training.job import Job
from udpipe_swap.training.silver import Teacher

log = logging.getLogger(__name__)

_LONGEST_SENTENCE = 70
_BATCH_WORDS = 2000


def _sentences(path: Path, teacher: Pack, device: str) -> Iterator[Sentence]:
    """A CoNLL-U file gives its words. In plain text, a line break ends a sentence."""
    blocks = read_blocks(path)
    first = next(blocks, "")
    blocks = chain([first], blocks)
    if looks_like_conllu(first):
        yield from read_conllu(blocks, str(path))
        return
    if teacher.has("native-tokenizer") or not teacher.has("stanza-tokenizer"):
        segmenter = Segmenter(load_native_tokenizer(teacher), lines="end")
    else:
        segmenter = Segmenter(load_stanza(teacher, ["tokenize", "mwt"], device), lines="end")
    for passage in cut_passages(blocks, str(path), segmenter):
        yield from segmenter(passage)


def label_text(job: Job, folder: Path, scratch: Path) -> None:
    assert job.teacher is not None
    pack = Pack.open(job.teacher)
    gold = [sentence for part in job.data.treebanks.values() for sentence in part]
    # Dev sentences would flatter the student, and repeats teach it nothing.
    seen = {tuple(sentence.forms) for sentence in (*gold, *job.data.dev)}
    sentences, words = [], 0
    for sentence in chain.from_iterable(
        _sentences(path, pack, job.device) for path in job.unlabelled
    ):
        if len(sentence) <= _LONGEST_SENTENCE and tuple(sentence.forms) not in seen:
            seen.add(tuple(sentence.forms))
            sentences.append(Sentence.of(sentence.forms))
            words += len(sentence)
            if words >= job.recipe.distillation.max_words:
                break
    if not sentences:
        raise InputError(f"{job.unlabelled[0]}: no new sentence for the teacher to label")
    encoder = "xlmr" if pack.has("xlmr-parser") else "char"
    teacher = Teacher(load_annotator(pack, encoder, job.device))
    batches = list(batches_by_length(np.array([len(s) for s in sentences]), _BATCH_WORDS))
    for done, chosen in enumerate(batches, 1):
        teacher.label([sentences[index] for index in chosen])
        if done * 10 // len(batches) > (done - 1) * 10 // len(batches):
            log.info("teacher: labelled %d%% of %s words", 100 * done // len(batches), f"{words:,}")
    teacher.silver(gold).save(folder)
