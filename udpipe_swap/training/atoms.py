"""The native tokenizer's training examples."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
import regex

from udpipe_swap.corpus.characters import visible
from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.corpus.spacing import NO_SPACE, paragraphs, with_attached_punctuation
from udpipe_swap.kernels.arrays import Array, offsets_of
from udpipe_swap.kernels.numbering import slices
from udpipe_swap.kernels.runs import rows_of_runs
from udpipe_swap.model.orthography import Orthography, all_respelt
from udpipe_swap.tokenization import native
from udpipe_swap.tokenization.divisions import lookup_key
from udpipe_swap.tokenization.scan import Scan
from udpipe_swap.training.data import has_stop, lacks_stops
from udpipe_swap.training.words.affixes import Reading

JOINED, _TOKEN, _SENTENCE, _DIVIDED = 0, 1, 2, 2
# Of an atom inside a line of plain text, it is only known that no sentence ends with it.
GOES_ON = -1
# What is counted for one fold's sentences comes from the others'.
FOLDS = 10
_PASSAGE_ATOMS, _PASSAGE_SENTENCES, _UNSTOPPED_SHARE = 50, 2.5, 0.2
_UNMARKED_END = 3.0
_OTHER_STOPS, _WIDE_STOPS = ("।", "۔", "։"), ("。", "！", "？")
_STOPS = (".", "!", "?", *_OTHER_STOPS, *_WIDE_STOPS)
_ENCLOSING = regex.compile(r'[\p{Ps}\p{Pe}\p{Pi}\p{Pf}"–—]')


class _Token(NamedTuple):
    form: str
    has_space: bool
    words: list[str]
    upos: str


def _tokens(sentence: Sentence, orthography: Orthography) -> list[_Token]:
    """In standard spelling."""
    words = all_respelt(sentence.forms, orthography.standard)
    return [
        _Token(
            orthography.standard(form) if last > first else words[first - 1],
            NO_SPACE not in misc.split("|"),
            words[first - 1 : last],
            sentence.upos[first - 1],
        )
        for form, misc, first, last in sentence.surface()
    ]


def _as_typed(sentence: Sentence, orthography: Orthography, number: int) -> list[_Token]:
    """Some of the sentences end as people's do, where a treebank's all end in one way."""
    tokens = _tokens(sentence, orthography)
    if (
        number % 2
        and len(tokens) > 1
        and tokens[-2].has_space
        and tokens[-1].form in (".", *_OTHER_STOPS)
    ):
        tokens = _tokens(with_attached_punctuation(sentence), orthography)
        tokens[-2] = tokens[-2]._replace(has_space=False)
    last = tokens[-1]
    if last.form in _OTHER_STOPS and number % 5 == 0:
        tokens[-1] = last._replace(form=".", words=["."])
    elif last.form in _WIDE_STOPS:
        tokens[-1] = last._replace(has_space=number % 3 == 0)
    elif not has_stop(last.form) and number % 8:
        # Thai ends a sentence with a space alone, which its treebank leaves out.
        tokens[-1] = last._replace(has_space=True)
    return tokens


def _shortened_words(gold: list[Sentence]) -> set[str]:
    """The abbreviations of a treebank that makes a token of their stops."""
    counts = Counter(form.lower() for sentence in gold for form in sentence.forms)
    pairs = (pair for sentence in gold for pair in pairwise(sentence.forms[:-1]))
    stopped = Counter(form.lower() for form, after in pairs if after == ".")
    return {form for form, count in stopped.items() if 2 * count > counts[form] and len(form) < 6}


def _inner_ends(tokens: list[_Token], shortened: set[str]) -> list[int]:
    """One tree for a whole tweet or turn would teach that stops end nothing.

    Within quotation marks or brackets, such a stop may really end nothing.
    """
    ends, is_enclosed = [], False
    for number, (word, stop, after) in enumerate(zip(tokens, tokens[1:], tokens[2:], strict=False)):
        is_enclosed ^= bool(_ENCLOSING.fullmatch(word.form))
        is_word = len(word.form) > 1 and word.form.isalpha() and word.form.lower() not in shortened
        is_stop = not stop.form.strip("!?") or stop.form == "."
        if is_word and is_stop and stop.has_space and after.form[0].isupper() and not is_enclosed:
            ends.append(number + 1)
    return ends


class Atoms:
    """A treebank's atoms, each with the outcome that follows it. `silver` is model-labelled.

    `readings` counts the gold's tokens. There and in `is_first`, a repeated sentence counts once.
    """

    def __init__(
        self,
        gold: list[Sentence],
        orthography: Orthography,
        silver: Sequence[Sentence] = (),
        lines: Sequence[str] = (),
    ) -> None:
        self.orthography = orthography
        self.forms: list[str] = []
        self.upos: list[str] = []
        self.readings = Counter[Reading]()
        self._rows: list[tuple[int, bool]] = []
        # For each sentence: its atoms, whether it ends a paragraph, its fold, whether it is new.
        sentences: list[tuple[int, bool, int, bool]] = []
        seen, shortened = set[str](), _shortened_words(gold)
        for part in gold, silver:
            for paragraph in paragraphs(s for s in part if visible(s.text)):
                for sentence in paragraph:
                    is_last, before = sentence is paragraph[-1], len(self.forms)
                    tokens = _as_typed(sentence, orthography, len(sentences))
                    readings = self._add(tokens, is_last, _inner_ends(tokens, shortened))
                    text = orthography.plain(sentence.text)
                    if text not in seen and part is gold:
                        self.readings.update(readings)
                    fold = crc32(text.encode()) % FOLDS
                    sentences.append((len(self.forms) - before, is_last, fold, text not in seen))
                    seen.add(text)
        for line in lines:
            sentences.append((self._add_line(orthography.standard(line)), False, 0, False))
        sentences[-1] = (sentences[-1][0], True, *sentences[-1][2:])
        sizes, ends_paragraph, folds, is_first = np.array(sentences).T
        self.offsets, self.ends_paragraph = offsets_of(sizes), ends_paragraph > 0
        self.folds, self.is_first = np.repeat(folds, sizes), np.repeat(is_first > 0, sizes)
        # Where nearly every sentence is a paragraph, there would be no boundary to learn.
        self.is_break = self.ends_paragraph & (self.ends_paragraph.mean() < 0.8)
        self.is_break[-1] = True
        self.outcomes, self.has_space = np.array(self._rows).T
        self.is_divided = self.outcomes > _SENTENCE
        self.importance = np.ones(len(self.forms), np.float32)
        if lacks_stops(gold) and self.has_space.mean() < 0.5:
            # Few of Thai's are likelier than not, so errors of equal weight would lose them.
            self.importance[self.offsets[1:] - 1] = _UNMARKED_END
        self.plain_forms = all_respelt(self.forms, orthography.merged)

    def _add(self, tokens: list[_Token], is_last: bool, inner_ends: list[int]) -> list[Reading]:
        scan = Scan("".join(token.form + " " * token.has_space for token in tokens))
        starts, ends = scan.atoms()
        atom_ending_at = {end: atom for atom, end in enumerate(ends.tolist())}
        outcomes, tags = [JOINED] * len(ends), [tokens[-1].upos] * len(ends)
        origin, keys, offsets = scan.origin.tolist(), lookup_key(scan.text), starts.tolist()
        place = first_atom = 0
        pending: list[str] = []
        readings = []
        for number, (form, has_space, words, upos) in enumerate(tokens):
            end = bisect_left(origin, place + len(form))
            place += len(form) + has_space
            pending += words
            # A token that ends inside an atom, as "do" in "don't", is divided off afterwards.
            if (atom := atom_ending_at.get(end, -1)) >= first_atom:
                outcomes[atom] = _SENTENCE if number in inner_ends else _TOKEN
                outcomes[atom] += _DIVIDED * (len(pending) > 1)
                tags[first_atom : atom + 1] = [upos] * (atom + 1 - first_atom)
                whole = keys[offsets[first_atom] : end]
                parts = tuple(map(lookup_key, pending)) if len(pending) > 1 else (whole,)
                readings.append((whole, parts, len(words) > 1))
                first_atom, pending = atom + 1, []
        ends_with_space = is_last or tokens[-1].has_space
        # No reader could find an end between two letters.
        if ends_with_space or has_stop(tokens[-1].form):
            outcomes[-1] = max(outcomes[-1], _TOKEN) + _SENTENCE - _TOKEN
        self.forms += slices(scan.text, starts, ends)
        self._rows += zip(
            outcomes, [*scan.is_space[ends[:-1]].tolist(), ends_with_space], strict=True
        )
        self.upos += tags
        return readings

    def _add_line(self, line: str) -> int:
        scan = Scan(line)
        starts, ends = scan.atoms()
        self.forms += slices(scan.text, starts, ends)
        self._rows += [(GOES_ON, space) for space in scan.is_space[ends[:-1]].tolist()]
        self._rows.append((_SENTENCE, True))
        self.upos += [BLANK] * len(ends)
        return len(ends)

    def vectors(self, transformer: native.AtomVectors) -> Array:
        edges = np.append(0, self.offsets[1:][self.is_break])
        return native.atom_vectors(transformer, self.plain_forms, self.has_space, edges)

    def passages(self, random: np.random.Generator) -> list[Array]:
        """The sentences in short runs. Half the time a sentence gets a new successor."""
        sizes, count = np.diff(self.offsets), len(self.ends_paragraph)
        followers = np.flatnonzero(~self.ends_paragraph) + 1
        order = np.arange(count)
        moved = followers[random.random(len(followers)) < 0.5]
        order[moved] = random.permutation(moved)
        passages, first, atoms = [], 0, 0
        goal = random.uniform(0.3, 1.7, count) * max(
            _PASSAGE_ATOMS, _PASSAGE_SENTENCES * sizes.mean()
        )
        for place, sentence in enumerate(order):
            atoms += sizes[sentence]
            if self.is_break[sentence] or atoms >= goal[first] or place == count - 1:
                chosen = order[first : place + 1]
                rows = rows_of_runs(self.offsets[chosen], sizes[chosen])
                has_stop = (
                    len(rows) > 1 and self.forms[rows[-1]] in _STOPS and self.outcomes[rows[-2]]
                )
                passages.append(
                    rows[:-1] if has_stop and random.random() < _UNSTOPPED_SHARE else rows
                )
                first, atoms = place + 1, 0
        return passages


def at_passage_end(outcomes: Array) -> Array:
    """A passage's last token ends a sentence, even without its stop."""
    return np.where(outcomes > _SENTENCE, _SENTENCE + _DIVIDED, _SENTENCE)
