"""UDPipe's horizontal and vertical formats: tokens and sentences that the user has chosen."""

import re
from collections.abc import Iterable, Iterator

from udpipe_swap.corpus.characters import as_form, visible
from udpipe_swap.corpus.decoding import split_lines
from udpipe_swap.corpus.limits import MAX_SENTENCE_WORDS, check_sentence
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import input_error

_NO_BREAK_SPACE = "\xa0"
# A space that does not break stays inside its token.
_SEPARATOR = re.compile("[^\\S\xa0\u2007\u202f]+")


def _sentence(forms: list[str], source: str, line: int, starts_paragraph: bool = False) -> Sentence:
    check_sentence(forms, source, line)
    sentence = Sentence.of(forms, line=line)
    sentence.comments = ["# newpar"] * starts_paragraph
    return sentence


def read_horizontal(
    blocks: Iterable[str], source: str, verbatim: bool = False
) -> Iterator[Sentence]:
    """A sentence a line, with a blank line between paragraphs."""
    starts_paragraph = True
    for number, line in split_lines(blocks, source):
        forms = [form for token in _SEPARATOR.split(line) if (form := as_form(token, verbatim))]
        if forms:
            yield _sentence(forms, source, number, starts_paragraph)
        starts_paragraph = not forms


def read_vertical(blocks: Iterable[str], source: str, verbatim: bool = False) -> Iterator[Sentence]:
    """A token a line, up to any tab, with a blank line after each sentence."""
    forms: list[str] = []
    first_line = 0
    for number, line in split_lines(blocks, source):
        if form := as_form(line.partition("\t")[0], verbatim):
            first_line = first_line if forms else number
            forms.append(form)
            if len(forms) > MAX_SENTENCE_WORDS:
                check_sentence(forms, source, first_line)
        elif visible(line):
            raise input_error(source, number, "there is no token before the tab")
        elif forms:
            yield _sentence(forms, source, first_line)
            forms = []
    if forms:
        yield _sentence(forms, source, first_line)


def write_horizontal(sentence: Sentence) -> str:
    return " ".join(form.replace(" ", _NO_BREAK_SPACE) for form in sentence.forms) + "\n"


def write_vertical(sentence: Sentence) -> str:
    return "\n".join(sentence.forms) + "\n\n"
