"""Our own tokenizers in a pack."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

from udpipe_swap.kernels.arrays import Array, Tensors
from udpipe_swap.model.annotator import Annotator
from udpipe_swap.model.layers import Layers
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.files import load_files, loading, save_files
from udpipe_swap.packs.parts.weights import Bits
from udpipe_swap.tokenization.divisions import Divisions
from udpipe_swap.tokenization.native import NativeTokenizer
from udpipe_swap.tokenization.scan import Scan

if TYPE_CHECKING:
    from udpipe_swap.backends.transformer.encoder import Transformer


def save_tokenizer(
    folder: Path, divisions: dict[str, Divisions], tensors: Tensors, bits: Bits
) -> None:
    """`divisions` has an entry for each treebank that the network tells apart, in its order."""
    description = {"treebanks": list(divisions), "divisions": list(map(vars, divisions.values()))}
    save_files(folder, "tokenizer", description, tensors, bits)


def load_native_tokenizer(pack: Pack, layers: type[Layers] = Layers) -> NativeTokenizer:
    return _load(pack, "native-tokenizer", layers, None)


def load_xlmr_tokenizer(pack: Pack, annotator: Annotator) -> NativeTokenizer:
    """It shares the transformer of the pack's xlmr parser, which is `annotator`."""
    return _load(pack, "xlmr-tokenizer", Layers, annotator)


def stored_native_tokenizer(pack: Pack) -> tuple[Divisions, Tensors]:
    divisions = load_native_tokenizer(pack).divisions
    return divisions, load_files(pack.files("native-tokenizer"), "tokenizer")[1]


def _load(
    pack: Pack, part: str, layers: type[Layers], annotator: Annotator | None
) -> NativeTokenizer:
    def in_all_layers(stretches: list[list[str]]) -> Array:
        assert annotator is not None
        words = [[atom.rstrip(" ") for atom in atoms] for atoms in stretches]
        return transformer.vectors(words, annotator.design.treebank)

    transformer = cast("Transformer", annotator and annotator.transformer)
    with loading(pack, part):
        description, tensors = load_files(pack.files(part), "tokenizer")
        if "treebanks" in description:
            names, read = description["treebanks"], transformer and transformer.text_vectors
            treebank = names.index(pack.treebank) if pack.treebank in names else 0
            description = description["divisions"][treebank]
        else:
            # In format 1 it reads atoms as the parser reads words.
            treebank, read = 0, transformer and in_all_layers
        divisions = Divisions.from_json(description)
        tokenizer = NativeTokenizer(layers(tensors), divisions, read, treebank)
        # Its layers declare no widths, so a trial shows whether they fit each other.
        tokenizer.label(Scan("A trial."))
        return tokenizer
