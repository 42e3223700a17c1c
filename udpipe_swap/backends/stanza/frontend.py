"""Stanza's pipeline as a tokenizer, multiword expander, tagger and lemmatizer."""

import logging
import tempfile
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import stanza
import torch
from stanza.models.tokenization.data import TokenizationDataset
from stanza.models.tokenization.utils import predict

from udpipe_swap.backends.quick_torch import quicken
from udpipe_swap.backends.stanza.tagger import Tagger
from udpipe_swap.corpus.sentence import BLANK, Sentence, sorted_feats
from udpipe_swap.kernels.arrays import Array, runs_of_rows
from udpipe_swap.kernels.runs import windows_over
from udpipe_swap.tokenization.divisions import respell
from udpipe_swap.tokenization.scan import PARAGRAPH_BREAK, Scan
from udpipe_swap.tokenization.tokenizer import OUTCOMES, Division

# A pack's models work alike for any language, whether or not Stanza knows its name.
LANGUAGE = "xx"
# Stanza goes through a long paragraph alone; windows of it make a batch.
_WINDOW, _MARGIN, _WINDOWS_A_BATCH = 900, 50, 24
# The tagger's memory grows with the longest word, and the lemmatizer garbles long ones.
LONGEST_WORD = 40
_CACHED_LEMMAS, _sorted_feats = 100_000, lru_cache(10_000)(sorted_feats)
# What a model is shown in place of a mark that it never met: the first of these that it knows.
_STAND_INS = {"’": "'", "‘": "'", "“": "\"«'", "„": "\"«'", "«": "\"'", "”": "\"»'", "»": "\"'"}
# Forms, each with its UPOS.
Pairs = list[tuple[str, str]]
_PATCHING = threading.Lock()


@contextmanager
def without_optimisers() -> Iterator[None]:
    """Stanza gives an optimiser to each model that it loads, and torch takes seconds over it."""
    with _PATCHING, patch("stanza.models.common.utils.dispatch_optimizer"):
        yield


def _document(sentences: list[list[dict[str, Any]]]) -> Any:
    numbered = [[{"id": (n,), **word} for n, word in enumerate(s, 1)] for s in sentences]
    return stanza.Document(numbered)


def _readable(form: str, marks: dict[int, str]) -> str:
    """The form as Stanza's models met such forms in training."""
    if not form.isascii():
        form = (unicodedata.normalize("NFC", form).replace("\xad", "") or form).translate(marks)
    half = LONGEST_WORD // 2
    return form if len(form) <= LONGEST_WORD else form[:half] + form[-half:]


def _stand_ins(vocabulary: Any) -> dict[int, str]:
    return {
        ord(mark): known[0]
        for mark, others in _STAND_INS.items()
        if mark not in vocabulary and (known := [other for other in others if other in vocabulary])
    }


