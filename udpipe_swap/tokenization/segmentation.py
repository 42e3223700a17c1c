"""From a tokenizer's flags to sentences. Forms and spaces are taken from the text by offset."""

import unicodedata
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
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
from udpipe_swap.corpus.spacing import NO_SPACE, escape_gap, misc_for_gap
from udpipe_swap.kernels.arrays import Array, as_objects, runs_of_rows
from udpipe_swap.kernels.numbering import shared_slices, slices
from udpipe_swap.model.orthography import Orthography, all_respelt
from udpipe_swap.tokenization.clitics import Clitics
from udpipe_swap.tokenization.guards import guard
from udpipe_swap.tokenization.languages import Language
from udpipe_swap.tokenization.respelling import as_written, composed, in_standard_spelling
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
# It stands between passages, so that a rule that looks at the next word sees none of another text.
_FENCE = "\n\n¶\n\n"


@dataclass
class Passage:
    """A stretch of a document, from a token up to the next sentence, and where it stands."""

    text: str
    source: str = "<text>"
    offset: int = 0
    line: int = 1
    starts_paragraph: bool = True
    is_last: bool = False
    # The first line on which the segmenter cut a sentence for its length.
    cut_line: int = 0


@dataclass
class Segmenter:
    """`lines`, `language` and `abbreviations` are as `guard` has them."""

    tokenizer: Tokenizer
    language: Language
    lines: str = "flow"
    verbatim: bool = False
    ranges: bool = False
    abbreviations: tuple[str, ...] = ()

    def labels(self, scan: Scan) -> Array:
        """Those that the text would get in standard spelling."""
        text, places = in_standard_spelling(scan.text, self.language.code, self.verbatim)
        if places is None:
            return self._labels(scan)
        standard = Scan(text, verbatim=True)
        standard.gaps[standard.spaces] = scan.gaps[scan.spaces]
        found, labels = self._labels(standard), np.zeros(len(scan.text), np.uint8)
        lasts = np.flatnonzero(found)
        labels[places[lasts + 1] - 1] = found[lasts]
        return labels

    def _labels(self, scan: Scan) -> Array:
        seen = scan
        if self.lines != "flow":
            # A line that stands alone is tokenized alone, as a paragraph is.
            seen = copy(scan)
            seen.gaps = np.where(scan.gaps == LINE_BREAK, PARAGRAPH_BREAK, scan.gaps)
        labels = self.tokenizer.label(seen)
        guard(scan, labels, self.lines, self.language, self.abbreviations)
        return labels

    def __call__(self, passage: Passage) -> list[Sentence]:
        return self.each([passage])[0]

    def each(self, passages: list[Passage]) -> list[list[Sentence]]:
        """Many short passages take far less time together than one by one."""
        fence = Passage(_FENCE)
        return self._joined([each for passage in passages for each in (fence, passage)][1:])[::2]

    def _joined(self, passages: list[Passage]) -> list[list[Sentence]]:
        parts = [
            p.text if self.verbatim else unicodedata.normalize("NFC", p.text) for p in passages
        ]
        text, bounds = "".join(parts), np.cumsum([0, *map(len, parts)])
        scan = Scan(text, self.verbatim, unwraps=self.lines == "flow")
        if not scan.text:
            return [[]]
        labels = self.labels(scan)
        multiwords = self._divide(scan, labels)
        starts, ends = scan.spans(np.flatnonzero(labels))

        spans = np.stack([scan.origin[starts], scan.origin[ends - 1] + 1], axis=1)
        homes = np.searchsorted(bounds, spans[:, 0], "right") - 1

        def place_of(token: int) -> tuple[str, int]:
            passage, before = passages[homes[token]], text[bounds[homes[token]] : spans[token, 0]]
            return passage.source, passage.line + count_lines(before)

        if (ends - starts).max() > MAX_TOKEN_CHARACTERS:
            raise token_too_long(*place_of(int((ends - starts).argmax())))
        forms = shared_slices(scan.text, starts, ends)
        misc = _spacing(scan, starts, ends, bounds[homes], bounds[homes + 1])
        first_tokens = np.searchsorted(homes, np.arange(len(passages) + 1))
        ranges = spans - bounds[homes, None]
        for home, (passage, part) in enumerate(zip(passages, parts, strict=True)):
            if passage.offset or part != passage.text:
                own = slice(*first_tokens[home : home + 2])
                if part != passage.text:
                    ranges[own] = composed(passage.text)[1].take(ranges[own], mode="clip")
                ranges[own] += passage.offset
        if self.ranges:
            pairs = zip(misc, ranges.tolist(), strict=True)
            misc = [with_misc(old, "TokenRange", f"{start}:{end}") for old, (start, end) in pairs]
        edges = np.concatenate([[0], np.flatnonzero(labels[ends - 1] & SENTENCE_END) + 1])
        for long in np.flatnonzero(np.diff(edges) > CUT_SENTENCE_TOKENS)[::-1].tolist():
            first, end = edges[long : long + 2]
            if self.lines != "only":
                edges = np.insert(edges, long + 1, np.arange(first, end, CUT_SENTENCE_TOKENS)[1:])
                passages[homes[first]].cut_line = place_of(first)[1]
            elif end - first > MAX_SENTENCE_WORDS:
                check_sentence(forms[first:end], *place_of(first))

        firsts = starts[edges[:-1]]
        is_new = scan.gaps[firsts - 1] == PARAGRAPH_BREAK
        first_sentences = np.searchsorted(edges, first_tokens)
        is_continued = np.array([not passage.starts_paragraph for passage in passages])
        is_new[0] = True
        is_new[first_sentences[:-1][is_continued & (np.diff(first_tokens) > 0)]] = False
        texts = slices(scan.text, firsts, ends[edges[1:] - 1])
        sentences = []
        for (first, end), new, words in zip(
            pairwise(edges.tolist()), is_new.tolist(), texts, strict=True
        ):
            sentence = Sentence.of(forms[first:end], misc[first:end])
            sentence.comments = ["# newpar", f"# text = {words}"] if new else [f"# text = {words}"]
            sentence.spans = ranges[first:end]
            sentences.append(sentence)
        tokens = np.searchsorted(ends, list(multiwords))
        owners = runs_of_rows(edges, tokens)
        divided = list(zip((tokens - edges[owners]).tolist(), multiwords.values(), strict=True))
        changes = np.flatnonzero(np.diff(owners, prepend=-1, append=-1)).tolist()
        for first, end in pairwise(changes):
            _expand(sentences[owners[first]], divided[first:end])
        return [sentences[first:end] for first, end in pairwise(first_sentences.tolist())]

    def _divisions(self, forms: list[str]) -> list[Division | None]:
        """Only those that can be written: no blank or made-up word, and no space in the token."""
        language = self.language.code
        read = all_respelt(forms, Orthography.of(language).standard)
        distinct = [f for f in dict.fromkeys(read) if len(f) <= _LONGEST_DIVISIBLE and " " not in f]
        found = {
            form: division
            for form, division in zip(distinct, self.tokenizer.divide(distinct), strict=True)
            if division and len(division.parts) > 1 and all(map(_is_word, division.parts))
        }
        clitics = Clitics.of(language)
        for form in distinct:
            if division := clitics.divide(form):
                # The treebank still says whether they are words of one token.
                found[form] = division._replace(is_multiword=found.get(form, division).is_multiword)
        divisions = [found.get(form) for form in read]
        for place, form in enumerate(forms if read is not forms else ()):
            if form != read[place] and (division := divisions[place]):
                parts = as_written(division.parts, form, language)
                divisions[place] = division._replace(parts=parts)
        return divisions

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
        if not (sentences := [sentence for sentence in sentences if not sentence.multiwords]):
            return
        scan = Scan("\n\n".join(" ".join(sentence.forms) for sentence in sentences), verbatim=True)
        is_divisible = np.zeros(len(scan.source), bool)
        is_divisible[scan.origin] = self.labels(scan) & DIVISIBLE
        place, chosen = -2, list[list[int]]()
        for sentence in sentences:
            lasts = place + np.cumsum([len(form) + 1 for form in sentence.forms])
            chosen.append(np.flatnonzero(is_divisible[lasts]).tolist())
            place = lasts[-1] + 1
        forms = [s.forms[index] for s, own in zip(sentences, chosen, strict=True) for index in own]
        divisions = iter(self._divisions(forms))
        for sentence, own in zip(sentences, chosen, strict=True):
            _expand(sentence, [(index, found.parts) for index in own if (found := next(divisions))])


