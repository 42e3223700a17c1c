"""Rules that overrule either tokenizer where no reader would disagree."""

import re

import numpy as np

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.tokenization.abbreviations import keep_listed, settle_full_stops
from udpipe_swap.tokenization.addresses import addresses, end_sentence_after
from udpipe_swap.tokenization.clitics import Clitics
from udpipe_swap.tokenization.languages import Language
from udpipe_swap.tokenization.marks import keep_numbers, settle_marks, whole_names
from udpipe_swap.tokenization.scan import LINE_BREAK, PARAGRAPH_BREAK, PICTURE, Scan
from udpipe_swap.tokenization.scanning import MarkPattern
from udpipe_swap.tokenization.sentence_ends import settle_sentence_ends
from udpipe_swap.tokenization.tokenizer import BOTH_ENDS, GOES_ON, SENTENCE_END, TOKEN_END

_LIST_ITEM = re.compile(r"(?:[-*•‣◦▪–—]|[0-9]{1,2}[.)]|[a-z]\)) ")
_GOES_ON = re.compile(r"[0-9]{1,2}\. |[–—] [^.?!]{1,200}[?!] ")
_BULLETS = "•‣◦▪"
# Between a stop and a space, any quotation mark closes. French sets a space before its own.
_CLOSERS = "]\"”“’‘'»«)"
_QUOTED_END = MarkPattern(".,!?", rf".[{_CLOSERS}](?= (.)|$)", before=_CLOSERS)
_ENCLOSED_END = MarkPattern(".!?…;", rf".(?: »|[{_CLOSERS}]+)(?= (.)|$)", before=_CLOSERS)
_QUOTATION_MARKS = "“”„«»"
# With a space inside, they are not part of a word, as they may be in "(s)he".
_BRACKETS = MarkPattern("([", r".(?<!\S.)\w[^][() ]{0,80} [^][()]{0,200}[])]")
# A line this short, that leaves this much room, was not broken to fit a margin.
_SHORT_LINE, _ROOM = 55, 12
# Nor were the lines of a paragraph this narrow, such as a signature or an address.
_NARROW = 24


def guard(
    scan: Scan,
    labels: Array,
    lines: str,
    language: Language,
    abbreviations: tuple[str, ...] = (),
) -> None:
    """`lines` says what a line break does: `flow`, `end` a sentence, or be the `only` end.

    `abbreviations` are the user's.
    """
    labels[scan.spaces] = 0
    _part_pictures(scan, labels)
    _part_enclosing_marks(scan, labels)
    _close_quotations(scan, labels)
    settle_marks(scan, labels, language)
    Clitics.of(language.code).settle(scan, labels)
    settle_full_stops(scan, labels, language)
    settle_sentence_ends(scan, labels, language)
    keep_numbers(scan, labels)
    for start, end in whole_names(scan) + addresses(scan):
        labels[start : end - 1] = 0
        labels[end - 1] = TOKEN_END | labels[end - 1] & SENTENCE_END
        if start and not scan.is_space[start - 1]:
            labels[start - 1] = TOKEN_END
        end_sentence_after(scan, labels, end)
    if abbreviations:
        keep_listed(scan, labels, abbreviations)
    labels[scan.spaces] = 0
    if scan.has_flags:
        _keep_graphemes(scan, labels)

    breaks = (scan.gaps >= LINE_BREAK).nonzero()[0]
    for start in (0, *(breaks + 1).tolist()):
        if scan.text[start] in "0123456789–—":
            _keep_line_going(scan, labels, start)
    if bullets := scan.marks.find(_BULLETS):
        labels[bullets] &= GOES_ON
    if lines == "only":
        labels &= GOES_ON
    if len(breaks):
        labels[(_deliberate_breaks(scan, breaks) if lines == "flow" else breaks) - 1] |= BOTH_ENDS
    labels[-1] |= BOTH_ENDS


