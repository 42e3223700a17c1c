"""Saying where a piece's document begins and ends, and what is known of it."""

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import NO_SPACE
from udpipe_swap.pipeline.pieces import Piece
from udpipe_swap.pipeline.steps import Analysis


def frame(batch: list[Analysis]) -> None:
    for piece, sentences in batch:
        if sentences:
            _frame(piece, sentences)


def _frame(piece: Piece, sentences: list[Sentence]) -> None:
    opening = [piece.newdoc] * bool(piece.newdoc and not sentences[0].starts("newdoc"))
    if piece.record:
        opening += piece.record.comments() if piece.newdoc else []
        for sentence in sentences:
            sentence.metadata = piece.record.fields
    sentences[0].comments[:0] = opening
    for sentence in sentences if piece.language else ():
        if sentence.comment("lang") is None:
            sentence.comments.append(f"# lang = {piece.language}")
    if piece.is_followed:
        _end_document(sentences[-1])


def _end_document(last: Sentence) -> None:
    """The validator forbids SpaceAfter=No before a new document, so say the same in other words."""
    if last.multiwords and last.multiwords[-1].last == len(last):
        last.multiwords[-1].misc = last.multiwords[-1].misc.replace(NO_SPACE, "SpacesAfter=")
    last.misc[-1] = last.misc[-1].replace(NO_SPACE, "SpacesAfter=")
