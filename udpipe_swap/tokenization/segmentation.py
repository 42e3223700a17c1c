"""From a tokenizer's flags to sentences. Forms and spaces are taken from the text by offset."""

import unicodedata
from copy import copy
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from udpipe_swap.corpus.decoding import count_lines
from udpipe_swap.corpus.limits import (
    CUT_SENTENCE_TOKENS,
    MAX_SENTENCE_WORDS,
    MAX_TOKEN_CHARACTERS,
    check_sentence,
    token_too_long,
)
from udpipe_swap.corpus.sentence import BLANK, Multiword, Sentence, with_misc
from udpipe_swap.corpus.spacing import NO_SPACE, escape_gap, escape_token, misc_for_gap
from udpipe_swap.kernels.arrays import Array, as_objects
from udpipe_swap.kernels.features import slices
from udpipe_swap.tokenization.guards import guard
from udpipe_swap.tokenization.scan import LINE_BREAK, PARAGRAPH_BREAK, Scan
from udpipe_swap.tokenization.tokenizer import (
    DIVISIBLE,
    SENTENCE_END,
    TOKEN_END,
    Division,
    Tokenizer,
)

_SPACING = as_objects([NO_SPACE, BLANK])
_LONGEST_DIVISIBLE = 60


@dataclass
class Passage:
    """A stretch of a document, from a token up to the next sentence, and where it stands."""

    text: str
    source: str = "<text>"
    offset: int = 0
    line: int = 1
    starts_paragraph: bool = True
    is_last: bool = False


@dataclass
class Segmenter:
    """`lines` is as `guard` has it."""

    tokenizer: Tokenizer
    lines: str = "flow"
    verbatim: bool = False
    ranges: bool = False
    # The lines on which a sentence was cut for its length, until the caller takes them.
    cut_lines: list[int] = field(default_factory=list)

    def labels(self, scan: Scan) -> Array:
        seen = scan
        if self.lines != "flow":
            # A line that stands alone is tokenized alone, as a paragraph is.
            seen = copy(scan)
            seen.gaps = np.where(scan.gaps == LINE_BREAK, PARAGRAPH_BREAK, scan.gaps)
        labels = self.tokenizer.label(seen)
        guard(scan, labels, self.lines)
        return labels

    def __call__(self, passage: Passage) -> list[Sentence]:
        text = passage.text if self.verbatim else unicodedata.normalize("NFC", passage.text)
        scan = Scan(text, self.verbatim)
        if not scan.text:
            return []
        labels = self.labels(scan)
        multiwords = self._divide(scan, labels)
        starts, ends = scan.spans(np.flatnonzero(labels))

        def line_of(token: int) -> int:
            return passage.line + count_lines(text[: scan.origin[starts[token]]])

        if (ends - starts).max() > MAX_TOKEN_CHARACTERS:
            raise token_too_long(passage.source, line_of(int((ends - starts).argmax())))
        forms, misc = slices(scan.text, starts, ends), _spacing(scan, starts, ends)
        if self.ranges:
            _add_ranges(misc, passage, text, scan.origin[starts], scan.origin[ends - 1] + 1)
        edges = np.concatenate([[0], np.flatnonzero(labels[ends - 1] & SENTENCE_END) + 1])
        for long in np.flatnonzero(np.diff(edges) > CUT_SENTENCE_TOKENS)[::-1].tolist():
            first, end = edges[long : long + 2]
            if self.lines != "only":
                edges = np.insert(edges, long + 1, np.arange(first, end, CUT_SENTENCE_TOKENS)[1:])
                self.cut_lines.append(line_of(first))
            elif end - first > MAX_SENTENCE_WORDS:
                check_sentence(forms[first:end], passage.source, line_of(first))

        firsts = starts[edges[:-1]]
        is_new = scan.gaps[firsts - 1] == PARAGRAPH_BREAK
        is_new[0] = passage.starts_paragraph
        texts = slices(scan.text, firsts, ends[edges[1:] - 1])
        sentences = []
        for (first, end), new, words in zip(
            pairwise(edges.tolist()), is_new.tolist(), texts, strict=True
        ):
            sentence = Sentence.of(forms[first:end], misc[first:end])
            sentence.comments = ["# newpar", f"# text = {words}"] if new else [f"# text = {words}"]
            sentences.append(sentence)
        tokens = np.searchsorted(ends, list(multiwords))
        owners = np.searchsorted(edges, tokens, "right") - 1
        places = zip(
            owners.tolist(), (tokens - edges[owners]).tolist(), multiwords.values(), strict=True
        )
        for owner, index, words in reversed(list(places)):
            _expand(sentences[owner], index, words)
        return sentences

    def _divisions(self, forms: list[str]) -> list[Division | None]:
        """Only those that can be written: no blank or made-up word, and no space in the token."""
        distinct = [
            f for f in dict.fromkeys(forms) if len(f) <= _LONGEST_DIVISIBLE and " " not in f
        ]
        found = {
            form: division
            for form, division in zip(distinct, self.tokenizer.divide(distinct), strict=True)
            if division and len(division.parts) > 1 and all(map(_is_word, division.parts))
        }
        return [found.get(form) for form in forms]

    def _divide(self, scan: Scan, labels: Array) -> dict[int, list[str]]:
        """Flag the tokens that come out of others; return multiword tokens' words by their end."""
        lasts = np.flatnonzero(labels)
        chosen = (labels[lasts] & DIVISIBLE) > 0
        if not chosen.any():
            return {}
        starts, ends = (side[chosen] for side in scan.spans(lasts))
        forms, multiwords = slices(scan.text, starts, ends), {}
        for form, end, division in zip(forms, ends.tolist(), self._divisions(forms), strict=True):
            if division and division.is_multiword:
                multiwords[end] = division.parts
            elif division and "".join(division.parts) == form:
                inner = end - len(form) - 1 + np.cumsum([len(part) for part in division.parts[:-1]])
                labels[inner[~scan.is_inside_grapheme[inner]]] = TOKEN_END
        return multiwords

    def expand_given(self, sentences: list[Sentence]) -> None:
        """Divide the user's own tokens into words, where the tokenizer would have."""
        scan = Scan("\n\n".join(" ".join(sentence.forms) for sentence in sentences), verbatim=True)
        is_divisible = np.zeros(len(scan.source), bool)
        is_divisible[scan.origin] = self.labels(scan) & DIVISIBLE
        place, chosen = -2, []
        for sentence in sentences:
            for index, form in enumerate(sentence.forms):
                place += len(form) + 1
                if is_divisible[place]:
                    chosen.append((sentence, index))
            place += 1
        divisions = self._divisions([sentence.forms[index] for sentence, index in chosen])
        for (sentence, index), division in reversed(list(zip(chosen, divisions, strict=True))):
            if division:
                _expand(sentence, index, division.parts)


