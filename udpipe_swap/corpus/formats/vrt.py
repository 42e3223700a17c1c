"""Reading VRT, the format of Corpus Workbench and Sketch Engine: a token or a tag a line."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from udpipe_swap.corpus.characters import as_form
from udpipe_swap.corpus.decoding import split_lines
from udpipe_swap.corpus.formats.markup import (
    DOCUMENTS,
    MOST_HELD_TAGS,
    OTHER,
    PARAGRAPHS,
    SENTENCES,
    Tag,
    identified,
    local_name,
)
from udpipe_swap.corpus.formats.records import Reading, Record
from udpipe_swap.corpus.limits import MAX_SENTENCE_WORDS, check_sentence
from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.corpus.spacing import NO_SPACE
from udpipe_swap.errors import input_error

_TAG = re.compile(r"<(/?)([^\W\d][\w:.-]*)(\s.*?)?/?>|<[?!].*>")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_ENTITY = re.compile(r"&#?\w+;")


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def read_vrt(blocks: Iterable[str], source: str, reading: Reading) -> Iterator[Record]:
    """A record a sentence, with the tags before it. Without <s>, a blank line ends one."""
    coming, is_marked = Record([]), False
    forms, misc, columns = list[str](), list[str](), list[str]()
    markup: list[tuple[int, Tag]] = []

    def take() -> Record:
        nonlocal coming, forms, misc, columns, markup
        record = replace(coming, markup=markup, columns=columns, is_sentence=is_marked)
        if forms:
            check_sentence(forms, source, coming.line)
            record.content = [Sentence.of(forms, misc, coming.line)]
            record.content[0].comments = ["# newpar"] * coming.starts_paragraph
            coming = replace(coming, starts_document=False, starts_paragraph=False)
        else:
            record.starts_document = False
        forms, misc, columns, markup = [], [], [], []
        return record

    for number, line in split_lines(blocks, source):
        line = line.lstrip("\ufeff")
        if tag := _TAG.fullmatch(line.strip()):
            name, is_start = local_name(tag[2] or ""), not tag[1]
            if (forms and name in DOCUMENTS | PARAGRAPHS | SENTENCES) or len(
                markup
            ) > MOST_HELD_TAGS:
                yield take()
            markup.append((len(forms), Tag(OTHER, tag[0])))
            is_marked = is_start if name in SENTENCES else is_marked
            coming.starts_paragraph |= name in PARAGRAPHS
            if name == "g" and misc:
                misc[-1] = NO_SPACE
            if name in DOCUMENTS and is_start:
                pairs = _ATTRIBUTE.findall(tag[3] or "")
                own, fields = identified({key: _unescaped(a or b) for key, a, b in pairs})
                coming = Record([], id=own, fields=fields)
        elif line.strip():
            token, tab, rest = line.partition("\t")
            if not (form := as_form(_unescaped(token), reading.verbatim)):
                raise input_error(source, number, "there is no token before the tab")
            coming.line = coming.line if forms else number
            forms.append(form)
            misc.append(BLANK)
            columns.append((tab + rest).rstrip())
            if len(forms) > MAX_SENTENCE_WORDS:
                check_sentence(forms, source, coming.line)
        elif forms and not is_marked:
            yield take()
    yield take()
