"""A parser in a pack."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from udpipe_swap.model.annotator import Annotator
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.stored import StoredParser
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.files import load_files, loading, save_files

if TYPE_CHECKING:
    from udpipe_swap.backends.transformer.encoder import Transformer


def parser_part(encoder: str) -> str:
    """One network serves both `tags` and `char`."""
    return "xlmr-parser" if encoder == "xlmr" else "char-parser"


def save_parser(folder: Path, parser: StoredParser, transformer: "Transformer | None") -> None:
    save_files(folder, "parser", parser.to_json(), parser.tensors)
    if transformer is None:
        return
    tensors = transformer.learnt_tensors()
    if not transformer.adapter_rank:
        tensors = {"treebank_vectors": tensors["treebank_vectors"]}
        shutil.rmtree(folder / "encoder", ignore_errors=True)
        transformer.save_whole(folder / "encoder")
    save_files(folder, "transformer", transformer.description(), tensors)


def load_parser(pack: Pack, encoder: str) -> tuple[StoredParser, "Transformer | None"]:
    part = parser_part(encoder)
    files = pack.files(part)
    with loading(pack, part):
        parser = StoredParser.from_json(*load_files(files, "parser"))
        if encoder != "xlmr":
            return parser, None
        from udpipe_swap.backends.transformer.encoder import Transformer

        description, tensors = load_files(files, "transformer")
        whole = None if description["adapter_rank"] else files["encoder/config.json"].parent
        transformer = Transformer(
            **description, treebanks=len(parser.vocabulary.treebanks), folder=whole
        )
        transformer.restore(tensors)
        return parser, transformer


def load_annotator(
    pack: Pack, encoder: str, device: str, layers: type[Layers] = Layers
) -> Annotator:
    parser, transformer = load_parser(pack, encoder)
    with loading(pack, parser_part(encoder)):
        return parser.annotator(transformer.for_parsing(device) if transformer else None, layers)
