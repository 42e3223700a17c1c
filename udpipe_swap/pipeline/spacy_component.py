"""The spaCy component `udpipe_swap`, which spaCy finds by its entry point."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from udpipe_swap.corpus.document import Document
from udpipe_swap.pipeline.api import Pipeline


class Component:
    """It tokenizes the text anew, so it goes first in a pipeline."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        pairs = ((doc.text, doc) for doc in docs)
        for document, given in self.pipeline.pipe(pairs, as_tuples=True):
            yield _in_place_of(given, document)


def _in_place_of(given: Doc, document: Document) -> Doc:
    if not document.sentences:
        return given
    doc = document.to_spacy(given.vocab)
    doc.user_data, doc.cats, doc._context = given.user_data, given.cats, given._context
    return doc


@Language.factory(  # type: ignore[untyped-decorator]
    "udpipe_swap",
    default_config={"lang": None, "model": None, "fast": False, "options": {}},
    assigns=["token.lemma", "token.pos", "token.tag", "token.morph", "token.head", "token.dep"],
    retokenizes=True,
)
def make_component(
    nlp: Language,
    name: str,
    lang: str | None,
    model: str | None,
    fast: bool,
    options: dict[str, Any],
) -> Component:
    """`options` are further keywords of `Pipeline`. The language is by default spaCy's."""
    lang = lang or (None if model else nlp.lang)
    keywords: dict[str, Any] = {"input_format": "text", "verbatim": True} | options
    return Component(Pipeline(lang, model=model, fast=fast, **keywords))
