"""Writing XML and VRT: the input's own markup, with sentences and words put into it."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import BinaryIO

from udpipe_swap.corpus.formats.markup import END, OTHER, PROLOG, START, Tag, escape, start_tag
from udpipe_swap.corpus.formats.records import Record
from udpipe_swap.corpus.sentence import BLANK, Sentence, Word
from udpipe_swap.corpus.spacing import NO_SPACE

ANNOTATION = ("lemma", "upos", "xpos", "feats", "id", "head", "deprel")
_COLUMNS_COMMENT = "<!-- #vrt positional-attributes:"
# Finished output or a tag, after its place in the text.
Item = tuple[int, str | Tag]
# A start, an end, and the tags to put around them.
Span = tuple[int, int, str, str]


def _sources(items: Iterable[Item]) -> list[str]:
    return [item if isinstance(item, str) else item.source for _, item in items]


def _is(kind: str, item: Item, place: int) -> bool:
    return item[0] == place and isinstance(item[1], Tag) and item[1].kind == kind


def _enclosed(items: Iterable[Item], spans: Iterable[Span], separator: str = "") -> list[Item]:
    """An element that a span would cross is closed at the span's edge, and opened again."""
    done, rest = list[Item](), deque(items)
    for start, end, opening, closing in spans:
        while rest and (rest[0][0] < start or (rest[0][0] == start and type(rest[0][1]) is Tag)):
            done.append(rest.popleft())
        inside, ending, starting = list[Item](), list[Tag](), list[Tag]()
        while rest and (rest[0][0] < end or (starting and _is(END, rest[0], end))):
            inside.append(rest.popleft())
            if isinstance(tag := inside[-1][1], Tag) and tag.kind == START:
                starting.append(tag)
            elif isinstance(tag, Tag) and tag.kind == END:
                ending += [] if starting and starting.pop() else [tag]
        while ending and done and _is(START, done[-1], start) and ending.pop(0):
            inside.insert(0, done.pop())
        parts = [opening, *(tag.reopening for tag in reversed(ending)), *_sources(inside)]
        parts += [*(tag.closing for tag in reversed(starting)), closing]
        done += [(start, tag) for tag in ending]
        done.append((start, separator.join(parts)))
        rest.extendleft((end, tag._replace(source=tag.reopening)) for tag in reversed(starting))
    return done + list(rest)


def _token_spans(sentence: Sentence) -> list[tuple[int, int]]:
    return [(token.start_char or 0, token.end_char or 0) for token in sentence.tokens]


def _sentence_tag(sentence: Sentence, name: str) -> str:
    return start_tag("s", {name: sentence.sent_id or ""})


def _sentence_spans(record: Record, sentences: list[Sentence], name: str) -> Iterator[Span]:
    for sentence in [] if record.is_sentence else sentences:
        start, end = sentence[0].start_char or 0, sentence[-1].end_char or 0
        yield start, end, _sentence_tag(sentence, name), "</s>"


class _Writer:
    """Input without markup gets <text> and <p> from its documents and paragraphs."""

    def __init__(self, file: BinaryIO, is_joined: bool = False) -> None:
        self.file, self.is_joined, self.documents, self.is_open = file, is_joined, 0, False

    def put(self, text: str) -> None:
        self.file.write(text.encode())

    def end_document(self) -> None:
        self.put("</p>\n</text>\n" * self.is_open)
        self.is_open = False

    def write_plain(self, record: Record, sentences: list[Sentence]) -> None:
        for sentence in sentences:
            is_first = record.starts_document and sentence is sentences[0]
            if is_first or sentence.starts("newdoc") or not self.is_open:
                self.end_document()
                self.documents, self.is_open = self.documents + 1, True
                name = record.id or sentence.comment("newdoc id") or f"doc{self.documents}"
                fields = {"meta_" * (key == "id") + key: v for key, v in record.fields.items()}
                self.put(start_tag("text", {"id": name} | fields) + "\n<p>\n")
            elif sentence.starts("newpar"):
                self.put("</p>\n<p>\n")
            self.put(self.plain(sentence))

    def plain(self, sentence: Sentence) -> str:
        raise NotImplementedError


def _attributes(word: Word) -> dict[str, str]:
    values = {"n" if name == "id" else name: getattr(word, name) for name in ANNOTATION}
    return {name: str(value) for name, value in values.items() if value is not None}


def _word_tags(words: list[Word]) -> tuple[str, str]:
    """A multiword token holds an empty element for each of its words."""
    if len(words) == 1:
        return start_tag("w", _attributes(words[0])), "</w>"
    inner = (start_tag("w", {"norm": w.form} | _attributes(w))[:-1] + "/>" for w in words)
    return "<w>", "".join(inner) + "</w>"


