"""Pieces of input, and the batches in which they are analysed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from udpipe_swap.corpus.formats.records import Record
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import InputError
from udpipe_swap.tokenization.passages import density
from udpipe_swap.tokenization.segmentation import Passage

_BATCH_WORDS, _MOST_BATCH_WORDS, _CHARACTERS_A_WORD = 8000, 40_000, 6


class Verdict(NamedTuple):
    """The language to parse a text as. `unsupported` is the one that it is clearly in instead."""

    language: str = ""
    unsupported: str = ""


@dataclass
class Piece:
    """Raw text or given sentences, from one document. The rest says where it stands."""

    content: Passage | list[Sentence]
    input_format: str
    source: str
    # The comment that opens a document, on its first piece.
    newdoc: str = ""
    is_followed: bool = False
    # What goes before the number in each sent_id. Numbers start again where it changes.
    id_prefix: str = ""
    # The row or paragraph that it is, or is a part of.
    record: Record | None = None
    # Which of a run's inputs it is from.
    input: int = 0
    # That input's name, in a run over several.
    file: str = ""
    # In a run of many languages, that of its text, which it may be the first piece of.
    verdict: Verdict = field(default=Verdict())
    opens_text: bool = False
    # The first line to which each applies.
    warnings: dict[str, int] = field(default_factory=dict)
    # Why the input ends here. It travels in line, so that it is reported in its turn.
    error: InputError | None = None

    @property
    def size(self) -> int:
        """About how many words."""
        if isinstance(self.content, Passage):
            return len(text := self.content.text) * density(text) // _CHARACTERS_A_WORD
        return sum(map(len, self.content))

    @property
    def characters(self) -> int:
        """About how many."""
        if isinstance(self.content, Passage):
            return len(self.content.text)
        return self.size * _CHARACTERS_A_WORD


def of_input(pieces: Iterable[Piece], source: str, number: int) -> Iterator[Piece]:
    """At least one piece, so that even an empty or unreadable input has a result."""
    is_empty = True
    try:
        for piece in pieces:
            piece.input, is_empty = number, False
            yield piece
    except InputError as error:
        yield Piece([], "text", source, input=number, error=error)
    else:
        if is_empty:
            yield Piece([], "text", source, input=number)


def batched(pieces: Iterable[Piece], is_live: bool = False) -> Iterator[list[Piece]]:
    """Small pieces go together. With `is_live`, running text does not wait for what is to come."""
    batch: list[Piece] = []
    # Each language's pieces are analysed apart, and should be many.
    sizes, size = dict[str, int](), 0
    for piece in pieces:
        batch.append(piece)
        words, language = piece.size + 1, piece.verdict.language
        sizes[language], size = sizes.get(language, 0) + words, size + words
        is_open = is_live and isinstance(piece.content, Passage) and not piece.content.is_last
        if sizes[language] >= _BATCH_WORDS or size >= _MOST_BATCH_WORDS or is_open:
            yield batch
            batch, sizes, size = [], {}, 0
    if batch:
        yield batch


def grouped(sentences: Iterable[Sentence], size: int = _BATCH_WORDS) -> Iterator[list[Sentence]]:
    group: list[Sentence] = []
    words = 0
    for sentence in sentences:
        group.append(sentence)
        words += len(sentence)
        if words >= size:
            yield group
            group, words = [], 0
    if group:
        yield group
