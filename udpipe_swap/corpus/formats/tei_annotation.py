"""<s> and <w> as TEI has them: `pos`, `msd` and `xml:id`, and the tree as a <linkGrp>."""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise

from udpipe_swap.corpus.fields import LANG, UNSUPPORTED_LANG, Fields
from udpipe_swap.corpus.formats.enclosing import Item, Span, joined
from udpipe_swap.corpus.formats.markup import (
    END,
    START,
    Tag,
    empty_tag,
    escape,
    names,
    start_tag,
    with_fields,
)
from udpipe_swap.corpus.formats.xml_annotation import Annotation, other_fields
from udpipe_swap.corpus.formats.xml_roles import TEI_LETTERS, TEI_TOKENS
from udpipe_swap.corpus.sentence import Sentence, Word

_IN_WORDS = TEI_LETTERS | names(
    "abbr add anchor app caesura cb choice corr damage del expan figure fw gap gb handShift hi "
    "incident kinesic lb lem metamark milestone mod note orig pause pb q rdg reg restore rhyme seg "
    "shift sic space subst supplied surplus unclear vocal"
)
# To close one of these and open it again would part the alternatives that it holds.
_INDIVISIBLE = names("app choice subst ruby")


def feature_structure(fields: Fields, attributes: Fields) -> str:
    """TEI's element for whatever it has no attribute for."""
    features = [
        start_tag("f", {"name": name})
        + (
            empty_tag("symbol", {"value": value})
            if value.isprintable() and " " not in value
            else f"<string>{escape(value)}</string>"
        )
        + "</f>"
        for name, value in with_fields({}, fields).items()
        if value
    ]
    return f"{start_tag('fs', attributes)}{''.join(features)}</fs>" if features else ""


def _divisions(start: int, end: int, tags: list[Item]) -> Iterator[int]:
    """The places that <s> or <w> cannot reach across."""
    first = bisect_left(tags, start, key=lambda item: item[0])
    opened: list[int] = []
    for place, tag in tags[first : bisect_right(tags, end, key=lambda item: item[0])]:
        if tag.divides_sentence:
            yield place
        elif tag.name in _INDIVISIBLE and tag.kind == START:
            opened.append(place)
        elif tag.name in _INDIVISIBLE and tag.kind == END and opened:
            opened.pop()
        elif tag.name in _INDIVISIBLE and tag.kind == END:
            yield place
    yield from opened


def _parts(spans: list[tuple[int, int]], tags: list[Item]) -> list[tuple[int, int]]:
    """The stretches, of whole `spans`, that an element can go around."""
    starts = [start for start, _ in spans]
    places = {(bisect_left(starts, p), p) for p in _divisions(starts[0], spans[-1][1], tags)}
    cuts = {n for n, place in places if 0 < n < len(spans) and spans[n - 1][1] <= place}
    if not cuts:
        return [(starts[0], spans[-1][1])]
    # A part may in its turn begin or end inside an element that the whole had room for.
    edges = pairwise([0, *sorted(cuts), len(spans)])
    return [part for first, end in edges for part in _parts(spans[first:end], tags)]


def _part_name(number: int, count: int) -> Fields:
    """Initial, Medial or Final."""
    return {} if count == 1 else {"part": "F" if number == count else "M" if number > 1 else "I"}


