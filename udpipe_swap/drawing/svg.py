"""Arc diagrams. Styles are attributes, so that they hold wherever the picture is pasted."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape
from itertools import accumulate
from tempfile import TemporaryFile

from udpipe_swap.drawing.diagram import LOW_CONFIDENCE, Diagram, columns_of, direction_of, printable
from udpipe_swap.drawing.levels import stack_spans

INK, FAINT, CROSSING, WRONG, GOLD, DOUBT, ENHANCED, LIT, MATCHED = (
    "#1c2733", "#55626f", "#7a3db8", "#c62828", "#1b7a3d", "#f2a516", "#1460aa", "#ffe97a",
    "#a34e00",
)  # fmt: skip
_FORM_SIZE, _LABEL_SIZE, _LEVEL, _MARGIN, _CORNER = 16, 12, 24, 12, 8


@dataclass
class _Arc:
    head: int
    dependent: int
    label: str
    colour: str


def _width(text: str, size: int) -> float:
    """Generous, since the font is the reader's."""
    wide = sum(letter.isupper() or letter in "mw@%" for letter in text)
    return size * (0.6 * columns_of(text) + 0.2 * wide)


def _text(x: float, y: float, text: str, size: int, colour: str, is_rtl: bool = False) -> str:
    """Marks have no direction of their own, and a bracket faces by that of its line."""
    is_mirrored = is_rtl and not direction_of(text)
    bidi = '"embed" direction="rtl"' if is_mirrored else '"plaintext"'
    return (
        f'<text x="{x:.0f}" y="{y:.0f}" font-size="{size}" fill="{colour}" '
        f"unicode-bidi={bidi}>{escape(printable(text))}</text>"
    )


def _box(middle: float, top: float, width: float, height: float, paint: str) -> str:
    return (
        f'<rect x="{middle - width / 2:.0f}" y="{top:.0f}" width="{width:.0f}" '
        f'height="{height:.0f}" rx="4" {paint}/>'
    )


def _span(arc: _Arc) -> tuple[int, int]:
    ends = arc.head or arc.dependent, arc.dependent
    return min(ends), max(ends)


