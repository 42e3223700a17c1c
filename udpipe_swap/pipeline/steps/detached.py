"""Affixes typed with a space where a half-space belongs, as Persian's often are.

The word is annotated whole, and then written as UD has it: its later parts are `goeswith`.
"""

from itertools import pairwise

from udpipe_swap.corpus.sentence import BLANK, Sentence, column_of, sorted_feats
from udpipe_swap.corpus.spacing import NO_SPACE
from udpipe_swap.model.language_facts import fact
from udpipe_swap.model.orthography import as_standard
from udpipe_swap.pipeline.steps import Analysis, Step
from udpipe_swap.tokenization.segmentation import Passage

_HALF_SPACE = "\u200c"
_CONTINUATION = {"lemmas": BLANK, "upos": "X", "xpos": BLANK, "feats": BLANK, "deprels": "goeswith"}


class DetachedAffixes:
    def __init__(self, language: str) -> None:
        self.language = language
        self.prefixes = frozenset(fact("detached prefixes", language))
        self.verb_endings = fact("verb endings", language) + fact("object endings", language)
        self.not_before = fact("before no prefix", language)
        suffixes = (item.rpartition("+") for item in fact("detached suffixes", language))
        self.host_endings = {suffix: ending for ending, _, suffix in suffixes}
        self.affixes = self.prefixes | self.host_endings.keys()

    def annotate(self, annotate_words: Step, batch: list[Analysis]) -> None:
        """Tokens that the user gave stay words."""
        joined = []
        for analysis in filter(self._may_have_one, batch):
            sentences = analysis.sentences
            for place, sentence in enumerate(sentences):
                if len(starts := self._word_starts(sentence)) < len(sentence):
                    sentences[place] = _joined(sentence, starts)
                    joined.append((sentences, place, sentence, starts))
        annotate_words(batch)
        for sentences, place, sentence, starts in joined:
            _spread(sentences[place], sentence, starts)
            sentences[place] = sentence

    def _may_have_one(self, analysis: Analysis) -> bool:
        piece, selection = analysis.piece, analysis.selection
        if not isinstance(piece.content, Passage) or (piece.record and piece.record.tokens):
            return False
        forms = column_of(analysis.sentences, "forms") if selection is None else selection.forms()
        return not self.affixes.isdisjoint(as_standard(forms, self.language))

    def _word_starts(self, sentence: Sentence) -> list[int]:
        forms, later = as_standard(sentence.forms, self.language), set()
        if not self.affixes.isdisjoint(forms):
            for _, misc, first, last in sentence.surface():
                is_spaced = first == last < len(forms) and NO_SPACE not in misc
                if is_spaced and self._are_one(*["", *forms][last - 1 : last + 2]):
                    later.add(last)
        return [index for index in range(len(forms)) if index not in later]

    def _are_one(self, before: str, left: str, right: str) -> bool:
        if left in self.prefixes:
            is_noun = before.isdigit() or before in self.not_before
            return not is_noun and right.endswith(self.verb_endings)
        ending = self.host_endings.get(right)
        # The shortest words with that ending are particles.
        is_host = ending is not None and left.endswith(ending) and len(left) > 2 * len(ending)
        return is_host and left[-1].isalpha()


def _joined(sentence: Sentence, starts: list[int]) -> Sentence:
    parts = (sentence.forms[start:end] for start, end in pairwise([*starts, len(sentence)]))
    whole = Sentence.of([*map(_HALF_SPACE.join, parts)], [sentence.misc[start] for start in starts])
    whole.comments = sentence.comments
    return whole


def _spread(whole: Sentence, sentence: Sentence, starts: list[int]) -> None:
    ids = [0, *(start + 1 for start in starts)]
    sentence.comments = whole.comments
    for word, (start, end) in enumerate(pairwise([*starts, len(sentence)])):
        for name, value in _CONTINUATION.items():
            own = getattr(whole, name)[word]
            getattr(sentence, name)[start:end] = [own, *[value] * (end - start - 1)]
        sentence.heads[start:end] = [ids[whole.heads[word]], *[start + 1] * (end - start - 1)]
        sentence.misc[start] = whole.misc[word]
        if end - start > 1:
            feats = {*whole.feats[word].split("|"), "Typo=Yes"} - {BLANK}
            sentence.feats[start] = sorted_feats("|".join(feats))
