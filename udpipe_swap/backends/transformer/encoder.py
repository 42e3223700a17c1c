"""A Hugging Face encoder, XLM-R by default, as one vector for each word."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from udpipe_swap.backends.quick_torch import QuickDropout, QuickLinear
from udpipe_swap.backends.transformer.rounding import fix_linear_layers
from udpipe_swap.errors import PackError
from udpipe_swap.kernels.arrays import Array, Tensors, batches_by_length, windows_over

MAX_SUBWORDS_A_WORD = 24
_CACHED_WORDS = 100_000
_SUBWORDS_A_CALL = 1024
_QUICK_CLASSES = {nn.Dropout: QuickDropout, nn.Linear: QuickLinear}


def load_pretrained(name: str | Path, layers: int | None = None) -> tuple[Any, Any]:
    """A model's first `layers` layers and its tokenizer; from disk where it is already there."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    for offline in (True, False):
        options = {"local_files_only": offline, "trust_remote_code": False}
        try:
            config = transformers.AutoConfig.from_pretrained(name, **options)
            config.num_hidden_layers = min(config.num_hidden_layers, layers or 1000)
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


class Transformer(nn.Module):
    """The first `layers` layers of `base_model`, or of its trained copy in `folder`.

    It trains in full, or through adapters of rank `adapter_rank`. Its embeddings and its lowest
    `fixed_layers` stay as they are, which spares their share of the gradient.
    """

    def __init__(
        self,
        base_model: str,
        layers: int,
        fixed_layers: int,
        adapter_rank: int,
        treebanks: int,
        folder: Path | None = None,
    ) -> None:
        super().__init__()
        self.base_model, self.layers, self.adapter_rank = base_model, layers, adapter_rank
        self.fixed_layers = fixed_layers
        model, self.tokenizer = load_pretrained(folder or base_model, layers)
        self.model = model.requires_grad_(False)
        self.width: int = model.config.hidden_size
        if getattr(model, "pooler", None) is not None:
            model.pooler = None
        stack = next(module for module in model.modules() if isinstance(module, nn.ModuleList))
        learning = stack[min(fixed_layers, len(stack) // 2) :].requires_grad_(not adapter_rank)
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
        for module in model.modules():
            module.__class__ = _QUICK_CLASSES.get(type(module), type(module))
        self.treebank_vectors = nn.Parameter(torch.zeros(treebanks, self.width))
        self._treebanks: list[int] = []
        learning[0].register_forward_pre_hook(self._add_treebank)
        positions = getattr(model.config, "max_position_embeddings", 512)
        # Two places go to the start and end marks, and XLM-R's first two positions are unused.
        self.window: int = min(positions - 4, 510)
        self._subwords: dict[str, list[int]] = {}

    def _add_treebank(self, layer: nn.Module, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
        if not inputs:
            return inputs
        return (inputs[0] + self.treebank_vectors[self._treebanks][:, None], *inputs[1:])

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
        windows: list[list[int]] = []
        owners: list[int] = []
        kept: list[tuple[int, int]] = []
        sizes: list[int] = []
        for treebank, words in zip(treebanks, sentences, strict=True):
            pieces = self.subwords(words)
            ids = [piece for word in pieces for piece in word]
            sizes += map(len, pieces)
            spans = windows_over(np.array([0, len(ids)]), self.window, self.window // 4)
            for start, first, last, end in spans.tolist():
                windows.append(ids[start:end])
                owners.append(treebank)
                kept.append((1 + first - start, 1 + last - start))
        parts: dict[int, Tensor] = {}
        for chosen in batches_by_length(np.array([len(ids) for ids in windows]), _SUBWORDS_A_CALL):
            states = self._encode([windows[index] for index in chosen], [owners[i] for i in chosen])
            for index, row in zip(chosen, states.unbind(), strict=True):
                parts[index] = row[slice(*kept[index])]
        rows = torch.cat([parts[index] for index in range(len(windows))])
        offsets = torch.tensor(np.cumsum(sizes) - sizes, device=rows.device)
        return functional.embedding_bag(torch.arange(len(rows), device=rows.device), rows, offsets)

    def _encode(self, windows: list[list[int]], treebanks: list[int]) -> Tensor:
        tokenizer, device = self.tokenizer, self.treebank_vectors.device
        ids = torch.full((len(windows), max(map(len, windows)) + 2), tokenizer.pad_token_id or 0)
        mask = torch.zeros_like(ids)
        for row, window in enumerate(windows):
            marked = [tokenizer.cls_token_id or 0, *window, tokenizer.sep_token_id or 0]
            ids[row, : len(marked)], mask[row, : len(marked)] = torch.tensor(marked), 1
        self._treebanks = treebanks
        output = self.model(input_ids=ids.to(device), attention_mask=mask.to(device))
        states: Tensor = output.last_hidden_state.float()
        return states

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
        names = ("base_model", "layers", "fixed_layers", "adapter_rank")
        return {name: getattr(self, name) for name in names}

    def save_whole(self, folder: Path) -> None:
        """In Hugging Face's own layout, at 16 bits."""
        self.model.half().save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def round_fixed_weights(self, device: str) -> None:
        """Which columns are outliers hardly depends on the text, so any subwords will show them."""
        windows = np.arange(4, 132).reshape(16, -1).T ** 2 // 8 % len(self.tokenizer)
        fix_linear_layers(
            self.model, lambda: self._encode(windows.tolist(), [0] * len(windows)), device
        )

    def for_parsing(self, device: str) -> "Transformer":
        for module in self.model.modules():
            if hasattr(module, "lora_A"):
                module.merge()
        self.requires_grad_(False).round_fixed_weights(device)
        return self.to(device).eval()

    def vectors(self, sentences: list[list[str]], treebank: int) -> Array:
        with torch.no_grad():
            return self.forward(sentences, np.full(len(sentences), treebank)).cpu().numpy()

    def static_vectors(self, words: list[str]) -> Array:
        """The mean of each word's subword embeddings."""
        table = self.model.get_input_embeddings().weight.detach().cpu().numpy()
        return np.stack([table[ids].mean(axis=0) for ids in self.subwords(words)])
