"""The packs that a server offers. A request can choose only among these, and only by name."""

import logging
import re
import threading
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from udpipe_swap.errors import UdpipeSwapError, UsageError
from udpipe_swap.packs import catalogue
from udpipe_swap.packs.index import own_index, small_packs
from udpipe_swap.packs.names import XLMR_SUFFIX, language_name, match_name, names_of
from udpipe_swap.packs.pack import Pack
from udpipe_swap.pipeline.any_language import AnyLanguage
from udpipe_swap.pipeline.language_packs import LanguagePacks
from udpipe_swap.pipeline.options import AUTO, Options
from udpipe_swap.server.lanes import MakeAnalyser, Model, PackModel

log = logging.getLogger(__name__)

_DEFAULT_LANGUAGE = "sv"
# As in UDPipe's swedish-talbanken-ud-2.12-230717 and swedish-ud-2.0-conll17-170315.
_VERSION = re.compile(r"-ud(?:-[0-9].*)?$")


class _ServedPacks(LanguagePacks):
    """Only what is installed: a request never starts a download."""

    def __init__(self, models: "Models") -> None:
        super().__init__(models.auto.options)
        self.served = models

    @property
    def offered(self) -> list[str]:
        packs = (model.pack for model in self.served.by_short_name.values())
        is_xlmr = self.options.encoder == "xlmr"
        return sorted({pack.language for pack in packs if is_xlmr or pack.has("char-parser")})

    def find(self, name: str) -> tuple[Options, Pack]:
        model = self.served.find_pack(name)
        return model.options, model.pack


class _Auto(Model):
    def __init__(self, models: "Models", threads: int, choices: dict[str, Any]) -> None:
        super().__init__(AUTO, Options(AUTO, **choices).checked(), threads)
        self.models = models

    def load(self) -> MakeAnalyser:
        return partial(AnyLanguage, _ServedPacks(self.models))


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
        self.auto, chosen = _Auto(self, threads, choices), None
        if language not in (None, AUTO):
            chosen = catalogue.find_pack(str(language), choices.get("encoder") or "")
        self._model = partial(PackModel, threads=threads, choices=choices)
        self._own: dict[str, PackModel] = {}
        for path in own:
            for name, _, variety in _varieties(catalogue.open_model(Path(path).resolve()), True):
                if name in self._own:
                    raise UsageError(f"two packs have the name {name}: rename a folder")
                self._own[name] = self._model(name, variety)
        self._installed: dict[str, tuple[Pack, dict[str, PackModel]]] = {}
        self._lock = threading.Lock()
        self.refresh()
        self._default = language or next(iter(self._own), _DEFAULT_LANGUAGE)
        if chosen:
            name = chosen.language + XLMR_SUFFIX if chosen.is_multilingual else chosen.folder.name
            # It is then served for as long as the server runs.
            self._own[name] = self.by_short_name.setdefault(name, self._model(name, chosen))
            self._default = name
        with self.default.lanes[0].in_use():
            pass

    @property
    def default(self) -> Model:
        return self.auto if self._default == AUTO else self.by_short_name[self._default]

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

    def _models_of(self, pack: Pack) -> dict[str, PackModel]:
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
        return iter([*self.by_short_name.values(), self.auto])

    def _named(self, wanted: str) -> PackModel | None:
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
        if wanted.lower() == AUTO:
            self.refresh()
            return self.auto
        return self.find_pack(wanted) if wanted else self.default

    def find_pack(self, wanted: str) -> PackModel:
        """One of UDPipe's own names gets its language's model, whichever treebank that follows."""
        wanted, names = wanted[:100], [wanted[:100]]
        if _VERSION.search(wanted):
            names += [name := _VERSION.sub("", wanted), name.partition("-")[0]]
        if not any(map(self._named, names)):
            self.refresh()
        if model := next(filter(None, map(self._named, names)), None):
            return model
        raise UsageError(f"unknown model {wanted!r}: choose from {', '.join(m.name for m in self)}")
