"""Treebanks that put a separable verb's particle into its lemma, wherever the particle stands."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.model.lemmas.lemmatizer import PARTICLE

_ENOUGH_VERBS = 10


def _separated(sentence: Sentence) -> Iterator[tuple[int, list[str]]]:
    """The index of each verb that has particles, and their lemmas."""
    particles: dict[int, list[str]] = {}
    for lemma, head, relation in zip(
        sentence.lemmas, sentence.heads, sentence.deprels, strict=True
    ):
        if relation == PARTICLE and head > 0 and sentence.upos[head - 1] == "VERB":
            particles.setdefault(head - 1, []).append(lemma)
    yield from particles.items()


def particle_mark(sentences: list[Sentence]) -> str | None:
    """What mostly stands between the two, as in Dutch op_bellen. None if they are not joined."""
    marks = Counter[str | None]()
    for sentence in sentences:
        for verb, (particle, *_) in _separated(sentence):
            lemma = sentence.lemmas[verb]
            after = lemma[len(particle) :][:1] if lemma.startswith(particle) else ""
            marks["" if after.isalpha() else after or None] += 1
    return marks.most_common(1)[0][0] if marks.total() >= _ENOUGH_VERBS else None


def without_particles(sentences: list[Sentence], mark: str | None) -> list[Sentence]:
    """With the lemmas that the verbs' own forms have."""
    if mark is None:
        return sentences
    bare = [replace(sentence, lemmas=sentence.lemmas[:]) for sentence in sentences]
    for sentence in bare:
        for verb, particles in _separated(sentence):
            lemma = sentence.lemmas[verb]
            for particle in particles:
                lemma = lemma.removeprefix(particle + mark) or lemma
            # A particle may be spelt otherwise there: Dutch mee for mede.
            sentence.lemmas[verb] = lemma.rpartition(mark)[2] or lemma if mark else lemma
    return bare