class _Picture:
    """The tree stands on `floor`, above the words. The other enhanced arcs hang from `cellar`."""

    def __init__(self, diagram: Diagram) -> None:
        self.diagram, self.words = diagram, diagram.sentence.words
        self.arcs = self._arcs()
        self.levels = stack_spans(list(map(_span, self.arcs)))
        self.extra_arcs = [_Arc(*arc, ENHANCED) for arc in diagram.extra_arcs]
        self.depths = stack_spans(list(map(_span, self.extra_arcs)))
        self.top_level = max(self.levels, default=0) + 1
        self.floor = _MARGIN + self.top_level * _LEVEL + 10
        self.widths = self._widths()
        self.width = round(sum(self.widths) + 2 * _MARGIN)
        has_notes = bool(diagram.lit) or any(fix.upos for fix in diagram.corrections.values())
        self.foot = self.floor + 44 + 15 * has_notes
        self.cellar = self.foot + 22 * bool(diagram.sentence.multiwords)
        self.height = self.cellar + max(self.depths, default=0) * _LEVEL + _MARGIN
        ends = accumulate(self.widths)
        middles = [_MARGIN + end - width / 2 for end, width in zip(ends, self.widths, strict=True)]
        self.is_rtl = diagram.is_right_to_left
        self.places = [0.0, *(self.width - x if self.is_rtl else x for x in middles)]

    def _arcs(self) -> list[_Arc]:
        arcs, crossing, lit = [], self.diagram.crossing, set(self.diagram.lit.values())
        for word in self.words:
            fix = self.diagram.corrections.get(word.id)
            is_wrong = fix is not None and (fix.deprel is not None or not fix.is_word)
            if word.head is not None:
                colour = WRONG if is_wrong else CROSSING if word.id in crossing else INK
                colour = MATCHED if {word.head, word.id} <= lit else colour
                arcs.append(_Arc(word.head, word.id, word.deprel or "", colour))
            if fix and fix.deprel and fix.head is not None:
                arcs.append(_Arc(fix.head, word.id, fix.deprel, GOLD))
        return arcs

    def _widths(self) -> list[float]:
        widths = [
            max(_width(printable(word.form), _FORM_SIZE), _width(word.upos or "", _LABEL_SIZE), 22)
            + 14
            for word in self.words
        ]
        for token in self.diagram.sentence.multiwords:
            share = _width(token.form, _LABEL_SIZE) / (token.last - token.first + 1)
            for word in range(token.first - 1, token.last):
                widths[word] = max(widths[word], share)
        for arc in self.arcs + self.extra_arcs:
            first, last = _span(arc)
            if last - first <= 1:
                lack = (
                    _width(arc.label, _LABEL_SIZE) + 26 - (widths[first - 1] + widths[last - 1]) / 2
                )
                for word in {first, last}:
                    widths[word - 1] += max(lack, 0)
        return widths

    def _arc(self, arc: _Arc, level: int) -> tuple[str, str]:
        """Its line, and its label."""
        is_gold, is_extra = arc.colour == GOLD, arc.colour == ENHANCED
        floor, up = (self.cellar, 1) if is_extra else (self.floor, -1)
        end = self.places[arc.dependent] + 6 * is_gold
        if arc.head in (0, arc.dependent):
            height = level if is_extra else self.top_level - 0.6 * is_gold
            top, middle = floor + up * height * _LEVEL, end
            path = f"M{end:.0f} {top:.0f}"
        else:
            side = 1 if end > self.places[arc.head] else -1
            # Longer arcs leave their head nearer its middle, so that they do not cross the shorter.
            start = self.places[arc.head] + side * (4 + 10 / level)
            top, middle = floor + up * level * _LEVEL, (start + end) / 2
            path = (
                f"M{start:.0f} {floor}V{top - up * _CORNER:.0f}"
                f"q0 {up * _CORNER} {side * _CORNER} {up * _CORNER}"
                f"H{end - side * _CORNER:.0f}q{side * _CORNER} 0 {side * _CORNER} {-up * _CORNER}"
            )
        dashes = ' stroke-dasharray="5 3"' * is_gold
        kind = "gold" if is_gold else "enhanced" if is_extra else "arc"
        group = f'<g class="{kind}" data-word="{arc.dependent}">'
        line = (
            f'{group}<path d="{path}V{floor + up * 5}" fill="none" stroke="{arc.colour}" '
            f'stroke-width="{1.2 if arc.colour in (INK, ENHANCED) else 2}"{dashes}/>'
            f'<path d="M{end:.0f} {floor}l-4 {up * 8}h8z" fill="{arc.colour}"/></g>'
        )
        ground = _box(middle, top - 7, _width(arc.label, _LABEL_SIZE), 14, 'fill="#fff"')
        return (
            line,
            f"{group}{ground}{_text(middle, top + 4, arc.label, _LABEL_SIZE, arc.colour)}</g>",
        )

    def _word(self, word_id: int) -> str:
        word, x = self.words[word_id - 1], self.places[word_id]
        fix, doubt = self.diagram.corrections.get(word_id), self.diagram.doubt(word_id)
        facts = [word.lemma, word.xpos, word.feats, self.diagram.remark(word_id)]
        facts += [word.deps] * self.diagram.shows_enhanced
        names = " ".join(name for name, own in self.diagram.lit.items() if own == word_id)
        parts = []
        if names:
            parts.append(_box(x, self.floor + 2, self.widths[word_id - 1] - 6, 38, f'fill="{LIT}"'))
            parts.append(_text(x, self.floor + 53, names, _LABEL_SIZE, MATCHED))
        if doubt is not None:
            facts.append(f"confidence {doubt:.2f}")
            paint = f'fill="{DOUBT}" opacity="{0.2 + 0.6 * (1 - doubt / LOW_CONFIDENCE):.2f}"'
            parts.append(_box(x, self.floor + 2, self.widths[word_id - 1] - 6, 38, paint))
        colours = (WRONG if fix and not fix.is_word else INK, WRONG if fix and fix.upos else FAINT)
        parts.append(_text(x, self.floor + 19, word.form, _FORM_SIZE, colours[0], self.is_rtl))
        parts.append(_text(x, self.floor + 35, word.upos or "", _LABEL_SIZE, colours[1]))
        if fix and fix.upos:
            parts.append(_text(x, self.floor + 51, fix.upos, _LABEL_SIZE, GOLD))
        tip = escape(printable(" · ".join(filter(None, facts))))
        kind = "word lit" if names else "word"
        return f'<g class="{kind}" data-word="{word_id}"><title>{tip}</title>{"".join(parts)}</g>'

    def _multiword(self, first: int, last: int, form: str) -> str:
        left, right = sorted((self.places[first], self.places[last]))
        label = _text((left + right) / 2, self.foot + 18, form, _LABEL_SIZE + 1, INK)
        return (
            f'<path d="M{left - 10:.0f} {self.foot - 2}v5H{right + 10:.0f}v-5" fill="none" '
            f'stroke="{FAINT}"/>{label}'
        )

    def element(self, top: int = 0) -> str:
        arcs = list(map(self._arc, self.arcs + self.extra_arcs, self.levels + self.depths))
        parts = [
            *(line for line, _ in arcs),
            *(label for _, label in arcs),
            *(self._word(word.id) for word in self.words),
            *(self._multiword(t.first, t.last, t.form) for t in self.diagram.sentence.multiwords),
        ]
        title = f"<title>{escape(self.diagram.title)}</title>"
        opening = _opening(self.width, self.height, top)
        return "\n".join([opening, title, _BACKGROUND, *parts, "</svg>"])


_BACKGROUND = '<rect width="100%" height="100%" fill="#fff"/>'


def _opening(width: int, height: int, top: int = 0) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" y="{top}" width="{width}" '
        f'height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" '
        'text-anchor="middle">'
    )


def svg_element(diagram: Diagram) -> str:
    return _Picture(diagram).element()


def svg_file(diagrams: Iterable[Diagram]) -> Iterator[str]:
    """The sentences one under another. They wait in a file until the whole size is known."""
    width = height = count = 0
    with TemporaryFile("w+", encoding="utf-8") as elements:
        for picture in map(_Picture, diagrams):
            elements.write(picture.element(height) + "\n")
            width, height, count = max(width, picture.width), height + picture.height, count + 1
        elements.seek(0)
        yield f"{_opening(width, height)}\n{_BACKGROUND}\n" * (count > 1)
        yield from elements
        yield "</svg>\n" * (count > 1)
