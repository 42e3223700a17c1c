"""The MISC attributes that record what stands between tokens, and the text that they rebuild."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain, pairwise, repeat

from udpipe_swap.corpus.fields import as_key
from udpipe_swap.corpus.sentence import BLANK, Sentence, misc_value, with_misc

NO_SPACE = "SpaceAfter=No"
_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}
_UNESCAPES = {escaped: character for character, escaped in _ESCAPES.items()}
_ESCAPE = re.compile(r"\\[strnp\\]|(?:\\u[0-9A-Fa-f]{4})+")
_ESCAPING = str.maketrans(_ESCAPES)
# Controls, line ends, byte order marks, and white space at a value's edge or before more of it.
_UNFIT = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|^\s|\s(?!\S)")
_OPENING, _CLOSING = re.compile(r"[(\[{“¿¡]"), re.compile(r"[.,;:!?…]+|[)\]}”]")
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "FULLWIDTH", "THAI", "LAO")


def _by_number(character: str) -> str:
    """\\uXXXX, or a surrogate pair of them as in JSON."""
    digits = character.encode("utf-16-be").hex().upper()
    return "".join(rf"\u{digits[start : start + 4]}" for start in range(0, len(digits), 4))


def escape_gap(gap: str) -> str:
    """As UDPipe reads it, with \\uXXXX only for what valid CoNLL-U cannot hold as it is."""
    escaped = _UNFIT.sub(lambda match: _by_number(match[0]), gap.translate(_ESCAPING))
    if unicodedata.is_normalized("NFC", escaped):
        return escaped
    # A bare mark has composed with the escape before it.
    return "".join(_ESCAPES.get(character) or _by_number(character) for character in gap)


def unescape(value: str) -> str:
    def restore(match: re.Match[str]) -> str:
        return _UNESCAPES.get(match[0]) or bytes.fromhex(match[0].replace("\\u", "")).decode(
            "utf-16-be", "replace"
        )

    return _ESCAPE.sub(restore, value)


@lru_cache(maxsize=256)
def misc_for_gap(gap: str) -> str:
    """The MISC of a token that `gap` follows."""
    if gap == " ":
        return BLANK
    return f"SpacesAfter={escape_gap(gap)}" if gap else NO_SPACE


def set_word_fields(sentence: Sentence, rows: Iterable[dict[str, str]]) -> None:
    """Give each word its other fields, which MISC repeats so that plain CoNLL-U has them."""
    sentence.extra = {str(word): row for word, row in enumerate(rows, 1) if row} or None
    for word, row in (sentence.extra or {}).items():
        items = [
            f"{escape_gap(as_key(name))}={escape_gap(unicodedata.normalize('NFC', value))}"
            for name, value in row.items()
            if value not in ("", BLANK)
        ]
        old = sentence.misc[int(word) - 1]
        sentence.misc[int(word) - 1] = "|".join([old] * (old != BLANK) + items) or BLANK


def written_tokens(sentence: Sentence) -> Iterator[tuple[str, str, str]]:
    """Each token as it stood in the input, with the spaces before and after it."""
    if sentence.original and sentence.spans is not None:
        text, offset = sentence.original
        edges = [int(edge) - offset for span in sentence.spans for edge in span]
        before, *parts = (text[a:b] for a, b in pairwise([0, *edges, len(text)]))
        yield from zip(chain([before], repeat("")), parts[::2], parts[1::2], strict=False)
        return
    for form, misc, _, _ in sentence.surface():
        inside, after = misc_value(misc, "SpacesInToken"), misc_value(misc, "SpacesAfter")
        yield (
            unescape(misc_value(misc, "SpacesBefore") or ""),
            unescape(inside) if inside else form,
            " " * (misc_value(misc, "SpaceAfter") != "No") if after is None else unescape(after),
        )


def original_text(sentence: Sentence) -> str:
    return "".join(map("".join, written_tokens(sentence)))


def normalize_spaces(sentence: Sentence) -> None:
    """Keep only whether there is a space after each token."""

    def plain(misc: str) -> str:
        items = (NO_SPACE if item == "SpacesAfter=" else item for item in misc.split("|"))
        return "|".join(item for item in items if not item.startswith("Spaces")) or BLANK

    sentence.misc = list(map(plain, sentence.misc))
    for token in sentence.multiwords:
        token.misc = plain(token.misc)


def with_attached_punctuation(sentence: Sentence) -> Sentence:
    """A copy with the usual spacing, in which most punctuation touches a word."""
    tokens, is_quoting = list(sentence.surface()), False
    touch_the_next = set()
    for form, _, first, last in tokens:
        is_quoting ^= form == '"'
        if _OPENING.fullmatch(form) or (form == '"' and is_quoting and last < len(sentence)):
            touch_the_next.add(last)
        elif _CLOSING.fullmatch(form) or form == '"':
            touch_the_next.add(first - 1)
    copy = replace(sentence, misc=[*sentence.misc], multiwords=[*map(replace, sentence.multiwords)])
    multiwords = {token.first: token for token in copy.multiwords}
    for _, misc, first, last in tokens[:-1]:
        if last in touch_the_next and first in multiwords:
            multiwords[first].misc = with_misc(misc, "SpaceAfter", "No")
        elif last in touch_the_next:
            copy.misc[first - 1] = with_misc(misc, "SpaceAfter", "No")
    return copy


def is_usually_spaced(before: str, after: str) -> bool:
    """Whether a space goes between two characters that only markup divides."""
    if any(unicodedata.name(c, "").startswith(_UNSPACED_SCRIPTS) for c in (before, after)):
        return False
    return not (_OPENING.match(before) or _CLOSING.match(after) or after in "'’")


def paragraphs(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    paragraph: list[Sentence] = []
    for sentence in sentences:
        if paragraph and (sentence.starts("newpar") or sentence.starts("newdoc")):
            yield paragraph
            paragraph = []
        paragraph.append(sentence)
    if paragraph:
        yield paragraph


def space_after(sentence: Sentence) -> str:
    """What separates a sentence from the next in its paragraph."""
    *_, (_, misc, _, _) = sentence.surface()
    return "" if misc_value(misc, "SpaceAfter") == "No" else " "


def raw_text(sentences: Iterable[Sentence]) -> str:
    """A treebank as running text: paragraph breaks, and no hint of where a sentence ends."""
    return "".join(
        "".join(sentence.text + space_after(sentence) for sentence in paragraph).rstrip(" ")
        + "\n\n"
        for paragraph in paragraphs(sentences)
    )