class TeiAnnotation(Annotation):
    sealed_names = TEI_LETTERS | TEI_TOKENS

    def __init__(self, sentence: Sentence, given: dict[int, Tag], number: int, prefix: str) -> None:
        super().__init__(sentence, given)
        self.prefix = prefix
        # The checksum keeps an id apart from the input's own, and from an earlier run's.
        checksum = zlib.crc32(f"{len(given)} {sentence.forms}".encode()) & 0xFFFFFF
        self.id = f"s{number}-{checksum:06x}"

    def id_of(self, word_id: int) -> str:
        given = self.given.get(word_id)
        return (given and given.attribute("xml:id")) or f"{self.id}.{word_id}"

    def of_word(self, word: Word) -> Fields:
        given, features = self.given.get(word.id), word.feats
        if given and given.attribute("pos") not in (None, word.upos):
            features = "|".join(filter(None, (f"UPosTag={word.upos}", features)))
        values = {
            "xml:id": self.id_of(word.id),
            "lemma": word.lemma,
            "pos": word.upos,
            "type": word.xpos and "_".join(word.xpos.split()),
            "msd": features,
        }
        return {name: value for name, value in values.items() if value}

    def of_sentence(self) -> Fields:
        return {"xml:id": self.id} | super().of_sentence()

    def of_language(self) -> Fields:
        found = super().of_language()
        if own := found.get(UNSUPPORTED_LANG):
            return {"xml:lang": own, "type": UNSUPPORTED_LANG, "subtype": found[LANG]}
        return {"xml:lang": found[LANG]} if found else {}

    def ending(self, given: Tag | None = None) -> str:
        """The root's head is the sentence."""
        root, name = (given and given.attribute("xml:id")) or self.id, f"{self.prefix}link"
        links = "".join(
            empty_tag(name, {"type": word.deprel or "dep", "target": f"#{head} #{own}"})
            for word in self.sentence
            for head, own in [(self.id_of(word.head) if word.head else root, self.id_of(word.id))]
        )
        attributes = {"type": "UD-SYN", "targFunc": "head argument"}
        return f"{start_tag(f'{name}Grp', attributes)}{links}</{name}Grp>"

    def word_spans(self, start: int, end: int, attributes: Fields, tags: list[Item]) -> list[Span]:
        """Of a word in parts, the first has the attributes."""
        parts, whole = [(start, end)], super().word_spans
        if any(start < place < end for place in _divisions(start, end, tags)):
            parts = _parts(list(pairwise(range(start, end + 1))), tags)
        return [
            whole(
                *part, (attributes if number == 1 else {}) | _part_name(number, len(parts)), tags
            )[0]
            for number, part in enumerate(parts, 1)
        ]

    def sentence_spans(self, spans: list[tuple[int, int]], tags: list[Item]) -> Iterator[Span]:
        """A sentence that runs over lines of verse, or the like, comes in parts."""
        parts, name = _parts(spans, tags), f"{self.prefix}s"
        for number, (start, end) in enumerate(parts, 1):
            attributes = self.of_sentence() | self.of_language() | _part_name(number, len(parts))
            if number > 1:
                attributes["xml:id"] += f"-{number}"
            if number < len(parts):
                attributes["next"] = f"#{self.id}-{number + 1}"
            ending = self.ending() if number == len(parts) else ""
            yield Span(start, end, start_tag(name, attributes), f"{ending}</{name}>")

    def _content(self, tags: list[Tag], is_unfit: Callable[[Tag], bool]) -> str:
        """<seg> can hold what <w> and <s> cannot."""
        content, name = joined(tags), f"{self.prefix}seg"
        return f"<{name}>{content}</{name}>" if any(map(is_unfit, tags)) else content

    def in_word(self, tags: list[Tag]) -> str:
        return self._content(tags, lambda tag: bool(tag.name) and tag.name not in _IN_WORDS)

    def in_sentence(self, tags: list[Tag]) -> str:
        return self._content(tags, lambda tag: tag.divides_sentence)

    def word_with_fields(self, attributes: Fields, word: Word) -> Fields:
        return attributes

    def sentence_with_fields(self, words: str, fields: Fields) -> str:
        others = feature_structure(fields, {"corresp": f"#{self.id}"}) + "".join(
            feature_structure(other_fields(word), {"corresp": f"#{self.id_of(word.id)}"})
            for word in self.sentence
        )
        return f"{start_tag('s', self.of_sentence())}{words}{self.ending()}{others}</s>"
