"""Stanza's tagger, fed with tensors: its own documents and data loader take most of its time."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from stanza.models.common.utils import simplify_punct
from stanza.models.common.vocab import PAD_ID, CompositeVocab
from stanza.models.pos.data import DataBatch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_sequence

from udpipe_swap.kernels.arrays import Array, batches_by_length

_BATCH_WORDS, _CACHED_TYPES, _CACHED_TAGS = 2000, 40_000, 10_000


class _Type(NamedTuple):
    text: str
    word: int
    pretrained: int
    characters: list[int]


class _OnceAType(nn.Module):
    """The character model, which reads each type of a batch once. `types` has each word's."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(
        self, letters: Tensor, mask: Tensor, types: Tensor, lengths: list[int], sizes: list[int]
    ) -> PackedSequence:
        vectors = self.model(letters, mask, range(len(sizes)), [len(sizes)], sizes).data
        return pack_sequence(vectors[types.to(vectors.device)].split(lengths))


def _padded(values: Array, lengths: list[int]) -> Tensor:
    table = np.full((len(lengths), max(lengths)), PAD_ID, np.int64)
    table[np.arange(table.shape[1]) < np.array(lengths)[:, None]] = values
    return torch.from_numpy(table)


class Tagger:
    def __init__(self, processor: Any) -> None:
        self.trainer, self.vocabulary = processor.trainer, processor.vocab
        self.pretrained = processor.pretrain.vocab if processor.config["pretrain"] else None
        self._type = lru_cache(_CACHED_TYPES)(self._new_type)
        if hasattr(model := self.trainer.model, "charmodel"):
            model.charmodel = _OnceAType(model.charmodel)
        for column in ("xpos", "feats"):
            _remember_names(self.vocabulary[column])

    def _new_type(self, form: str) -> _Type:
        text = simplify_punct([[[form]]])[0][0][0]
        pretrained = self.pretrained.unit2id(text.lower()) if self.pretrained else PAD_ID
        word, characters = self.vocabulary["word"].unit2id(text), self.vocabulary["char"].map(text)
        return _Type(text, word, pretrained, characters)

    def __call__(self, sentences: list[list[str]]) -> list[list[list[str]]]:
        """The UPOS, XPOS and FEATS of each word."""
        tags: list[list[list[str]]] = [[] for _ in sentences]
        for chosen in batches_by_length(np.array(list(map(len, sentences))), _BATCH_WORDS):
            longest_first = chosen[::-1].tolist()
            with torch.inference_mode():
                batch = self._batch([sentences[number] for number in longest_first])
                found = self.trainer.predict(batch, unsort=False)
            for number, own in zip(longest_first, found, strict=True):
                tags[number] = own
        return tags

    def _batch(self, sentences: list[list[str]]) -> Any:
        forms, lengths = [form for own in sentences for form in own], list(map(len, sentences))
        known = {form: self._type(form) for form in dict.fromkeys(forms)}
        order = sorted(known, key=lambda form: -len(known[form].text))
        numbers = {form: number for number, form in enumerate(order)}
        types = np.array([numbers[form] for form in forms])
        _, word_ids, pretrained_ids, spellings = zip(*map(known.get, order), strict=True)
        words, pretrained = (
            _padded(np.take(i, types), lengths) for i in (word_ids, pretrained_ids)
        )
        sizes = list(map(len, spellings))
        letters = _padded(np.array([letter for own in spellings for letter in own]), sizes)
        return DataBatch(
            words=words,
            words_mask=words == PAD_ID,
            wordchars=letters,
            wordchars_mask=letters == PAD_ID,
            tags=[],
            pretrained=pretrained,
            orig_idx=None,
            word_orig_idx=torch.from_numpy(types),
            lens=lengths,
            word_lens=sizes,
            text=[[known[form].text for form in own] for own in sentences],
            idx=None,
        )


def _remember_names(vocabulary: Any) -> None:
    """Stanza would spell out a tag's parts again for every word, padding included."""
    if isinstance(vocabulary, CompositeVocab):
        name_of = lru_cache(_CACHED_TAGS)(vocabulary.id2unit)
        vocabulary.id2unit = lambda ids: name_of(tuple(ids) if isinstance(ids, list) else ids)
