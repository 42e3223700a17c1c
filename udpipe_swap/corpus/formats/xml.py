"""Reading XML and TEI: the text of each paragraph, and the markup around and inside it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from udpipe_swap.corpus.characters import visible
from udpipe_swap.corpus.formats import xml_roles as roles
from udpipe_swap.corpus.formats.markup import (
    EMPTY,
    END,
    MOST_HELD_TAGS,
    OTHER,
    SENTENCES,
    START,
    TEXT,
    Tag,
    as_fields,
    empty_tag,
    escape,
    local_name,
    start_tag,
)
from udpipe_swap.corpus.formats.records import Reading, Record
from udpipe_swap.corpus.formats.scopes import Scopes
from udpipe_swap.corpus.formats.xml_events import ENTITY, TEI, Element, Event, xml_events
from udpipe_swap.corpus.formats.xml_text import Gap, MarkedToken, Stretch
from udpipe_swap.corpus.limits import MAX_RECORD_CHARACTERS
from udpipe_swap.errors import InputError, input_error

# Verse with no stanzas is divided after about so many characters, where a line ends a sentence.
_LONG_VERSE = 50_000


@dataclass(slots=True)
class _Open:
    """An open element, and what has been decided of it. `warning` is given if it has text."""

    element: Element
    is_read: bool
    is_skipped: bool = False
    warning: str = ""
    is_block: bool = False
    holds_text: bool = False
    # Whether it is, or is inside, what a word must go around.
    is_closed: bool = False
    token: MarkedToken | None = None
    reading: Element | None = None
    start: Tag = Tag(OTHER, "")  # noqa: RUF009


def _start_of(own: _Open, parent: _Open) -> Tag:
    element = own.element
    written, attributes = element.written, element.attributes
    again = {key: value for key, value in attributes.items() if key not in ("id", "xml:id")}
    return Tag(
        OTHER if own.is_skipped else EMPTY if element.is_empty else START,
        (empty_tag if element.is_empty else start_tag)(written, attributes),
        "" if parent.is_skipped else element.name,
        closing=f"</{written}>",
        reopening=start_tag(written, again),
        is_token=not own.is_skipped and roles.is_token(element, parent.element),
        divides_sentence=not parent.is_skipped and roles.divides_sentence(element, parent.element),
    )


class _Reader:
    """A record is given up only when the next one's text begins, so it keeps its end tags."""

    def __init__(self, source: str, reading: Reading) -> None:
        self.source, self.warn, self.has_chosen = source, reading.warn, bool(reading.readings)
        names = (reading.text_elements or "").replace(",", " ").split()
        self.wanted = {local_name(name.strip("<>")) for name in names}
        self.preferred = [
            *roles.preferred_readings(reading.readings),
            *sorted(self.wanted - {"rdg"}),
        ]
        self.stack = [_Open(Element("", "", {}), is_read=not self.wanted)]
        self.stretch, self.scopes = Stretch(), Scopes()
        self.done: list[Record] = []
        self.current: Record | None = None
        self.offset, self.is_tei_file = 0, False
        # The last text and its token, and whether an element that is a whole has ended since.
        self.last_text, self.has_ended = "", False
        self.last_token: MarkedToken | None = None

    def cut(self) -> None:
        """Give up what comes before the last boundary."""
        record = self.current or Record("", starts_document=False, starts_paragraph=False)
        self.stretch.take(record)
        self.offset *= not record.starts_document
        record.offset, record.is_tei_file = self.offset, self.is_tei_file
        self.offset += len(record.content) if visible(str(record.content)) else 0
        self.done.append(record)
        self.current = self.last_token = None

    def skipping(self, element: Element, parent: _Open) -> str | None:
        """If it is not read: what to say of that, which may be nothing."""
        name, is_named = element.name, element.name in self.wanted and not parent.is_closed
        if parent.reading and element in parent.element.alternatives:
            if element is parent.reading or (is_named and name == "rdg"):
                return None
            cause = f"<{parent.reading.name}> is read, and not the <{name}> beside it"
            return "" if self.has_chosen else f"{cause}: --readings chooses another"
        if name in ("add", "del") and "del" in self.preferred and name not in self.wanted:
            return "" if (name, parent.element.name) == ("add", "subst") else None
        if is_named or not roles.is_no_text(element, parent.element, parent.holds_text):
            return None
        if roles.goes_without_saying(element) or not parent.is_read:
            return ""
        return f"<{element.written}> is not parsed here, unless --text-elements names it"

    def decide(self, element: Element, parent: _Open) -> _Open:
        warning = parent.warning if parent.is_skipped else self.skipping(element, parent)
        if warning is not None:
            return _Open(element, False, True, warning, is_closed=parent.is_closed)
        name, outer = element.name, parent.element
        is_chosen = name in self.wanted and not parent.is_closed
        if parent.is_read:
            is_aside = roles.is_no_text(element, outer, parent.holds_text)
            is_chosen &= is_aside and element is not parent.reading
        own = _Open(element, parent.is_read or is_chosen, token=parent.token)
        own.reading = (
            parent.reading if name == "rdggrp" else roles.reading_of(element, self.preferred)
        )
        is_sealed = element.dialect == TEI and (
            name in roles.TEI_TOKENS or name in roles.TEI_LETTERS
        )
        own.is_closed = parent.is_closed or is_sealed or roles.is_token(element, outer)
        own.is_block = is_chosen or (
            not own.is_closed and roles.is_block(element, outer, parent.holds_text)
        )
        own.holds_text = roles.holds_text(element, not own.is_block)
        return own

    def start(self, element: Element) -> None:
        parent, attributes = self.stack[-1], element.attributes
        self.is_tei_file |= len(self.stack) == 1 and element.name.startswith("tei")
        own = self.decide(element, parent)
        own.start = _start_of(own, parent)
        if own.is_block and not _goes_on(element, "MF"):
            self.stretch.break_here()
            self.scopes.open(element.name, attributes, element.dialect is None)
        elif own.is_read:
            self.start_inline(own, parent)
        elif parent.is_read and element.name not in roles.WITHIN_WORDS:
            self.stretch.add(Gap.APART)
        self.stretch.add(own.start)
        self.stack.append(own)

    def start_inline(self, own: _Open, parent: _Open) -> None:
        element, add = own.element, self.stretch.add
        name, attributes = element.name, element.attributes
        is_glue = name == "g" and element.is_empty and element.dialect != TEI
        if is_glue or attributes.get("break") == "no":
            add(Gap.GLUE)
        elif name in roles.SPACES:
            add(Gap.SPACE)
        elif name == "l":
            add(Gap.VERSE_END)
        elif own.start.is_token:
            self.start_token(own, parent)
        elif self.has_ended and _is_whole(own, parent):
            add(Gap.APART)
        if element.dialect == TEI and name in roles.TEI_TOKENS:
            own.token = own.token or MarkedToken()

    def start_token(self, own: _Open, parent: _Open) -> None:
        element, last = own.element, self.last_token
        fields = {
            k: v for k, v in as_fields(element.attributes).items() if k not in ("join", "part")
        }
        if element.is_empty and visible(fields.get("norm", "")):
            # A further word of a multiword token, which stands inside that or after it.
            if parent.token and parent.token.words[:1] and parent.token.words[0][0] is parent.start:
                parent.token.attributes = parent.token.words.pop(0)[1]
            if (token := parent.token or last) and all("norm" in each for _, each in token.words):
                token.words.append((own.start, fields))
        elif not parent.token and not element.is_empty:
            goes_on = last is not None and element.attributes.get("part") in ("M", "F")
            own.token = last if goes_on else MarkedToken([(own.start, fields)])
            if goes_on or element.attributes.get("join") in ("left", "both"):
                self.stretch.add(Gap.GLUE)

    def end(self) -> None:
        own, stretch = self.stack.pop(), self.stretch
        element, start = own.element, own.start
        if not element.is_empty:
            stretch.add(start._replace(kind=OTHER if own.is_skipped else END, source=start.closing))
        if own.is_block and not _goes_on(element, "IM"):
            stretch.break_here()
            self.scopes.close(element.name)
        elif own.is_read:
            self.has_ended |= _is_whole(own, self.stack[-1])
            if start.is_token and (join := element.attributes.get("join", "left")) != "left":
                stretch.add(Gap.SPACE if join == "no" else Gap.GLUE)
            if element.name == "l":
                stretch.add(Gap.VERSE_END)
                is_long = stretch.size > _LONG_VERSE and self.last_text.endswith((".", "!", "?"))
                if is_long and not (own.is_closed or self.scopes.sentence):
                    stretch.break_here()
        is_between_texts = stretch.boundary or not self.current
        if (
            len(stretch.items) > MOST_HELD_TAGS
            and is_between_texts
            and not self.stack[-1].is_closed
        ):
            stretch.break_here()
            self.cut()

    def text(self, text: str, line: int) -> None:
        own, is_blank = self.stack[-1], text.isspace()
        if own.warning and not is_blank:
            self.warn(line, own.warning)
        # The white space between alternatives is only layout.
        if not own.is_read or (is_blank and (own.reading or own.element.name == "subst")):
            self.stretch.add(Tag(OTHER, escape(text)))
            return
        if not is_blank:
            if self.stretch.boundary:
                self.cut()
            if self.current is None:
                self.current = self.scopes.record(line)
                if own.element.dialect == TEI:
                    self.current.tei_prefix = "".join(own.element.written.rpartition(":")[:2])
            # A footnote's number is no part of the word before the mark that it follows.
            if own.element.name == "sup" and text.isdigit() and self.last_text[-1:] in (*".,;:!?",):
                self.stretch.add(Gap.SPACE)
            self.last_text, self.last_token, self.has_ended = text.rstrip(), own.token, False
        self.stretch.add_text(text, own.token)
        if self.stretch.size > MAX_RECORD_CHARACTERS:
            cause = f"an element has over {MAX_RECORD_CHARACTERS:,} characters: mark its paragraphs"
            raise input_error(self.source, line, cause)

    def take(self, event: Event) -> None:
        if event.kind == START:
            self.start(event.element)
        elif event.kind == END:
            self.end()
        elif event.kind == TEXT:
            self.text(event.text, event.line)
        elif event.kind == ENTITY:
            self.warn(event.line, "an entity that is defined outside the file is not expanded")
            self.stretch.add(Tag(OTHER, event.text))
            self.stretch.add(Gap.SPACE)
        else:
            self.stretch.add(Tag(event.kind, event.text))

    def records(self, events: Iterable[Event]) -> Iterator[Record]:
        for event in events:
            self.take(event)
            yield from self.done
            self.done.clear()
        self.stretch.break_here()
        self.cut()
        yield from self.done


def _goes_on(element: Element, parts: str) -> bool:
    """Whether it is one of these parts of a divided sentence: Initial, Medial or Final."""
    return element.name in SENTENCES and element.attributes.get("part", "N") in tuple(parts)


def _is_whole(own: _Open, parent: _Open) -> bool:
    """Whether an inline element holds whole words."""
    element = own.element
    may_be_part = element.name in roles.WITHIN_WORDS and (parent.holds_text or element.dialect)
    return not (own.is_closed or element.is_empty or may_be_part)


def read_xml(blocks: Iterable[str], source: str, reading: Reading) -> Iterator[Record]:
    reader = _Reader(source, reading)
    yield from reader.records(xml_events(blocks, source))
    if reader.wanted and not reader.last_text:
        raise InputError(f"{source}: no text is in {reading.text_elements}: check --text-elements")
