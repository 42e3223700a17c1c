"""A Hugging Face encoder, XLM-R by default, as one vector for each word."""

import threading
from copy import deepcopy
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from udpipe_swap.backends.quick_torch import has_bfloat16, quicken, sent_to
from udpipe_swap.backends.transformer.bert_layer import BertLayer
from udpipe_swap.backends.transformer.rounding import fix_layers
from udpipe_swap.errors import PackError
from udpipe_swap.kernels.arrays import Array, Tensors, batches_by_length, offsets_of, runs_of_rows
from udpipe_swap.kernels.runs import rows_of_runs, windows_over

MAX_SUBWORDS_A_WORD = 24
_CACHED_WORDS = 100_000
# The compiled layers pay nothing for padding.
_SUBWORDS_A_CALL, _COMPILED_SUBWORDS = {"cpu": 1024, "cuda": 1 << 15}, 4096


def load_pretrained(name: str | Path, layers: int, revision: str | None) -> tuple[Any, Any]:
    """A model's first `layers` layers and its tokenizer; from disk where it is already there."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    for offline in (True, False):
        options = {"local_files_only": offline, "trust_remote_code": False, "revision": revision}
        try:
            config = transformers.AutoConfig.from_pretrained(name, **options)
            config.num_hidden_layers = min(
                config.num_hidden_layers, layers or config.num_hidden_layers
            )
            # torch's fused attention has no dropout on a CPU.
            config.attention_probs_dropout_prob = 0.0
            # Its search for adapters would otherwise go online even for a model that is here.
            model = transformers.AutoModel.from_pretrained(
                name,
                config=config,
                dtype=torch.float32,
                adapter_kwargs={"local_files_only": offline},
                **options,
            )
            return model, transformers.AutoTokenizer.from_pretrained(name, **options)
        except (OSError, ValueError) as error:
            cause = str(error).strip().splitlines()[0]
    raise PackError(
        f"cannot load the encoder {str(name)!r}: give a Hugging Face name while online, "
        f"or a folder ({cause})"
    )


def _revision_in_cache(name: str) -> str | None:
    if Path(name).is_dir():
        return None
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(name, "config.json")
    return Path(path).parent.name if isinstance(path, str) else None


def _stack_of(model: nn.Module) -> nn.ModuleList:
    return next(module for module in model.modules() if isinstance(module, nn.ModuleList))


class Transformer(nn.Module):
    """The first `layers` layers of `base_model`, or of its trained copy in `folder`.

    It trains in full, or through adapters of rank `adapter_rank`. Its embeddings and its lowest
    `fixed_layers` stay as they are, which spares their share of the gradient. `revision` is the
    commit of the base model's repository; by default the newest.
    """

    def __init__(
        self,
        base_model: str,
        layers: int,
        fixed_layers: int,
        adapter_rank: int,
        treebanks: int,
        folder: Path | None = None,
        revision: str | None = None,
    ) -> None:
        super().__init__()
        self.base_model, self.layers, self.adapter_rank = base_model, layers, adapter_rank
        self.fixed_layers = fixed_layers
        model, self.tokenizer = load_pretrained(folder or base_model, layers, revision)
        self.revision = revision if revision or folder else _revision_in_cache(base_model)
        self.model = model.requires_grad_(False)
        self.width: int = model.config.hidden_size
        if getattr(model, "pooler", None) is not None:
            model.pooler = None
        stack = _stack_of(model)
        self._first_learning = min(fixed_layers, len(stack) // 2)
        learning = stack[self._first_learning :].requires_grad_(not adapter_rank)
        if adapter_rank:
            import peft

            inside = set(learning.modules())
            names = [
                n for n, m in model.named_modules() if m in inside and isinstance(m, nn.Linear)
            ]
            config = peft.LoraConfig(
                r=adapter_rank, lora_alpha=2 * adapter_rank, target_modules=names
            )
            peft.inject_adapter_in_model(config, model)
        quicken(model, linear=True)
        self.treebank_vectors = nn.Parameter(torch.zeros(treebanks, self.width))
        self._treebanks, self._turn = np.zeros(0, int), threading.Lock()
        learning[0].register_forward_pre_hook(self._add_treebank)
        positions = getattr(model.config, "max_position_embeddings", 512)
        # Two places go to the start and end marks, and XLM-R's first two positions are unused.
        self.window: int = min(positions - 4, 510)
        self._subwords: dict[str, list[int]] = {}
        self._compiled: list[BertLayer] = []

    def _add_treebank(self, layer: nn.Module, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
        if not inputs:
            return inputs
        vectors = self.treebank_vectors.index_select(0, sent_to(inputs[0], self._treebanks))
        return (inputs[0] + vectors[:, None], *inputs[1:])

    def subwords(self, words: list[str]) -> list[list[int]]:
        if len(self._subwords) > _CACHED_WORDS:
            self._subwords = {}
        if new := list(dict.fromkeys(word for word in words if word not in self._subwords)):
            # The space makes each one the start of a word for byte-pair encoders too.
            pieces = self.tokenizer([" " + word[:200] for word in new], add_special_tokens=False)
            for word, ids in zip(new, pieces["input_ids"], strict=True):
                self._subwords[word] = ids[:MAX_SUBWORDS_A_WORD] or [
                    self.tokenizer.unk_token_id or 0
                ]
        return [self._subwords[word] for word in words]

    def forward(self, sentences: list[list[str]], treebanks: Array) -> Tensor:
        """(words, width): the mean of each word's subwords."""
        pieces = self.subwords(list(chain.from_iterable(sentences)))
        offsets = offsets_of(map(len, pieces))
        edges = offsets[offsets_of(map(len, sentences))]
        ids = np.fromiter(chain.from_iterable(pieces), np.int64)
        rows = self._read(self.model, ids, edges, treebanks)
        places = torch.arange(len(rows), device=rows.device)
        return functional.embedding_bag(places, rows, sent_to(rows, offsets[:-1].astype(int)))

    def _read(self, model: nn.Module, ids: Array, edges: Array, treebanks: Array) -> Tensor:
        """A vector for each subword of the sequences between `edges`, however long they are."""
        start, first, last, end = windows_over(edges, self.window, self.window // 4).T
        owners, like = treebanks[runs_of_rows(edges, first)], self.treebank_vectors
        parts, places = [], []
        most = _COMPILED_SUBWORDS if self._compiled else _SUBWORDS_A_CALL[like.device.type]
        for chosen in batches_by_length(end - start, most):
            sizes, kept = (end - start)[chosen], (last - first)[chosen]
            states = self._encode(
                model, ids[rows_of_runs(start[chosen], sizes)], sizes, owners[chosen]
            )
            firsts = offsets_of(sizes + 2)[:-1] + 1 + (first - start)[chosen]
            rows = sent_to(like, rows_of_runs(firsts, kept))
            parts.append(states.index_select(0, rows))
            places.append(rows_of_runs(first[chosen], kept))
        return torch.cat(parts).index_select(0, sent_to(like, np.concatenate(places).argsort()))

    def _encode(self, model: nn.Module, ids: Array, sizes: Array, treebanks: Array) -> Tensor:
        """A row for each subword, and for the marks at each sequence's start and end."""
        tokenizer, like = self.tokenizer, self.treebank_vectors
        steps = np.arange(sizes.max() + 2) - sizes[:, None]
        table = np.full(steps.shape, tokenizer.pad_token_id or 0, np.int64)
        table[:, 1:][steps[:, 1:] <= 0] = ids
        table[:, 0], table[steps == 1] = tokenizer.cls_token_id or 0, tokenizer.sep_token_id or 0
        mask, self._treebanks = (steps <= 1).astype(np.int64), treebanks
        real = sent_to(like, np.flatnonzero(mask))
        if self._compiled:
            embedded = model.get_submodule("embeddings")(input_ids=sent_to(like, table))
            states: Tensor = embedded.flatten(0, 1).index_select(0, real)
            for number, layer in enumerate(self._compiled[: len(_stack_of(model))]):
                if number == self._first_learning:
                    states = states + like.index_select(
                        0, sent_to(like, treebanks.repeat(sizes + 2))
                    )
                states = layer(states, offsets_of(sizes + 2))
            return states
        with torch.autocast(
            like.device.type, torch.bfloat16, like.is_cuda and has_bfloat16("cuda")
        ):
            output = model(input_ids=sent_to(like, table), attention_mask=sent_to(like, mask))
        padded: Tensor = output.last_hidden_state.float()
        return padded.flatten(0, 1).index_select(0, real)

    @cached_property
    def _fixed_part(self) -> nn.Module:
        """The model as far as its fixed layers, with which it shares every weight."""
        stack = _stack_of(self.model)
        shared: dict[int, Any] = {id(weight): weight for weight in self.model.parameters()}
        part: nn.Module = deepcopy(self.model, shared | {id(stack): stack[: self._first_learning]})
        return part

    def text_vectors(self, stretches: list[list[str]]) -> Array:
        """The fixed layers' view of running text, for each of the atoms that it is joined from.

        That is the vector of the atom's last subword, and whether that starts and ends within it.
        """
        texts = ["".join(atoms) for atoms in stretches]
        with self._turn, torch.no_grad():
            found = self.tokenizer(texts, add_special_tokens=False, return_offsets_mapping=True)
            ids = [each or [self.tokenizer.unk_token_id or 0] for each in found["input_ids"]]
            edges, flat = offsets_of(map(len, ids)), np.fromiter(chain(*ids), np.int64)
            states = self._read(self._fixed_part, flat, edges, np.zeros(len(ids), int))
        spans = np.array([span for each in found["offset_mapping"] for span in each or [(0, 0)]])
        spans += np.repeat(offsets_of(map(len, texts))[:-1], np.diff(edges))[:, None]
        starts = offsets_of(map(len, chain(*stretches)))[:-1]
        ends = starts + np.array([len(atom.rstrip(" ")) for atom in chain(*stretches)])
        pieces = np.searchsorted(np.maximum.accumulate(spans[:, 0]), ends) - 1
        flags = np.column_stack([spans[pieces, 0] >= starts, spans[pieces, 1] <= ends])
        return np.hstack([states[sent_to(states, pieces)].half().cpu().numpy(), flags])

    def learnt_tensors(self) -> Tensors:
        """What training changes: the adapters, or else the upper layers."""
        return {
            name: parameter.detach().half().cpu().numpy()
            for name, parameter in self.named_parameters()
            if parameter.requires_grad
        }

    def restore(self, tensors: Tensors) -> None:
        parameters = dict(self.named_parameters())
        for name, values in tensors.items():
            parameters[name].data[: len(values)] = torch.from_numpy(values.astype(np.float32))

    def description(self) -> dict[str, Any]:
        names = ("base_model", "layers", "fixed_layers", "adapter_rank", "revision")
        return {name: getattr(self, name) for name in names}

    def save_whole(self, folder: Path) -> None:
        """In Hugging Face's own layout, at 16 bits."""
        self.model.half().save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def round_fixed_weights(self, device: str) -> None:
        """Which columns are outliers hardly depends on the text, so any subwords will show them."""
        windows = np.arange(4, 132).reshape(16, -1).T ** 2 // 8 % len(self.tokenizer)
        sizes, treebanks = np.full(len(windows), windows.shape[1]), np.zeros(len(windows), int)
        self._compiled = fix_layers(
            self.model, lambda: self._encode(self.model, windows.ravel(), sizes, treebanks), device
        )

    def for_parsing(self, device: str) -> "Transformer":
        for module in self.model.modules():
            if hasattr(module, "lora_A"):
                module.merge()
        self.requires_grad_(False).round_fixed_weights(device)
        return self.to(device).eval()

    def vectors(self, sentences: list[list[str]], treebank: int) -> Array:
        with self._turn, torch.no_grad():
            return self.forward(sentences, np.full(len(sentences), treebank)).cpu().numpy()

    def static_vectors(self, words: list[str]) -> Array:
        """The mean of each word's subword embeddings."""
        table, pieces = self.model.get_input_embeddings().weight.detach(), self.subwords(words)
        ids, starts = np.fromiter(chain(*pieces), np.int64), offsets_of(map(len, pieces))[:-1]
        means = functional.embedding_bag(sent_to(table, ids), table, sent_to(table, starts).long())
        return means.cpu().numpy()
