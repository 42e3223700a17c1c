"""The elements that are open at a place in XML or VRT, and what they say of the text there."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from udpipe_swap.corpus.characters import as_id
from udpipe_swap.corpus.fields import Fields
from udpipe_swap.corpus.formats.markup import (
    DIVISIONS,
    DOCUMENTS,
    PARAGRAPHS,
    SENTENCES,
    identified,
)
from udpipe_swap.corpus.formats.records import Record


@dataclass
class _Document:
    name: str = ""
    id: str | None = None
    fields: Fields = field(default_factory=dict)
    has_text_element: bool = False


@dataclass
class _Scope:
    """`fields` are those of the elements from the document down to this one."""

    name: str
    document: _Document
    fields: Fields
    is_in_paragraph: bool = False


class Scopes:
    """A document's and a sentence's attributes keep their names. The others' are named as Corpus
    Workbench has them: `u_who`, `div_n`, and `div2_n` for a division inside another."""

    def __init__(self) -> None:
        self.stack = [_Scope("", _Document(), {})]
        self.open_names = Counter[str]()
        self.last: _Document | None = None
        self.starts_paragraph = True
        # The open sentence's id and fields, and how many elements stand around it.
        self.sentence: tuple[str | None, Fields] | None = None
        self.sentence_depth = 0

    def open(self, name: str, attributes: Mapping[str, str], ids_name_documents: bool) -> None:
        own, fields = identified(attributes)
        if name in SENTENCES:
            self.sentence, self.sentence_depth = (own and as_id(own), fields), len(self.stack)
            return
        outer, self.starts_paragraph = self.stack[-1], True
        document, is_in_paragraph = outer.document, outer.is_in_paragraph or name in PARAGRAPHS
        self.open_names[name] += 1
        # <doc><title/><text/></doc> is one document, as is <TEI><text/></TEI>.
        is_body = name == "text" and outer.name == document.name != ""
        is_body &= bool(document.id) or not (own or document.has_text_element)
        # <review id> is a document, unless one that says so stands around it.
        is_named = ids_name_documents and own and not is_in_paragraph and name not in DIVISIONS
        if is_body:
            fields = ({"text_id": own} if own else {}) | fields
            if document is not self.last and not document.has_text_element:
                document.fields, fields = document.fields | fields, {}
            document.has_text_element = True
        elif name in DOCUMENTS or (is_named and not (document.id and document.name in DOCUMENTS)):
            above = {f"{document.name}_id": document.id} if own and document.id else {}
            fields = document.fields | above | outer.fields | fields
            self.stack.append(_Scope(name, _Document(name, own or document.id, fields), {}))
            return
        else:
            prefix = name + str(self.open_names[name]) * (self.open_names[name] > 1)
            fields = ({"id": own} if own else {}) | fields
            fields = {f"{prefix}_{key.removeprefix('xml:')}": v for key, v in fields.items()}
        fields = outer.fields | fields if fields else outer.fields
        self.stack.append(_Scope(name, document, fields, is_in_paragraph))

    def close(self, name: str) -> None:
        """With all that is still open inside it."""
        closed = None
        while self.open_names[name] and closed != name:
            closed, self.starts_paragraph = self.stack.pop().name, True
            self.open_names[closed] -= 1
        if name in SENTENCES or len(self.stack) < self.sentence_depth:
            self.sentence = None

    def record(self, line: int) -> Record:
        """For the text that begins here."""
        scope, (sent_id, fields) = self.stack[-1], self.sentence or (None, {})
        document, taken = scope.document, scope.document.fields.keys() | scope.fields.keys()
        record = Record(
            "",
            line,
            document is not self.last,
            document.id,
            document.fields,
            scope.fields | {"s_" * (key in taken) + key: value for key, value in fields.items()},
            starts_paragraph=self.starts_paragraph,
            is_sentence=self.sentence is not None,
            sent_id=sent_id,
        )
        self.last, self.starts_paragraph = document, False
        return record
