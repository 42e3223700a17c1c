"""A table with a row a word, and writing it as CSV or TSV."""

import csv
import io
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import IO, Any, BinaryIO

from udpipe_swap.corpus.fields import beside
from udpipe_swap.corpus.formats.records import Record
from udpipe_swap.corpus.sentence import BLANK, NO_HEAD, Sentence
from udpipe_swap.corpus.tables import as_text_cell

COLUMNS = (
    *("doc_id", "paragraph_id", "sentence_id", "token_id", "token", "lemma", "upos", "xpos"),
    *("feats", "head_token_id", "dep_rel", "misc", "start", "end"),
)
INTEGER_COLUMNS = ("paragraph_id", "token_id", "head_token_id", "start", "end")
# There is a column for DEPS only where some word has any.
_STANDARD = frozenset((*COLUMNS, "deps"))
# So many are held at once. They are also a row group of Parquet.
_HELD_ROWS = 20_000

# Some rows, by column. None stands for no value.
Columns = dict[str, list[Any]]


class WordTable:
    """`COLUMNS`, and then the input's other fields. It counts documents and their paragraphs."""

    def __init__(self) -> None:
        self.documents = self.paragraphs = self.sentences = self.size = 0
        self.doc_id = ""
        self.held: Columns = {name: [] for name in COLUMNS}

    def start_document(self, name: str | None) -> None:
        self.documents += 1
        self.doc_id, self.paragraphs = name or f"doc{self.documents}", 0

    def add(self, sentence: Sentence) -> None:
        if not self.documents or (self.paragraphs and sentence.starts("newdoc")):
            self.start_document(sentence.comment("newdoc id"))
        self.paragraphs += not self.paragraphs or sentence.starts("newpar")
        self.sentences += 1
        size, spans = len(sentence), sentence.word_spans()
        ids = self.doc_id, self.paragraphs, sentence.sent_id or str(self.sentences)
        columns: tuple[Iterable[Any], ...] = (
            *([each] * size for each in ids),
            range(1, size + 1),
            *(sentence.forms, sentence.lemmas, sentence.upos, sentence.xpos, sentence.feats),
            *(sentence.heads, sentence.deprels, sentence.misc),
            [span and span[0] for span in spans],
            [span and span[1] for span in spans],
        )
        for held, cells in zip(self.held.values(), columns, strict=False):
            held.extend(cells)
        if sentence.deps.count(BLANK) < size:
            self._column("deps", self.size).extend(word.deps for word in sentence)
        fields = beside(_STANDARD, sentence.fields)
        if sentence.extra:
            taken = _STANDARD.union(fields)
            for row, word in enumerate(sentence, self.size):
                for name, value in beside(taken, word.fields).items():
                    self._column(name, row).append(value or None)
        for name, value in fields.items():
            self._column(name, self.size).extend([value or None] * size)
        self.size += size

    def _column(self, name: str, rows: int) -> list[Any]:
        """Filled up to so many rows."""
        column = self.held.setdefault(name, [])
        column += [None] * (rows - len(column))
        return column

    def take(self) -> Columns:
        """The rows since the last call, with every column that has been seen."""
        columns = {name: self._column(name, self.size) for name in self.held}
        for name in ("upos", "xpos", "feats", "dep_rel", "misc"):
            columns[name] = [None if cell == BLANK else cell for cell in columns[name]]
        words = zip(columns["lemma"], columns["token"], strict=True)
        columns["lemma"] = [None if lemma == BLANK != form else lemma for lemma, form in words]
        columns["head_token_id"] = [None if h == NO_HEAD else h for h in columns["head_token_id"]]
        self.held, self.size = {name: [] for name in columns}, 0
        return columns


class TableWriter:
    """Any row may bring a new column, so the rows wait in a temporary file for their header."""

    def __init__(self, file: BinaryIO, is_joined: bool = False) -> None:
        self.file, self.table, self.parts = file, WordTable(), 0

    @cached_property
    def waiting(self) -> IO[bytes]:
        return tempfile.TemporaryFile()

    def write(self, record: Record, sentences: list[Sentence]) -> None:
        if record.starts_document:
            own = sentences[0].comment("newdoc id") if sentences else None
            self.table.start_document(record.id or own)
        for sentence in sentences:
            self.table.add(sentence)
        if self.table.size >= _HELD_ROWS:
            pickle.dump(self.table.take(), self.waiting)
            self.parts += 1

    def _parts(self, last: Columns) -> Iterator[Columns]:
        if self.parts:
            with self.waiting as waiting:
                waiting.seek(0)
                for _ in range(self.parts):
                    part = pickle.load(waiting)
                    yield {name: part.get(name) or [None] * len(part["token"]) for name in last}
        yield last

    def close(self) -> None:
        last = self.table.take()
        self.write_table(list(last), self._parts(last))

    def write_table(self, names: list[str], parts: Iterator[Columns]) -> None:
        raise NotImplementedError


def _as_text_cells(column: list[Any]) -> Iterable[Any]:
    safe = {cell: as_text_cell(cell) for cell in set(column) if isinstance(cell, str)}
    return map(safe.get, column) if safe else column


class CsvWriter(TableWriter):
    delimiter = ","

    def _write(self, columns: Iterable[list[Any]]) -> None:
        text = io.StringIO()
        rows = zip(*map(_as_text_cells, columns), strict=True)
        csv.writer(text, delimiter=self.delimiter).writerows(rows)
        self.file.write(text.getvalue().encode())

    def write_table(self, names: list[str], parts: Iterator[Columns]) -> None:
        self._write([name] for name in names)
        for part in parts:
            self._write(part.values())


class TsvWriter(CsvWriter):
    delimiter = "\t"
