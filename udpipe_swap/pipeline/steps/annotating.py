"""Filling in tags, lemmas and trees: by the network alone, or with Stanza's tagger."""

from collections.abc import Callable
from dataclasses import replace

from udpipe_swap.corpus.sentence import BLANK, NO_HEAD, Sentence
from udpipe_swap.corpus.sentence_table import Selection, SentenceTable
from udpipe_swap.model.annotator import Annotator, Request
from udpipe_swap.pipeline.steps import Analysis, Step

# Each takes sentences, and whether to keep what they have already.
Annotate = Callable[[list[Sentence], bool], None]

TAG_COLUMNS, TREE_COLUMNS = ("lemmas", "upos", "xpos", "feats"), ("heads", "deprels")


def annotate_all(annotate: Annotate, keep: bool, spared: list[str], batch: list[Analysis]) -> None:
    """The `spared` columns stay as they came."""
    sentences = [sentence for analysis in batch for sentence in analysis.sentences]
    given = [(s, name, getattr(s, name)[:]) for name in spared for s in sentences]
    annotate(sentences, keep)
    for sentence, name, column in given:
        setattr(sentence, name, column)


def annotate_selections(
    annotator: Annotator, request: Request, annotate_others: Step, batch: list[Analysis]
) -> None:
    """Raw text that brings nothing but its words is annotated in its table."""
    numbers: dict[SentenceTable, list[int]] = {}
    for analysis in batch:
        if analysis.selection is not None:
            numbers.setdefault(analysis.selection.table, []).extend(analysis.selection.numbers)
    for table, own in numbers.items():
        annotator.annotate_selection(Selection(table, own), request)
    if others := [analysis for analysis in batch if analysis.selection is None]:
        annotate_others(others)


def by_network(annotator: Annotator, request: Request) -> Annotate:
    requests = [replace(request, keep=keep) for keep in (False, True)]

    def annotate(sentences: list[Sentence], keep: bool) -> None:
        annotator.annotate(sentences, requests[keep])

    return annotate


def with_lemmas(tag: Annotate, lemmatize: Annotate) -> Annotate:
    """Any lemmas that `tag` gives make way."""

    def annotate(sentences: list[Sentence], keep: bool) -> None:
        given = [sentence.lemmas[:] for sentence in sentences]
        tag(sentences, keep)
        for sentence, lemmas in zip(sentences, given, strict=True):
            sentence.lemmas = lemmas
        lemmatize(sentences, keep)

    return annotate


def after_tagger(tag: Annotate, parse: Annotate | None, keeps_tags: bool) -> Annotate:
    """The tagger's tags and lemmas are shown, and the parser reads them."""

    def annotate(sentences: list[Sentence], keep: bool) -> None:
        if sentences:
            tag(sentences, keep or keeps_tags)
        if parse:
            parse(sentences, keep)

    return annotate


def with_votes(annotator: Annotator, request: Request, keeps_tags: bool) -> Annotate:
    """The network weighs `request.other_tagger`'s tags, but reads those that the user brought."""
    weighing = by_network(annotator, request)
    reading = by_network(annotator, replace(request, read_tags=True, other_tagger=None))

    def annotate(sentences: list[Sentence], keep: bool) -> None:
        if keep or keeps_tags:
            tagged = [sentence for sentence in sentences if BLANK not in sentence.upos]
            sentences = [sentence for sentence in sentences if BLANK in sentence.upos]
            _fill_gaps_in_tags(annotator, tagged, keep)
            reading(tagged, keep)
        weighing(sentences, keep)

    return annotate


def _fill_gaps_in_tags(annotator: Annotator, sentences: list[Sentence], heeds_arcs: bool) -> None:
    arcs = [(sentence.heads, sentence.deprels) for sentence in sentences]
    for sentence in () if heeds_arcs else sentences:
        sentence.heads, sentence.deprels = [NO_HEAD] * len(sentence), [BLANK] * len(sentence)
    annotator.annotate(sentences, Request(keep=True))
    for sentence, own in zip(sentences, arcs, strict=True):
        sentence.heads, sentence.deprels = own