class XmlWriter(_Writer):
    """One XML input keeps its root; all else goes under <corpus>."""

    has_begun = has_corpus = False

    def begin(self, is_xml: bool) -> None:
        if not self.has_begun:
            self.has_begun, self.has_corpus = True, self.is_joined or not is_xml
            self.put('<?xml version="1.0" encoding="UTF-8"?>' + "\n<corpus>\n" * self.has_corpus)

    def write(self, record: Record, sentences: list[Sentence]) -> None:
        text = record.content
        self.begin(record.markup is not None and isinstance(text, str))
        if record.markup is None or not isinstance(text, str):
            self.write_plain(record, sentences)
            return
        self.end_document()
        words = [
            (*span, *_word_tags(token.words))
            for sentence in sentences
            for token, span in zip(sentence.tokens, _token_spans(sentence), strict=True)
        ]
        covered = {place for place, tag in record.markup if tag.covers}
        edges = {0, len(text), *(edge for word in words for edge in word[:2])}
        edges |= {place + step for place, tag in record.markup for step in (0, tag.covers)}
        items: list[Item] = [t for t in record.markup if t[1].kind != PROLOG or not self.has_corpus]
        items += [(a, escape(text[a:b])) for a, b in pairwise(sorted(edges)) if a not in covered]
        items = _enclosed(sorted(items, key=lambda item: item[0]), words)
        self.put("".join(_sources(_enclosed(items, _sentence_spans(record, sentences, "n")))))

    def plain(self, sentence: Sentence) -> str:
        words = "".join(
            escape(token.form).join(_word_tags(token.words))
            + " " * (NO_SPACE not in (token.misc or ""))
            for token in sentence.tokens
        )
        return f"{_sentence_tag(sentence, 'n')}{words.rstrip()}</s>\n"

    def close(self) -> None:
        self.begin(False)
        self.end_document()
        self.put("</corpus>\n" * self.has_corpus)


def _word_line(word: Word, given: str = "") -> str:
    values = (getattr(word, name) for name in ANNOTATION)
    cells = "".join(f"\t{BLANK if value is None else value}" for value in values)
    return escape(word.form) + given + escape(cells)


def _token_lines(sentence: Sentence) -> Iterator[str]:
    """<g/> is the glue between tokens that had no space between them."""
    for token in sentence.tokens:
        lines = "\n".join(map(_word_line, token.words))
        if len(token.words) > 1:
            lines = f"{start_tag('mwt', {'form': token.form})}\n{lines}\n</mwt>"
        is_glued = NO_SPACE in (token.misc or "") and token.words[-1].id < len(sentence)
        yield lines + "\n<g/>" * is_glued


class VrtWriter(_Writer):
    def write(self, record: Record, sentences: list[Sentence]) -> None:
        if record.markup is None:
            self.write_plain(record, sentences)
            return
        self.end_document()
        lines = self.from_xml if isinstance(record.content, str) else self.from_vrt
        self.put("".join(line + "\n" for line in lines(record, sentences)))

    def from_xml(self, record: Record, sentences: list[Sentence]) -> list[str]:
        """A tag inside a word moves to its edge. Unread text has no place in VRT."""
        tags = deque(item for item in record.markup or () if item[1].kind not in (OTHER, PROLOG))
        items: list[Item] = []
        for sentence in sentences:
            for (start, end), lines in zip(
                _token_spans(sentence), _token_lines(sentence), strict=True
            ):
                while tags and (
                    tags[0][0] <= start or (tags[0][0] < end and tags[0][1].kind != END)
                ):
                    place, tag = tags.popleft()
                    items.append((min(place, start), tag))
                items.append((start, lines))
                while tags and tags[0][0] < end:
                    items.append((end, tags.popleft()[1]))
        return _sources(_enclosed([*items, *tags], _sentence_spans(record, sentences, "id"), "\n"))

    def from_vrt(self, record: Record, sentences: list[Sentence]) -> list[str]:
        """Our columns go after the input's own."""
        items: list[Item] = [
            (place, f"{tag.source[:-3].rstrip()} {' '.join(ANNOTATION)} -->")
            if tag.source.startswith(_COLUMNS_COMMENT)
            else (place, tag)
            for place, tag in record.markup or ()
        ]
        for sentence in sentences:
            items += enumerate(map(_word_line, sentence, record.columns or ()))
        items.sort(key=lambda item: item[0])
        spans = [(0, len(s), _sentence_tag(s, "id"), "</s>") for s in sentences]
        return _sources(_enclosed(items, [] if record.is_sentence else spans, "\n"))

    def plain(self, sentence: Sentence) -> str:
        return "\n".join([_sentence_tag(sentence, "id"), *_token_lines(sentence), "</s>\n"])

    def close(self) -> None:
        self.end_document()
