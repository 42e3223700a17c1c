"""Cutting a stream of text into passages that can be analysed apart.

A paragraph is analysed as it would be alone, so any cut between paragraphs gives the same result.
A very long one is cut at a sentence's end, at places that depend only on its own text.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from udpipe_swap.corpus.characters import INVISIBLE, JOINERS, find_surrogate, mask_terminal_codes
from udpipe_swap.corpus.decoding import LINE_END, count_lines
from udpipe_swap.corpus.limits import (
    MAX_GAP_CHARACTERS,
    MAX_TOKEN_CHARACTERS,
    check_sentence,
    token_too_long,
)
from udpipe_swap.errors import input_error
from udpipe_swap.tokenization.scan import PARAGRAPH_BREAK, Scan
from udpipe_swap.tokenization.segmentation import Passage, Segmenter
from udpipe_swap.tokenization.tokenizer import SENTENCE_END

PASSAGE_CHARACTERS = 60_000
# A cut is sought in the last this many characters, and then in more.
_WINDOWS = (1000, 6000, PASSAGE_CHARACTERS)
_MARGIN, _SAMPLE = 150, 1000


def density(text: str) -> int:
    """About how many times as many words it has as European text of its length. Memory follows."""
    lacks_spaces = text.count(" ", 0, _SAMPLE) * 30 < min(len(text), _SAMPLE)
    return 2 if lacks_spaces and not text.isascii() else 1


@cache
def _patterns(verbatim: bool, by_line: bool) -> tuple[re.Pattern[str], ...]:
    gap = r"\s" if verbatim else rf"\s{INVISIBLE}{JOINERS}"
    vast_gap = f"(?<![{gap}])[{gap}]{{{MAX_GAP_CHARACTERS + 1}}}"
    # For the reversed text, where the last break comes first and CRLF is LF CR.
    line_end = r"(?:\n\r?+|\r)"
    paragraph_end = rf"{line_end}(?:(?![\r\n])[{gap}])*+[\r\n]|\u2029"
    return tuple(map(re.compile, (f"[^{gap}]", vast_gap, line_end if by_line else paragraph_end)))


class _Cutter:
    def __init__(self, segmenter: Segmenter) -> None:
        self.segmenter = segmenter
        patterns = _patterns(segmenter.verbatim, segmenter.lines == "only")
        self.token, self.vast_gap, self.last_break = patterns

    def seen(self, text: str) -> str:
        return text if self.segmenter.verbatim else mask_terminal_codes(text)

    def find(self, passage: Passage) -> int | None:
        """Where the next passage starts; None until there is more text."""
        text = self.seen(passage.text)
        if len(text) > MAX_GAP_CHARACTERS and (gap := self.vast_gap.search(text)):
            cause = f"a run of white space is over the limit of {MAX_GAP_CHARACTERS:,} characters"
            line = passage.line + count_lines(text[: gap.start()])
            raise input_error(passage.source, line, f"{cause}: shorten it")
        token = self.token.search(text)
        if token is None:
            return None
        first = token.start()
        end = first + PASSAGE_CHARACTERS // density(text[first : first + _SAMPLE])
        if cut := self.at_break(text, first, min(end, len(text))):
            return cut
        if len(text) < end:
            return None
        if self.segmenter.lines == "only":
            return self.after_long_line(replace(passage, text=text), first)
        if cut := self.in_paragraph(text, first, end):
            return cut
        after = self.after_last_token(text[:end])
        if after - first > MAX_TOKEN_CHARACTERS:
            raise token_too_long(passage.source, passage.line + count_lines(text[:first]))
        # One token, and then a vast gap.
        token = self.token.search(text, after)
        return token.start() if token else None

    def after_long_line(self, passage: Passage, first: int) -> int | None:
        """A line is the user's own sentence, so it is waited for, or refused, but never cut."""
        text, end = passage.text, LINE_END.search(passage.text, first)
        words = text[first : end.start() if end else None].split()
        number = passage.line + count_lines(text[:first])
        check_sentence(words, passage.source, number)
        token = end and self.token.search(text, end.end())
        return token.start() if token else None

    def after_last_token(self, text: str) -> int:
        token = self.token.search(text[::-1])
        return len(text) - token.start() if token else 0

    def at_break(self, text: str, first: int, end: int) -> int | None:
        """The start of the last token before `end` that a break precedes."""
        backwards = text[first:end][::-1]
        last_token = self.token.search(backwards)
        if last_token and (match := self.last_break.search(backwards, last_token.start())):
            token = self.token.search(text, end - match.start())
            return token.start() if token else None
        return None

    def in_paragraph(self, text: str, first: int, end: int) -> int | None:
        """The start of a sentence near `end`, or failing that of any token but the first."""
        for window in _WINDOWS:
            start = max(end - window, first)
            scan = Scan(text[start:end], self.segmenter.verbatim)
            if not scan.text:
                continue
            labels = self.segmenter.labels(scan)[:-1]
            lasts = np.flatnonzero(labels[_MARGIN:-_MARGIN] & SENTENCE_END) + _MARGIN
            if not len(lasts) and window == _WINDOWS[-1]:
                lasts = np.flatnonzero(labels)
            if len(lasts):
                return start + int(scan.origin[lasts[-1] + 1 + scan.is_space[lasts[-1] + 1]])
        return None


def cut_passages(blocks: Iterable[str], source: str, segmenter: Segmenter) -> Iterator[Passage]:
    """Passages that join up to the text, each as soon as it is known to be whole."""
    cutter, rest = _Cutter(segmenter), Passage("", source)
    for block in blocks:
        if (place := find_surrogate(block)) is not None:
            line = rest.line + count_lines(rest.text + block[:place])
            raise input_error(
                source, line, "a lone surrogate is no character: decode the text again"
            )
        for start in range(0, len(block), PASSAGE_CHARACTERS):
            rest.text += block[start : start + PASSAGE_CHARACTERS]
            while cut := cutter.find(rest):
                text, after = rest.text[:cut], rest.text[cut:]
                yield replace(rest, text=text)
                ending = Scan(
                    f"x{text[cutter.after_last_token(cutter.seen(text)) :]}x", segmenter.verbatim
                )
                is_paragraph = bool((ending.gaps == PARAGRAPH_BREAK).any())
                rest = Passage(
                    after, source, rest.offset + cut, rest.line + count_lines(text), is_paragraph
                )
    if cutter.token.search(cutter.seen(rest.text)):
        rest.is_last = True
        yield rest