def _keep_line_going(scan: Scan, labels: Array, start: int) -> None:
    """No sentence ends at an item's number, or between a line of dialogue and who says it."""
    match = _GOES_ON.match(scan.text, start)
    is_opening = start == 0 or scan.gaps[start - 1] == PARAGRAPH_BREAK
    if match and (is_opening or scan.text[start - 2] in ".:!?"):
        place = match.end() - 2
        is_name = scan.text[place] != "." and not scan.text[place + 2].islower()
        if scan.gaps[place + 1] < LINE_BREAK and not is_name:
            labels[place] &= GOES_ON


def _close_quotations(scan: Scan, labels: Array) -> None:
    """The closing mark is a token, and no sentence ends between a question and who asks it."""
    for match in _QUOTED_END(scan):
        place = match.start()
        if not labels[place]:
            labels[place] = TOKEN_END
        if match[0][0] in "!?" and (match[1] or "").islower():
            labels[place : place + 2] = TOKEN_END
    for match in _ENCLOSED_END(scan):
        stop, mark = match.start(), match.end() - 1
        if (labels[stop:mark] & SENTENCE_END).any() and scan.gaps[stop + 1] < LINE_BREAK:
            labels[stop:mark] &= GOES_ON
            labels[mark] |= TOKEN_END if (match[1] or "").islower() else BOTH_ENDS


def _part_enclosing_marks(scan: Scan, labels: Array) -> None:
    """Many treebanks have no typographic quotes, and some hardly a bracket."""
    text = scan.lettered
    for place in scan.marks.find(_QUOTATION_MARKS):
        before, after = text[place - 1 : place], text[place + 1 : place + 2]
        if before.isalnum() and not after.isalnum():
            labels[place - 1 : place + 1] |= TOKEN_END
        elif not before.strip() and (after.isalnum() or text[place] + after == "« "):
            labels[place] = TOKEN_END
    for match in _BRACKETS(scan):
        if not scan.in_one_paragraph(*match.span()):
            continue
        labels[match.start()] |= TOKEN_END
        if text[match.end() - 2].isalnum():
            labels[match.end() - 2] |= TOKEN_END


def _part_pictures(scan: Scan, labels: Array) -> None:
    """Treebanks hold few emoji, so their tokenizers cannot know that one is not part of a word."""
    if scan.has_pictures:
        starts, ends = scan.atoms()
        pictures = scan.kinds[starts] == PICTURE
        labels[ends[:-1][pictures[:-1] != pictures[1:]] - 1] |= TOKEN_END


def _keep_graphemes(scan: Scan, labels: Array) -> None:
    """An end inside a grapheme moves to the grapheme's own end."""
    inside = scan.is_inside_grapheme
    for place in np.flatnonzero(inside & (labels > 0)).tolist():
        last = place
        while inside[last] and not scan.text[last].isalpha():
            last += 1
        labels[last] |= labels[place]
    labels[inside] = 0


def _deliberate_breaks(scan: Scan, breaks: Array) -> Array:
    """Paragraph breaks, and the line breaks after a heading or before an item of a list."""
    is_paragraph = scan.gaps[breaks] == PARAGRAPH_BREAK
    if is_paragraph.all():
        return breaks
    edges = np.concatenate([[-1], breaks, [len(scan.text)]])
    widths = np.diff(edges) - 1
    chosen, paragraphs = is_paragraph.copy(), np.append(0, is_paragraph.cumsum())
    widest = np.zeros(paragraphs[-1] + 1, int)
    np.maximum.at(widest, paragraphs, widths)
    for line in np.flatnonzero(~is_paragraph).tolist():
        place, text = edges[line + 1], scan.lettered
        is_item = _LIST_ITEM.match(text, place + 1)
        if is_item and (text[place - 1] in ":." or _LIST_ITEM.match(text, edges[line] + 1)):
            chosen[line] = True
        elif (
            widths[line] <= _SHORT_LINE and text[place + 1].isupper() and text[place - 1].isalnum()
        ):
            next_word = len(text[place + 1 : place + 40].split(" ")[0])
            has_room = widths[line] + next_word + _ROOM <= min(widths[line + 1], 70)
            chosen[line] = has_room or widest[paragraphs[line]] <= _NARROW
    return np.asarray(breaks[chosen])
