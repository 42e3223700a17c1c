"""`--lang auto`: each document goes to the pack of the language that it is in."""

from dataclasses import replace
from typing import Any

from udpipe_swap.pipeline.analyser import Analyser, PackAnalyser
from udpipe_swap.pipeline.language_packs import Chooser, LanguagePacks
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.pack_models import PackModels
from udpipe_swap.pipeline.pieces import Piece
from udpipe_swap.pipeline.steps import Analysis


class AnyLanguage(Analyser):
    """It takes what `PackAnalyser` does, and passes that on to the one for each language."""

    def __init__(
        self, packs: LanguagePacks, tags: bool = True, parses: bool = True, **switches: Any
    ) -> None:
        self.packs, self.options = packs, replace(packs.options, **switches)
        self.switches: dict[str, Any] = {"tags": tags, "parses": parses, **switches}
        self.analysers: dict[str, PackAnalyser] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"analysers": {}}

    def load(self) -> None:
        chooser = self.chooser()
        if self.options.model:
            self.of(chooser.fallback)

    def chooser(self) -> Chooser:
        return Chooser(self.packs, self.options.candidates)

    def of(self, language: str) -> PackAnalyser:
        if language not in self.analysers:
            self.analysers[language] = PackAnalyser(self.packs.models(language), **self.switches)
        return self.analysers[language]

    def __call__(self, pieces: list[Piece]) -> list[Analysis]:
        places: dict[str, list[int]] = {}
        for place, piece in enumerate(pieces):
            if piece.verdict.language:
                places.setdefault(piece.verdict.language, []).append(place)
        analysed: dict[int, Analysis] = {}
        for language, own in places.items():
            analysed |= zip(own, self.of(language)([pieces[place] for place in own]), strict=True)
        return [analysed.get(place) or Analysis(piece, []) for place, piece in enumerate(pieces)]


def open_analyser(options: Options) -> Analyser:
    if options.is_mixed:
        return AnyLanguage(LanguagePacks(options))
    return PackAnalyser(PackModels(options))
