"""What a search writes. Workers make the parts of a report, and one process joins them."""

import csv
import logging
import pickle
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from tempfile import TemporaryFile
from types import SimpleNamespace
from typing import Any, Generic, TypeVar

from udpipe_swap.corpus.fields import SOURCE_FILE, Fields, beside
from udpipe_swap.corpus.formats.conllu import PLUS_HEADER
from udpipe_swap.corpus.formats.conllu_stretches import DOC_ID
from udpipe_swap.corpus.sentence import BLANK, Sentence, Word
from udpipe_swap.corpus.tables import as_text_cell
from udpipe_swap.syntax.loops import needs_care
from udpipe_swap.syntax.search.concordance import concordance_columns, concordance_rows
from udpipe_swap.syntax.search.counting import SCORES, Counts, frequency_rows
from udpipe_swap.syntax.search.request import Found, Match, Request

log = logging.getLogger(__name__)

Part = TypeVar("Part")
# A table's rows without their line ends, each with its sentence's fields.
Rows = list[tuple[str, Fields]]

DELIMITERS = {"tsv": "\t", "csv": ","}
DRAWN_MATCHES = 1000
_ROWS_A_PART = 10_000
_OTHER_FIELDS = "other_fields"
_PLAIN_HEADER = f"# global.columns = {' '.join(Word.COLUMNS).upper()}"


@dataclass
class Report(ABC, Generic[Part]):
    request: Request

    @abstractmethod
    def parts(self, found: Found) -> Iterator[Part]: ...

    @abstractmethod
    def text(self, parts: Iterator[Part]) -> Iterator[str]: ...


def _lines(rows: Iterable[Sequence[str]], delimiter: str) -> list[str]:
    """Without their ends. No cell is a formula."""
    lines: list[str] = []
    file = SimpleNamespace(write=lambda line: lines.append(line[:-2]))
    writer = csv.writer(file, delimiter=delimiter)
    for row in rows:
        # Most rows need no care, and the library would take as long as the search.
        if needs_care(row, delimiter):
            writer.writerow(map(as_text_cell, row))
        else:
            lines.append(delimiter.join(row))
    return lines


def _fields(sentence: Sentence) -> Fields:
    """Only a paragraph's first sentence has its id, so that would mislead."""
    fields = sentence.fields
    fields.pop("newpar id", None)
    return fields


@dataclass
class Concordance(Report[Rows]):
    """Any row may bring a new field. A file waits for them all; a stream cannot."""

    delimiter: str
    is_stream: bool

    def parts(self, found: Found) -> Iterator[Rows]:
        matches = concordance_rows(found)
        while some := list(islice(matches, _ROWS_A_PART)):
            sentences = {id(sentence): sentence for sentence, _ in some}
            fields = {key: _fields(sentence) for key, sentence in sentences.items()}
            lines = _lines((row for _, row in some), self.delimiter)
            yield list(zip(lines, [fields[id(sentence)] for sentence, _ in some], strict=True))

    def text(self, parts: Iterator[Rows]) -> Iterator[str]:
        names: dict[str, Any] = {}
        with TemporaryFile() as waiting:
            count = 0
            for part in islice(parts, 1 if self.is_stream else None):
                for _, fields in part:
                    names |= fields
                pickle.dump(part, waiting)
                count += 1
            waiting.seek(0)
            first = [name for name in (SOURCE_FILE, DOC_ID) if name in names]
            order = list(dict.fromkeys([*first, *names]))
            own = concordance_columns(self.request.names)
            header = [*own, *beside([*own, _OTHER_FIELDS], dict.fromkeys(order, ""))]
            yield _lines([header + [_OTHER_FIELDS] * self.is_stream], self.delimiter)[0] + "\n"
            for part in chain((pickle.load(waiting) for _ in range(count)), parts):
                yield "".join(self._completed(part, order))

    def _completed(self, rows: Rows, names: list[str]) -> Iterator[str]:
        known, ending = None, ""
        for line, fields in rows:
            if fields != known:
                cells = [fields.get(name, "") for name in names]
                if self.is_stream:
                    cells.append("|".join(f"{n}={v}" for n, v in fields.items() if n not in names))
                known, ending = fields, _lines([["", *cells]], self.delimiter)[0] * bool(cells)
            yield f"{line}{ending}\n"


@dataclass
class Frequencies(Report[Counts]):
    delimiter: str
    keys: Sequence[str]

    def __post_init__(self) -> None:
        for key in self.keys:
            self.request.field(key)

    def parts(self, found: Found) -> Iterator[Counts]:
        columns = (found.values(self.request.field(key)) for key in self.keys)
        yield Counter(zip(*([value or BLANK for value in own] for own in columns), strict=True))

    def text(self, parts: Iterator[Counts]) -> Iterator[str]:
        counts = Counts()
        for part in parts:
            counts.update(part)
        header = (*self.keys, "count", *SCORES * (len(self.keys) == 2))
        rows = chain([header], frequency_rows(counts))
        while lines := _lines(islice(rows, _ROWS_A_PART), self.delimiter):
            yield "\n".join(lines) + "\n"


class Sentences(Report[list[tuple[str, str]]]):
    """Each once. CoNLL-U Plus needs its header, though the sentence that had it did not match."""

    def parts(self, found: Found) -> Iterator[list[tuple[str, str]]]:
        sentences = (found.forest.sentences[number] for number in dict.fromkeys(found.numbers()))
        yield [(_header_for(sentence), sentence.to_conllu()) for sentence in sentences]

    def text(self, parts: Iterator[list[tuple[str, str]]]) -> Iterator[str]:
        in_force = _PLAIN_HEADER
        for part in parts:
            texts = []
            for header, text in part:
                if header != in_force and not PLUS_HEADER.match(text):
                    texts.append(header + "\n")
                texts.append(text)
                in_force = header
            yield "".join(texts)


def _header_for(sentence: Sentence) -> str:
    return " ".join([_PLAIN_HEADER, *(sentence[0].fields if sentence.is_plus else ())])


class Page(Report[list[Match]]):
    def parts(self, found: Found) -> Iterator[list[Match]]:
        yield list(islice(found.matches(), DRAWN_MATCHES + 1))

    def text(self, parts: Iterator[list[Match]]) -> Iterator[str]:
        from udpipe_swap.drawing.diagram import Diagram
        from udpipe_swap.drawing.page import html_page

        matches = list(islice(chain.from_iterable(parts), DRAWN_MATCHES + 1))
        heading = f"Matches of {self.request.text}: {len(matches):,}."
        if len(matches) > DRAWN_MATCHES:
            heading = f"The first {DRAWN_MATCHES:,} matches of {self.request.text}."
            log.warning("a page has the first %d matches: a table has them all", DRAWN_MATCHES)
        diagrams = (Diagram(match.sentence, lit=match.ids) for match in matches[:DRAWN_MATCHES])
        return html_page(diagrams, heading)
