"""Putting analysed pieces in a row: numbering their sentences, and warning once of each thing."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass

from udpipe_swap.corpus.characters import as_id
from udpipe_swap.corpus.conllu_writer import conllu_bytes
from udpipe_swap.corpus.formats.registry import WRITERS
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import InputError
from udpipe_swap.pipeline.analyser import Analyser
from udpipe_swap.pipeline.pieces import Piece
from udpipe_swap.pipeline.steps import Analysis

log = logging.getLogger(__name__)


@dataclass
class Result:
    """A piece's sentences; or its output, divided at each place that takes a sentence's number."""

    piece: Piece
    sentences: list[Sentence]
    output: list[bytes]
    # A worker cannot know how many sentences came before, so it leaves this for the number.
    mark: str


def process(
    analyser: Analyser, pieces: list[Piece], output_format: str | None = None
) -> list[Result]:
    try:
        analysed = analyser(pieces)
    except InputError as error:
        if len(pieces) > 1:
            return [process(analyser, [piece], output_format)[0] for piece in pieces]
        pieces[0].error, analysed = error, [Analysis(pieces[0], [])]
    # No input can hold a mark that is drawn after it was read.
    mark = os.urandom(8).hex()
    return [_result(analysis, mark, output_format) for analysis in analysed]


def _result(analysis: Analysis, mark: str, output_format: str | None) -> Result:
    piece = analysis.piece
    is_conllu = piece.input_format == "conllu"
    # "auto-" keeps a new id apart from the file's own.
    own = f"{as_id(piece.record.id)}-" if piece.record and piece.record.id else "auto-" * is_conllu
    comment = f"# sent_id = {piece.id_prefix}{own}{mark}"
    given, piece.content = piece.record and piece.record.sent_id, []
    if output_format == "conllu" and analysis.selection is not None and not given:
        return Result(
            piece, [], analysis.selection.conllu_bytes(comment).split(mark.encode()), mark
        )
    sentences = analysis.sentences
    for sentence in [s for s in sentences if s.sent_id is None] if is_conllu else sentences:
        comments = sentence.comments
        place = len(comments) - 1
        while place and not comments[place].startswith(("# text =", "# text=")):
            place -= 1
        comments.insert(place, f"# sent_id = {given}" if given else comment)
        given = None
    if output_format not in WRITERS:
        return Result(piece, sentences, [], mark)
    if output_format == "conllu":
        output = conllu_bytes(sentences)
    else:
        output = "".join(map(WRITERS[str(output_format)], sentences)).encode()
    return Result(piece, [], output.split(mark.encode()), mark)


class Sequence:
    """The results that go to one output, in order. `warn` gets each as "SOURCE:LINE: cause"."""

    def __init__(
        self, output_format: str | None = None, warn: Callable[[str], object] = log.warning
    ) -> None:
        self.count, self.id_prefix, self.warn = 0, "", warn
        self.warned: set[tuple[str, str]] = set()
        # JSON gives the id twice: by name, and among the comments.
        self.marks_a_sentence = 2 if output_format == "json" else 1

    def _take(self, piece: Piece) -> None:
        if piece.error:
            raise piece.error
        if piece.id_prefix != self.id_prefix:
            self.count, self.id_prefix = 0, piece.id_prefix
        for message, line in piece.warnings.items():
            if (piece.source, message) not in self.warned:
                self.warned.add((piece.source, message))
                self.warn(f"{piece.source}:{line}: {message}")

    def sentences(self, result: Result) -> list[Sentence]:
        self._take(result.piece)
        for sentence in result.sentences:
            for place, comment in enumerate(sentence.comments):
                if comment.endswith(result.mark):
                    self.count += 1
                    sentence.comments[place] = comment.replace(result.mark, str(self.count))
        return result.sentences

    def output(self, result: Result) -> bytes:
        self._take(result.piece)
        parts = [result.output[0]]
        for mark, rest in enumerate(result.output[1:]):
            self.count += mark % self.marks_a_sentence == 0
            parts += (b"%d" % self.count, rest)
        return b"".join(parts)
