"""The stretches that tables and marked-up files are read as, and written from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from udpipe_swap.corpus.fields import Fields
from udpipe_swap.corpus.formats.markup import Tag
from udpipe_swap.corpus.sentence import Sentence

# It is given a line and a message.
Warn = Callable[[int, str], None]


@dataclass(frozen=True)
class Reading:
    """The options that readers take."""

    verbatim: bool = False
    text_column: str | None = None
    id_column: str | None = None
    quoted: bool | None = None
    # Names between commas.
    text_elements: str | None = None
    readings: str | None = None
    lang_column: str | None = None
    warn: Warn = lambda line, message: None

    @property
    def columns(self) -> list[str]:
        """Those that a table must have."""
        return [name for name in (self.text_column, self.id_column, self.lang_column) if name]


class GivenWord(NamedTuple):
    """`tag` is where its start tag is in the record's markup, if it has one."""

    form: str
    attributes: Fields
    tag: int | None = None


class GivenToken(NamedTuple):
    """A stretch of raw text that must be one token. Its words have forms if they are several."""

    start: int
    end: int
    words: tuple[GivenWord, ...] = ()


@dataclass
class Record:
    """A row, a paragraph or any other stretch of one document: raw text, or given sentences."""

    content: str | list[Sentence]
    line: int = 1
    starts_document: bool = True
    # The document's own, as are the fields.
    id: str | None = None
    fields: Fields = field(default_factory=dict)
    # Those of the elements between the document and the text, such as an utterance's speaker.
    own_fields: Fields = field(default_factory=dict)
    # Each tag after its place: the characters, or the given tokens, that come before it.
    markup: list[tuple[int, Tag]] | None = None
    starts_paragraph: bool = True
    # Whether the input has marked it as one sentence, and with what id.
    is_sentence: bool = False
    sent_id: str | None = None
    tokens: list[GivenToken] = field(default_factory=list)
    # The characters of the document's text that earlier records hold.
    offset: int = 0
    # In TEI, what goes before an element's name: "tei:", or more often nothing.
    tei_prefix: str | None = None
    # Whether the whole file is TEI.
    is_tei_file: bool = False


class RecordWriter(Protocol):
    """An output with a beginning and an end, which one process writes in order."""

    def write(self, record: Record, sentences: list[Sentence]) -> None: ...

    def close(self) -> None: ...
