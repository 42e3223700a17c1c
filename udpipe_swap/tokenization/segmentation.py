"""From a tokenizer's flags to sentences. Forms and spaces are taken from the text by offset."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import numpy as np

from udpipe_swap.corpus.characters import in_nfc
from udpipe_swap.corpus.decoding import count_lines
from udpipe_swap.corpus.limits import (
    CUT_SENTENCE_TOKENS,
    MAX_SENTENCE_WORDS,
    MAX_TOKEN_CHARACTERS,
    check_sentence,
    token_too_long,
)
from udpipe_swap.corpus.sentence import Sentence, with_misc
from udpipe_swap.corpus.sentence_table import Selection
from udpipe_swap.corpus.spacing import NO_SPACE, escape_gap
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.kernels.numbering import slices
from udpipe_swap.model.orthography import as_standard
from udpipe_swap.tokenization.building import Tokens, divide
from udpipe_swap.tokenization.clitics import Clitics
from udpipe_swap.tokenization.guards import guard
from udpipe_swap.tokenization.languages import Language
from udpipe_swap.tokenization.respelling import as_written, composed, in_standard_spelling
from udpipe_swap.tokenization.scan import LINE_BREAK, PARAGRAPH_BREAK, Scan
from udpipe_swap.tokenization.tokenizer import (
    DIVISIBLE,
    TOKEN_END,
    Division,
    Tokenizer,
)

_LONGEST_DIVISIBLE, _CACHED_DIVISIONS = 60, 20_000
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
    # Whether the segmenter read it in other code points, since it is not in NFC.
    was_composed: bool = False


@dataclass
class Segmenter:
    """`lines`, `language` and `abbreviations` are as `guard` has them."""

    tokenizer: Tokenizer
    language: Language
    lines: str = "flow"
    verbatim: bool = False
    ranges: bool = False
    abbreviations: tuple[str, ...] = ()
    divided: dict[str, Division | None] = field(default_factory=dict, repr=False)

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
        return [own.sentences() for own in self.selections(passages)] or [[]]

    def selections(self, passages: list[Passage]) -> list[Selection]:
        """One for each, or none for a lone blank one.

        Many short passages take far less time together than one by one.
        """
        if len(passages) == 1:
            return self._joined(passages)
        fence = Passage(_FENCE)
        return self._joined([each for passage in passages for each in (fence, passage)][1:])[::2]

    def _joined(self, passages: list[Passage]) -> list[Selection]:
        parts = [p.text if self.verbatim else in_nfc(p.text) for p in passages]
        text, bounds = "".join(parts), [0, *accumulate(map(len, parts))]
        scan = Scan(text, self.verbatim, unwraps=self.lines == "flow")
        if not scan.text:
            return []
        labels = self.labels(scan)
        multiwords = self._divide(scan, labels)
        starts, ends = scan.tokens(labels)
        tokens = Tokens(scan, labels, starts, ends, bounds)

        def passage_of(token: int) -> int:
            return bisect_right(tokens.first_tokens, token) - 1

        def place_of(token: int) -> tuple[str, int]:
            home = passage_of(token)
            before = text[bounds[home] : scan.origin[starts[token]]]
            return passages[home].source, passages[home].line + count_lines(before)

        if len(tokens.forms[tokens.longest]) > MAX_TOKEN_CHARACTERS:
            raise token_too_long(*place_of(tokens.longest))
        _note_unwritten_gaps(scan, starts, ends, tokens)
        for home, (passage, part) in enumerate(zip(passages, parts, strict=True)):
            passage.was_composed = part != passage.text
            if passage.offset or passage.was_composed:
                own = tokens.spans[slice(*tokens.first_tokens[home : home + 2])]
                if passage.was_composed:
                    own[:] = composed(passage.text)[1].take(own, mode="clip")
                own += passage.offset
        for token, (start, end) in enumerate(tokens.spans.tolist() if self.ranges else ()):
            tokens.misc[token] = with_misc(tokens.misc[token], "TokenRange", f"{start}:{end}")
        long = [(a, b) for a, b in pairwise(tokens.edges) if b - a > CUT_SENTENCE_TOKENS]
        for first, end in reversed(long):
            if self.lines != "only":
                tokens.edges.extend(range(first, end, CUT_SENTENCE_TOKENS)[1:])
                passages[passage_of(first)].cut_line = place_of(first)[1]
            elif end - first > MAX_SENTENCE_WORDS:
                check_sentence(tokens.forms[first:end], *place_of(first))
        tokens.edges.sort()
        opens_paragraph = [passage.starts_paragraph for passage in passages]
        return tokens.selections(multiwords, opens_paragraph, self.language.code)

    def _divisions(self, forms: list[str]) -> list[Division | None]:
        """Only those that can be written: no blank or made-up word, and no space in the token."""
        known = self.divided
        if len(known) > _CACHED_DIVISIONS:
            known.clear()
        if new := [form for form in dict.fromkeys(forms) if form not in known]:
            known.update(zip(new, self._new_divisions(new), strict=True))
        return [known[form] for form in forms]

    def _new_divisions(self, forms: list[str]) -> list[Division | None]:
        language = self.language.code
        read = as_standard(forms, language)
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
        if not np.count_nonzero(labels >= DIVISIBLE):
            return {}
        starts, ends = scan.tokens(labels)
        chosen = (labels.take(ends - 1) >= DIVISIBLE).nonzero()[0]
        starts, ends = starts.take(chosen), ends.take(chosen)
        forms, multiwords, inner = slices(scan.text, starts, ends), {}, list[int]()
        for form, end, division in zip(forms, ends.tolist(), self._divisions(forms), strict=True):
            if division and division.is_multiword:
                multiwords[end] = division.parts
            elif division and "".join(division.parts) == form:
                inner += [*accumulate(map(len, division.parts), initial=end - len(form) - 1)][1:-1]
        if inner:
            labels[np.array(inner)[~scan.is_inside_grapheme[inner]]] = TOKEN_END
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
    added = 0
    for index, words in divided:
        sentence.multiwords.append(divide(sentence.forms, sentence.misc, index + added, words))
        added += len(words) - 1
    for name in ("lemmas", "upos", "xpos", "feats", "heads", "deprels", "deps"):
        column = getattr(sentence, name)
        column += column[:1] * added


def _note_unwritten_gaps(scan: Scan, starts: Array, ends: Array, tokens: Tokens) -> None:
    """Those that only wrap a line, and those inside a token."""
    misc = tokens.misc
    for token in np.flatnonzero(np.isin(ends, scan.wraps)).tolist() if scan.wraps else ():
        misc[token] = f"{NO_SPACE}|{misc[token]}"
    if tokens.has_inner_gaps:
        is_inner = scan.is_space.copy()
        is_inner[scan.wraps] = True
        is_inner[ends[:-1]] = False
        for token in set(np.searchsorted(ends, np.flatnonzero(is_inner)).tolist()):
            written = scan.source[scan.origin[starts[token]] : scan.origin[ends[token] - 1] + 1]
            if written != tokens.forms[token]:
                misc[token] = with_misc(misc[token], "SpacesInToken", escape_gap(written))
