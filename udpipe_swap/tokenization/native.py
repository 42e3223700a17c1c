"""The native tokenizer: a small BiLSTM that says what follows each atom of the text.

An atom is a run of letters, a run of digits or any other grapheme, so there is about one for each
word, and one for each character of a script without spaces.
"""

from collections.abc import Callable

import numpy as np

from udpipe_swap.kernels import features
from udpipe_swap.kernels.arrays import Array, offsets_of
from udpipe_swap.kernels.int8 import activations
from udpipe_swap.kernels.numbering import slices
from udpipe_swap.kernels.runs import rows_of_runs, side_by_side, windows_over
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.orthography import all_respelt
from udpipe_swap.model.spelling import Speller, Table, TypeCache
from udpipe_swap.tokenization.atom_rows import pair_keys, windows
from udpipe_swap.tokenization.divisions import SURE, SURE_UNLESS_NAME, VERDICTS
from udpipe_swap.tokenization.known_words import KnownWords
from udpipe_swap.tokenization.scan import LINE_BREAK, PARAGRAPH_BREAK, Scan
from udpipe_swap.tokenization.tokenizer import DIVIDED_OUTCOMES, OUTCOMES, WHOLE_OUTCOMES, Division

EVIDENCE_KINDS, LAYERS = 7, 2
_WINDOW, _MARGIN = 256, 14
# So many atoms' copies of their states stay in the cache.
_ATOMS_AT_ONCE = 1500
_TRANSFORMER_WINDOW, _TRANSFORMER_MARGIN, _WINDOWS_A_CALL = 128, 12, 64

# From sequences of atoms, each with the space that follows it, to a row of floats for each atom.
AtomVectors = Callable[[list[list[str]]], Array]


def evidence(joined: Array, parted: Array) -> Array:
    """A class for how often training saw a pair within one token, and in two."""
    doubt = (parted > 0).astype(int) + (parted >= joined)
    return np.where(joined > 0, 1 + 3 * (joined > 1) + doubt, 0).astype(np.uint8)


