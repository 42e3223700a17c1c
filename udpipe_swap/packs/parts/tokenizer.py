"""Our own tokenizers in a pack."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np

from udpipe_swap.kernels.arrays import Array, Tensors
from udpipe_swap.model.annotator import Annotator
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.orthography import Orthography
from udpipe_swap.packs import migration
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.files import load_files, loading, save_files
from udpipe_swap.packs.parts.weights import Bits
from udpipe_swap.tokenization.affixes import Affixes, Rule
from udpipe_swap.tokenization.divisions import Divisions
from udpipe_swap.tokenization.enclitics import Enclitics, Grammar
from udpipe_swap.tokenization.known_words import KnownWords
from udpipe_swap.tokenization.native import NativeTokenizer
from udpipe_swap.tokenization.scan import Scan
from udpipe_swap.tokenization.word_list import EMPTY, WordList

if TYPE_CHECKING:
    from udpipe_swap.backends.transformer.encoder import Transformer


def save_tokenizer(
    folder: Path, treebanks: dict[str, KnownWords], tensors: Tensors, bits: Bits
) -> None:
    """`treebanks` has an entry for each that the network tells apart, in its order."""
    entries, tensors = [], dict(tensors)
    for number, words in enumerate(treebanks.values()):
        divisions = words.divisions
        affixes, enclitics = divisions.affixes, divisions.enclitics
        entries.append(
            {
                "merges_letters": bool(words.orthography.alike),
                "simplified": words.orthography.simplified,
                "tokens": divisions.tokens,
                "floor": divisions.floor,
                "starts": affixes.starts[1:],
                "endings": affixes.endings[1:],
                "enclitics": enclitics.grammar,
            }
        )
        lists = {
            "own": words.own,
            "common": words.common,
            "hosts": affixes.words,
            "stems": enclitics.stems,
            "look_alikes": enclitics.look_alikes,
        }
        tensors |= {f"words.{number}.{name}": own.stored for name, own in lists.items() if own}
        tensors[f"words.{number}.weights"] = affixes.weights
    description = {"treebanks": list(treebanks), "words": entries, "reads_all_layers": False}
    save_files(folder, "tokenizer", description, tensors, bits)


def _known_words(entry: migration.Json, layers: Layers, number: int, language: str) -> KnownWords:
    def listed(kind: str) -> WordList:
        name = f"words.{number}.{kind}"
        return (
            WordList(layers.checked(name, np.uint8, 3, None)) if name in layers.tensors else EMPTY
        )

    starts, endings = (list(map(Rule._make, entry[side])) for side in ("starts", "endings"))
    for parts, is_multiword in (*entry["tokens"].values(), *(r[1:3] for r in starts + endings)):
        if len(parts) < 2 or not "".join(parts) or not isinstance(is_multiword, bool):
            raise ValueError(f"{parts!r} is no division of a token")
    weights = layers.floats(f"words.{number}.weights", None)
    told_apart = () if entry["merges_letters"] else Orthography.of(language).alike
    return KnownWords(
        Orthography(language, told_apart, entry["simplified"]),
        Divisions(
            entry["tokens"],
            Affixes(starts, endings, weights, listed("hosts")),
            Enclitics(Grammar(*entry["enclitics"]), listed("stems"), listed("look_alikes")),
            float(entry["floor"]),
        ),
        listed("own"),
        listed("common"),
    )


def load_native_tokenizer(pack: Pack, layers: type[Layers] = Layers) -> NativeTokenizer:
    return _load(pack, "native-tokenizer", layers, None)


def load_xlmr_tokenizer(pack: Pack, annotator: Annotator) -> NativeTokenizer:
    """It shares the transformer of the pack's xlmr parser, which is `annotator`."""
    return _load(pack, "xlmr-tokenizer", Layers, annotator)


def stored_native_tokenizer(pack: Pack) -> tuple[KnownWords, Tensors]:
    return load_native_tokenizer(pack).words, _read(pack, "native-tokenizer")[1]


def _read(pack: Pack, part: str) -> tuple[migration.Json, Tensors]:
    return migration.tokenizer(*load_files(pack.files(part), "tokenizer"))


def _load(
    pack: Pack, part: str, layers_of: type[Layers], annotator: Annotator | None
) -> NativeTokenizer:
    def in_all_layers(stretches: list[list[str]]) -> Array:
        assert annotator is not None
        words = [[atom.rstrip(" ") for atom in atoms] for atoms in stretches]
        return transformer.vectors(words, annotator.design.treebank)

    transformer = cast("Transformer", annotator and annotator.transformer)
    with loading(pack, part):
        description, tensors = _read(pack, part)
        names, layers = description["treebanks"], layers_of(tensors)
        treebank = names.index(pack.treebank) if pack.treebank in names else 0
        words = _known_words(description["words"][treebank], layers, treebank, pack.language)
        read = transformer and (
            in_all_layers if description["reads_all_layers"] else transformer.text_vectors
        )
        tokenizer = NativeTokenizer(layers, words, read, treebank)
        # Its layers declare no widths, so a trial shows whether they fit each other.
        tokenizer.label(Scan("A trial."))
        return tokenizer
