"""Reading XML and TEI: the text of each paragraph, and the markup around and inside it.

Expat streams, knows each event's line, and opens no other file.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from html.entities import html5
from xml.parsers import expat

from udpipe_swap.corpus.formats.markup import (
    DOCUMENTS,
    EMPTY,
    MOST_HELD_TAGS,
    OTHER,
    PARAGRAPHS,
    PROLOG,
    SENTENCES,
    Tag,
    escape,
    identified,
    local_name,
    tag_pair,
)
from udpipe_swap.corpus.formats.records import Reading, Record
from udpipe_swap.corpus.limits import MAX_RECORD_CHARACTERS
from udpipe_swap.errors import InputError, input_error

_INLINE = frozenset(
    {
        *("hi", "emph", "foreign", "name", "persname", "placename", "orgname", "rs", "ref", "q"),
        *("said", "quote", "seg", "w", "pc", "c", "num", "term", "choice", "add", "unclear", "pb"),
        *("a", "b", "i", "em", "strong", "span", "sub", "sup", "small", "mark", "lb", "cb", "br"),
    }
)
_BLOCKS = DOCUMENTS | PARAGRAPHS | SENTENCES | {"div"}
_SPACES = ("lb", "br", "cb", "pb", "space", "gap")
_NEVER_TEXT = ("teiheader", "script", "style")
# These would read as part of the sentence that they interrupt.
_ASIDES = ("note", "fw", "del", "rdg")


@dataclass
class _Element:
    name: str
    start: Tag
    end: Tag
    is_block: bool = True
    is_read: bool = False
    is_skipped: bool = False
    is_in_paragraph: bool = False
    is_in_sentence: bool = False
    has_text: bool = False
    children: int = 0


class _Reader:
    """A record is given up only when the next one's text begins, so it keeps its last spaces."""

    def __init__(self, source: str, reading: Reading) -> None:
        self.source, self.reading = source, reading
        names = (reading.text_elements or "").replace(",", " ").split()
        self.wanted = {local_name(name.strip("<>")) for name in names}
        self.stack = [_Element("", *tag_pair("", {}), is_read=not self.wanted)]
        self.done: list[Record] = []
        # What has come since the last record: its text, its tags, and where a block last broke it.
        self.parts: list[str] = []
        self.markup: list[tuple[int, Tag]] = []
        self.size = self.boundary = self.offset = 0
        self.current: Record | None = None
        self.coming = Record("")
        self.parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler, parser.EndElementHandler = self.start, self.end
        parser.CharacterDataHandler, parser.DefaultHandlerExpand = self.text, self.other
        parser.XmlDeclHandler = lambda *declared: None
        parser.StartCdataSectionHandler = parser.EndCdataSectionHandler = lambda: None

    def add(self, tag: Tag, is_block: bool = False) -> None:
        self.markup.append((self.size, tag))
        if tag.covers:
            self.parts.append(" ")
            self.size += 1
        self.boundary = len(self.markup) if is_block else self.boundary
        if len(self.markup) > MOST_HELD_TAGS and self.boundary == len(self.markup):
            self.cut(self.boundary)

    def cut(self, tags: int) -> None:
        """Give up what comes before the end of so many tags."""
        text, markup = "".join(self.parts), self.markup[:tags]
        place = markup[-1][0] + markup[-1][1].covers
        record = self.current or Record("", starts_document=False, starts_paragraph=False)
        self.done.append(replace(record, content=text[:place], markup=markup, offset=self.offset))
        self.markup = [(later - place, tag) for later, tag in self.markup[tags:]]
        self.parts, self.size, self.offset = [text[place:]], self.size - place, self.offset + place
        self.current, self.boundary = None, 0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        parent, own = self.stack[-1], local_name(name)
        element = _Element(own, *tag_pair(name, attributes))
        is_inside = parent.is_in_paragraph or parent.has_text
        is_aside = own in _ASIDES and is_inside and parent.is_read
        element.is_skipped = parent.is_skipped or (
            own not in self.wanted
            and (is_aside or (parent.name == "choice" and parent.children > 0))
        )
        element.is_skipped |= own in _NEVER_TEXT and own not in self.wanted
        element.is_skipped |= (own, parent.name) == ("head", "html")
        if is_aside and element.is_skipped and not parent.is_skipped:
            cause = f"<{own}> inside a paragraph is not parsed, unless --text-elements names it"
            self.reading.warn(self.parser.CurrentLineNumber, cause)
        is_chosen = own in self.wanted and (not parent.is_read or own in _ASIDES)
        element.is_read = not element.is_skipped and (parent.is_read or is_chosen)
        element.is_block = is_chosen or own in _BLOCKS or not (own in _INLINE or is_inside)
        element.is_block &= not (element.is_skipped and is_inside)
        element.is_in_sentence = parent.is_in_sentence or own in SENTENCES
        element.is_in_paragraph = is_inside or is_chosen or own in PARAGRAPHS | SENTENCES
        parent.children += 1
        if element.is_skipped:
            element.start, element.end = (
                Tag(OTHER, t.source) for t in (element.start, element.end)
            )
        elif own in _SPACES and attributes.get("break") != "no" and element.is_read:
            element.start = element.start._replace(covers=1)
        if element.is_block and not element.is_skipped:
            self.open_block(element, attributes)
        self.stack.append(element)
        self.add(element.start, element.is_block)

    def open_block(self, element: _Element, attributes: dict[str, str]) -> None:
        """An inline element that holds a block is a block too, from its own start."""
        for outer in (outer for outer in self.stack if not outer.is_block):
            outer.is_block = True
            index = next(n for n, (_, tag) in enumerate(self.markup) if tag is outer.start)
            rest = self.current
            if rest and "".join(self.parts)[: self.markup[index][0]].strip():
                rest = replace(rest, starts_document=False, starts_paragraph=False)
            else:
                self.current = None
            self.cut(index + 1)
            self.current = rest
        self.coming.starts_paragraph |= element.name not in SENTENCES
        if element.name in DOCUMENTS:
            name, fields = identified(attributes)
            if self.coming.starts_document and any(e.name in DOCUMENTS for e in self.stack):
                name, fields = self.coming.id or name, self.coming.fields | fields
            self.coming = Record("", id=name, fields=fields)

    def end(self, name: str) -> None:
        element = self.stack.pop()
        place, last = self.markup[-1] if self.markup else (0, None)
        if last is element.start and place + last.covers == self.size and not element.is_skipped:
            self.markup[-1] = place, Tag(EMPTY, last.source[:-1] + "/>", last.covers)
        else:
            self.add(element.end, element.is_block)
        self.coming.starts_paragraph |= element.is_block and element.name not in SENTENCES

    def text(self, text: str) -> None:
        element, line = self.stack[-1], self.parser.CurrentLineNumber
        if not element.is_read:
            self.add(Tag(OTHER, escape(text)))
            return
        if text.strip():
            element.has_text = True
            if self.boundary:
                self.cut(self.boundary)
            if self.current is None:
                self.current = replace(self.coming, line=line, is_sentence=element.is_in_sentence)
                self.offset *= not self.coming.starts_document
                self.coming = replace(self.coming, starts_document=False, starts_paragraph=False)
        self.parts.append(text)
        self.size += len(text)
        if self.size > MAX_RECORD_CHARACTERS:
            cause = f"an element has over {MAX_RECORD_CHARACTERS:,} characters: mark its paragraphs"
            raise input_error(self.source, line, cause)

    def other(self, source: str) -> None:
        if len(self.stack) == 1:
            self.add(Tag(PROLOG, source))
        elif not source.startswith("&"):
            self.add(Tag(OTHER, source))
        elif source[1:] in html5:
            self.text(html5[source[1:]])
        else:
            cause = "an entity that is defined outside the file is not expanded"
            self.reading.warn(self.parser.CurrentLineNumber, cause)
            self.add(Tag(OTHER, source, covers=self.stack[-1].is_read))

    def feed(self, block: str, is_last: bool = False) -> list[Record]:
        try:
            self.parser.Parse(block.encode(), is_last)
        except expat.ExpatError as error:
            cause = f"not well-formed XML: {expat.ErrorString(error.code)}"
            raise input_error(self.source, error.lineno, cause) from None
        if is_last and self.markup:
            self.cut(len(self.markup))
        done, self.done = self.done, []
        return done


def read_xml(blocks: Iterable[str], source: str, reading: Reading) -> Iterator[Record]:
    reader, has_text = _Reader(source, reading), False
    for block in blocks:
        for record in reader.feed(block):
            has_text |= bool(str(record.content).strip())
            yield record
    last = reader.feed("", is_last=True)
    if reader.wanted and not has_text and not any(str(record.content).strip() for record in last):
        raise InputError(f"{source}: no text is in {reading.text_elements}: check --text-elements")
    yield from last
