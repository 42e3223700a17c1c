"""The stretches that tables and marked-up files are read as, and written from."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from udpipe_swap.corpus.characters import visible
from udpipe_swap.corpus.formats.markup import Tag
from udpipe_swap.corpus.sentence import Sentence

# The comments that mean something to CoNLL-U's readers, or to this package.
_RESERVED = re.compile(r"(?:sent_id|newdoc|newpar|parallel_id|global\.).*|text|confidence|lang")


@dataclass(frozen=True)
class Reading:
    """The options that readers take. `warn` is given a line and a message."""

    verbatim: bool = False
    text_column: str | None = None
    id_column: str | None = None
    # Names between commas.
    text_elements: str | None = None
    warn: Callable[[int, str], None] = lambda line, message: None


@dataclass
class Record:
    """A row, a paragraph or any other stretch of one document: raw text, or given sentences."""

    content: str | list[Sentence]
    line: int = 1
    starts_document: bool = True
    # The document's own, as are the fields.
    id: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    # Each tag after its place: the characters, or the given words, that come before it.
    markup: list[tuple[int, Tag]] | None = None
    starts_paragraph: bool = True
    # Whether the input has marked the raw text as one sentence.
    is_sentence: bool = False
    # The characters of the document's text that earlier records hold.
    offset: int = 0
    # Each given word's further columns, with the tab before them.
    columns: list[str] | None = None

    def comments(self) -> list[str]:
        """The fields as CoNLL-U's comments."""
        lines = []
        for name, value in self.fields.items():
            key = visible(name).replace("=", "_")
            if text := visible(value):
                lines.append(f"# {'meta::' * bool(_RESERVED.fullmatch(key))}{key} = {text}")
        return [unicodedata.normalize("NFC", line) for line in lines]


class RecordWriter(Protocol):
    """An output with a beginning and an end, which one process writes in order."""

    def write(self, record: Record, sentences: list[Sentence]) -> None: ...

    def close(self) -> None: ...
