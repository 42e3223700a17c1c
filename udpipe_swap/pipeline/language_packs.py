"""The packs of a run in many languages, and which of them each text gets."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from udpipe_swap.errors import PackError
from udpipe_swap.packs.catalogue import languages_on_offer, open_model
from udpipe_swap.packs.names import known_languages, language_code, language_name
from udpipe_swap.packs.pack import Pack
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.pack_models import PackModels
from udpipe_swap.pipeline.pieces import Verdict

if TYPE_CHECKING:
    from udpipe_swap.pipeline.identification import Identifier

log = logging.getLogger(__name__)

# It is bundled.
_FALLBACK = "en"
_REMEMBERED_NAMES = 1000


class LanguagePacks:
    """Each is fetched and loaded when it is first needed, and then kept."""

    def __init__(self, options: Options) -> None:
        self.options = options.checked()
        # By any of a pack's names.
        self.models = lru_cache(_REMEMBERED_NAMES)(self._models)
        self._loaded: dict[tuple[Path, str], PackModels] = {}
        self._failed: set[str] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        return LanguagePacks, (self.options,)

    @property
    def offered(self) -> list[str]:
        """The codes of the languages."""
        return self._at_source

    @cached_property
    def _at_source(self) -> list[str]:
        if self.options.model:
            return list(open_model(Path(self.options.model)).manifest.get("languages", ()))
        return languages_on_offer(self.options.encoder or "", self.options.source)

    def find(self, name: str) -> tuple[Options, Pack]:
        options = replace(self.options, lang=name, languages=None, lang_column=None)
        return options, options.find_pack()

    def _models(self, name: str) -> PackModels:
        options, pack = self.find(name)
        if (key := (pack.folder, pack.variety)) not in self._loaded:
            models = PackModels(options, pack)
            models.load(tokenizer=pack.has(f"{models.options.tokenizer}-tokenizer"))
            self._loaded[key] = models
        return self._loaded[key]

    def can_load(self, name: str) -> bool:
        """If not, there is one warning."""
        if name not in self._failed:
            try:
                self.models(name)
            except PackError as error:
                log.warning("%s cannot be parsed: %s", language_name(name), error)
                self._failed.add(name)
        return name not in self._failed


class Chooser:
    """For one input, whose texts it weighs together. `named` are the candidates, if not all."""

    def __init__(self, packs: LanguagePacks, named: Iterable[str]) -> None:
        self.packs = packs
        # The name of the pack for each language.
        self.named: dict[str, str] = {}
        for name in named:
            self.named.setdefault(packs.models(name).pack.language, name)

    @cached_property
    def fallback(self) -> str:
        if self.named:
            return next(iter(self.named.values()))
        offered = self.packs.offered or [_FALLBACK]
        return _FALLBACK if _FALLBACK in offered else offered[0]

    @cached_property
    def identifier(self) -> "Identifier":
        from udpipe_swap.pipeline.identification import Identifier

        return Identifier(set(self.named or self.packs.offered), next(iter(self.named), ""))

    def _pack_for(self, code: str) -> str:
        return self.named.get(code) or code * self.packs.can_load(code)

    def _stated(self, code: str) -> Verdict:
        for own in (code, *known_languages()[code]["close_to"].split()):
            if (own in self.named or own in self.packs.offered) and (pack := self._pack_for(own)):
                return Verdict(pack)
        return Verdict(self.fallback, code)

    def _with_pack(self, found: Verdict) -> Verdict:
        if pack := self._pack_for(found.language):
            return Verdict(pack, found.unsupported)
        return Verdict(self.fallback, found.unsupported or found.language)

    def __call__(self, samples: Sequence[str], names: Sequence[str] = ()) -> list[Verdict]:
        """For texts that begin so, and whose languages the input may name. Each names a pack."""
        codes = {name: code for name in dict.fromkeys(names) if (code := language_code(name))}
        verdicts = {name: self._stated(code) for name, code in codes.items()}
        stated = [verdicts.get(name) for name in names or [""] * len(samples)]
        unknown = [sample for sample, own in zip(samples, stated, strict=True) if own is None]
        found = map(cache(self._with_pack), self.identifier(unknown) if unknown else ())
        return [own or next(found) for own in stated]
