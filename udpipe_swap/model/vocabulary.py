"""What a parser can output: tags, relations, lemma scripts and the lemmas that it has seen."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from udpipe_swap.corpus.sentence import BLANK, Sentence, sorted_feats
from udpipe_swap.model.lemma_scripts import UNCHANGED, Script, find_script

ROOT = "root"
MAX_SCRIPTS = 2000
# UPOS, XPOS and FEATS are chosen as one, so they never contradict each other.
Tag = tuple[str, str, str]


def tags_of(sentence: Sentence) -> list[Tag]:
    return list(zip(sentence.upos, sentence.xpos, map(sorted_feats, sentence.feats), strict=True))


def traits_of(upos: str, feats: str) -> list[str]:
    """The parts of a tag that mean the same in every treebank."""
    return [part for part in (upos, *feats.split("|")) if part != BLANK]


def _extended(known: list[Any], new: Iterable[Any]) -> list[Any]:
    return [*known, *sorted(set(new) - set(known))]


@dataclass
class Vocabulary:
    """The lists only ever grow at the end, so that training can go on from older weights."""

    treebanks: list[str] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)
    traits: list[str] = field(default_factory=list)
    relations: list[str] = field(default_factory=list)
    scripts: list[Script] = field(default_factory=list)
    # By "form<tab>UPOS", and by "form<tab>UPOS<tab>FEATS" where that gives another lemma.
    lemmas: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Vocabulary":
        vocabulary = cls(**data)
        vocabulary.tags = [(upos, xpos, feats) for upos, xpos, feats in vocabulary.tags]
        vocabulary.scripts = [Script(*script) for script in vocabulary.scripts]
        return vocabulary

    def learn(self, treebanks: dict[str, list[Sentence]]) -> None:
        """Add what these treebanks hold. The first one's lemmas prevail."""
        sentences = [sentence for treebank in treebanks.values() for sentence in treebank]
        self.treebanks += [name for name in treebanks if name not in self.treebanks]
        tags = {tag for sentence in sentences for tag in tags_of(sentence)}
        self.tags = _extended(self.tags, {tag for tag in tags if tag[0] != BLANK} or tags)
        traits = (trait for upos, _, feats in self.tags for trait in traits_of(upos, feats))
        self.traits = _extended(self.traits, traits)
        relations = {relation for sentence in sentences for relation in sentence.deprels}
        # Two subjects may not share a head, so there must be some other relation to give.
        self.relations = _extended(
            self.relations, {name for name in relations if name.split(":")[0] not in (ROOT, BLANK)}
        )
        self.relations = _extended(self.relations, ["dep"])

        pairs = {pair for s in sentences for pair in zip(s.forms, s.lemmas, strict=True)}
        scripts = Counter(find_script(*pair) for pair in sorted(pairs) if pair[1] != BLANK)
        common = [script for script, count in scripts.most_common(MAX_SCRIPTS) if count > 1]
        self.scripts = _extended(self.scripts or [UNCHANGED], filter(None, common))
        for treebank in reversed(treebanks.values()):
            self.lemmas |= _lemma_dictionary(treebank)

    def fill_gaps(self, labelled: list[Sentence]) -> None:
        """Take from a teacher only the universal tags and relations that gold has no form of."""
        known = {upos for upos, _, _ in self.tags}
        tags = [tag for sentence in labelled for tag in tags_of(sentence) if tag[0] not in known]
        self.tags = _extended(self.tags, tags)
        self.traits = _extended(self.traits, (t for a, _, b in tags for t in traits_of(a, b)))
        known = {ROOT, *(name.split(":")[0] for name in self.relations)}
        names = (name for s in labelled for name in s.deprels if name.split(":")[0] not in known)
        self.relations = _extended(self.relations, names)


def _lemma_dictionary(sentences: list[Sentence]) -> dict[str, str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for form, lemma, (upos, _, feats) in zip(
            sentence.forms, sentence.lemmas, tags_of(sentence), strict=True
        ):
            if lemma != BLANK:
                counts[f"{form}\t{upos}"][lemma] += 1
                counts[f"{form}\t{upos}\t{feats}"][lemma] += 1
    best = {key: lemmas.most_common(1)[0][0] for key, lemmas in counts.items()}
    return {key: lemma for key, lemma in best.items() if best.get(key.rpartition("\t")[0]) != lemma}
