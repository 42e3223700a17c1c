"""What shapes an analysis. The command line, `Pipeline`, the server and workers read it here."""

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import NamedTuple

from udpipe_swap.corpus.formats.detection import check_reading
from udpipe_swap.corpus.formats.records import Reading, Warn
from udpipe_swap.corpus.formats.registry import INPUT_FORMATS
from udpipe_swap.errors import UdpipeSwapError, UsageError, require_choice, require_full
from udpipe_swap.installation import is_light
from udpipe_swap.model.method import check_beam
from udpipe_swap.packs.catalogue import find_pack, for_language, open_model
from udpipe_swap.packs.names import XLMR_SUFFIX
from udpipe_swap.packs.pack import Pack


class Encoder(NamedTuple):
    """`parser` is a part of a pack. `tokenizers` are those that go with it, the preferred first."""

    parser: str
    tokenizers: tuple[str, ...] = ("stanza", "native")
    reads_tags: bool = False
    is_transformer: bool = False


# The default is the first that a pack can serve.
ENCODERS = {
    "tags": Encoder("char-parser", reads_tags=True),
    "char": Encoder("char-parser"),
    "xlmr": Encoder("xlmr-parser", ("xlmr", "stanza", "native"), is_transformer=True),
}
TOKENIZERS = tuple(dict.fromkeys(name for each in ENCODERS.values() for name in each.tokenizers))
AUTO = "auto"
DEVICES = ("cpu", "cuda")
STANZA_MODELS = ("pack", "official")


def check_device(device: str) -> None:
    require_choice("device", device, DEVICES)
    if device == "cuda":
        import torch

        if not torch.cuda.is_available():
            raise UdpipeSwapError("torch finds no CUDA device here: use --device cpu")


