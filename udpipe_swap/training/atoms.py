"""The native tokenizer's training examples."""

from bisect import bisect_left

import numpy as np

from udpipe_swap.corpus.characters import visible
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import paragraphs, space_after
from udpipe_swap.kernels.arrays import Array, offsets_of, rows_of_runs
from udpipe_swap.kernels.numbering import slices
from udpipe_swap.tokenization import native
from udpipe_swap.tokenization.divisions import Divisions
from udpipe_swap.tokenization.scan import Scan
from udpipe_swap.tokenization.tokenizer import Division

JOINED, _TOKEN, _SENTENCE, _DIVIDED = 0, 1, 2, 2
_PASSAGE_ATOMS = 50


class Atoms:
    """A treebank's atoms, each with the outcome that follows it."""

    def __init__(self, sentences: list[Sentence]) -> None:
        self.forms: list[str] = []
        self.examples: list[tuple[str, Division]] = []
        self._rows: list[tuple[int, bool]] = []
        self.upos: list[str] = []
        sizes, ends_paragraph = [], []
        for paragraph in paragraphs(s for s in sentences if visible(s.text)):
            for sentence in paragraph:
                sizes.append(self._add(sentence, sentence is paragraph[-1]))
                ends_paragraph.append(sentence is paragraph[-1])
        self.offsets, self.ends_paragraph = offsets_of(sizes), np.array(ends_paragraph)
        # Where nearly every sentence is a paragraph, there would be no boundary to learn.
        self.is_break = self.ends_paragraph & (self.ends_paragraph.mean() < 0.8)
        self.is_break[-1] = True
        self.outcomes, self.has_space = np.array(self._rows).T
        self.divisions = Divisions.learn(self.examples)

    def _add(self, sentence: Sentence, is_last: bool) -> int:
        scan = Scan(sentence.text)
        starts, ends = scan.atoms()
        atom_ending_at = {end: atom for atom, end in enumerate(ends.tolist())}
        outcomes, tags = [JOINED] * len(ends), [sentence.upos[-1]] * len(ends)
        origin = scan.origin.tolist()
        place = first_atom = 0
        pending: list[str] = []
        for form, _, first, last in sentence.surface():
            place += len(form)
            end = bisect_left(origin, place)
            place += scan.source[place : place + 1] == " "
            pending += sentence.forms[first - 1 : last] if last > first else [form]
            # A token that ends inside an atom, as "do" in "don't", is divided off afterwards.
            if (atom := atom_ending_at.get(end, -1)) >= first_atom:
                outcomes[atom] = _TOKEN + _DIVIDED * (len(pending) > 1)
                tags[first_atom : atom + 1] = [sentence.upos[first - 1]] * (atom + 1 - first_atom)
                if len(pending) > 1:
                    whole = scan.text[starts[first_atom] : end]
                    self.examples.append((whole, Division(pending, last > first)))
                first_atom, pending = atom + 1, []
        outcomes[-1] = max(outcomes[-1], _TOKEN) + _SENTENCE - _TOKEN
        has_space = [*scan.is_space[ends[:-1]].tolist(), is_last or bool(space_after(sentence))]
        self.forms += slices(scan.text, starts, ends)
        self._rows += zip(outcomes, has_space, strict=True)
        self.upos += tags
        return len(ends)

    def vectors(self, transformer: native.AtomVectors) -> Array:
        edges = np.append(0, self.offsets[1:][self.is_break])
        return native.atom_vectors(transformer, self.forms, self.has_space, edges)

    def passages(self, random: np.random.Generator) -> list[Array]:
        """The sentences in short runs. Half the time a sentence gets a new successor."""
        sizes, count = np.diff(self.offsets), len(self.ends_paragraph)
        followers = np.flatnonzero(~self.ends_paragraph) + 1
        order = np.arange(count)
        moved = followers[random.random(len(followers)) < 0.5]
        order[moved] = random.permutation(moved)
        passages, first, atoms = [], 0, 0
        goal = random.uniform(0.3, 1.7, count) * _PASSAGE_ATOMS
        for place, sentence in enumerate(order):
            atoms += sizes[sentence]
            if self.is_break[sentence] or atoms >= goal[first] or place == count - 1:
                chosen = order[first : place + 1]
                passages.append(rows_of_runs(self.offsets[chosen], sizes[chosen]))
                first, atoms = place + 1, 0
        return passages
