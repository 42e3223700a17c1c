"""Saving and loading each kind of part. No file's content is ever run as code."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors.numpy import load_file, save

from udpipe_swap.corpus.treebanks import Treebank, listed_treebanks
from udpipe_swap.errors import PackError, UdpipeSwapError
from udpipe_swap.frontend.divisions import Divisions
from udpipe_swap.frontend.native import NativeTokenizer
from udpipe_swap.neural.arrays import Tensors
from udpipe_swap.neural.layers import Layers
from udpipe_swap.packs.pack import Pack
from udpipe_swap.parser.annotator import Annotator
from udpipe_swap.parser.stored import StoredParser

if TYPE_CHECKING:
    from udpipe_swap.frontend.stanza_frontend import StanzaFrontend
    from udpipe_swap.parser.transformer import Transformer

STANZA_MODEL = "model.pt"
STANZA_PARTS = {
    "tokenize": "stanza-tokenizer",
    "mwt": "stanza-mwt",
    "pos": "stanza-tagger",
    "lemma": "stanza-lemmatizer",
}


def parser_part(encoder: str) -> str:
    """One network serves both `tags` and `char`."""
    return "xlmr-parser" if encoder == "xlmr" else "char-parser"


@contextmanager
def _loading(pack: Pack, part: str) -> Iterator[None]:
    """Files that match their sums may still not be models, and libraries fail in many ways."""
    try:
        yield
    except (UdpipeSwapError, MemoryError, ImportError):
        raise
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        raise PackError(
            f"damaged pack: {pack.folder}: its {part} cannot be loaded ({cause}); "
            "fetch or train the pack again"
        ) from error


def _save(folder: Path, name: str, description: dict[str, Any], tensors: Tensors) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    text = json.dumps(description, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    (folder / f"{name}.json").write_bytes(text.encode())
    (folder / f"{name}.safetensors").write_bytes(save(tensors))


def _load(files: dict[str, Path], name: str) -> tuple[dict[str, Any], Tensors]:
    return json.loads(files[f"{name}.json"].read_bytes()), load_file(files[f"{name}.safetensors"])


def save_native_tokenizer(folder: Path, divisions: Divisions, tensors: Tensors) -> None:
    _save(folder, "tokenizer", vars(divisions), tensors)


def load_native_tokenizer(pack: Pack, layers: type[Layers] = Layers) -> NativeTokenizer:
    with _loading(pack, "native-tokenizer"):
        divisions, tensors = _load(pack.files("native-tokenizer"), "tokenizer")
        return NativeTokenizer(layers(tensors), Divisions(**divisions))


def load_xlmr_tokenizer(pack: Pack, annotator: Annotator) -> NativeTokenizer:
    """It shares the transformer of the pack's xlmr parser, which is `annotator`."""
    with _loading(pack, "xlmr-tokenizer"):
        divisions, tensors = _load(pack.files("xlmr-tokenizer"), "tokenizer")
        return NativeTokenizer(
            Layers(tensors), Divisions(**divisions), annotator.encoder.in_context
        )


def save_parser(folder: Path, parser: StoredParser, transformer: "Transformer | None") -> None:
    _save(folder, "parser", parser.to_json(), parser.tensors)
    if transformer is None:
        return
    tensors = transformer.learnt_tensors()
    if not transformer.adapter_rank:
        tensors = {"treebank_vectors": tensors["treebank_vectors"]}
        shutil.rmtree(folder / "encoder", ignore_errors=True)
        transformer.save_whole(folder / "encoder")
    _save(folder, "transformer", transformer.description(), tensors)


def load_parser(pack: Pack, encoder: str) -> tuple[StoredParser, "Transformer | None"]:
    part = parser_part(encoder)
    files = pack.files(part)
    with _loading(pack, part):
        parser = StoredParser.from_json(*_load(files, "parser"))
        if encoder != "xlmr":
            return parser, None
        from udpipe_swap.parser.transformer import Transformer

        description, tensors = _load(files, "transformer")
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
    with _loading(pack, parser_part(encoder)):
        return parser.annotator(transformer.for_parsing(device) if transformer else None, layers)


def load_stanza(pack: Pack, processors: list[str], device: str) -> "StanzaFrontend":
    """Of `processors`, those that the pack has."""
    present = {name: STANZA_PARTS[name] for name in processors if pack.has(STANZA_PARTS[name])}
    with _loading(pack, "Stanza models"):
        models = {
            f"{name}_model_path": str(pack.files(part)[STANZA_MODEL])
            for name, part in present.items()
        }
        from udpipe_swap.frontend.stanza_frontend import StanzaFrontend

        return StanzaFrontend({"processors": ",".join(present), **models}, device)


def load_official_stanza(pack: Pack, processors: list[str], device: str) -> "StanzaFrontend":
    """Stanford's models for the pack's treebank, or else for its language."""
    from udpipe_swap.frontend.stanza_frontend import StanzaFrontend
    from udpipe_swap.frontend.stanza_official import official_models

    listed = listed_treebanks().get(pack.treebank, Treebank(pack.treebank))
    language = listed.stanza_language or pack.language
    package = listed.stanza_package or pack.treebank.partition("_")[2]
    return StanzaFrontend(official_models(language, package, processors), device)