def _is_word(part: str) -> bool:
    is_marker = (part[:1] == "<" and part[-1:] == ">") or "<UNK>" in part
    return (
        bool(part)
        and part == part.strip()
        and not is_marker
        and unicodedata.is_normalized("NFC", part)
    )


def _expand(sentence: Sentence, divided: Iterable[tuple[int, list[str]]]) -> None:
    """Make multiword tokens of an unannotated sentence's words, given in order by their index."""
    forms, misc, added = sentence.forms, sentence.misc, 0
    for index, words in divided:
        index += added
        sentence.multiwords.append(
            Multiword(index + 1, index + len(words), forms[index], misc[index])
        )
        forms[index : index + 1], misc[index : index + 1] = words, [BLANK] * len(words)
        added += len(words) - 1
    for name in ("lemmas", "upos", "xpos", "feats", "heads", "deprels", "deps"):
        column = getattr(sentence, name)
        column += column[:1] * added


def _spacing(scan: Scan, starts: Array, ends: Array, floors: Array, ceilings: Array) -> list[str]:
    """`floors` and `ceilings` are where each token's passage starts and ends in the source."""
    source, firsts, afters = scan.source, scan.origin[starts], scan.origin[ends - 1] + 1
    nexts = np.minimum(np.append(firsts[1:], len(source)), ceilings)
    sizes = nexts - afters
    misc: list[str] = _SPACING.take(sizes > 0).tolist()
    is_plain = (sizes == 0) | (sizes == 1) & (
        scan.source_codes.take(afters, mode="clip") == ord(" ")
    )
    odd = np.flatnonzero(~is_plain)
    for token, gap in zip(odd.tolist(), slices(source, afters[odd], nexts[odd]), strict=True):
        misc[token] = misc_for_gap(gap)
    for token in np.flatnonzero((np.diff(floors, prepend=-1) > 0) & (firsts > floors)).tolist():
        before = escape_gap(source[floors[token] : firsts[token]])
        misc[token] = with_misc(misc[token], "SpacesBefore", before)
    for token in np.flatnonzero(np.isin(ends, scan.wraps)).tolist() if len(scan.wraps) else ():
        misc[token] = f"{NO_SPACE}|{misc[token]}"
    if len(scan.spaces) + len(scan.wraps) > np.count_nonzero(firsts[1:] - afters[:-1]):
        is_inner = scan.is_space.copy()
        is_inner[scan.wraps] = True
        is_inner[ends[:-1]] = False
        for token in set(np.searchsorted(ends, np.flatnonzero(is_inner)).tolist()):
            written = source[firsts[token] : afters[token]]
            if written != scan.text[starts[token] : ends[token]]:
                misc[token] = with_misc(misc[token], "SpacesInToken", escape_gap(written))
    return misc
