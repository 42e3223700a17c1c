"""The trees that a parser learns from, and the design that they call for."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.errors import InputError
from udpipe_swap.model.design import Design, labeller_for
from udpipe_swap.model.orthography import as_read
from udpipe_swap.model.vocabulary import Vocabulary
from udpipe_swap.packs.pack import language_of
from udpipe_swap.training.data import thinned
from udpipe_swap.training.job import Job
from udpipe_swap.training.parser import vocabulary
from udpipe_swap.training.parser.augmentation import augmented, crossing_copies
from udpipe_swap.training.parser.examples import Batch, Treebanks
from udpipe_swap.training.silver import SOFT_CHOICES, Silver

# A set of features that gold lacks becomes a tag if the teacher gave it so often.
_LEAST_TAUGHT = 6


@dataclass(frozen=True)
class Trees:
    """The first `gold_count` of `examples` are gold sentences, and the others model-labelled."""

    design: Design
    examples: Batch
    gold_count: int
    forms: Counter[str]

    @classmethod
    def of(cls, job: Job, start: Design | None, silver: Silver | None) -> "Trees":
        recipe, reader = job.recipe, _Reader(job, start)
        gold = reader.gold()
        design = reader.design(gold)
        if most := recipe.transformer.treebank_words:
            gold = {name: thinned(part, most) for name, part in gold.items()}
        copies = reader.augmented([*gold.items()])
        if not job.data.is_multilingual:
            vocabulary.learn_from_teacher(
                design.vocabulary, [s for _, own in copies for s in own], 1
            )
        treebanks = replace(job.data, treebanks=gold).balanced() + copies
        gold_count = sum(len(sentences) for _, sentences in treebanks)
        if silver:
            name = treebanks[0][0]
            labelled = reader.as_learnt(silver.sentences, name)
            gives_xpos = any(xpos != BLANK for _, xpos, _ in silver.tags)
            vocabulary.learn_from_teacher(
                design.vocabulary, labelled, _LEAST_TAUGHT * (not gives_xpos)
            )
            # The teacher's own sentences come last, where their soft targets go.
            treebanks += [*reader.augmented([(name, labelled)]), (name, labelled)]
        distinct = {id(s): s for _, sentences in treebanks for s in sentences}.values()
        forms = Counter(form for sentence in distinct for form in sentence.forms)
        is_soft = silver and recipe.distillation.soft_targets and recipe.nonprojective == "keep"
        examples = Batch.of(treebanks, design.vocabulary, forms, SOFT_CHOICES if is_soft else 1)
        if silver and is_soft:
            silver.soften(examples, design.vocabulary)
        return cls(design, examples, gold_count, forms)


@dataclass(frozen=True)
class _Reader:
    """Turns treebanks into what the network reads. `start` is the design that it goes on from."""

    job: Job
    start: Design | None

    def _language(self, treebank: str) -> str:
        if self.job.data.is_multilingual:
            return language_of(treebank)
        return (self.start and self.start.language) or self.job.language

    @cached_property
    def _is_factored(self) -> bool:
        """Whether it predicts features one by one."""
        return self.start.tagger == "factored" if self.start else self.job.data.is_multilingual

    def as_learnt(self, sentences: list[Sentence], treebank: str) -> list[Sentence]:
        language, trees = self._language(treebank), self.job.recipe.method.teachable(sentences)
        if self.job.data.is_multilingual:
            # XPOS would multiply the tags, and nothing of it carries over between languages.
            trees = [replace(tree, xpos=[BLANK] * len(tree)) for tree in trees]
        return [replace(tree, forms=as_read(tree.forms, language)) for tree in trees]

    def augmented(self, treebanks: Treebanks) -> Treebanks:
        recipe = self.job.recipe
        share, random = recipe.noise.augmented_share, np.random.default_rng(recipe.seed)
        copies = [(n, augmented(part, self._language(n), share, random)) for n, part in treebanks]
        copies += [(n, crossing_copies(part, recipe.noise.crossing_share)) for n, part in treebanks]
        return [(name, part) for name, part in copies if part]

    def gold(self) -> dict[str, list[Sentence]]:
        data, start = self.job.data, self.start
        trees = {name: self.as_learnt(part, name) for name, part in data.treebanks.items()}
        if not trees[data.name]:
            raise InputError("every tree is non-projective, so --nonprojective discard leaves none")
        if start is None or data.is_multilingual:
            return trees
        # A user's own trees go on from the treebank that the pack was for.
        own, followed = trees.pop(data.name), start.vocabulary.treebanks[start.treebank]
        return {followed: own + trees.pop(followed, []), **trees}

    def design(self, gold: dict[str, list[Sentence]]) -> Design:
        data, recipe = self.job.data, self.job.recipe
        labels, language = (
            self.start.vocabulary if self.start else Vocabulary(),
            self._language(data.name),
        )
        if data.is_multilingual:
            vocabulary.learn_inventories(labels, gold)
        else:
            vocabulary.learn(labels, gold, language)
            if self._is_factored:
                vocabulary.give_xpos(labels, next(iter(gold.values())))
        design = self.start or Design(
            recipe.network,
            labels,
            recipe.system,
            "xlmr" if recipe.encoder == "xlmr" else "char",
            "factored" if self._is_factored else "joint",
            labeller_for(recipe.system),
        )
        followed = labels.treebanks.index(next(iter(gold)))
        return replace(design, beam=recipe.beam, treebank=followed, language=language)
