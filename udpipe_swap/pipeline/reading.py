"""An input's text as pieces to analyse."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import IO, cast

from udpipe_swap.corpus.characters import as_form, find_surrogate
from udpipe_swap.corpus.decoding import LINE_END, decode
from udpipe_swap.corpus.fields import LANG
from udpipe_swap.corpus.formats.detection import binary_format, check_reading, choose_format
from udpipe_swap.corpus.formats.records import Record
from udpipe_swap.corpus.formats.registry import BINARY_READERS, RAW_FORMATS, READERS, RECORD_READERS
from udpipe_swap.corpus.seen import SeenIds
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import InputError, UsageError
from udpipe_swap.pipeline.analyser import Analyser
from udpipe_swap.pipeline.language_packs import Chooser
from udpipe_swap.pipeline.languages_of_input import as_documents, sampled, with_languages
from udpipe_swap.pipeline.pieces import Piece, Verdict, grouped
from udpipe_swap.tokenization.passages import PASSAGE_CHARACTERS, cut_passages
from udpipe_swap.tokenization.segmentation import Passage

_REPEATED_ID = "a sentence has the id of an earlier one, so such ids end in ~2, ~3 and so on"


def _whole_characters(blocks: Iterable[str], source: str) -> Iterator[str]:
    for block in blocks:
        if find_surrogate(block) is not None:
            raise InputError(f"{source}: a lone surrogate is no character: decode the text again")
        yield block


@dataclass
class Input:
    """`is_followed` says that another document will come after this one in the same output.

    `ids` are the sentence ids that a run's other inputs have given. Inputs that share a `chooser`
    are weighed together when their languages are told.
    """

    source: str
    analyser: Analyser
    newdoc: str = "# newdoc"
    is_followed: bool = False
    ids: SeenIds | None = None
    chooser: Chooser | None = None
    # Whether it has given any sentence an id.
    has_ids: bool = False
    warnings: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.chooser = self.chooser or self.analyser.chooser()
        # Not a method, whose cycle would keep each file's reader until the collector came.
        warnings = self.warnings

        def warn(line: int, message: str) -> None:
            warnings.setdefault(message, line)

        self.reading = self.analyser.options.reading(warn)

    def unique_id(self, given: str, line: int) -> str:
        self.ids, self.has_ids = self.ids or SeenIds(), True
        if (unique := self.ids.unique(given)) != given:
            self.reading.warn(line, _REPEATED_ID)
        return unique

    def raw(self, blocks: Iterator[str], input_format: str) -> Iterator[Piece]:
        verdict, newdoc = Verdict(), self.newdoc
        if self.chooser:
            sample, blocks = sampled(blocks)
            (verdict,) = self.chooser([sample])
        segmenter = self.analyser.of(verdict.language).segmenter(input_format)
        for passage in cut_passages(blocks, self.source, segmenter):
            is_followed = self.is_followed and passage.is_last
            piece = Piece(passage, input_format, self.source, newdoc, is_followed)
            piece.verdict, piece.opens_text, newdoc = verdict, bool(newdoc), ""
            yield piece

    def tokenized(self, sentences: Iterable[Sentence], input_format: str) -> Iterator[Piece]:
        newdoc = "" if input_format == "conllu" else self.newdoc
        documents = as_documents(sentences) if self.chooser else map(Record, grouped(sentences))
        for record, verdict in with_languages(documents, self.chooser, LANG, self.reading.warn):
            group = cast(list[Sentence], record.content)
            for sentence in group if self.ids else ():
                if (given := sentence.sent_id) and (
                    own := self.unique_id(given, sentence.line)
                ) != given:
                    sentence.set_comment("sent_id", own)
            yield Piece(
                group,
                input_format,
                self.source,
                newdoc,
                verdict=verdict,
                opens_text=record.starts_document,
            )
            newdoc = ""

    def records(self, records: Iterable[Record]) -> Iterator[Piece]:
        column = self.reading.lang_column
        for record, verdict in with_languages(records, self.chooser, column, self.reading.warn):
            newdoc = self.newdoc * record.starts_document
            record.sent_id = record.sent_id and self.unique_id(record.sent_id, record.line)
            if record.starts_document and record.id:
                newdoc = f"# newdoc id = {as_form(record.id, False).replace(' ', '_')}"
            for content, input_format in self.contents(record, verdict.language):
                yield Piece(
                    content,
                    input_format,
                    self.source,
                    newdoc,
                    True,
                    "",
                    record,
                    verdict=verdict,
                    opens_text=record.starts_document,
                )
                record, newdoc = replace(record, starts_document=False), ""

    def contents(
        self, record: Record, language: str
    ) -> Iterator[tuple[Passage | list[Sentence], str]]:
        """Marked-up text is never cut, since its tags must be put back around it."""
        text = record.content
        if not isinstance(text, str) or not text.strip():
            yield [] if isinstance(text, str) else text, "vertical"
        elif record.markup is None and len(text) > PASSAGE_CHARACTERS:
            segmenter = self.analyser.of(language).segmenter("text")
            for passage in cut_passages([text], self.source, segmenter):
                yield replace(passage, line=record.line), "text"
        else:
            if record.markup is not None:
                # In XML a line break is only white space.
                text = LINE_END.sub(lambda end: " " * len(end[0]), text)
            passage = Passage(
                text, self.source, record.offset, record.line, record.starts_paragraph, True
            )
            yield passage, "lines" if record.is_sentence else "text"

    def _warned(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        for piece in pieces:
            piece.warnings |= self.warnings
            self.warnings.clear()
            yield piece
        if self.warnings:
            yield Piece([], "text", self.source, warnings=self.warnings)

    def from_text(self, blocks: Iterable[str], input_format: str | None) -> Iterator[Piece]:
        """With no `input_format`, it is told from the input's name and start."""
        source, reading = self.source, self.reading
        input_format, blocks = choose_format(blocks, source, input_format, reading)
        checked = _whole_characters(blocks, source)
        if self.analyser.options.ranges and input_format in (*READERS, "vrt"):
            raise UsageError(f"--ranges needs raw text, and {source} is {input_format}")
        if input_format in RAW_FORMATS:
            pieces = self.raw(blocks, input_format)
        elif input_format in READERS:
            sentences = READERS[input_format](checked, source, reading.verbatim)
            pieces = self.tokenized(sentences, input_format)
        else:
            pieces = self.records(RECORD_READERS[input_format](checked, source, reading))
        yield from self._warned(pieces)

    def from_bytes(
        self, stream: IO[bytes], input_format: str | None, encoding: str | None
    ) -> Iterator[Piece]:
        start = stream.peek(4) if hasattr(stream, "peek") else b""
        table_format = binary_format(start, self.source, input_format, self.reading)
        if table_format is None:
            yield from self.from_text(decode(stream, self.source, encoding), input_format)
            return
        check_reading(table_format, self.reading)
        # These formats are read from their end, so what a pipe brings is held whole.
        file = stream if stream.seekable() else io.BytesIO(stream.read())
        records = BINARY_READERS[table_format](file, self.source, self.reading)
        yield from self._warned(self.records(records))


def read_pieces(
    blocks: Iterable[str],
    source: str,
    input_format: str | None,
    analyser: Analyser,
    newdoc: str = "# newdoc",
    is_followed: bool = False,
) -> Iterator[Piece]:
    return Input(source, analyser, newdoc, is_followed).from_text(blocks, input_format)
