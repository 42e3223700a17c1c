"""Fields: what an input says of a document or a sentence besides its text.

Every reader turns them into comments, and every writer finds them there. A document's stand between
`newdoc` and `newpar`, or begin with `meta::`. The rest are the sentence's own.
"""

import re
import unicodedata
from collections.abc import Container, Mapping

from udpipe_swap.corpus.characters import visible

Fields = dict[str, str]

# Which of a run's inputs a document is from.
SOURCE_FILE = "source_file"
# In mixed input: the language that a sentence was parsed as, and its own if that has no pack.
LANG, UNSUPPORTED_LANG = "lang", "unsupported_lang"
_OF_DOCUMENT = "meta::"
# The comments that mean something to CoNLL-U's readers, or to this package.
_RESERVED = re.compile(
    r"(?:sent_id|newdoc|newpar|parallel_id|global\.).*|text|confidence|(?:unsupported_)?lang"
)
# Those that every format has its own place for.
_NO_FIELDS = frozenset({"sent_id", "text", "confidence", "global.columns", "newpar"})


def as_key(name: str) -> str:
    return unicodedata.normalize("NFC", visible(name).replace("=", "_"))


def as_comments(fields: Mapping[str, str], are_own: bool = False) -> list[str]:
    """A document's fields, or else a sentence's own."""
    prefix, lines = "s_" if are_own else _OF_DOCUMENT, []
    for name, value in fields.items():
        if text := unicodedata.normalize("NFC", visible(value)):
            key = as_key(name)
            lines.append(f"# {prefix * bool(_RESERVED.fullmatch(key))}{key} = {text}")
    return lines


def _sorted_out(comments: list[str]) -> tuple[bool, Fields, Fields]:
    """Whether a document starts, its fields, and the sentence's own."""
    document, own = Fields(), Fields()
    starts_document = is_in_heading = False
    for comment in comments:
        key, is_pair, value = comment[1:].partition("=")
        key = key.strip()
        if is_in_heading and key in ("newpar", "newpar id"):
            document, own, is_in_heading = document | own, {}, False
        if key in ("newdoc", "newdoc id"):
            starts_document = is_in_heading = True
        elif key in _NO_FIELDS:
            is_in_heading = False
        elif is_pair and key.startswith((_OF_DOCUMENT, "newdoc ")):
            document[key.removeprefix(_OF_DOCUMENT).removeprefix("newdoc ")] = value.strip()
        elif key:
            key, value = (key, value.strip()) if is_pair else ("comment", key)
            own[key] = f"{own[key]} {value}" if key in own else value
    return starts_document, document, own


def document_fields(comments: list[str]) -> tuple[bool, Fields]:
    """Whether a document starts at a sentence, and what its comments say of the document."""
    return _sorted_out(comments)[:2]


def own_fields(comments: list[str]) -> Fields:
    return _sorted_out(comments)[2]


def language_fields(comments: list[str]) -> Fields:
    own = own_fields(comments)
    return {key: own[key] for key in (LANG, UNSUPPORTED_LANG) if key in own}


def beside(taken: Container[str], fields: Mapping[str, str]) -> Fields:
    """The fields, with `meta_` before a name that is taken."""
    renamed = {}
    for name, value in fields.items():
        free = name
        while free in taken or (free != name and free in fields):
            free = f"meta_{free}"
        renamed[free] = value
    return renamed
