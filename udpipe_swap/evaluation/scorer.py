"""The metrics of the CoNLL 2017 and 2018 shared tasks, exact match and ELAS, in flat memory.

The tests hold every figure to the official script's.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from udpipe_swap.corpus.formats.conllu import stream_conllu_file
from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.errors import require_choice
from udpipe_swap.evaluation.alignment import ROOT, Side, Stretch, stretches
from udpipe_swap.syntax.columns import enhanced_arcs, universal

METRICS = {
    "2018": (
        "Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "AllTags", "Lemmas", "UAS", "LAS",
        "CLAS", "MLAS", "BLEX",
    ),
    "2017": (
        "Tokens", "Sentences", "Words", "UPOS", "XPOS", "Feats", "AllTags", "Lemmas", "UAS", "LAS",
        "CLAS",
    ),
}  # fmt: skip
_TREE_METRICS = ("UAS", "LAS", "CLAS", "MLAS", "BLEX", "ExactMatch")
_GRAPH_METRICS = ("ELAS", "EULAS")
# What the precision and the recall of each metric are shares of, if not of all words.
_UNITS = {"Tokens": "tokens", "Sentences": "sentences", "ExactMatch": "sentences"}
_UNITS |= dict.fromkeys(("CLAS", "MLAS", "BLEX"), "content words")
_UNITS |= dict.fromkeys(_GRAPH_METRICS, "enhanced arcs")

_FUNCTION_RELATIONS = {"aux", "case", "cc", "clf", "cop", "det", "mark"}
_CONTENT_RELATIONS = {
    "acl", "advcl", "advmod", "amod", "appos", "ccomp", "compound", "conj", "csubj", "dep",
    "discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "nmod", "nsubj",
    "nummod", "obj", "obl", "orphan", "parataxis", "reparandum", "root", "vocative", "xcomp",
}  # fmt: skip
_UNIVERSAL_FEATURES = {
    "Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender",
    "Mood", "NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex",
    "Tense", "VerbForm", "Voice",
}  # fmt: skip


@dataclass(frozen=True)
class Score:
    """From 0 to 100."""

    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, correct: int, gold: int, system: int) -> "Score":
        def percent(part: int, whole: int) -> float:
            return 100 * (part / whole) if whole else 0.0

        return cls(
            percent(correct, system), percent(correct, gold), percent(2 * correct, gold + system)
        )


def score_files(
    gold: Path, system: Path, edition: str = "2018", punctuation: bool = True
) -> dict[str, Score]:
    wanted, found = map(stream_conllu_file, (gold, system))
    return score_sentences(wanted, found, edition, punctuation, (str(gold), str(system)))


def score_sentences(
    gold: Iterable[Sentence],
    system: Iterable[Sentence],
    edition: str = "2018",
    punctuation: bool = True,
    names: tuple[str, str] = ("gold", "system"),
) -> dict[str, Score]:
    """If either side has no heads at all, the metrics of trees are left out.

    Those of the enhanced graph need some DEPS on both sides.
    """
    require_choice("edition", edition, list(METRICS))
    tally, has_trees = _Tally(edition, punctuation), True
    for stretch in stretches(gold, system, names, edition, needs_trees=False):
        tally.add(stretch)
        has_trees = stretch.has_trees
    has_graphs = bool(tally.gold["enhanced arcs"] and tally.system["enhanced arcs"])
    return {
        name: tally.score(name)
        for name in (*METRICS[edition], "ExactMatch", *_GRAPH_METRICS * has_graphs)
        if has_trees or name not in _TREE_METRICS
    }


@lru_cache(maxsize=10_000)
def _universal(feats: str) -> str:
    items = (item for item in feats.split("|") if item.partition("=")[0] in _UNIVERSAL_FEATURES)
    return "|".join(sorted(items))


def _function_words(side: Side, scored: list[int]) -> dict[int, list[int]]:
    dependents: dict[int, list[int]] = {}
    for word in scored:
        if side.relations[word] in _FUNCTION_RELATIONS and side.parents[word] != ROOT:
            dependents.setdefault(side.parents[word], []).append(word)
    return dependents


def _graph(side: Side, scored: list[int]) -> list[tuple[int, int, str]]:
    """As the official scorer reads it, without the arcs of empty nodes."""
    is_scored = set(scored)
    return [
        (words[head - 1] if head else ROOT, words[word - 1], label)
        for sentence, words in zip(side.sentences, side.ranges(), strict=True)
        for head, word, label in enhanced_arcs(sentence)
        if words[word - 1] in is_scored
    ]


def _without_subtypes(label: str) -> str:
    """A label may be a path through a collapsed empty node, as in conj:and>obj."""
    return ">".join(map(universal, label.split(">"))) if ">" in label else universal(label)


class _Tally:
    def __init__(self, edition: str, punctuation: bool) -> None:
        self.is_2018, self.punctuation = edition == "2018", punctuation
        self.correct, self.gold, self.system = Counter[str](), Counter[str](), Counter[str]()

    def score(self, name: str) -> Score:
        unit = _UNITS.get(name, "words")
        return Score.of(self.correct[name], self.gold[unit], self.system[unit])

    def add(self, stretch: Stretch) -> None:
        gold, system, gold_words = stretch.gold, stretch.system, stretch.gold_words
        left_out = stretch.left_out(self.punctuation)
        scored = (
            [word for word in range(len(gold.forms)) if word not in left_out],
            [word for word in range(len(system.forms)) if gold_words[word] not in left_out],
        )
        for totals, side, words in (self.gold, gold, scored[0]), (self.system, system, scored[1]):
            totals["tokens"] += len(side.token_spans)
            totals["sentences"] += len(side.sentences)
            totals["words"] += len(words)
            totals["content words"] += sum([side.relations[n] in _CONTENT_RELATIONS for n in words])
        pairs = [pair for pair in stretch.pairs() if pair[0] not in left_out]

        def agreeing(name: str) -> set[int]:
            wanted, found = gold.column(name), system.column(name)
            same = {g for g, s in pairs if wanted[g] == found[s]}
            # Since 2018 only universal features count, and a gold lemma _ matches any.
            if self.is_2018 and name == "feats":
                same |= {g for g, s in pairs if _universal(wanted[g]) == _universal(found[s])}
            if self.is_2018 and name == "lemmas":
                same |= {g for g, _ in pairs if wanted[g] == BLANK}
            return same

        upos, xpos, feats, lemmas = map(agreeing, ("upos", "xpos", "feats", "lemmas"))
        headed = {g for g, s in pairs if gold.parents[g] == gold_words[system.parents[s]]}
        attached = stretch.rightly_attached() - left_out
        content = {word for word in attached if gold.relations[word] in _CONTENT_RELATIONS}
        tagged = attached & upos & feats
        wanted, found = map(_function_words, (gold, system), scored)
        morphological = [
            g
            for g, s in pairs
            if g in content
            and tagged.issuperset([g, *wanted.get(g, ())])
            and wanted.get(g, []) == [gold_words[word] for word in found.get(s, ())]
        ]
        sizes = {
            span: sum([gold_words[word] not in left_out for word in words])
            for span, words in zip(system.sentence_spans, system.ranges(), strict=True)
        }
        exact = [
            span
            for span, words in zip(gold.sentence_spans, gold.ranges(), strict=True)
            if len(needed := set(words) - left_out) == sizes.get(span) and needed <= attached
        ]
        correct = {
            "Tokens": set(gold.token_spans).intersection(system.token_spans),
            "Sentences": sizes.keys() & gold.sentence_spans,
            "Words": pairs,
            "UPOS": upos,
            "XPOS": xpos,
            "UFeats" if self.is_2018 else "Feats": feats,
            "AllTags": upos & xpos & feats,
            "Lemmas": lemmas,
            "UAS": headed,
            "LAS": attached,
            "CLAS": content,
            "MLAS": morphological,
            "BLEX": content & lemmas,
            "ExactMatch": exact,
        }
        for name, right in correct.items():
            self.correct[name] += len(right)
        self._add_graphs(_graph(gold, scored[0]), _graph(system, scored[1]), gold_words)

    def _add_graphs(
        self,
        gold: list[tuple[int, int, str]],
        system: list[tuple[int, int, str]],
        gold_words: list[int],
    ) -> None:
        self.gold["enhanced arcs"] += len(gold)
        self.system["enhanced arcs"] += len(system)
        for name, spell in (("ELAS", str), ("EULAS", _without_subtypes)) if system else ():
            wanted = Counter((head, word, spell(label)) for head, word, label in gold)
            self.correct[name] += sum(
                wanted[gold_words[head], gold_words[word], spell(label)]
                for head, word, label in system
            )
