"""Holding a parser's output to its language's guidelines."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from udpipe_swap.corpus.sentence import BLANK, Sentence, column_of
from udpipe_swap.kernels.arrays import Array, as_objects, distinct, runs_of_rows
from udpipe_swap.model.constraints.guidelines import Guidelines, tag_code
from udpipe_swap.model.constraints.repair import RelationBit, WordBit
from udpipe_swap.model.heads.relations import Labeller, Tree
from udpipe_swap.model.heads.tags import Tagger, TagScores

_tag_code = lru_cache(1 << 12)(tag_code)


class Enforcer:
    """It takes from the tagger's and the labeller's names what the language does not allow."""

    def __init__(self, guidelines: Guidelines, tagger: Tagger, labeller: Labeller) -> None:
        self.guidelines, self.tagger = guidelines, tagger
        upos, _, feats = tagger.columns
        feats[:] = list(map(guidelines.permitted_feats, upos, feats))
        labeller.names[:] = list(map(guidelines.permitted_relation, labeller.names))
        self.tag_codes = np.array(list(map(tag_code, upos, feats)), np.int32)
        self.relation_codes = np.array(
            list(map(guidelines.relation_code, labeller.names)), np.int32
        )

    def __call__(
        self,
        sentences: Sequence[Sentence],
        offsets: Array,
        tree: Tree,
        tags: tuple[Array, TagScores],
        lemmas: list[str],
        given: tuple[bool, bool],
    ) -> None:
        """Mend `tree`, and the numbers in `tags`, which come with their scores.

        `given` says whether the tags, and the arcs, that `sentences` have must stay.
        """
        numbers, scores_of = tags
        codes = self.tag_codes.take(numbers), self.relation_codes.take(tree.relations)
        known = np.zeros(len(numbers), np.uint8)
        if given[0]:
            lemmas = self._keep_tags(sentences, numbers, codes[0], known, lemmas)
        if given[1]:
            names = as_objects(column_of(sentences, "deprels"))
            codes[1][names != BLANK] = list(
                map(self.guidelines.relation_code, names[names != BLANK])
            )
            known[names != BLANK] |= int(WordBit.RELATION_GIVEN)
            known[np.array(column_of(sentences, "heads")) >= 0] |= int(WordBit.HEAD_GIVEN)
        analysis = self.guidelines.analysis(sentences, offsets, tree.heads, codes, lemmas, known)
        if len(faulty := analysis.faults().nonzero()[0]):
            runs = distinct(runs_of_rows(offsets, faulty))
            analysis.repair(
                runs.tolist(),
                numbers,
                tree.relations,
                self.tag_codes,
                self.relation_codes,
                scores_of,
                *map(np.ascontiguousarray, (tree.relation_scores, tree.chances)),
            )

    def blank_continuations(self, tree: Tree, lemmas: list[str]) -> None:
        """A word that was typed in parts has its lemma on the first."""
        continues = self.relation_codes.take(tree.relations) & int(RelationBit.GOESWITH)
        for word in continues.nonzero()[0].tolist():
            lemmas[word] = BLANK

    def _keep_tags(
        self,
        sentences: Sequence[Sentence],
        tags: Array,
        codes: Array,
        known: Array,
        lemmas: list[str],
    ) -> list[str]:
        own_upos, _, own_feats = self.tagger.name(tags)
        columns = (column_of(sentences, name) for name in ("upos", "xpos", "feats"))
        for word, (upos, xpos, feats) in enumerate(zip(*columns, strict=True)):
            if (upos, xpos, feats) != (BLANK, BLANK, BLANK):
                known[word] = WordBit.TAG_GIVEN
                codes[word] = _tag_code(
                    own_upos[word] if upos == BLANK else upos,
                    own_feats[word] if feats == BLANK else feats,
                )
        pairs = zip(column_of(sentences, "lemmas"), lemmas, strict=True)
        return [own if kept == BLANK else kept for kept, own in pairs]
