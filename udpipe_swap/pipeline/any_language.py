"""`--lang auto`: each document goes to the pack of the language that it is in."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import PackError, UsageError, input_error
from udpipe_swap.packs.names import language_name
from udpipe_swap.pipeline.analyser import Analyser, PackAnalyser
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.pack_models import PackModels
from udpipe_swap.pipeline.pieces import Piece

AUTO = "auto"
_LOADED_AT_ONCE = 12
_CODES = {"no": "nb"}


class AnyLanguage(Analyser):
    identifies = True

    def __init__(self, options: Options) -> None:
        self.options = options.checked()
        self.loaded: dict[str, PackAnalyser] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return AnyLanguage, (self.options,)

    def load(self) -> None:
        _ = self.identifier

    @cached_property
    def identifier(self) -> Any:
        from py3langid.langid import MODEL_FILE, LanguageIdentifier

        return LanguageIdentifier.from_model_file(MODEL_FILE)

    def identify(self, sample: str, source: str, line: int) -> str:
        if not sample.strip():
            return ""
        # The identifier takes capitals for another script.
        code: str = self.identifier.classify(sample.lower() if sample.isupper() else sample)[0]
        code = _CODES.get(code, code)
        try:
            self.of(code).models.load(tokenizer=True)
        except PackError as error:
            cause = f"this looks like {language_name(code)} ({code}): {error}"
            raise input_error(source, line, cause) from None
        return code

    def of(self, language: str) -> PackAnalyser:
        options = replace(self.options, lang=language)
        analyser = self.loaded.pop(language, None) or PackAnalyser(PackModels(options))
        self.loaded = dict([*self.loaded.items(), (language, analyser)][-_LOADED_AT_ONCE:])
        return analyser

    def __call__(self, pieces: list[Piece]) -> list[list[Sentence]]:
        analysed: dict[int, list[Sentence]] = {}
        for language in dict.fromkeys(piece.language for piece in pieces if piece.language):
            own = [piece for piece in pieces if piece.language == language]
            analysed |= zip(map(id, own), self.of(language)(own), strict=True)
        return [analysed.get(id(piece), []) for piece in pieces]


def open_analyser(options: Options) -> Analyser:
    if (options.lang or "").lower() != AUTO:
        return PackAnalyser(PackModels(options))
    if options.lexicon or options.abbreviations:
        raise UsageError("--lexicon and --abbreviations are for one language: name it with --lang")
    return AnyLanguage(options)
