"""What shapes an analysis, checked and completed from what the pack has."""

from dataclasses import dataclass, replace
from pathlib import Path

from udpipe_swap.errors import UdpipeSwapError, UsageError, require_choice
from udpipe_swap.packs.pack import Pack

ENCODERS = ("tags", "char", "xlmr")
TOKENIZERS = ("stanza", "native")
DEVICES = ("cpu", "cuda")


def check_device(device: str) -> None:
    require_choice("device", device, DEVICES)
    if device == "cuda":
        import torch

        if not torch.cuda.is_available():
            raise UdpipeSwapError("torch finds no CUDA device here: use --device cpu")


@dataclass(frozen=True)
class Options:
    """An empty `encoder` or `tokenizer` means the first that the pack has."""

    model: Path
    encoder: str = ""
    tokenizer: str = ""
    device: str = "cpu"
    split_at_newlines: bool = False
    expand_mwt: bool = False
    keep: bool = False
    confidence: bool = False
    ranges: bool = False
    verbatim: bool = False

    def completed(self, pack: Pack) -> "Options":
        has_char = pack.has("char-parser")
        usable = {
            "tags": has_char and pack.has("stanza-tagger"),
            "char": has_char,
            "xlmr": pack.has("xlmr-parser"),
        }
        encoder = self.encoder or next((name for name in ENCODERS if usable[name]), "tags")
        tokenizer = self.tokenizer or ("stanza" if pack.has("stanza-tokenizer") else "native")
        instead = " or ".join(f"--encoder {name}" for name in ENCODERS if usable[name])
        pack.require("xlmr-parser" if encoder == "xlmr" else "char-parser", instead)
        if encoder == "tags":
            pack.require("stanza-tagger", instead)
        if self.tokenizer:
            other = next(name for name in TOKENIZERS if name != tokenizer)
            pack.require(
                f"{tokenizer}-tokenizer", f"--tokenizer {other}" * pack.has(f"{other}-tokenizer")
            )
        return replace(self, encoder=encoder, tokenizer=tokenizer)

    @property
    def uses_torch(self) -> bool:
        return (self.tokenizer, self.encoder) != ("native", "char")


def choose_variant(encoder: str | None, tokenizer: str | None, fast: bool) -> tuple[str, str]:
    if encoder is not None:
        require_choice("encoder", encoder, ENCODERS)
    if tokenizer is not None:
        require_choice("tokenizer", tokenizer, TOKENIZERS)
    if not fast:
        return encoder or "", tokenizer or ""
    if encoder not in (None, "char") or tokenizer not in (None, "native"):
        raise UsageError("--fast means --tokenizer native --encoder char: give it or the others")
    return "char", "native"
