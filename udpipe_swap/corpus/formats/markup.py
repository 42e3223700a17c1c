"""What XML and VRT share: tags, and the documents and paragraphs that they mark."""

import re
from collections.abc import Mapping
from typing import NamedTuple

START, END, EMPTY, PROLOG, OTHER = "start", "end", "empty", "prolog", "other"
# A record ends once it holds more tags than this, where its text allows.
MOST_HELD_TAGS = 2000

DOCUMENTS = frozenset({"tei", "tei.2", "text", "doc", "document"})
SENTENCES = frozenset({"s", "sentence"})
PARAGRAPHS = frozenset(
    {
        *("p", "para", "paragraph", "head", "ab", "l", "u", "item", "cell", "speaker"),
        *("byline", "dateline", "salute", "signed", "trailer", "figdesc", "caption"),
        *("h1", "h2", "h3", "h4", "h5", "h6", "li", "dt", "dd", "td", "th", "figcaption"),
    }
)

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
# XML has no way to write most control characters.
_ESCAPES |= {chr(code): " " for code in (*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF)}
_IN_TEXT = str.maketrans(_ESCAPES)
_IN_ATTRIBUTE = str.maketrans(_ESCAPES | {'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})
_UNFIT_FOR_NAME = re.compile(r"[^A-Za-z0-9_À-ÖØ-öø-ıΑ-Ρα-ωЁА-яё一-龥]")


class Tag(NamedTuple):
    """Markup as it is written. It stands for `covers` characters of the text, as <lb/> for a space.

    OTHER is all that is not parsed, such as comments and the elements that are left unread.
    """

    kind: str
    source: str
    covers: int = 0
    # Of a start or end tag: the tags that would interrupt its element, and then go on with it.
    closing: str = ""
    reopening: str = ""


def tag_pair(name: str, attributes: Mapping[str, str]) -> tuple[Tag, Tag]:
    written = {k: f' {k}="{value.translate(_IN_ATTRIBUTE)}"' for k, value in attributes.items()}
    again = "".join(text for key, text in written.items() if key not in ("id", "xml:id"))
    start = Tag(START, f"<{name}{''.join(written.values())}>", 0, f"</{name}>", f"<{name}{again}>")
    return start, start._replace(kind=END, source=start.closing)


def local_name(name: str) -> str:
    return name.rpartition(":")[2].lower()


def identified(attributes: Mapping[str, str]) -> tuple[str | None, dict[str, str]]:
    """A document's id, and its other attributes."""
    fields = {name: value for name, value in attributes.items() if not name.startswith("xmlns")}
    return fields.pop("xml:id", None) or fields.pop("id", None) or None, fields


def escape(text: str) -> str:
    return text.translate(_IN_TEXT)


def start_tag(name: str, attributes: Mapping[str, str]) -> str:
    """With each attribute's name made one that XML allows."""
    written: dict[str, str] = {}
    for key, value in attributes.items():
        key = _UNFIT_FOR_NAME.sub("_", key)
        while key in written or key == "xmlns" or key[:1] in "0123456789":
            key = "_" + key
        written[key] = f' {key}="{value.translate(_IN_ATTRIBUTE)}"'
    return f"<{name}{''.join(written.values())}>"
