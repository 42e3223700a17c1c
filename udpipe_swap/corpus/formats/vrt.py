"""Reading VRT, the format of Corpus Workbench and Sketch Engine: a token or a tag a line."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from udpipe_swap.corpus.characters import as_form
from udpipe_swap.corpus.decoding import split_lines
from udpipe_swap.corpus.fields import Fields, beside
from udpipe_swap.corpus.formats.markup import (
    DOCUMENTS,
    MOST_HELD_TAGS,
    OTHER,
    PARAGRAPHS,
    SENTENCES,
    Tag,
    local_name,
)
from udpipe_swap.corpus.formats.records import Reading, Record
from udpipe_swap.corpus.formats.scopes import Scopes
from udpipe_swap.corpus.limits import MAX_SENTENCE_WORDS, check_sentence
from udpipe_swap.corpus.sentence import BLANK, Multiword, Sentence
from udpipe_swap.corpus.spacing import NO_SPACE, set_word_fields
from udpipe_swap.errors import input_error

COLUMNS_COMMENT, UNNAMED_COLUMN = "<!-- #vrt positional-attributes:", "column_"
_TAG = re.compile(r"<(/?)([^\W\d][\w:.-]*)(\s.*?)?(/?)>|<[?!].*>")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_ENTITY = re.compile(r"&#?\w+;")
_UNITS = DOCUMENTS | PARAGRAPHS | SENTENCES | {"l"}
# Rows may lack their last, empty cells, so the columns are counted over so many lines.
_SAMPLE_LINES = 5000


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


class _Reader:
    """A record a sentence, with the tags before it. Without <s>, a blank line ends one."""

    def __init__(self, source: str, verbatim: bool, width: int) -> None:
        self.source, self.verbatim, self.scopes = source, verbatim, Scopes()
        self.width, self.columns = width, list[str]()
        self.begin()

    def begin(self) -> None:
        self.record = Record([], starts_document=False)
        self.forms, self.misc, self.rows = list[str](), list[str](), list[Fields]()
        self.multiwords, self.tokens = list[Multiword](), 0
        # The open <mwt>'s form, and its first word.
        self.multiword: tuple[str, int] | None = None
        self.markup: list[tuple[int, Tag]] = []

    def take(self) -> Record:
        record = self.record
        record.markup, record.content = self.markup, []
        if self.forms:
            check_sentence(self.forms, self.source, record.line)
            sentence = Sentence.of(self.forms, self.misc, record.line)
            sentence.comments = ["# newpar"] * record.starts_paragraph
            sentence.multiwords = self.multiwords
            set_word_fields(sentence, self.rows)
            record.content = [sentence]
        self.begin()
        return record

    def word(self, line: str, number: int) -> None:
        token, *cells = map(_unescaped, line.rstrip().split("\t"))
        if not (form := as_form(token, self.verbatim)):
            raise input_error(self.source, number, "there is no token before the tab")
        if not self.forms:
            self.record = self.scopes.record(number)
        while len(self.columns) < max(self.width, len(cells)):
            self.columns.append(f"{UNNAMED_COLUMN}{len(self.columns) + 2}")
        self.forms.append(form)
        self.misc.append(BLANK)
        self.rows.append(dict(zip(self.columns, cells + [""] * len(self.columns), strict=False)))
        self.tokens += 1
        if len(self.forms) > MAX_SENTENCE_WORDS:
            check_sentence(self.forms, self.source, self.record.line)

    def multiword_tag(self, is_start: bool, attributes: Fields) -> bool:
        """Whether the tag is one of those that this package writes around a token's words."""
        if is_start and (form := as_form(attributes.get("form", ""), self.verbatim)):
            self.multiword = form, len(self.forms) + 1
            return True
        if is_start or not self.multiword:
            return False
        (form, first), self.multiword = self.multiword, None
        if len(self.forms) > first:
            self.multiwords.append(Multiword(first, len(self.forms), form))
            self.tokens -= len(self.forms) - first
        return True

    def glue(self) -> None:
        if self.multiwords and self.multiwords[-1].last == len(self.forms):
            self.multiwords[-1].misc = NO_SPACE
        elif self.misc:
            self.misc[-1] = NO_SPACE

    def tag(self, tag: re.Match[str]) -> Iterator[Record]:
        name, is_start, scopes = local_name(tag[2] or ""), not tag[1], self.scopes
        pairs = _ATTRIBUTE.findall(tag[3] or "")
        attributes = {key: _unescaped("".join(values)) for key, *values in pairs}
        if name == "mwt" and self.multiword_tag(is_start, attributes):
            return
        # Any other tag marks some tokens of a sentence, unless it stands between sentences.
        is_unit = name in _UNITS and not (scopes.sentence and name not in DOCUMENTS | SENTENCES)
        ends_document = not is_start and name == scopes.stack[-1].document.name
        if (self.forms and (is_unit or ends_document)) or (
            not self.forms and len(self.markup) > MOST_HELD_TAGS
        ):
            yield self.take()
        self.markup.append((self.tokens, Tag(OTHER, tag[0])))
        if tag[0].startswith(COLUMNS_COMMENT):
            self.columns = []
            for each in tag[0].removeprefix(COLUMNS_COMMENT).removesuffix("-->").split()[1:]:
                self.columns += beside(self.columns, {each: ""})
        elif name == "g":
            self.glue()
        elif name and not tag[4] and (is_unit or not scopes.sentence):
            # Corpus Workbench has no element inside another of its name, and an end tag may lack.
            scopes.close(name)
            if is_start and not self.forms:
                scopes.open(name, attributes, ids_name_documents=True)


def read_vrt(blocks: Iterable[str], source: str, reading: Reading) -> Iterator[Record]:
    lines = split_lines(blocks, source)
    sample = list(islice(lines, _SAMPLE_LINES))
    widths = (line.rstrip().count("\t") for _, line in sample if not _TAG.fullmatch(line.strip()))
    reader = _Reader(source, reading.verbatim, max(widths, default=0))
    for number, line in chain(sample, lines):
        line = line.lstrip("\ufeff")
        if tag := _TAG.fullmatch(line.strip()):
            yield from reader.tag(tag)
        elif line.strip():
            reader.word(line, number)
        elif reader.forms and not reader.scopes.sentence:
            yield reader.take()
    yield reader.take()
