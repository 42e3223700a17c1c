"""Putting analysed pieces in a row: numbering their sentences, and warning once of each thing."""

import logging
import secrets
from dataclasses import dataclass

from udpipe_swap.corpus.formats import WRITERS
from udpipe_swap.corpus.limits import CUT_SENTENCE_TOKENS
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.pipeline.analyser import CUT_SENTENCE, STALE_DEPS, Analyser, Piece

log = logging.getLogger(__name__)

_WARNINGS = {
    CUT_SENTENCE: f"no sentence ends within {CUT_SENTENCE_TOKENS} tokens, so it is cut there; "
    "--input-format lines keeps your own sentences",
    STALE_DEPS: "heads changed, while DEPS is kept as it was; --keep leaves given heads alone",
}


@dataclass
class Result:
    """A piece's sentences; or its output, divided at each place that takes a sentence's number."""

    source: str
    warnings: dict[str, int]
    sentences: list[Sentence]
    output: list[bytes]


def process(analyser: Analyser, piece: Piece, output_format: str | None) -> Result:
    """A worker cannot know how many sentences came before, so it leaves a mark for the number."""
    sentences, warnings = analyser(piece)
    # No input can hold a mark that is drawn after it was read.
    mark = secrets.token_hex(8)
    is_conllu = piece.input_format == "conllu"
    # The prefix keeps a new id apart from the file's own.
    comment = f"# sent_id = {'auto-' * is_conllu}{mark if output_format else ''}"
    unnumbered = [s for s in sentences if s.sent_id is None] if is_conllu else sentences
    for sentence in unnumbered:
        comments = sentence.comments
        place = len(comments) - 1
        while place and not comments[place].startswith("# text"):
            place -= 1
        comments.insert(place, comment)
    if output_format is None:
        return Result(piece.source, warnings, sentences, [])
    output = "".join(map(WRITERS[output_format], sentences)).encode()
    return Result(piece.source, warnings, [], output.split(mark.encode()))


class Sequence:
    """The results that go to one output, in order."""

    def __init__(self, output_format: str | None = None, warns: bool = True) -> None:
        self.count, self.warns = 0, warns
        self.warned: set[tuple[str, str]] = set()
        # JSON gives the id twice: by name, and among the comments.
        self.marks_a_sentence = 2 if output_format == "json" else 1

    def _warn(self, result: Result) -> None:
        for kind, line in result.warnings.items():
            if self.warns and (result.source, kind) not in self.warned:
                self.warned.add((result.source, kind))
                log.warning("%s:%d: %s", result.source, line, _WARNINGS[kind])

    def sentences(self, result: Result) -> list[Sentence]:
        self._warn(result)
        for sentence in result.sentences:
            for place, comment in enumerate(sentence.comments):
                if comment in ("# sent_id = ", "# sent_id = auto-"):
                    self.count += 1
                    sentence.comments[place] += str(self.count)
        return result.sentences

    def output(self, result: Result) -> bytes:
        self._warn(result)
        parts = [result.output[0]]
        for mark, rest in enumerate(result.output[1:]):
            self.count += mark % self.marks_a_sentence == 0
            parts += (b"%d" % self.count, rest)
        return b"".join(parts)
