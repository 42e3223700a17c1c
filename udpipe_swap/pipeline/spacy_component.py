"""The spaCy component `udpipe_swap`, which spaCy finds by its entry point."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import filter_spans

from udpipe_swap.corpus.document import Document
from udpipe_swap.corpus.formats.spacy import noun_chunks
from udpipe_swap.pipeline.api import Pipeline

log = logging.getLogger(__name__)


class Component:
    """It tokenizes the text anew. Earlier entities and spans move to the new tokens."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        pairs = ((doc.text, doc) for doc in docs)
        for document, given in self.pipeline.pipe(pairs, as_tuples=True):
            yield _in_place_of(given, document)


def _moved(spans: Iterable[Span], doc: Doc) -> list[Span]:
    """Each to the tokens that hold its characters."""
    moved = (
        doc.char_span(
            s.start_char, s.end_char, s.label, s.kb_id, alignment_mode="expand", span_id=s.id
        )
        for s in spans
    )
    return [span for span in moved if span is not None]


def _in_place_of(given: Doc, document: Document) -> Doc:
    if not document.sentences:
        return given
    doc = document.to_spacy(given.vocab)
    doc.user_data, doc.cats, doc._context = given.user_data, given.cats, given._context
    if given.has_annotation("ENT_IOB"):
        doc.ents = filter_spans(_moved(given.ents, doc))
        if len(doc.ents) < len(given.ents):
            log.warning("entities that now share a token cannot all be kept: the longest is")
    for name, group in given.spans.items():
        doc.spans[name] = SpanGroup(doc, name=name, attrs=group.attrs, spans=_moved(group, doc))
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
    nlp.vocab.get_noun_chunks = noun_chunks
    lang = lang or (None if model else nlp.lang)
    keywords: dict[str, Any] = {"verbatim": True} | options
    return Component(Pipeline(lang, model=model, fast=fast, **keywords))
