"""Sentence ends that are known by their marks, and those that only seem to be."""

import re
from functools import cache, partial

import numpy as np

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.tokenization.labels import cut, end_sentence, unless_ended
from udpipe_swap.tokenization.languages import Language, any_of
from udpipe_swap.tokenization.marks import FOOTNOTE
from udpipe_swap.tokenization.scan import PARAGRAPH_BREAK, PICTURE, Scan
from udpipe_swap.tokenization.scanning import MarkPattern
from udpipe_swap.tokenization.tokenizer import BOTH_ENDS, GOES_ON, SENTENCE_END, TOKEN_END

# Marks that do nothing but end a sentence.
_TERMINALS = "。？！।॥؟۔።፧։။។"
_COMMAS = ",،、，"
_TERMINAL = MarkPattern(
    f"{_TERMINALS}?!．", rf"(.[{_TERMINALS}?!]*)([」』”’）》】»)\]]*(?:[\"'“«](?= |$))?)"
)
_NEXT = r"(?= [(\"“„«¿¡]?([^ .,'’]{1,30})(\.?))"
_PLAIN_END = MarkPattern(".?!", rf".(?<![.?!].)(?<=\S.)[?!]*([\"”’»']?){_NEXT}")
_NOTED_END = MarkPattern(
    ".?!", rf".[\"”’»]?(?:{FOOTNOTE}+|(?<=[a-z]{{4}}\.)(\d\d?))(?= (.)|$)", is_glued=True
)
# The semicolon is the question mark of Greek.
_QUOTED_QUESTION = MarkPattern(
    "?!;", r".(?: ?[\"”“’'»«](?: ?[–—-])?| [–—]) (?=(.))", before="\"”“’'»«–—"
)
_CLOSERS = "\"”“’'»«)」』）"
# Two commas open a quotation in Dutch.
_CLOSED_BEFORE_COMMA = MarkPattern(
    f"{_TERMINALS}.?!;…", rf".[.?!]* ?[{_CLOSERS}]+(?=[{_COMMAS}](?!,))", before=f"{_CLOSERS}.?!"
)


@cache
def _reporting_clause(language: Language) -> re.Pattern[str]:
    """A name and a verb of saying, where the name's capital does not show a new sentence."""
    verb, after = (
        any_of(language.fact(name)) for name in ("reporting verbs", "after reporting verb")
    )
    return re.compile(
        rf"([A-Z][\w'’-]*)\.? (?:[A-Z][\w'’-]*\.? ){{0,2}}{verb}(?:[.,;]| (?:\w+ly|{after})\b)"
    )


def _names_speaker(scan: Scan, start: int, language: Language) -> bool:
    clause = language.fact("reporting verbs") and _reporting_clause(language).match(
        scan.lettered, start
    )
    return bool(clause and not language.is_common(clause[1]))


def settle_sentence_ends(scan: Scan, labels: Array, language: Language) -> None:
    for match in _PLAIN_END(scan, partial(unless_ended, scan.text, labels, BOTH_ENDS)):
        start, end = match.span()
        if not match[3] and labels[start - 1] and language.is_opener(match[2]):
            if match[1]:
                cut(labels, end - 1)
            end_sentence(labels, start, end)
    for match in _NOTED_END(scan):
        if not (match[2] or "").islower() and (labels[match.start() - 1] or match[1]):
            cut(labels, match.start(), match.start() + 1)
            end_sentence(labels, *match.span())
    for match in _QUOTED_QUESTION(scan):
        goes_on = match[1].islower() or _names_speaker(scan, match.end(), language)
        if goes_on and scan.in_one_paragraph(*match.span()):
            labels[match.start() : match.end()] &= GOES_ON
    if commas := scan.marks.find(_COMMAS):
        labels[commas] &= GOES_ON
    _end_at_terminals(scan, labels, language)
    for match in _CLOSED_BEFORE_COMMA(scan):
        if scan.in_one_paragraph(*match.span()):
            labels[match.start() : match.end()] &= GOES_ON
    _keep_emoji(scan, labels)


def _is_terminal(marks: str, before: str) -> bool:
    """Chinese and Japanese also use these in the other width; the stop also parts foreign names."""
    # Many type the Latin question mark for that of the Arabic script.
    if marks[0] == "?" and "ء" <= before <= "ۓ":
        return True
    is_after_kana, is_after_han = "ぁ" <= before <= "ゖ", "一" <= before <= "鿿"
    return bool(marks.strip("?!．")) or is_after_kana or (is_after_han and marks != "．")


def _closing_quotes(scan: Scan) -> set[int]:
    """With no space to tell by, every second straight quotation mark of a paragraph closes."""
    places = np.array(scan.marks.find('"'), np.intp)
    paragraphs = np.flatnonzero(scan.gaps == PARAGRAPH_BREAK).searchsorted(places)
    earlier = np.arange(len(places)) - paragraphs.searchsorted(paragraphs)
    return set(places[earlier % 2 == 1].tolist())


def _end_at_terminals(scan: Scan, labels: Array, language: Language) -> None:
    closing = None
    for match in _TERMINAL(scan):
        start, end = match.span()
        if not _is_terminal(match[1], scan.text[start - 1 : start]):
            continue
        if scan.text.startswith('"', end):
            closing = _closing_quotes(scan) if closing is None else closing
            end += end in closing
        cut(labels, start, *range(match.end(1), end + 1))
        if end > match.end(1) and scan.text.startswith(language.fact("after quotation"), end):
            labels[start:end] &= GOES_ON
        else:
            end_sentence(labels, start, end)


def _keep_emoji(scan: Scan, labels: Array) -> None:
    """Emoji after a sentence's last mark belong to it."""
    if not scan.has_pictures:
        return
    starts, ends = scan.atoms()
    for atom in np.flatnonzero(scan.kinds[starts[1:]] == PICTURE).tolist():
        last, end = ends[atom] - 1, ends[atom + 1]
        if labels[last] & SENTENCE_END and scan.gaps[last + 1] <= 1:
            labels[last] &= GOES_ON
            labels[end - 1] |= TOKEN_END | SENTENCE_END