def _is_word(part: str) -> bool:
    is_marker = (part[:1] == "<" and part[-1:] == ">") or "<UNK>" in part
    return (
        bool(part)
        and part == part.strip()
        and not is_marker
        and unicodedata.is_normalized("NFC", part)
    )


def _expand(sentence: Sentence, index: int, words: list[str]) -> None:
    """Make a multiword token of a word of an unannotated sentence. Work from right to left."""
    for later in sentence.multiwords:
        later.first += len(words) - 1
        later.last += len(words) - 1
    token = Multiword(index + 1, index + len(words), sentence.forms[index], sentence.misc[index])
    sentence.multiwords.insert(0, token)
    blank = Sentence.of(words)
    for name in ("forms", "lemmas", "upos", "xpos", "feats", "heads", "deprels", "deps", "misc"):
        getattr(sentence, name)[index : index + 1] = getattr(blank, name)


def _spacing(scan: Scan, starts: Array, ends: Array) -> list[str]:
    source, firsts, afters = scan.source, scan.origin[starts], scan.origin[ends - 1] + 1
    nexts = np.append(firsts[1:], len(source))
    sizes = nexts - afters
    misc: list[str] = _SPACING.take(sizes > 0).tolist()
    is_plain = (sizes == 0) | (sizes == 1) & (
        scan.source_codes.take(afters, mode="clip") == ord(" ")
    )
    odd = np.flatnonzero(~is_plain)
    for token, gap in zip(odd.tolist(), slices(source, afters[odd], nexts[odd]), strict=True):
        misc[token] = misc_for_gap(gap)
    if firsts[0]:
        misc[0] = with_misc(misc[0], "SpacesBefore", escape_gap(source[: firsts[0]]))
    if len(scan.spaces) > np.count_nonzero(sizes[:-1]):
        inner = np.setdiff1d(scan.spaces, ends, assume_unique=True)
        for token in np.unique(np.searchsorted(ends, inner)).tolist():
            written = source[firsts[token] : afters[token]]
            if written != scan.text[starts[token] : ends[token]]:
                misc[token] = with_misc(misc[token], "SpacesInToken", escape_token(written))
    return misc


def _add_ranges(
    misc: list[str], passage: Passage, normalised: str, starts: Array, ends: Array
) -> None:
    if normalised != passage.text:
        import regex

        # Normalising never reaches across graphemes, so their edges carry over.
        places = []
        for grapheme in regex.finditer(r"\X", passage.text):
            size = len(unicodedata.normalize("NFC", grapheme[0]))
            places += [min(grapheme.start() + step, grapheme.end()) for step in range(size)]
        original = np.array([*places, len(passage.text)])
        starts, ends = original.take(starts, mode="clip"), original.take(ends, mode="clip")
    for token, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        misc[token] = with_misc(
            misc[token], "TokenRange", f"{passage.offset + start}:{passage.offset + end}"
        )
