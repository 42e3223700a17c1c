"""The models of a pack that some options call for, each loaded when it is first used."""

import logging
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from udpipe_swap.corpus.abbreviation_list import read_abbreviations
from udpipe_swap.corpus.lexicon import Lexicon
from udpipe_swap.model.annotator import Annotator
from udpipe_swap.model.method import check_beam
from udpipe_swap.packs.migration import lemmatizes_by_stanza
from udpipe_swap.packs.names import language_name
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.parser import load_annotator
from udpipe_swap.packs.parts.stanza import load_official_stanza, load_stanza
from udpipe_swap.packs.parts.tokenizer import load_native_tokenizer, load_xlmr_tokenizer
from udpipe_swap.pipeline.options import ENCODERS, Options
from udpipe_swap.tokenization.tokenizer import Tokenizer
from udpipe_swap.tokenization.voting import VotingTokenizer

if TYPE_CHECKING:
    from udpipe_swap.backends.stanza.frontend import StanzaFrontend

log = logging.getLogger(__name__)

_UNTRAINED = "%s is untrained for %s: it knows no treebank of it, so expect many errors"


class PackModels:
    """`options` is completed for `pack`, by default the one that it names."""

    def __init__(self, options: Options, pack: Pack | None = None) -> None:
        options = options.checked()
        pack = pack or options.find_pack()
        self.pack = replace(pack, folder=pack.folder.absolute())
        self.options = options = options.completed(self.pack)
        listed = options.abbreviations
        self.abbreviations = read_abbreviations(Path(listed)) if listed else ()
        self.lexicon = Lexicon(Path(options.lexicon)) if options.lexicon else None
        self.stanza_tags = ENCODERS[str(options.encoder)].reads_tags
        if not pack.is_trained:
            log.warning(_UNTRAINED, pack.folder.name, language_name(pack.language))

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the models, which load again wherever it goes."""
        return PackModels, (self.options, self.pack)

    def load(self, tokenizer: bool = False) -> None:
        _ = self.annotator, self.stanza_tags and self.stanza, tokenizer and self.tokenizer

    @property
    def parser_reads_tags(self) -> bool:
        """Stanford's tags are taken as they are. A pack's own models are weaker, and vote."""
        return self.stanza_tags and self.options.stanza == "official"

    @property
    def stanza_lemmas(self) -> bool:
        return self.parser_reads_tags or (
            self.stanza_tags and lemmatizes_by_stanza(self.pack.manifest)
        )

    @property
    def _tokenizers_vote(self) -> bool:
        return self.options.stanza == "pack" and self.pack.has("native-tokenizer")

    @cached_property
    def annotator(self) -> Annotator:
        annotator = load_annotator(self.pack, str(self.options.encoder), self.options.device)
        check_beam(self.options.beam or 1, annotator.system)
        return annotator

    @cached_property
    def stanza(self) -> "StanzaFrontend":
        tokenizes = self.options.tokenizer == "stanza"
        wanted = {
            "tokenize": tokenizes,
            "mwt": tokenizes and not self._tokenizers_vote,
            "pos": self.stanza_tags,
            "lemma": self.stanza_lemmas,
        }
        load = load_official_stanza if self.options.stanza == "official" else load_stanza
        return load(self.pack, [name for name in wanted if wanted[name]], self.options.device)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        if self.options.tokenizer == "xlmr":
            return load_xlmr_tokenizer(self.pack, self.annotator)
        if self.options.tokenizer == "native":
            return load_native_tokenizer(self.pack)
        if self._tokenizers_vote:
            return VotingTokenizer(load_native_tokenizer(self.pack), self.stanza)
        return self.stanza
