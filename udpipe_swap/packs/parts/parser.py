"""A parser in a pack."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import numpy as np

from udpipe_swap.model.annotator import Annotator
from udpipe_swap.model.constraints.guidelines import Guidelines
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.lemmas.stored import StoredLemmatizer
from udpipe_swap.model.stored import StoredParser
from udpipe_swap.model.vocabulary import ANY_TREEBANK
from udpipe_swap.packs import migration
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.files import load_files, loading, save_files
from udpipe_swap.packs.parts.lemmatizer import load_lemmatizer
from udpipe_swap.packs.parts.weights import Bits

if TYPE_CHECKING:
    from udpipe_swap.backends.transformer.encoder import Transformer

_GUIDELINES = "guidelines.json"
# A folder in an XLM-R parser's own, with the files of a small parser.
SECOND_OPINION = "second-opinion"
# The languages of one pack share its transformer, for as long as any of them is in use.
_in_use: "WeakValueDictionary[str, Transformer]" = WeakValueDictionary()


def parser_part(encoder: str) -> str:
    """One network serves both `tags` and `char`."""
    return "xlmr-parser" if encoder == "xlmr" else "char-parser"


def save_parser(
    folder: Path, parser: StoredParser, transformer: "Transformer | None", bits: Bits
) -> None:
    save_files(folder, "parser", parser.to_json(), parser.tensors, bits)
    if parser.guidelines:
        guidelines = {name: asdict(own) for name, own in parser.guidelines.items()}
        (folder / _GUIDELINES).write_bytes(json.dumps(guidelines, sort_keys=True).encode())
    if transformer is None:
        return
    tensors = transformer.learnt_tensors()
    if not transformer.adapter_rank:
        tensors = {"treebank_vectors": tensors["treebank_vectors"]}
        shutil.rmtree(folder / "encoder", ignore_errors=True)
        transformer.save_whole(folder / "encoder")
    save_files(folder, "transformer", transformer.description(), tensors, bits)


def load_parser(pack: Pack, encoder: str) -> tuple[StoredParser, StoredLemmatizer | None]:
    """With its lemmatizer. Both follow the treebank that is asked of the pack."""
    part = parser_part(encoder)
    with loading(pack, part):
        files = pack.files(part)
        description, tensors = load_files(files, "parser")
        if pack.variety:
            names = description["vocabulary"]["treebanks"]
            treebank = names.index(pack.treebank if pack.is_trained else ANY_TREEBANK)
            description |= {"treebank": treebank, "language": pack.language}
        description, tensors, lemmatizer = migration.parser(description, tensors, files)
        parser = StoredParser.from_json(description, tensors)
        if _GUIDELINES in files:
            listed = json.loads(files[_GUIDELINES].read_bytes())
            parser.guidelines = {name: Guidelines(**own) for name, own in listed.items()}
        if parser_part(parser.design.encoder) != part:
            raise ValueError(f"its encoder is {parser.design.encoder}")
    return parser, load_lemmatizer(pack) if pack.has("lemmatizer") else lemmatizer


def load_transformer(pack: Pack) -> "Transformer":
    from udpipe_swap.backends.transformer.encoder import Transformer

    files = pack.files("xlmr-parser")
    with loading(pack, "xlmr-parser"):
        description, tensors = load_files(files, "transformer")
        whole = None if description["adapter_rank"] else files["encoder/config.json"].parent
        treebanks = len(tensors["treebank_vectors"])
        transformer = Transformer(**description, treebanks=treebanks, folder=whole)
        wanted = {name: values.shape for name, values in transformer.learnt_tensors().items()}
        layers = Layers(tensors)
        names = ["treebank_vectors"] if whole else wanted
        transformer.restore({name: np.array(layers.floats(name, *wanted[name])) for name in names})
        return transformer


def load_annotator(
    pack: Pack, encoder: str, device: str, layers: type[Layers] = Layers
) -> Annotator:
    (parser, stored), part, transformer = load_parser(pack, encoder), parser_part(encoder), None
    with loading(pack, "lemmatizer"):
        lemmatizer = stored.lemmatizer() if stored else None
    with loading(pack, part):
        if part == "xlmr-parser":
            key = f"{device} {pack.manifest['parts'][part]['files']}"
            transformer = _in_use.get(key) or load_transformer(pack).for_parsing(device)
            if len(transformer.treebank_vectors) != len(parser.design.vocabulary.treebanks):
                raise ValueError("its transformer is for another number of treebanks")
            _in_use[key] = transformer
        files = pack.files(part, SECOND_OPINION)
        second = StoredParser.from_json(*load_files(files, "parser")) if files else None
        return parser.annotator(transformer, lemmatizer, layers, second)