class StanzaFrontend:
    """`models` are the options of `stanza.Pipeline` that name the processors and their files."""

    def __init__(self, models: dict[str, Any], device: str) -> None:
        logging.getLogger("stanza").setLevel(logging.ERROR)
        with tempfile.TemporaryDirectory() as folder:
            # An empty index, so that Stanza looks for nothing but the files it is given.
            Path(folder, "resources.json").write_text("{}")
            self.pipeline = stanza.Pipeline(
                LANGUAGE,
                dir=folder,
                download_method=None,
                device=device,
                logging_level="ERROR",
                lemma_batch_size=100,
                lemma_store_results=False,
                # The words may come from the native tokenizer, or from the user.
                pos_check_requirements=False,
                lemma_check_requirements=False,
                **models,
            )
        for processor in self.pipeline.processors.values():
            if model := getattr(getattr(processor, "trainer", None), "model", None):
                quicken(model)
        if tagger := self.pipeline.processors.get("pos"):
            self._tagger = Tagger(tagger)
        self._lemmas: dict[tuple[str, str], str] = {}
        # As for languages whose words do not inflect.
        self._forms_are_lemmas = models.get("lemma_use_identity", False)

    def label(self, scan: Scan, places: Array | None = None) -> Array:
        """Stanza's decision at each character, without the tokens that it would build of them."""
        starts = np.flatnonzero(scan.gaps == PARAGRAPH_BREAK) + 1
        windows = windows_over(np.concatenate([[0], starts, [len(scan.text)]]), _WINDOW, _MARGIN)
        if places is not None:
            windows = windows[np.unique(runs_of_rows(windows[:, 1], places))]
        spans = [
            (start + scan.is_space[start], first, last, end - scan.is_space[end - 1])
            for start, first, last, end in windows.tolist()
        ]
        # Stanza takes these controls for spaces, which would shift what follows.
        codes = np.where((scan.codes >= 0x80) & (scan.codes < 0xA0), np.uint32(0xFFFD), scan.codes)
        processor = self.pipeline.processors["tokenize"]
        text = codes.tobytes().decode("utf-32-le").translate(_stand_ins(processor.vocab))
        data = TokenizationDataset(
            processor.config,
            input_text="\n\n".join(text[start:end] for start, _, _, end in spans),
            vocab=processor.vocab,
            evaluation=True,
            dictionary=processor.trainer.dictionary,
        )
        with torch.inference_mode():
            classes = predict(processor.trainer, data, _WINDOWS_A_BATCH, 2 * _WINDOW, False, 0)[0]
        labels = np.zeros(len(text), np.uint8)
        for (start, first, last, end), found in zip(spans, classes, strict=True):
            last = min(last, end)
            labels[first:last] = OUTCOMES[found[first - start : last - start]]
        # Stanza may end a token on the space after it.
        labels[scan.spaces - 1] |= labels[scan.spaces]
        return labels

    def divide(self, forms: list[str]) -> list[Division | None]:
        if not forms or "mwt" not in self.pipeline.processors:
            return [None] * len(forms)
        tokens = [[{"text": form, "misc": "MWT=Yes"}] for form in forms]
        document = self.pipeline(_document(tokens), processors=["mwt"])
        return [
            Division(respell(form, [word.text or " " for word in sentence.words]))
            for form, sentence in zip(forms, document.sentences, strict=True)
        ]

    def tag(self, sentences: list[Sentence], keep: bool = False) -> None:
        """Fill in tags; with `keep`, only where there are none."""
        marks = _stand_ins(self._tagger.vocabulary["char"])
        words = [[_readable(form, marks) for form in sentence.forms] for sentence in sentences]
        for sentence, found in zip(sentences, self._tagger(words), strict=True):
            upos, xpos, feats = zip(*found, strict=True)
            _fill(sentence.upos, upos, keep)
            _fill(sentence.xpos, xpos, keep)
            _fill(sentence.feats, list(map(_sorted_feats, feats)), keep)

    def lemmatize(self, sentences: list[Sentence], keep: bool = False) -> None:
        # A quotation mark is its own lemma, but "l’" must find that of "l'".
        apostrophe = _stand_ins(self._tagger.vocabulary["char"]).get(ord("’"), "’")
        pairs = [
            [(f.replace("’", apostrophe), upos) for f, upos in zip(s.forms, s.upos, strict=True)]
            for s in sentences
        ]
        for sentence, lemmas in zip(sentences, self._lemmas_of(pairs), strict=True):
            _fill(sentence.lemmas, lemmas, keep)

    def _lemmas_of(self, sentences: list[Pairs]) -> list[list[str]]:
        """Each form and tag is worked out once, unless the lemmatizer reads their context."""
        if self._forms_are_lemmas:
            return [[_sound_lemma(form, None) for form, _ in pairs] for pairs in sentences]
        if "lemma" not in self.pipeline.processors:
            return [[BLANK] * len(pairs) for pairs in sentences]
        if self.pipeline.processors["lemma"].trainer.has_contextual_lemmatizers():
            return self._lemmatize(sentences)
        if len(self._lemmas) > _CACHED_LEMMAS:
            self._lemmas = {}
        unseen = {pair for pairs in sentences for pair in pairs} - self._lemmas.keys()
        # A batch is decoded for as long as its longest word takes.
        if new := sorted(unseen, key=lambda pair: (len(pair[0]), pair)):
            self._lemmas.update(zip(new, self._lemmatize([new])[0], strict=True))
        return [[self._lemmas[pair] for pair in pairs] for pairs in sentences]

    def _lemmatize(self, sentences: list[Pairs]) -> list[list[str]]:
        words = [[{"text": _readable(f, {}), "upos": upos} for f, upos in s] for s in sentences]
        document = self.pipeline.processors["lemma"].process(_document(words))
        return [
            [
                _sound_lemma(form, word.lemma)
                for (form, _), word in zip(pairs, found.words, strict=True)
            ]
            for pairs, found in zip(sentences, document.sentences, strict=True)
        ]


def _sound_lemma(form: str, found: str | None) -> str:
    lemma = " ".join((found or "").split())
    is_garbled = len(form) > LONGEST_WORD or lemma in ("", BLANK) or "<" in lemma
    return unicodedata.normalize("NFC", form if is_garbled else lemma)


def _fill(column: list[str], values: Sequence[str | None], keep: bool) -> None:
    column[:] = [
        old if keep and old != BLANK else new or BLANK
        for old, new in zip(column, values, strict=True)
    ]
