"""Text in standard spelling, as tokenizers and rules read it, and the way back to the user's own.

`places` has, for each character of a respelt text and for its end, the place as written.
"""

import re
import unicodedata
from collections.abc import Callable

import numpy as np

from udpipe_swap.corpus.rare_characters import RarePattern
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.orthography import Orthography


def _respelt(
    text: str, pattern: RarePattern, change: Callable[[re.Match[str]], str]
) -> tuple[str, Array]:
    """What is left out belongs to the character before it."""
    sizes = np.ones(len(text) + 1, np.intp)

    def noted(match: re.Match[str]) -> str:
        if (new := change(match)) != match[0]:
            sizes[match.start() : match.end()] = 0
            sizes[match.start()] = len(new)
        return new

    respelt = pattern.sub(noted, text)
    return respelt, np.repeat(np.arange(len(sizes)), sizes)


def composed(text: str) -> tuple[str, Array]:
    """NFC and its places. Normalising never reaches across graphemes."""
    import regex

    return _respelt(text, regex.compile(r"\X"), lambda m: unicodedata.normalize("NFC", m[0]))


def in_standard_spelling(text: str, language: str, composes: bool) -> tuple[str, Array | None]:
    """With no places if nothing changes."""
    orthography, places = Orthography.of(language), None
    if orthography.keeps_ascii and text.isascii():
        return text, None
    if composes and not unicodedata.is_normalized("NFC", text):
        text, places = composed(text)
    if orthography.variant.is_in(text):
        text, further = _respelt(
            orthography.swapped(text), orthography.variant, orthography.in_standard
        )
        places = further if places is None else places[further]
    return text, places


def as_written(parts: list[str], form: str, language: str) -> list[str]:
    """The parts of a token's standard spelling, in its own letters where it holds them."""
    read, places = in_standard_spelling(form, language, composes=True)
    if places is None:
        return parts
    written, end = [], 0
    for part in parts:
        if (start := read.find(part, end)) >= 0:
            end = start + len(part)
            part = form[places[start] : places[end]] or part
        written.append(part)
    return written
