"""The packs that a server offers. A request can choose only among these, and only by name."""

import logging
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from udpipe_swap.errors import UdpipeSwapError, UsageError
from udpipe_swap.packs import catalogue
from udpipe_swap.packs.index import own_index, small_packs
from udpipe_swap.packs.licences import sources_of
from udpipe_swap.packs.names import XLMR_SUFFIX, language_name, match_name, names_of
from udpipe_swap.packs.pack import Pack
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.pack_models import PackModels
from udpipe_swap.pipeline.workers import set_torch_threads

log = logging.getLogger(__name__)

_DEFAULT_LANGUAGE = "sv"
# As in UDPipe's swedish-talbanken-ud-2.12-230717 and swedish-ud-2.0-conll17-170315.
_VERSION = re.compile(r"-ud(?:-[0-9].*)?$")
_UD = "https://universaldependencies.org/"


class Lane:
    """A copy of a model: loaded the first time, and used by one thread at a time."""

    def __init__(self, model: "Model") -> None:
        self.model, self.lock = model, threading.Lock()
        # A thread that has just let go queues behind whichever is waiting.
        self.turnstile = threading.Lock()
        self.models: PackModels | None = None

    @contextmanager
    def in_use(self) -> Iterator[PackModels]:
        model = self.model
        with self.turnstile:
            self.lock.acquire()
        try:
            if model.options.uses_torch:
                set_torch_threads(model.threads)
            if self.models is None:
                models = PackModels(model.options, model.pack)
                models.load(tokenizer=model.can_tokenize)
                self.models = models
            yield self.models
        finally:
            self.lock.release()


class Model:
    """`name` is the full one, as in swedish-talbanken. The second lane is for large requests."""

    def __init__(self, name: str, pack: Pack, threads: int, choices: dict[str, Any]) -> None:
        # No pretrained pack has every part, so each takes what suits it.
        parser = "xlmr-parser" if choices.get("encoder") == "xlmr" else "char-parser"
        needs = [parser, *["stanza-tagger"] * (choices.get("encoder") == "tags")]
        needs += ["stanza-tokenizer"] * (choices.get("tokenizer") == "stanza")
        suited = choices if all(map(pack.has, needs)) else {"device": choices.get("device", "cpu")}
        self.name, self.pack, self.threads = name, pack, threads
        self.options = Options(**suited).checked().completed(pack)
        self.lanes = Lane(self), Lane(self)

    @property
    def can_tokenize(self) -> bool:
        return self.pack.has(f"{self.options.tokenizer}-tokenizer")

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


def _varieties(pack: Pack, is_own: bool) -> Iterator[tuple[str, str, Pack]]:
    """Each of a pack's languages, with its short and its full name."""
    name = pack.folder.name
    suffix = XLMR_SUFFIX * (name.endswith(XLMR_SUFFIX) or pack.is_multilingual)
    for code in pack.manifest.get("languages") or [""]:
        own = pack.for_language(code)
        if is_own:
            full_name = f"{name}-{code}" if code else name
            yield full_name, full_name, own
        else:
            yield code + suffix if code else name, names_of(own.treebank)[0] + suffix, own


class Models:
    """`choices` are as for `Options`. The default model is loaded at once."""

    def __init__(
        self, own: Sequence[str] = (), language: str | None = None, threads: int = 1, **choices: Any
    ) -> None:
        chosen = None
        if language is not None:
            chosen = catalogue.find_pack(language, choices.get("encoder") or "")
        Options(**choices).checked()
        self._model = partial(Model, threads=threads, choices=choices)
        self._own: dict[str, Model] = {}
        for path in own:
            for name, _, variety in _varieties(catalogue.open_model(Path(path).resolve()), True):
                if name in self._own:
                    raise UsageError(f"two packs have the name {name}: rename a folder")
                self._own[name] = self._model(name, variety)
        self._installed: dict[str, tuple[Pack, dict[str, Model]]] = {}
        self._lock = threading.Lock()
        self.refresh()
        self._default = next(iter(self._own), _DEFAULT_LANGUAGE)
        if chosen:
            name = chosen.language + XLMR_SUFFIX if chosen.is_multilingual else chosen.folder.name
            if name not in self.by_short_name:
                self._own[name] = self.by_short_name[name] = self._model(name, chosen)
            self._default = name
        self._first_default = self.by_short_name[self._default]
        with self.default.lanes[0].in_use():
            pass

    @property
    def default(self) -> Model:
        return self.by_short_name.get(self._default, self._first_default)

    def refresh(self) -> None:
        """Take in the packs that were downloaded or replaced, and keep the others as loaded."""
        with self._lock:
            packs, known = catalogue.readable(catalogue.installed_packs()), self._installed
            self._installed = {
                name: known[name]
                if name in known and known[name][0] == pack
                else (pack, self._models_of(pack))
                for name, pack in sorted(packs.items(), key=lambda pair: pair[1].is_multilingual)
            }
            offered = dict(self._own)
            for _, models in self._installed.values():
                offered |= {name: model for name, model in models.items() if name not in offered}
            self.by_short_name = offered

    def _models_of(self, pack: Pack) -> dict[str, Model]:
        try:
            varieties = _varieties(Pack.open(pack.folder), False)
            return {short: self._model(name, variety) for short, name, variety in varieties}
        except UdpipeSwapError as error:
            log.warning("%s is not served: %s", pack.folder.name, error)
            return {}

    def languages_to_download(self) -> dict[str, str]:
        """Their names, by the codes of their small packs."""
        codes = small_packs(own_index())
        return {code: language_name(code) for code in codes if code not in self.by_short_name}

    def __iter__(self) -> Iterator[Model]:
        return iter(self.by_short_name.values())

    def _named(self, wanted: str) -> Model | None:
        models = sorted(self.by_short_name.items(), key=lambda pair: pair[1] is not self.default)
        treebanks = {name: model.pack.treebank for name, model in models}
        for model in (
            *(model for _, model in models if model.name == wanted),
            self.by_short_name.get(match_name(wanted, treebanks) or ""),
            *(model for _, model in models if model.name.startswith(f"{wanted}-")),
            self.by_short_name.get(match_name(wanted + XLMR_SUFFIX, treebanks) or ""),
        ):
            if model:
                return model
        return None

    def find(self, wanted: str) -> Model:
        """One of UDPipe's own names gets its language's model, whichever treebank that follows."""
        wanted, names = wanted[:100], [wanted[:100]]
        if _VERSION.search(wanted):
            names += [name := _VERSION.sub("", wanted), name.partition("-")[0]]
        if not wanted:
            return self.default
        if not any(map(self._named, names)):
            self.refresh()
        if model := next(filter(None, map(self._named, names)), None):
            return model
        raise UsageError(f"unknown model {wanted!r}: choose from {', '.join(m.name for m in self)}")
