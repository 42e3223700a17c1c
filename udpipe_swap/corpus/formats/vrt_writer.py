"""Writing VRT: the input's own tags and columns, and ours."""

import re
from collections import deque
from collections.abc import Iterator
from typing import BinaryIO

from udpipe_swap.corpus.fields import language_fields, own_fields
from udpipe_swap.corpus.formats.enclosing import Item, Span, enclosed, sources
from udpipe_swap.corpus.formats.markup import (
    EMPTY,
    END,
    SENTENCES,
    START,
    TEXT,
    Tag,
    escape,
    local_name,
    start_tag,
    with_fields,
)
from udpipe_swap.corpus.formats.records import Record
from udpipe_swap.corpus.formats.vrt import COLUMNS_COMMENT, UNNAMED_COLUMN
from udpipe_swap.corpus.formats.xml_annotation import ANNOTATION, token_spans
from udpipe_swap.corpus.formats.xml_writer import MarkupWriter
from udpipe_swap.corpus.sentence import BLANK, Sentence, Word
from udpipe_swap.corpus.spacing import NO_SPACE

# Corpus Workbench would keep these as they are.
_WHITE_SPACE_BY_NUMBER = re.compile(r"(?:&#(?:9|10|13);)+")


def _opens_sentence(tag: Tag) -> bool:
    name = re.fullmatch(r"<([\w:.-]+)(?:\s.*)?(?<!/)>", tag.source)
    return name is not None and local_name(name[1]) in SENTENCES


def _lines(tags: list[Tag]) -> str:
    return "".join(f"\n{tag.source}" for tag in tags) + "\n"


class VrtWriter(MarkupWriter):
    """The first sentence's columns go before ours, and any that come later after them."""

    def __init__(self, file: BinaryIO, is_joined: bool = False) -> None:
        super().__init__(file, is_joined)
        self.leading: list[str] | None = None
        self.trailing: list[str] = []

    def put(self, text: str) -> None:
        super().put(_WHITE_SPACE_BY_NUMBER.sub(" ", text))

    def name_columns(self, record: Record, sentences: list[Sentence]) -> None:
        rows = (row for sentence in sentences for row in (sentence.extra or {}).values())
        known = {*(self.leading or ()), *self.trailing}
        new = [name for name in dict.fromkeys(n for row in rows for n in row) if name not in known]
        if self.leading is not None:
            self.trailing += new
        elif sentences:
            self.leading = new
        was_named = any(tag.source.startswith(COLUMNS_COMMENT) for _, tag in record.markup or ())
        if was_named or not all(name.startswith(UNNAMED_COLUMN) for name in new):
            names = " ".join(["word", *(self.leading or ()), *ANNOTATION, *self.trailing])
            self.put(f"{COLUMNS_COMMENT} {names.replace('--', '_')} -->\n")

    def word_line(self, word: Word) -> str:
        ours = [BLANK if (v := getattr(word, name)) is None else str(v) for name in ANNOTATION]
        if self.leading or self.trailing:
            fields = {name: " ".join(value.split()) for name, value in word.fields.items()}
            ours[:0] = (fields.get(name, "") for name in self.leading or ())
            ours += (fields.get(name, "") for name in self.trailing)
        return escape("\t".join([word.form, *ours]))

    def token_lines(self, sentence: Sentence, glues: bool = True) -> Iterator[str]:
        """<g/> is the glue between tokens that had no space between them."""
        for token in sentence.tokens:
            lines = "\n".join(map(self.word_line, token.words))
            if len(token.words) > 1:
                lines = f"{start_tag('mwt', {'form': token.form})}\n{lines}\n</mwt>"
            is_glued = NO_SPACE in (token.misc or "") and token.words[-1].id < len(sentence)
            yield lines + "\n<g/>" * (glues and is_glued)

    def write(self, record: Record, sentences: list[Sentence]) -> None:
        self.name_columns(record, sentences)
        if record.markup is None:
            self.write_plain(record, sentences)
            return
        self.end_document()
        is_xml = isinstance(record.content, str)
        items, extents = (self.from_xml if is_xml else self.from_vrt)(record, sentences)
        languages = [language_fields(sentence.comments) for sentence in sentences]
        spans = [
            Span(start, end, start_tag("s", {"id": sentence.sent_id or ""} | own), "</s>")
            for sentence, own, (start, end) in zip(sentences, languages, extents, strict=True)
        ]
        if record.is_sentence and any(languages):
            items = [
                (place, tag.with_attributes(languages[0]) if _opens_sentence(tag) else tag)
                for place, tag in items
            ]
        lines = sources(enclosed(items, [] if record.is_sentence else spans, _lines))
        self.put("".join(line + "\n" for line in lines))

    def from_xml(
        self, record: Record, sentences: list[Sentence]
    ) -> tuple[list[Item], list[tuple[int, int]]]:
        """A tag inside a word moves to its edge. Unread text has no place in VRT."""
        tags = deque(
            (place, tag)
            for place, tag in record.markup or ()
            if tag.kind in (START, END, EMPTY) and not tag.is_token
        )
        items, extents = list[Item](), []
        for sentence in sentences:
            spans = token_spans(record, sentence)
            extents.append((spans[0][0], spans[-1][1]))
            for (start, end), lines in zip(spans, self.token_lines(sentence), strict=True):
                while tags and (
                    tags[0][0] <= start or (tags[0][0] < end and tags[0][1].kind != END)
                ):
                    place, tag = tags.popleft()
                    items.append((min(place, start), tag))
                items.append((start, Tag(TEXT, lines)))
                while tags and tags[0][0] < end:
                    items.append((end, tags.popleft()[1]))
        return [*items, *tags], extents

    def from_vrt(
        self, record: Record, sentences: list[Sentence]
    ) -> tuple[list[Item], list[tuple[int, int]]]:
        items = [i for i in record.markup or () if not i[1].source.startswith(COLUMNS_COMMENT)]
        extents = []
        for sentence in sentences:
            lines = [Tag(TEXT, each) for each in self.token_lines(sentence, glues=False)]
            items += enumerate(lines)
            extents.append((0, len(lines)))
        return sorted(items, key=lambda item: item[0]), extents

    def plain(self, sentence: Sentence) -> str:
        fields = own_fields(sentence.comments)
        start = start_tag("s", with_fields({"id": sentence.sent_id or ""}, fields))
        return "\n".join([start, *self.token_lines(sentence), "</s>\n"])

    def close(self) -> None:
        self.end_document()