@dataclass(eq=False)
class Options:
    """Each field is a flag of `parse`, with its help below, and a keyword of `Pipeline`.

    Args:
        lang: A pretrained pack's language, such as sv or Swedish. It is fetched on first use.
            With auto, each input or document gets the pack of its own language.
        languages: The candidates for auto, between commas, such as en,de,ru. The first is for texts
            that tell nothing. By default, every language that has a pack.
        lang_column: The column of a table that names each row's language.
        model: A pack of your own, as a folder or a zip file, in place of --lang.
        encoder: tags, where Stanza tags and the parser reads its tags; or char or xlmr, where tags
            and lemmas come from the parser's own encoder. By default the first that the pack has.
        tokenizer: stanza, native, or xlmr (with --encoder xlmr). By default xlmr with that encoder,
            or else the first that the pack has.
        fast: The same as --tokenizer native --encoder char.
        stanza: pack (the default) uses the pack's own Stanza models; official uses Stanford's,
            which Stanza downloads.
        beam: Keep this many parses going at once, at most 256. By default as the pack trained.
        source: Where to fetch a --lang that is not installed, as for download.
        lexicon: A TSV or CSV file of form, lemma, and optionally UPOS and FEATS. It overrules the
            model.
        abbreviations: A file of abbreviations, one a line. Each stays one token with its full stop.
        input_format: text, lines (a sentence a line), horizontal, vertical, conllu, csv, tsv,
            jsonl, xlsx, parquet, xml (or tei) or vrt. By default CoNLL-U, XML and VRT are
            recognised, and all else is text.
        text_column: The column of a table, or the field of JSON Lines, that has the text.
        id_column: The column or field that has each document's id.
        quoted: true if a TSV file quotes its cells as a spreadsheet does, or false if its
            quotation marks are all text. By default its content tells.
        text_elements: The XML elements to read, between commas, such as p,head.
        readings: Which of TEI's alternatives to read, the most wanted first, between commas. They
            are edited (the default), original, an element such as sic or del, or a witness as #A.
        split_at_newlines: In text, a line break always ends a sentence.
        expand_mwt: Divide given tokens (horizontal, vertical) into their words.
        keep: Keep every lemma, tag, head and relation that the input gives, and fill in the rest.
        drop_deps: Leave out the DEPS and empty nodes of CoNLL-U, which new heads would contradict.
        enhanced: Fill DEPS with the enhanced graph. With --keep, a DEPS that was given stays.
        confidence: Write each word's and each sentence's chance of being parsed right.
        ranges: Write each token's place in the input, as TokenRange.
        verbatim: Keep every character but white space exactly as given, as the scorer needs.
        device: cpu (the default) or cuda, for Stanza and XLM-R.
        threads: Threads for each worker. With neither this nor --workers, all cores are used.
    """

    lang: str | None = None
    _: KW_ONLY
    languages: str | Sequence[str] | None = None
    lang_column: str | None = None
    model: str | os.PathLike[str] | None = None
    encoder: str | None = None
    tokenizer: str | None = None
    fast: bool = False
    stanza: str = "pack"
    beam: int | None = None
    source: str | None = None
    lexicon: str | os.PathLike[str] | None = None
    abbreviations: str | os.PathLike[str] | None = None
    input_format: str | None = None
    text_column: str | None = None
    id_column: str | None = None
    quoted: bool | None = None
    text_elements: str | None = None
    readings: str | None = None
    split_at_newlines: bool = False
    expand_mwt: bool = False
    keep: bool = False
    drop_deps: bool = False
    enhanced: bool = False
    confidence: bool = False
    ranges: bool = False
    verbatim: bool = False
    device: str = "cpu"
    threads: int | None = None

    def checked(self) -> "Options":
        """With what `fast` and a tokenizer imply. Fails on whatever is wrong with any pack."""
        for name, value, choices in (
            ("encoder", self.encoder, list(ENCODERS)),
            ("tokenizer", self.tokenizer, TOKENIZERS),
            ("--stanza", self.stanza, STANZA_MODELS),
            ("input format", self.input_format, INPUT_FORMATS),
            ("device", self.device, DEVICES),
        ):
            if value is not None:
                require_choice(name, value, choices)
        if self.beam is not None:
            check_beam(self.beam)
        if self.threads is not None and self.threads < 1:
            raise UsageError(f"--threads must be at least 1, not {self.threads}")
        check_reading(self.input_format, self.reading())
        if self.is_mixed:
            self._check_mixed()
        if heavy := self._what_needs_torch():
            require_full(heavy)
        check_device(self.device)
        if self.fast or (is_light() and not heavy):
            if self.encoder not in (None, "char") or self.tokenizer not in (None, "native"):
                raise UsageError(
                    "--fast means --tokenizer native --encoder char: give it or the others"
                )
            return replace(self, encoder="char", tokenizer="native")
        suited = [name for name, each in ENCODERS.items() if self.tokenizer in each.tokenizers]
        if self.tokenizer and self.encoder not in (None, *suited):
            raise UsageError(f"--tokenizer {self.tokenizer} goes with --encoder {suited[0]}")
        return replace(self, encoder=suited[0]) if len(suited) == 1 else self

    @property
    def is_mixed(self) -> bool:
        """Whether each document has a language of its own."""
        return (
            (self.lang or "").lower() == AUTO
            or bool(self.lang_column)
            or self.languages is not None
        )

    @property
    def candidates(self) -> list[str]:
        """The languages that were named for mixed input, with the fallback first."""
        named = self.languages or [self.lang or AUTO]
        names = [name.strip() for name in (named.split(",") if isinstance(named, str) else named)]
        return [name for name in names if name and name.lower() != AUTO]

    def _check_mixed(self) -> None:
        if self.lists:
            raise UsageError(
                "--lexicon and --abbreviations are for one language: name it with --lang"
            )
        if self.languages is not None and (self.lang or AUTO).lower() != AUTO:
            raise UsageError(f"--languages goes with --lang auto, not --lang {self.lang}")
        if self.languages is not None and not self.candidates:
            raise UsageError("--languages needs at least one, as in --languages en,de")

    def _what_needs_torch(self) -> str:
        light = {"encoder": "char", "tokenizer": "native", "stanza": "pack", "device": "cpu"}
        for name, value in light.items():
            if getattr(self, name) not in (None, value):
                return f"--{name} {getattr(self, name)}"
        return f"--lang {self.lang}" * str(self.lang).endswith(XLMR_SUFFIX)

    def find_pack(self) -> Pack:
        either = UsageError(
            "give either a language (--lang sv) or a pack of your own (--model DIR)"
        )
        if not (self.lang or self.model) or (
            self.lang and self.model and not Path(self.model).exists()
        ):
            raise either
        pack = open_model(Path(self.model)) if self.model else None
        if pack and self.lang and not pack.is_multilingual:
            raise either
        if pack is None:
            pack = find_pack(str(self.lang), self.encoder or "", self.source)
        elif self.lang:
            pack = for_language(pack, self.lang)
        if pack.is_multilingual and not pack.variety:
            raise UsageError(f"{pack.folder.name} knows many languages: name one with --lang")
        return pack

    def completed(self, pack: Pack) -> "Options":
        """With the encoder and tokenizer that `pack` will serve, or else the remedy as an error."""
        is_official = self.stanza == "official"
        has_tagger = is_official or pack.has("stanza-tagger")
        usable = [
            name
            for name, each in ENCODERS.items()
            if pack.has(each.parser) and (has_tagger or not each.reads_tags)
        ]
        name = self.encoder or next(iter(usable or ENCODERS))
        encoder = ENCODERS[name]
        present = [each for each in encoder.tokenizers if pack.has(f"{each}-tokenizer")]
        present.sort(key=lambda each: each != pack.manifest.get("tokenizer"))
        tokenizer = self.tokenizer or ("stanza" if is_official else next(iter(present), "native"))
        if is_official and tokenizer != "stanza" and not encoder.reads_tags:
            raise UsageError(f"the {tokenizer} tokenizer with {name} uses no Stanza: drop --stanza")
        instead = " or ".join(f"--encoder {each}" for each in usable)
        pack.require(encoder.parser, instead)
        if name not in usable:
            pack.require("stanza-tagger", f"--stanza official or {instead}")
        if self.tokenizer and not (is_official and tokenizer == "stanza"):
            others = ["--stanza official"] * (tokenizer == "stanza")
            others += [f"--tokenizer {each}" for each in present]
            pack.require(f"{tokenizer}-tokenizer", " or ".join(others))
        return replace(self, encoder=name, tokenizer=tokenizer)

    def reading(self, warn: Warn = Reading.warn) -> Reading:
        return Reading(
            self.verbatim,
            self.text_column,
            self.id_column,
            self.quoted,
            self.text_elements,
            self.readings,
            self.lang_column,
            warn,
        )

    @property
    def lists(self) -> dict[str, str]:
        """The paths of the user's own lists, by option."""
        paths = {"lexicon": self.lexicon, "abbreviations": self.abbreviations}
        return {name: os.fspath(path) for name, path in paths.items() if path}

    @property
    def uses_torch(self) -> bool:
        return (self.tokenizer, self.encoder) != ("native", "char")
