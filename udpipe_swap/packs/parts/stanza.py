"""Stanza's models: a pack's own, or Stanford's for its language."""

from typing import TYPE_CHECKING

from udpipe_swap.corpus.treebanks import Treebank, listed_treebanks
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.files import loading

if TYPE_CHECKING:
    from udpipe_swap.backends.stanza.frontend import StanzaFrontend

STANZA_MODEL = "model.pt"
STANZA_PARTS = {
    "tokenize": "stanza-tokenizer",
    "mwt": "stanza-mwt",
    "pos": "stanza-tagger",
    "lemma": "stanza-lemmatizer",
}


def load_stanza(pack: Pack, processors: list[str], device: str) -> "StanzaFrontend":
    """Of `processors`, those that the pack has."""
    present = {name: STANZA_PARTS[name] for name in processors if pack.has(STANZA_PARTS[name])}
    with loading(pack, "Stanza models"):
        models = {
            f"{name}_model_path": str(pack.files(part)[STANZA_MODEL])
            for name, part in present.items()
        }
        from udpipe_swap.backends.stanza.frontend import StanzaFrontend, without_optimisers

        with without_optimisers():
            return StanzaFrontend({"processors": ",".join(present), **models}, device)


def load_official_stanza(pack: Pack, processors: list[str], device: str) -> "StanzaFrontend":
    """Stanford's models for the pack's treebank, or else for its language."""
    from udpipe_swap.backends.stanza.frontend import StanzaFrontend
    from udpipe_swap.backends.stanza.official import official_models

    listed = listed_treebanks().get(pack.treebank, Treebank(pack.treebank))
    language = listed.stanza_language or pack.language
    package = listed.stanza_package or pack.treebank.partition("_")[2]
    return StanzaFrontend(official_models(language, package, processors), device)
