"""Sentences and words as <s> and <w>, put into an input's markup or standing alone."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from udpipe_swap.corpus.fields import Fields, language_fields, own_fields
from udpipe_swap.corpus.formats.enclosing import Item, Span, enclosed, joined, sealed, sources
from udpipe_swap.corpus.formats.markup import (
    END,
    PROLOG,
    START,
    TEXT,
    Tag,
    empty_tag,
    escape,
    start_tag,
    with_fields,
)
from udpipe_swap.corpus.formats.records import GivenToken, Record
from udpipe_swap.corpus.sentence import BLANK, Sentence, Token, Word
from udpipe_swap.corpus.spacing import NO_SPACE

ANNOTATION = ("lemma", "upos", "xpos", "feats", "id", "head", "deprel")


def other_fields(word: Word) -> Fields:
    """The word's own, and its MISC where that says more than the spacing and those."""
    fields = word.fields
    items = [
        item
        for item in (word.misc or "").split("|")
        if item and not item.startswith("Space") and item.partition("=")[0] not in fields
    ]
    return with_fields({"misc": "|".join(items)} if items else {}, fields)


def token_spans(record: Record, sentence: Sentence) -> list[tuple[int, int]]:
    """In the record's text."""
    spans = () if sentence.spans is None else sentence.spans
    return [(int(start) - record.offset, int(end) - record.offset) for start, end in spans]


class Annotation:
    """One sentence's elements, with CoNLL-U's columns as attributes. TEI has its own way.

    `given` has the start tags that the input has for some words, by their ids.
    """

    prefix = ""
    sealed_names: frozenset[str] = frozenset()

    def __init__(self, sentence: Sentence, given: dict[int, Tag]) -> None:
        self.sentence, self.given = sentence, given

    def of_word(self, word: Word) -> Fields:
        values = {"n" if name == "id" else name: getattr(word, name) for name in ANNOTATION}
        values["deps"] = word.deps
        return {name: str(value) for name, value in values.items() if value is not None}

    def of_sentence(self) -> Fields:
        return {"n": self.sentence.sent_id or ""}

    def of_language(self) -> Fields:
        """For a sentence inside the input's markup, which has its other fields already."""
        return language_fields(self.sentence.comments)

    def ending(self, given: Tag | None = None) -> str:
        """What goes last in <s>, whose start tag may be given."""
        return ""

    def word_spans(self, start: int, end: int, attributes: Fields, tags: list[Item]) -> list[Span]:
        """`tags` are the record's."""
        return [Span(start, end, start_tag(f"{self.prefix}w", attributes), f"</{self.prefix}w>")]

    def sentence_spans(self, spans: list[tuple[int, int]], tags: list[Item]) -> Iterator[Span]:
        """`spans` are the words'."""
        opening = start_tag("s", self.of_sentence() | self.of_language())
        yield Span(spans[0][0], spans[-1][1], opening, "</s>")

    def in_word(self, tags: list[Tag]) -> str:
        return joined(tags)

    def in_sentence(self, tags: list[Tag]) -> str:
        return joined(tags)

    def words(
        self, token: Token, written: str, may_divide: bool = True
    ) -> list[tuple[str, Fields]]:
        """Each word's text and attributes. Words that do not spell their token have `norm`, and all
        but the first of those have no text."""
        words = token.words
        is_spelt = len(words) == 1 or (may_divide and "".join(w.form for w in words) == written)
        texts = [w.form for w in words] if is_spelt and words[1:] else [written, *[""] * len(words)]
        is_joined = NO_SPACE in (token.misc or "") and words[-1].id < len(self.sentence)
        found = []
        for word, text in zip(words, texts, strict=False):
            attributes = self.of_word(word) | ({} if is_spelt else {"norm": word.form})
            if text and (is_joined or (is_spelt and word is not words[-1])):
                attributes["join"] = "right"
            found.append((text, attributes))
        return found

    def alone(self) -> str:
        """For a sentence that came with no markup, and so with its fields."""
        sentence, parts = self.sentence, []
        for token in sentence.tokens:
            for word, (text, own) in zip(token.words, self.words(token, token.form), strict=True):
                attributes = self.word_with_fields(own, word)
                parts.append(
                    f"{start_tag('w', attributes)}{escape(text)}</w>"
                    if text
                    else empty_tag("w", attributes)
                )
            parts.append(" " * (NO_SPACE not in (token.misc or "")))
        fields = own_fields(sentence.comments)
        return self.sentence_with_fields("".join(parts).rstrip(), fields) + "\n"

    def word_with_fields(self, attributes: Fields, word: Word) -> Fields:
        if word.misc in (None, BLANK, NO_SPACE) and not self.sentence.extra:
            return attributes
        return with_fields(attributes, other_fields(word))

    def sentence_with_fields(self, words: str, fields: Fields) -> str:
        return f"{start_tag('s', with_fields(self.of_sentence(), fields))}{words}</s>"


