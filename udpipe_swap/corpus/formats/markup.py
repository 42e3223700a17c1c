"""What XML and VRT share: tags, and the names that mark documents, paragraphs and sentences."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from udpipe_swap.corpus.fields import Fields, beside

START, END, EMPTY, PROLOG, OTHER, TEXT = "start", "end", "empty", "prolog", "other", "text"
# A record ends once it holds more tags than this, where its text allows.
MOST_HELD_TAGS = 2000


def names(text: str) -> frozenset[str]:
    return frozenset(text.lower().split())


DOCUMENTS = names("TEI TEI.2 text doc document")
SENTENCES = names("s sentence")
PARAGRAPHS = names(
    "p para paragraph head ab u item cell speaker byline dateline salute signed trailer figDesc "
    "caption titlePart lg h1 h2 h3 h4 h5 h6 li dt dd td th figcaption"
)
DIVISIONS = names("div div1 div2 div3 div4 div5 div6 div7 front body back sp l")

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
# XML has no way to write most control characters.
_ESCAPES |= {chr(code): " " for code in (*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF)}
_IN_TEXT = str.maketrans(_ESCAPES)
_IN_ATTRIBUTE = str.maketrans(_ESCAPES | {'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})
_UNFIT_FOR_NAME = r"[^A-Za-z0-9_À-ÖØ-öø-ıΑ-Ρα-ωЁА-яё一-龥]|^(?=[0-9]|xmlns$|$)"


class Tag(NamedTuple):
    """Markup as it is written. It may stand for `covers` characters of the text.

    OTHER is all that is not parsed, such as comments and the elements that are left unread. TEXT is
    finished output.
    """

    kind: str
    source: str
    # Without its prefix, and in lower case.
    name: str = ""
    covers: int = 0
    # Of a start or end tag: the tags that would interrupt its element, and then go on with it.
    closing: str = ""
    reopening: str = ""
    # Whether its element is a token that the input gives, and whether TEI's <s> cannot hold it.
    is_token: bool = False
    divides_sentence: bool = False

    def attribute(self, name: str) -> str | None:
        """As it is written."""
        found = re.search(f' {name}="([^"]*)"', self.source)
        return found and found[1]

    def with_attributes(self, attributes: Mapping[str, str]) -> "Tag":
        """Its own stay as they are."""
        new = {key: value for key, value in attributes.items() if self.attribute(key) is None}
        end = len(self.source) - 1 - (self.kind == EMPTY)
        return self._replace(source=self.source[:end] + _written(new) + self.source[end:])


def _written(attributes: Mapping[str, str]) -> str:
    return "".join(
        f' {key}="{value.translate(_IN_ATTRIBUTE)}"' for key, value in attributes.items()
    )


def start_tag(name: str, attributes: Mapping[str, str]) -> str:
    return f"<{name}{_written(attributes)}>"


def empty_tag(name: str, attributes: Mapping[str, str]) -> str:
    return f"<{name}{_written(attributes)}/>"


def local_name(name: str) -> str:
    return name.rpartition(":")[2].lower()


def as_fields(attributes: Mapping[str, str]) -> Fields:
    """Without those that only speak to an XML parser."""
    technical = ("xmlns", "xsi:", "xml:space")
    return {name: value for name, value in attributes.items() if not name.startswith(technical)}


def identified(attributes: Mapping[str, str]) -> tuple[str | None, Fields]:
    """An element's id, and its other attributes."""
    fields = as_fields(attributes)
    key = next((key for key in ("xml:id", "id", "ID") if fields.get(key, "").strip()), None)
    return key and fields.pop(key).strip(), fields


def escape(text: str) -> str:
    return text.translate(_IN_TEXT)


def with_fields(attributes: Fields, fields: Mapping[str, str]) -> Fields:
    """Our own attributes, and then the fields, under names that XML allows."""
    joined = dict(attributes)
    for name, value in fields.items():
        joined |= beside(joined, {re.sub(_UNFIT_FOR_NAME, "_", name): value})
    return joined
