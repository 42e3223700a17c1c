"""What shapes an analysis, checked and completed from what the pack has."""

from dataclasses import dataclass, replace
from pathlib import Path

from udpipe_swap.errors import UdpipeSwapError, UsageError, require_choice
from udpipe_swap.packs.pack import Pack

ENCODERS = ("tags", "char", "xlmr")
TOKENIZERS = ("stanza", "native", "xlmr")
DEVICES = ("cpu", "cuda")
STANZA_MODELS = ("pack", "official")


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
    stanza: str = "pack"
    # 0 is the width that the parser trained with.
    beam: int = 0
    split_at_newlines: bool = False
    expand_mwt: bool = False
    keep: bool = False
    confidence: bool = False
    ranges: bool = False
    verbatim: bool = False
    # The server's clients may turn off either stage. Its columns then stay as they came.
    tags: bool = True
    parses: bool = True

    def completed(self, pack: Pack) -> "Options":
        has_char, is_official = pack.has("char-parser"), self.stanza == "official"
        usable = {
            "tags": has_char and (is_official or pack.has("stanza-tagger")),
            "char": has_char,
            "xlmr": pack.has("xlmr-parser"),
        }
        encoder = self.encoder or next((name for name in ENCODERS if usable[name]), "tags")
        present = [
            name
            for name in ("xlmr",) * (encoder == "xlmr") + ("stanza", "native")
            if pack.has(f"{name}-tokenizer")
        ]
        tokenizer = self.tokenizer or ("stanza" if is_official else next(iter(present), "native"))
        if is_official and tokenizer != "stanza" and encoder != "tags":
            raise UsageError(
                f"the {tokenizer} tokenizer with {encoder} uses no Stanza: drop --stanza"
            )
        instead = " or ".join(f"--encoder {name}" for name in ENCODERS if usable[name])
        pack.require("xlmr-parser" if encoder == "xlmr" else "char-parser", instead)
        if encoder == "tags" and not is_official:
            pack.require("stanza-tagger", instead)
        if self.tokenizer and not (is_official and tokenizer == "stanza"):
            pack.require(f"{tokenizer}-tokenizer", " or ".join(f"--tokenizer {n}" for n in present))
        return replace(self, encoder=encoder, tokenizer=tokenizer)

    @property
    def uses_torch(self) -> bool:
        return (self.tokenizer, self.encoder) != ("native", "char")


def choose_variant(encoder: str | None, tokenizer: str | None, fast: bool) -> tuple[str, str]:
    if encoder is not None:
        require_choice("encoder", encoder, ENCODERS)
    if tokenizer is not None:
        require_choice("tokenizer", tokenizer, TOKENIZERS)
    if tokenizer == "xlmr" and not fast:
        if encoder not in (None, "xlmr"):
            raise UsageError(
                "--tokenizer xlmr goes with --encoder xlmr, whose transformer it reads"
            )
        return "xlmr", "xlmr"
    if not fast:
        return encoder or "", tokenizer or ""
    if encoder not in (None, "char") or tokenizer not in (None, "native"):
        raise UsageError("--fast means --tokenizer native --encoder char: give it or the others")
    return "char", "native"