def given_tags(record: Record, sentence: Sentence) -> dict[int, int]:
    """For each word that the input has an element for: its start tag's place in the markup."""
    places: dict[int, int] = {}
    for token, (start, _) in zip(sentence.tokens, token_spans(record, sentence), strict=True):
        index = bisect_right(record.tokens, start, key=lambda given: given.start)
        given = record.tokens[index - 1] if index else GivenToken(0, 0)
        for word, own in zip(token.words, given.words if start < given.end else (), strict=False):
            places |= {} if own.tag is None else {word.id: own.tag}
    return places


def _word_spans(
    record: Record, annotation: Annotation, markup: list[Item], tags: list[Item]
) -> Iterator[Span]:
    """A given token's span is bare: its start tag in `markup` gets the attributes."""
    sentence, name = annotation.sentence, f"{annotation.prefix}w"
    places = given_tags(record, sentence) if record.tokens else {}
    for token, (start, end) in zip(sentence.tokens, token_spans(record, sentence), strict=True):
        first = places.get(token.words[0].id)
        words = annotation.words(token, str(record.content[start:end]), may_divide=first is None)
        empty = ""
        for word, (text, attributes) in zip(token.words, words, strict=True):
            if (index := places.get(word.id)) is not None:
                markup[index] = markup[index][0], markup[index][1].with_attributes(attributes)
            elif not text:
                empty += empty_tag(name, attributes)
        if first is not None:
            place, tag = markup[first]
            markup[first] = place, tag._replace(closing=tag.closing + empty)
            yield Span(start, end, "", "")
            continue
        for text, attributes in (word for word in words if word[0]):
            *parts, last = annotation.word_spans(start, start + len(text), attributes, tags)
            yield from (*parts, last._replace(closing=last.closing + empty))
            start += len(text)


def _in_given_sentence(items: list[Item], annotation: Annotation) -> None:
    """The input's <s> stays, and gets the sentence's ending."""
    words = [n for n, (_, tag) in enumerate(items) if tag.kind == TEXT and tag.source.strip()]
    edges = [n for n, (_, tag) in enumerate(items) if tag.name == "s" and tag.kind in (START, END)]
    start = max((n for n in edges if n < words[0] and items[n][1].kind == START), default=None)
    end = min((n for n in edges if n > words[-1]), default=words[-1] + 1)
    has_links = any(tag.name == "linkgrp" and "UD-SYN" in tag.source for _, tag in items[:end])
    if start is not None:
        own = "" if has_links else annotation.of_sentence().get("xml:id")
        attributes = ({"xml:id": own} if own else {}) | annotation.of_language()
        items[start] = items[start][0], items[start][1].with_attributes(attributes)
    if not has_links:
        ending = annotation.ending(None if start is None else items[start][1])
        items.insert(end, (items[end - 1][0], Tag(TEXT, ending)))


def annotated(record: Record, annotations: list[Annotation], keeps_prolog: bool) -> str:
    """The record as it was written, with its sentences and words marked."""
    text, markup = str(record.content), list(record.markup or ())
    tags = [item for item in markup if item[1].name]
    by_sentence = [list(_word_spans(record, each, markup, tags)) for each in annotations]
    words = [span for spans in by_sentence for span in spans if span.opening]
    word_edges = {edge for word in words for edge in word[:2]}
    edges = {0, len(text), *word_edges}
    edges |= {place + step for place, tag in markup for step in (0, tag.covers)}
    covered = {place for place, tag in markup if tag.covers}
    items = [item for item in markup if keeps_prolog or item[1].kind != PROLOG]
    items += [
        (a, Tag(TEXT, escape(text[a:b]))) for a, b in pairwise(sorted(edges)) if a not in covered
    ]
    items.sort(key=lambda item: item[0])
    if not annotations:
        return "".join(sources(items))
    first = annotations[0]
    items = enclosed(sealed(items, first.sealed_names, word_edges), words, first.in_word)
    if record.is_sentence:
        _in_given_sentence(items, first)
        return "".join(sources(items))
    spans = [
        span
        for each, own in zip(annotations, by_sentence, strict=True)
        for span in each.sentence_spans([word[:2] for word in own], tags)
    ]
    return "".join(sources(enclosed(items, spans, first.in_sentence)))
