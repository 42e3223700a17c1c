"""XML as a stream of events, each given only when what follows it is known.

An element's role depends on what comes later: whether its parent has text, or an <app> a <lem>.
Expat streams, knows each event's line, and opens no other file.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html.entities import html5
from typing import NamedTuple
from xml.parsers import expat

from udpipe_swap.corpus.formats.markup import END, OTHER, PROLOG, START, TEXT, local_name
from udpipe_swap.corpus.limits import MAX_XML_DEPTH
from udpipe_swap.errors import input_error

TEI, HTML = "TEI", "HTML"
ENTITY = "entity"
_LOOKAHEAD_BYTES = 100_000
_BY_ROOT = {"tei": TEI, "tei.2": TEI, "teicorpus": TEI, "html": HTML}
_BY_NAMESPACE = {"http://www.tei-c.org/ns/1.0": TEI, "http://www.w3.org/1999/xhtml": HTML}


@dataclass(slots=True, eq=False)
class Element:
    """`name` is `written` without its prefix, and in lower case."""

    written: str
    name: str
    attributes: dict[str, str]
    dialect: str | None = None
    is_empty: bool = True
    # Of the text that stands in it, and in no child.
    characters: int = 0
    holds_words: bool = False
    # A <choice>'s children, or an <app>'s readings.
    alternatives: list["Element"] = field(default_factory=list)


class Event(NamedTuple):
    kind: str
    line: int
    element: Element
    text: str = ""


class _Parser:
    def __init__(self, source: str) -> None:
        self.source, self.stack = source, [Element("", "", {})]
        self.waiting: deque[tuple[int, Event]] = deque()
        self.expat = parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self.start, self.end
        parser.CharacterDataHandler, parser.DefaultHandlerExpand = self.text, self.other
        parser.XmlDeclHandler = lambda *declared: None
        parser.StartCdataSectionHandler = parser.EndCdataSectionHandler = lambda: None

    def add(self, kind: str, text: str = "") -> None:
        # Text is reported at its end.
        line = self.expat.CurrentLineNumber - (text.lstrip().count("\n") if kind == TEXT else 0)
        element = self.stack[-1]
        element.is_empty &= kind in (START, END)
        self.waiting.append((self.expat.CurrentByteIndex, Event(kind, line, element, text)))

    def start(self, written: str, attributes: dict[str, str]) -> None:
        if len(self.stack) > MAX_XML_DEPTH:
            cause = f"elements are nested over the limit of {MAX_XML_DEPTH:,} deep"
            raise input_error(self.source, self.expat.CurrentLineNumber, cause)
        parent, name, prefix = self.stack[-1], local_name(written), written.rpartition(":")[0]
        declared = attributes.get(f"xmlns:{prefix}" if prefix else "xmlns", "")
        dialect = _BY_NAMESPACE.get(declared) or parent.dialect or _BY_ROOT.get(name)
        element, parent.is_empty = Element(written, name, attributes, dialect), False
        if name == "rdggrp":
            element.alternatives = parent.alternatives
        elif parent.name == "choice" or (
            parent.name in ("app", "rdggrp") and name in ("lem", "rdg")
        ):
            parent.alternatives.append(element)
        self.stack.append(element)
        self.add(START)

    def end(self, written: str) -> None:
        self.add(END)
        self.stack.pop()

    def text(self, text: str) -> None:
        element, size = self.stack[-1], len(text.strip())
        element.characters += size
        self.stack[-2].holds_words |= element.name == "w" and size > 0
        self.add(TEXT, text)

    def other(self, source: str) -> None:
        if len(self.stack) == 1:
            self.add(PROLOG, source)
        elif source.startswith("&") and source[1:] in html5:
            self.text(html5[source[1:]])
        else:
            self.add(ENTITY if source.startswith("&") else OTHER, source)

    def feed(self, data: bytes, is_last: bool = False) -> Iterator[Event]:
        try:
            self.expat.Parse(data, is_last)
        except expat.ExpatError as error:
            cause = f"not well-formed XML: {expat.ErrorString(error.code)}"
            raise input_error(self.source, error.lineno, cause) from None
        waiting = self.waiting
        while waiting and (is_last or waiting[-1][0] - waiting[0][0] > _LOOKAHEAD_BYTES):
            yield waiting.popleft()[1]


def xml_events(blocks: Iterable[str], source: str) -> Iterator[Event]:
    """Expat is fed in equal parts, so that how the text arrives cannot change what is known."""
    parser, rest = _Parser(source), b""
    for block in blocks:
        data = rest + block.encode()
        whole = len(data) - len(data) % _LOOKAHEAD_BYTES
        for start in range(0, whole, _LOOKAHEAD_BYTES):
            yield from parser.feed(data[start : start + _LOOKAHEAD_BYTES])
        rest = data[whole:]
    yield from parser.feed(rest, is_last=True)
