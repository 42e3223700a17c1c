"""The packs that a server offers. A request can choose only among these, and only by name."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from udpipe_swap.errors import UsageError
from udpipe_swap.packs import catalogue
from udpipe_swap.packs.pack import Pack
from udpipe_swap.pipeline.analyser import Analyser
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.workers import set_torch_threads

_DEFAULT_LANGUAGE = "sv"


@dataclass
class Model:
    """`name` is the full one, as in swedish-talbanken."""

    name: str
    pack: Pack
    options: Options
    threads: int
    _analyser: Analyser | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def can_tokenize(self) -> bool:
        return self.pack.has(f"{self.options.tokenizer}-tokenizer")

    @contextmanager
    def in_use(self) -> Iterator[Analyser]:
        """Loaded the first time, and used by one request at a time."""
        with self._lock:
            if self.options.uses_torch:
                set_torch_threads(self.threads)
            if self._analyser is None:
                analyser = Analyser(self.options)
                analyser.load(tokenizer=self.can_tokenize)
                self._analyser = analyser
            yield self._analyser


class Models:
    """`choices` are as for `Options`. The default model is loaded at once."""

    def __init__(
        self, own: Sequence[str] = (), language: str | None = None, threads: int = 1, **choices: Any
    ) -> None:
        if language is not None:
            language = catalogue.find_pack(language, choices.get("encoder") or "").folder.name
        self.by_short_name: dict[str, Model] = {}
        installed = catalogue.installed_packs().values()
        for folder in (*(Path(name).resolve() for name in own), *installed):
            pack, is_own = Pack.open(folder), folder not in installed
            if folder.name in self.by_short_name:
                if is_own:
                    raise UsageError(f"two packs have the name {folder.name}: rename a folder")
                continue
            # No pretrained pack has both kinds of parser, so each takes what suits it.
            is_suited = pack.has(
                "xlmr-parser" if choices.get("encoder") == "xlmr" else "char-parser"
            )
            suited = choices if is_suited else {"device": choices.get("device", "cpu")}
            suffix = catalogue.XLMR_SUFFIX * folder.name.endswith(catalogue.XLMR_SUFFIX)
            name = folder.name if is_own else catalogue.names_of(pack.treebank)[0] + suffix
            options = Options(model=folder, **suited).checked().completed(pack)
            self.by_short_name[folder.name] = Model(name, pack, options, threads)
        self.default = self.by_short_name[
            language or (next(iter(self.by_short_name)) if own else _DEFAULT_LANGUAGE)
        ]
        with self.default.in_use():
            pass

    def __iter__(self) -> Iterator[Model]:
        return iter(self.by_short_name.values())

    def find(self, wanted: str) -> Model:
        if not wanted:
            return self.default
        models = sorted(self, key=lambda model: model is not self.default)
        treebanks = {model.pack.folder.name: model.pack.treebank for model in models}
        short_name = catalogue.match_name(wanted, treebanks)
        for model in (
            *(model for model in models if model.name == wanted),
            *(model for model in models if model.pack.folder.name == short_name),
            *(model for model in models if model.name.startswith(f"{wanted}-")),
        ):
            return model
        names = ", ".join(model.name for model in self)
        raise UsageError(f"unknown model {wanted[:100]!r}: choose from {names}")
