"""Our own tokenizers in a pack."""

from pathlib import Path

from udpipe_swap.kernels.arrays import Tensors
from udpipe_swap.model.annotator import Annotator
from udpipe_swap.model.layers import Layers
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.files import load_files, loading, save_files
from udpipe_swap.tokenization.divisions import Divisions
from udpipe_swap.tokenization.native import NativeTokenizer


def save_native_tokenizer(folder: Path, divisions: Divisions, tensors: Tensors) -> None:
    save_files(folder, "tokenizer", vars(divisions), tensors)


def load_native_tokenizer(pack: Pack, layers: type[Layers] = Layers) -> NativeTokenizer:
    with loading(pack, "native-tokenizer"):
        divisions, tensors = load_files(pack.files("native-tokenizer"), "tokenizer")
        return NativeTokenizer(layers(tensors), Divisions(**divisions))


def load_xlmr_tokenizer(pack: Pack, annotator: Annotator) -> NativeTokenizer:
    """It shares the transformer of the pack's xlmr parser, which is `annotator`."""
    with loading(pack, "xlmr-tokenizer"):
        divisions, tensors = load_files(pack.files("xlmr-tokenizer"), "tokenizer")
        return NativeTokenizer(
            Layers(tensors), Divisions(**divisions), annotator.encoder.in_context
        )
