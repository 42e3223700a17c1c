"""A table with a row a word, and its files: CSV, TSV and Parquet."""

import csv
import io
import logging
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, BinaryIO

from udpipe_swap.corpus.formats.records import Record
from udpipe_swap.corpus.sentence import BLANK, NO_HEAD, Sentence
from udpipe_swap.corpus.tables import as_text_cell
from udpipe_swap.errors import require_extra

log = logging.getLogger(__name__)

COLUMNS = (
    *("doc_id", "paragraph_id", "sentence_id", "token_id", "token", "lemma", "upos", "xpos"),
    *("feats", "head_token_id", "dep_rel", "misc", "start", "end"),
)
INTEGER_COLUMNS = ("paragraph_id", "token_id", "head_token_id", "start", "end")
# The header waits for this many rows to show their fields. It is also a row group of Parquet.
_HELD_ROWS = 20_000

Row = dict[str, Any]


def _fields(fields: Mapping[str, str]) -> Row:
    return {"meta_" * (name in COLUMNS) + name: value or None for name, value in fields.items()}


class _Rows:
    """Counts documents and their paragraphs, as the sentences pass."""

    def __init__(self) -> None:
        self.documents = self.paragraphs = self.sentences = 0
        self.doc_id = ""

    def start_document(self, name: str | None) -> None:
        self.documents += 1
        self.doc_id, self.paragraphs = name or f"doc{self.documents}", 0

    def __call__(self, sentence: Sentence, offset: int = 0) -> Iterator[Row]:
        if not self.documents or (self.paragraphs and sentence.starts("newdoc")):
            self.start_document(sentence.comment("newdoc id"))
        self.paragraphs += not self.paragraphs or sentence.starts("newpar")
        self.sentences += 1
        ids = self.doc_id, self.paragraphs, sentence.sent_id or str(self.sentences)
        fields = _fields(sentence.metadata or {})
        for index, span in enumerate(sentence.word_spans()):
            form, lemma, head = sentence.forms[index], sentence.lemmas[index], sentence.heads[index]
            cells = (
                *ids,
                index + 1,
                form,
                None if lemma == BLANK != form else lemma,
                _value(sentence.upos[index]),
                _value(sentence.xpos[index]),
                _value(sentence.feats[index]),
                None if head == NO_HEAD else head,
                _value(sentence.deprels[index]),
                _value(sentence.misc[index]),
                span and span[0] + offset,
                span and span[1] + offset,
            )
            row = dict(zip(COLUMNS, cells, strict=True))
            if sentence.extra:
                row |= _fields(sentence.extra.get(str(index + 1), {}))
            yield row | fields


def _value(cell: str) -> str | None:
    return None if cell == BLANK else cell


def word_rows(sentences: Iterable[Sentence]) -> Iterator[Row]:
    """`COLUMNS`, and then the input's other fields. None stands for no value."""
    rows = _Rows()
    for sentence in sentences:
        yield from rows(sentence)


class _TableWriter:
    def __init__(self, file: BinaryIO, is_joined: bool = False) -> None:
        self.file, self.rows = file, _Rows()
        self.held: list[Row] = []
        self.columns: list[str] = []
        self.seen = dict.fromkeys(COLUMNS)

    def write(self, record: Record, sentences: list[Sentence]) -> None:
        if record.starts_document:
            own = sentences[0].comment("newdoc id") if sentences else None
            is_given = not isinstance(record.content, str)
            self.rows.start_document((is_given and own) or record.id or own)
        for sentence in sentences:
            self.held += self.rows(sentence, record.offset)
        if len(self.held) >= _HELD_ROWS:
            self.flush()

    def flush(self) -> None:
        names = dict.fromkeys(name for row in self.held if len(row) > len(COLUMNS) for name in row)
        for name in names:
            if self.columns and name not in self.seen:
                log.warning("the field %s is left out: the first rows made no column for it", name)
        self.seen |= names
        if not self.columns:
            self.columns = list(self.seen)
            self.write_header()
        self.write_rows()
        self.held = []

    def close(self) -> None:
        self.flush()

    def write_header(self) -> None:
        raise NotImplementedError

    def write_rows(self) -> None:
        raise NotImplementedError


class CsvWriter(_TableWriter):
    delimiter = ","

    def _write(self, rows: Iterable[Iterable[object]]) -> None:
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter).writerows(
            [as_text_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )
        self.file.write(text.getvalue().encode())

    def write_header(self) -> None:
        self._write([self.columns])

    def write_rows(self) -> None:
        self._write(map(row.get, self.columns) for row in self.held)


class TsvWriter(CsvWriter):
    delimiter = "\t"


class ParquetWriter(_TableWriter):
    def __init__(self, file: BinaryIO, is_joined: bool = False) -> None:
        require_extra("tables", "pyarrow")
        super().__init__(file)

    def write_header(self) -> None:
        import pyarrow.parquet

        types = [(name, "int64" if name in INTEGER_COLUMNS else "string") for name in self.columns]
        self.parquet = pyarrow.parquet.ParquetWriter(self.file, pyarrow.schema(types))

    def write_rows(self) -> None:
        import pyarrow

        self.parquet.write_table(pyarrow.Table.from_pylist(self.held, self.parquet.schema))

    def close(self) -> None:
        self.flush()
        self.parquet.close()
