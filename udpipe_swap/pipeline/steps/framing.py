"""Saying where a piece's document begins and ends, and what is known of it."""

from udpipe_swap.corpus.fields import LANG, SOURCE_FILE, UNSUPPORTED_LANG, as_comments, beside
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import NO_SPACE
from udpipe_swap.pipeline.steps import Analysis


def frame(language: str, batch: list[Analysis]) -> None:
    """A selection, which knows its language, becomes sentences only if there is more to say."""
    for analysis in batch:
        for sentence in analysis.sentences if analysis.selection is None else ():
            sentence.lang = language
        if analysis.selection or analysis.sentences:
            _add_fields(analysis)
            _frame(analysis, language)


def _add_fields(analysis: Analysis) -> None:
    piece = analysis.piece
    record, source = piece.record, {SOURCE_FILE: piece.file} if piece.file else {}
    if record:
        metadata = beside(source, record.fields) | source if source else record.fields
        own = as_comments(record.own_fields, are_own=True)
        for sentence in (sentences := analysis.sentences):
            sentence.metadata = metadata
            sentence.comments += own
        # A document without an id has its file's name for one.
        if piece.newdoc:
            sentences[0].comments[:0] = as_comments(metadata if record.id else record.fields)
    elif source:
        for sentence in analysis.sentences:
            sentence.metadata = source | dict(sentence.metadata or {})


def _frame(analysis: Analysis, language: str) -> None:
    piece = analysis.piece
    if piece.newdoc and not (first := analysis.sentences[0]).starts("newdoc"):
        first.comments.insert(0, piece.newdoc)
    found = {LANG: language, UNSUPPORTED_LANG: piece.verdict.unsupported}
    for sentence in analysis.sentences if piece.verdict.language else ():
        for key, code in found.items():
            if code and (piece.input_format != "conllu" or sentence.comment(key) is None):
                sentence.comments.append(f"# {key} = {code}")
    if piece.is_followed:
        _end_document(analysis.sentences[-1])


def _end_document(last: Sentence) -> None:
    """The validator forbids SpaceAfter=No before a new document, so say the same in other words."""
    if last.multiwords and last.multiwords[-1].last == len(last):
        last.multiwords[-1].misc = last.multiwords[-1].misc.replace(NO_SPACE, "SpacesAfter=")
    last.misc[-1] = last.misc[-1].replace(NO_SPACE, "SpacesAfter=")
