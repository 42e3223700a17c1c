"""Learning a treebank's conventions from its gold graphs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, reduce
from itertools import combinations
from operator import and_
from typing import Any

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.syntax.columns import enhanced_arcs
from udpipe_swap.syntax.enhanced.conventions import Conventions, Rule, Rules, templates
from udpipe_swap.syntax.enhanced.enhancing import enhanced_graph
from udpipe_swap.syntax.enhanced.questions import NO, YES, Choice, Marking, Spelling

_MOST_FACTS = 3
# The errors that a rule must mend, beyond those that it makes, for each fact that it names.
_GAIN_A_FACT = 2.5

# A question's facts, the answers that give the gold arc, and whether the usual answer does.
Example = tuple[Choice | Spelling, frozenset[str], bool]


class _Oracle(Conventions):
    """It answers from a gold graph, and notes each question."""

    def __init__(self, language: str) -> None:
        super().__init__(language, {})
        self.gold: dict[tuple[int, int], str] = {}
        self.examples: dict[str, list[Example]] = defaultdict(list)
        self.spellings = cache(self._spellings)

    def accepts(self, question: Choice, head: int, word: int) -> bool:
        answer = YES if (head, word) in self.gold else NO
        example = question, frozenset([answer]), question.usual == answer
        self.examples[type(question).__name__].append(example)
        return answer == YES

    def label(self, question: Spelling, head: int, word: int) -> str:
        usual = super().label(question, head, word)
        if gold := self.gold.get((head, word)):
            example = question, self.spellings(question, gold), usual == gold
            self.examples[type(question).__name__].append(example)
        return usual

    def _spellings(self, question: Spelling, gold: str) -> frozenset[str]:
        answers = templates(question)
        if isinstance(question, Marking) and gold.startswith(f"{question.label}:"):
            # It may spell the marker in a way of its own, as "versus" for "vs.".
            answers += (gold.replace(question.label, "$label", 1),)
        return frozenset(answer for answer in answers if self.spelt(question, answer) == gold)


def learn_conventions(sentences: Iterable[Sentence], language: str) -> Rules | None:
    """None where no sentence has DEPS. Ellipsis teaches nothing, so empty nodes are passed over."""
    oracle = _Oracle(language)
    for sentence in sentences:
        if BLANK not in sentence.deps and not sentence.empty_nodes:
            oracle.gold = {(head, word): label for head, word, label in enhanced_arcs(sentence)}
            enhanced_graph(sentence, oracle)
    if not oracle.gold:
        return None
    return {name: _rules(examples) for name, examples in sorted(oracle.examples.items())}


def _rules(examples: list[Example]) -> list[Rule]:
    """Again and again, add the rule that gains most. A set of examples is an integer's bits."""
    with_fact, with_answer, right = defaultdict[Any, int](int), defaultdict[str, int](int), 0
    mended = Counter[tuple[tuple[Any, ...], str]]()
    for number, (question, answers, is_usual) in enumerate(examples):
        bit = 1 << number
        right |= bit * is_usual
        for fact in question._asdict().items():
            with_fact[fact] |= bit
        for answer in answers:
            with_answer[answer] |= bit
    for (question, answers, is_usual), count in Counter(examples).items():
        for size in () if is_usual else range(_MOST_FACTS + 1):
            for facts in combinations(question._asdict().items(), size):
                for answer in sorted(answers):
                    mended[facts, answer] += count
    everything = (1 << len(examples)) - 1
    candidates = [
        (facts, answer, reduce(and_, map(with_fact.__getitem__, facts), everything))
        for (facts, answer), count in mended.items()
        if count > _cost(facts)
    ]

    def gain(candidate: tuple[tuple[Any, ...], str, int]) -> float:
        facts, answer, fitting = candidate
        before, after = fitting & right, fitting & with_answer[answer]
        return after.bit_count() - before.bit_count() - _cost(facts)

    rules = []
    while candidates and gain(best := max(candidates, key=gain)) > 0:
        facts, answer, fitting = best
        right = right & ~fitting | fitting & with_answer[answer]
        rules.append(Rule(when=dict(facts), answer=answer))
    return rules


def _cost(facts: tuple[Any, ...]) -> float:
    return _GAIN_A_FACT * len(facts)
