"""A model that is served: its copies in memory, and whose turn it is to use them."""

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from udpipe_swap.packs.licences import sources_of
from udpipe_swap.packs.pack import Pack
from udpipe_swap.pipeline.analyser import Analyser, PackAnalyser
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.pack_models import PackModels
from udpipe_swap.pipeline.workers import set_torch_threads

_UD = "https://universaldependencies.org/"

# It takes a request's switches.
MakeAnalyser = Callable[..., Analyser]


class Lane:
    """A copy of a model: loaded the first time, and used by one thread at a time."""

    def __init__(self, model: "Model") -> None:
        self.model, self.lock = model, threading.Lock()
        # A thread that has just let go queues behind whichever is waiting.
        self.turnstile = threading.Lock()
        self.make_analyser: MakeAnalyser | None = None

    @contextmanager
    def in_use(self) -> Iterator[MakeAnalyser]:
        with self.turnstile:
            self.lock.acquire()
        try:
            if self.model.options.uses_torch:
                set_torch_threads(self.model.threads)
            self.make_analyser = self.make_analyser or self.model.load()
            yield self.make_analyser
        finally:
            self.lock.release()


class Model(ABC):
    """`name` is the full one, as in swedish-talbanken. The second lane is for large requests."""

    can_tokenize = True

    def __init__(self, name: str, options: Options, threads: int) -> None:
        self.name, self.options, self.threads = name, options, threads
        self.lanes = Lane(self), Lane(self)

    @abstractmethod
    def load(self) -> MakeAnalyser: ...


class PackModel(Model):
    def __init__(self, name: str, pack: Pack, threads: int, choices: dict[str, Any]) -> None:
        # No pretrained pack has every part, so each takes what suits it.
        parser = "xlmr-parser" if choices.get("encoder") == "xlmr" else "char-parser"
        needs = [parser, *["stanza-tagger"] * (choices.get("encoder") == "tags")]
        needs += ["stanza-tokenizer"] * (choices.get("tokenizer") == "stanza")
        suited = choices if all(map(pack.has, needs)) else {"device": choices.get("device", "cpu")}
        super().__init__(name, Options(**suited).checked().completed(pack), threads)
        self.pack, self.can_tokenize = pack, pack.has(f"{self.options.tokenizer}-tokenizer")

    def load(self) -> MakeAnalyser:
        models = PackModels(self.options, self.pack)
        models.load(tokenizer=self.can_tokenize)
        return partial(PackAnalyser, models)

    @property
    def acknowledgements(self) -> list[str]:
        """The page of the treebank that it follows credits its makers, and states its licence."""
        treebank = self.pack.treebank
        pages = [f"{_UD}treebanks/{treebank}/"] * ("_" in treebank)
        if not self.pack.is_multilingual:
            names = (source["name"] for source in sources_of(self.pack.manifest))
            home = "https://github.com/UniversalDependencies/"
            pages += [home + name for name in names if re.fullmatch(r"UD_[\w-]+", name)]
        return [*dict.fromkeys(pages), _UD, "https://stanfordnlp.github.io/stanza/"]
