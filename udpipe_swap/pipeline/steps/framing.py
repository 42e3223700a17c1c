"""Saying where a piece's document begins and ends, and what is known of it."""

from udpipe_swap.corpus.fields import LANG, SOURCE_FILE, UNSUPPORTED_LANG, as_comments, beside
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import NO_SPACE
from udpipe_swap.pipeline.pieces import Piece
from udpipe_swap.pipeline.steps import Analysis


def frame(language: str, batch: list[Analysis]) -> None:
    for analysis in batch:
        piece = analysis.piece
        is_told = piece.record or piece.file or piece.verdict.language
        if analysis.selection is not None and not (is_told or piece.newdoc or piece.is_followed):
            continue
        for sentence in (sentences := analysis.sentences):
            sentence.lang = language
        if sentences:
            _add_fields(piece, sentences)
            _frame(piece, sentences, language)


def _add_fields(piece: Piece, sentences: list[Sentence]) -> None:
    record, source = piece.record, {SOURCE_FILE: piece.file} if piece.file else {}
    if record:
        metadata = beside(source, record.fields) | source if source else record.fields
        own = as_comments(record.own_fields, are_own=True)
        for sentence in sentences:
            sentence.metadata = metadata
            sentence.comments += own
        # A document without an id has its file's name for one.
        if piece.newdoc:
            sentences[0].comments[:0] = as_comments(metadata if record.id else record.fields)
    elif source:
        for sentence in sentences:
            sentence.metadata = source | dict(sentence.metadata or {})


def _frame(piece: Piece, sentences: list[Sentence], language: str) -> None:
    if piece.newdoc and not sentences[0].starts("newdoc"):
        sentences[0].comments.insert(0, piece.newdoc)
    found = {LANG: language, UNSUPPORTED_LANG: piece.verdict.unsupported}
    for sentence in sentences if piece.verdict.language else ():
        for key, code in found.items():
            if code and (piece.input_format != "conllu" or sentence.comment(key) is None):
                sentence.comments.append(f"# {key} = {code}")
    if piece.is_followed:
        _end_document(sentences[-1])


def _end_document(last: Sentence) -> None:
    """The validator forbids SpaceAfter=No before a new document, so say the same in other words."""
    if last.multiwords and last.multiwords[-1].last == len(last):
        last.multiwords[-1].misc = last.multiwords[-1].misc.replace(NO_SPACE, "SpacesAfter=")
    last.misc[-1] = last.misc[-1].replace(NO_SPACE, "SpacesAfter=")
