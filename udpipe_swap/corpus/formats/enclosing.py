"""Putting our elements around stretches of a text that has markup of its own."""

from collections import deque
from collections.abc import Callable, Container, Iterable
from itertools import takewhile
from typing import NamedTuple

from udpipe_swap.corpus.formats.markup import END, OTHER, START, TEXT, Tag

# A tag or some finished output, after its place in the text.
Item = tuple[int, Tag]


class Span(NamedTuple):
    start: int
    end: int
    opening: str
    closing: str


def sources(items: Iterable[Item]) -> list[str]:
    return [tag.source for _, tag in items]


def joined(tags: list[Tag]) -> str:
    return "".join(tag.source for tag in tags)


def _unmatched(tags: Iterable[Tag]) -> tuple[list[Tag], list[Tag]]:
    """The end tags with no start among them, and the start tags with no end."""
    ending, starting = list[Tag](), list[Tag]()
    for tag in tags:
        if tag.kind == START:
            starting.append(tag)
        elif tag.kind == END and starting:
            starting.pop()
        elif tag.kind == END:
            ending.append(tag)
    return ending, starting


def _reach(outwards: Iterable[Item], place: int, kind: str, wanted: int) -> int:
    """How many items at a span's edge to take in, to find up to so many tags of a `kind`."""
    count = depth = matched = 0
    beside = takewhile(lambda i: i[0] == place and i[1].kind != TEXT and not i[1].covers, outwards)
    for number, (_, tag) in enumerate(beside if wanted else (), 1):
        if tag.kind in (START, END):
            depth += -1 if tag.kind == kind else 1
        if depth < 0:
            count, depth, matched = number, 0, matched + 1
        if matched == wanted:
            break
    return count


def enclosed(
    items: Iterable[Item],
    spans: Iterable[Span],
    content: Callable[[list[Tag]], str] = joined,
) -> list[Item]:
    """An element that a span would cross is closed at the span's edge, and opened again."""
    done, rest = list[Item](), deque(items)
    for start, end, opening, closing in spans:
        while rest and (rest[0][0] < start or (rest[0][0] == start and rest[0][1].kind != TEXT)):
            done.append(rest.popleft())
        inside = []
        while rest and rest[0][0] < end:
            inside.append(rest.popleft()[1])
        ending, starting = _unmatched(inside)
        if ending or starting:
            before = [
                done.pop()[1] for _ in range(_reach(reversed(done), start, START, len(ending)))
            ]
            after = [rest.popleft()[1] for _ in range(_reach(rest, end, END, len(starting)))]
            inside = [*reversed(before), *inside, *after]
            ending, starting = _unmatched(inside)
            inside[:0] = [tag._replace(source=tag.reopening) for tag in reversed(ending)]
            inside += [tag._replace(source=tag.closing) for tag in reversed(starting)]
            done += [(start, tag) for tag in ending]
            rest.extendleft((end, tag._replace(source=tag.reopening)) for tag in reversed(starting))
        done.append((start, Tag(TEXT, opening + content(inside) + closing)))
    return done + list(rest)


def sealed(items: Iterable[Item], names: Container[str], edges: Container[int]) -> list[Item]:
    """Given tokens, and elements of these names, as finished output: nothing is put inside them.

    One of the latter that has the edge of a word in its text becomes two.
    """
    done, parts, opened = list[Item](), list[str](), list[Tag]()
    text_place: int | None = None

    def finish(outer: Tag, place: int) -> None:
        nonlocal text_place
        kind, place = (OTHER, place) if text_place is None else (TEXT, text_place)
        done.append((place, Tag(kind, "".join(parts), outer.name)))
        parts.clear()
        text_place = None

    for place, tag in items:
        if not opened and not (tag.kind == START and (tag.is_token or tag.name in names)):
            done.append((place, tag))
            continue
        if (
            tag.kind == TEXT
            and text_place is not None
            and place in edges
            and not opened[0].is_token
        ):
            parts += [each.closing for each in reversed(opened)]
            finish(opened[0], place)
            parts += [each.reopening for each in opened]
        if tag.kind == TEXT and text_place is None:
            text_place = place
        opened += [tag] * (tag.kind == START)
        closed = opened.pop() if tag.kind == END else None
        parts.append(closed.closing if closed else tag.source)
        if closed and not opened:
            finish(closed, place)
    return done
