"""Cutting CoNLL-U between sentences without reading it, so that workers can share the reading."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from udpipe_swap.corpus.decoding import with_line_feeds
from udpipe_swap.corpus.fields import Fields, beside, document_fields
from udpipe_swap.corpus.formats.conllu import PLUS_HEADER, read_conllu
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import input_error

DOC_ID = "doc_id"
_CHARACTERS, _MOST_CHARACTERS = 500_000, 50_000_000
_LAST_BLANK_LINE = re.compile(r"(?s).*\n[ \t]*\n")
_COMMENTS = re.compile(r"\n[\ufeff ]*#.*(?:\n#.*)*")
_NEWDOC = re.compile(r"#\s*newdoc(?: id\s*=(.*))?")


@dataclass(frozen=True)
class Stretch:
    """Whole sentences, and what the text before them has settled."""

    text: str
    source: str
    lines_before: int = 0
    # The names in the last `# global.columns`, and the fields of the document that goes on here.
    header: str = ""
    document: Fields | None = None

    def sentences(self) -> list[Sentence]:
        sentences = list(read_conllu([self.text], self.source, self.lines_before, self.header))
        add_documents(sentences, self.document or {})
        return sentences

    def followed_by(self, text: str) -> "Stretch":
        header, document, own = self.header, self.document or {}, self.text
        if "global.columns" in own:
            header = [header, *PLUS_HEADER.findall(own)][-1]
        # Only the comments since the last new document matter.
        start = own.rfind("\n\n", 0, max(own.rfind("\n# newdoc id"), 0) + 1)
        if "newdoc" in own or "meta::" in own:
            for comments in _COMMENTS.findall("\n" + own[max(start, 0) :]):
                document = _document_after(comments.lstrip("\n\ufeff ").split("\n"), document)
        return Stretch(text, self.source, self.lines_before + own.count("\n"), header, document)


def _document_after(comments: list[str], document: Fields) -> Fields:
    if "newdoc" not in (joined := "".join(comments)) and "meta::" not in joined:
        return document
    starts_document, fields = document_fields(comments)
    fields = beside([DOC_ID], fields)
    if not starts_document:
        return document | fields
    ids = [found[1].strip() for line in comments if (found := _NEWDOC.match(line)) and found[1]]
    return dict.fromkeys([DOC_ID] * bool(ids), "".join(ids[-1:])) | fields


def add_documents(sentences: list[Sentence], document: Fields) -> Fields:
    """Make its document's id and fields each sentence's metadata. Returns those of the last."""
    for sentence in sentences:
        sentence.metadata = document = _document_after(sentence.comments, document)
    return document


def stretches(blocks: Iterable[str], source: str) -> Iterator[Stretch]:
    stretch, held, size = Stretch("", source), list[str](), 0
    for block in map(with_line_feeds, blocks):
        size += len(block)
        if size >= _CHARACTERS and (whole := _LAST_BLANK_LINE.match(block)):
            yield (stretch := stretch.followed_by("".join([*held, whole[0]])))
            block = block[whole.end() :]
            held, size = [], len(block)
        held.append(block)
        if size > _MOST_CHARACTERS:
            cause = f"no sentence ends within {_MOST_CHARACTERS:,} characters: add blank lines"
            raise input_error(source, stretch.followed_by("").lines_before + 1, cause)
    yield stretch.followed_by("".join(held))