def atom_vectors(
    transformer: AtomVectors, forms: list[str], has_space: Array, edges: Array
) -> Array:
    """A vector for each atom in its running text, which breaks at `edges`."""
    forms = [form + " " * space for form, space in zip(forms, has_space.tolist(), strict=True)]
    windows, kept = windows_over(edges, _TRANSFORMER_WINDOW, _TRANSFORMER_MARGIN), []
    for group in np.array_split(windows, len(windows) // _WINDOWS_A_CALL + 1):
        start, first, last, end = group.T
        vectors = transformer([forms[a:b] for a, b in zip(start, end, strict=True)])
        rows = rows_of_runs(offsets_of((end - start).tolist())[:-1] + first - start, last - first)
        kept.append(vectors[rows].astype(np.float16))
    return np.vstack(kept)


def _divide_surely(scan: Scan, ends: Array, verdicts: Array, scores: Array) -> None:
    """The network still says whether such a verb ends its sentence, or a hyphen joins it."""
    for atom in (verdicts >= SURE_UNLESS_NAME).nonzero()[0].tolist():
        end, before = ends[atom], ends[atom - 1] if atom else 0
        last = scan.lettered[before - 1 : before]
        # Inside a sentence, a capital shows a name.
        is_inside = (last.isalnum() or last == ",") and scan.gaps[before] < LINE_BREAK
        if verdicts[atom] == SURE or not is_inside:
            own = scores[atom]
            own[DIVIDED_OUTCOMES] = np.logaddexp(own[WHOLE_OUTCOMES], own[DIVIDED_OUTCOMES])
            own[scan.text.startswith("-", end) : WHOLE_OUTCOMES.stop] = -np.inf


class NativeTokenizer:
    """With `transformer`, it also reads that one's vector of each atom."""

    def __init__(
        self,
        layers: Layers,
        words: KnownWords,
        transformer: AtomVectors | None = None,
        treebank: int = 0,
    ) -> None:
        self.words, self.transformer, self.treebank = words, transformer, treebank
        if transformer:
            self.projection = layers.linear("projection")
        self.types = TypeCache(Speller(layers), words.orthography)
        self.type_verdicts = np.zeros(0, np.uint8)
        self.matches = Table(layers, "matches", None) if "matches.keys" in layers.tensors else None
        self.pairs = features.KeyIndex(layers.checked("pairs.keys", np.uint32, None))
        evidence = layers.checked("pairs.evidence", np.uint8, len(self.pairs.keys))
        if evidence.max(initial=0) >= EVIDENCE_KINDS:
            raise ValueError("the tensor pairs.evidence holds an unknown class")
        # The row of `contexts`, by the pair's evidence and by the gap after the atom.
        gaps, evidence = np.arange(PARAGRAPH_BREAK + 1), np.append([0, 0], evidence)
        rows = 2 * evidence[:, None] * (gaps < PARAGRAPH_BREAK) + (gaps > 0)
        self.context_rows = rows.astype(np.uint8)
        contexts = layers.floats("contexts", 2 * EVIDENCE_KINDS, None)
        verdicts = layers.floats("verdicts", VERDICTS, contexts.shape[1])
        self.heeds_verdicts = verdicts.any() or bool(words.divisions.enclitics.sequences)
        contexts = (verdicts[:, None] + contexts).reshape(-1, contexts.shape[1])
        if "treebank_vectors" in layers.tensors:
            own = layers.floats("treebank_vectors", None, None)[treebank]
            contexts = np.hstack([contexts, np.tile(own, (len(contexts), 1))])
        self.contexts = activations(np.tanh(contexts))
        self.first_lstm = layers.lstm("lstms.0", type_width=self.types.speller.width)
        self.lstms = [layers.lstm(f"lstms.{layer}") for layer in range(1, LAYERS)]
        self.hidden = layers.dense("hidden", layers.linear("hidden")[0].shape[1] // 2)
        self.output = layers.dense("output", outputs=len(OUTCOMES))

    def label(self, scan: Scan) -> Array:
        lasts, scores = self.scores(scan)
        labels = np.zeros(len(scan.text), np.uint8)
        labels[lasts] = OUTCOMES.take(scores.argmax(axis=1))
        return labels

    def scores(self, scan: Scan) -> tuple[Array, Array]:
        """Each atom's last character, and its score for each of OUTCOMES."""
        starts, ends = scan.atoms()
        types, verdicts = self._types(scan, starts, ends)
        keys, gaps = self.types.keys.take(types), scan.gaps.take(ends, mode="clip")
        gaps[-1] = PARAGRAPH_BREAK
        pairs = self.pairs.rows(pair_keys(keys, gaps, self.treebank))
        contexts = self.context_rows[pairs, gaps].astype(np.intp)
        if verdicts is not None:
            contexts += 2 * EVIDENCE_KINDS * verdicts

        edges = np.array([0, *((gaps == PARAGRAPH_BREAK).nonzero()[0] + 1).tolist()])
        rows, offsets, read, following = windows(edges, _WINDOW, _MARGIN)
        inputs: list[tuple[Array, Array | None]] = [(self.contexts, contexts.take(rows))]
        if self.matches:
            inputs.append((self.matches.pooled(self.words.match_keys(keys, edges)), rows))
        if self.transformer:
            forms = all_respelt(slices(scan.text, starts, ends), self.words.orthography.merged)
            vectors = atom_vectors(self.transformer, forms, gaps > 0, edges)
            weight, bias = self.projection
            inputs.append(
                (activations(np.tanh(vectors.astype(np.float32) @ weight.T + bias)), rows)
            )
        states = side_by_side(len(rows), inputs)
        states = self.first_lstm(states, offsets, self.types.vectors, types.take(rows))
        for lstm in self.lstms:
            states = lstm(states, offsets)
        scores = np.empty((len(read), len(OUTCOMES)), np.float32)
        for first in range(0, len(read), _ATOMS_AT_ONCE):
            own = slice(first, first + _ATOMS_AT_ONCE)
            pair = states.take(read[own], axis=0), states.take(following[own], axis=0)
            scores[own] = self.output.scores(self.hidden.tanh(*pair))
        if verdicts is not None:
            _divide_surely(scan, ends, verdicts, scores)
        return ends - 1, scores

    def _types(self, scan: Scan, starts: Array, ends: Array) -> tuple[Array, Array | None]:
        """Each atom's type, and the verdict on dividing it."""
        self.types.make_room(len(starts))
        known = len(self.types.forms)
        types = self.types.number_slices(scan.text, starts, ends)
        if not self.heeds_verdicts:
            return types, None
        if new := self.types.forms[known:]:
            verdicts = self.words.divisions.verdicts(new)
            self.type_verdicts = np.concatenate([self.type_verdicts[:known], verdicts])
        return types, self.type_verdicts.take(types).astype(np.intp)

    def divide(self, forms: list[str]) -> list[Division | None]:
        return self.words.divisions(forms)
