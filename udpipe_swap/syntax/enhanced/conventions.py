"""A treebank's answers, as rules that overrule the usual ones."""

from collections.abc import Iterator
from functools import lru_cache
from string import Template
from typing import Any, TypedDict

import regex

from udpipe_swap.syntax.enhanced.questions import YES, Choice, Marking, Spelling
from udpipe_swap.syntax.validator_lists import enhanced_labels


class Rule(TypedDict):
    when: dict[str, Any]
    answer: str


# By the name of their question. The last rule that fits gives the answer.
Rules = dict[str, list[Rule]]

_REMEMBERED = 1 << 15
_PLAIN = "$label"
# The validator's list for the language decides among these.
_MARKED = tuple(
    f"$label:${marker}{case}"
    for marker in ("lemmas", "forms", "first", "last")
    for case in (":$case", "", ":$marker_case")
)
_WELL_FORMED = regex.compile(
    r"[a-z]+(:[a-z]+)?(:(?P<w>[\p{Ll}\p{Lm}\p{Lo}\p{M}]+)(_(?&w))*)?(:[a-z]+)?"
)
# The treebanks of these languages attach each conjoined main clause to the root.
_SHARED_ROOT = ("ar", "be", "cs", "et", "lt", "pl", "sk", "ta", "uk")


def default_rules(language: str) -> Rules:
    shared_root = Rule(when={"relation": "root"}, answer=YES)
    return {"SharedHead": [shared_root]} if language in _SHARED_ROOT else {}


class Conventions:
    """With no `rules`, the language's default. With no language, labels have no markers."""

    def __init__(self, language: str = "", rules: Rules | None = None) -> None:
        self.rules = default_rules(language) if rules is None else rules
        self.permitted = enhanced_labels(language) if language else frozenset()
        self._accepts = lru_cache(_REMEMBERED, typed=True)(self._decide)
        self._label = lru_cache(_REMEMBERED, typed=True)(self._spell)

    def accepts(self, question: Choice, head: int, word: int) -> bool:
        """Whether there is an arc from `head` to `word`. Only a learner looks at those two."""
        return self._accepts(question)

    def label(self, question: Spelling, head: int, word: int) -> str:
        return self._label(question)

    def _answer(self, question: Choice | Spelling) -> str | None:
        facts = question._asdict().items()
        for rule in self.rules.get(type(question).__name__, [])[::-1]:
            if rule["when"].items() <= facts:
                return rule["answer"]
        return None

    def _decide(self, question: Choice) -> bool:
        return (self._answer(question) or question.usual) == YES

    def _spell(self, question: Spelling) -> str:
        return self.spelt(question, self._answer(question))

    def spelt(self, question: Spelling, template: str | None) -> str:
        """By the template if the validator allows the result, or else in the usual way."""
        facts = question._asdict()
        if template:
            label = _as_format(template, question._fields).format_map(facts)
            if label in self.permitted or (not self.permitted and _WELL_FORMED.fullmatch(label)):
                return label
        labels = (
            _as_format(usual, question._fields).format_map(facts)
            for usual in _usual_templates(question)
        )
        return next(filter(self.permitted.__contains__, labels), question.label)


@lru_cache(_REMEMBERED)
def _as_format(template: str, facts: tuple[str, ...]) -> str:
    """It is filled in several times as fast."""
    escaped = template.replace("{", "{{").replace("}", "}}")
    return Template(escaped).safe_substitute({name: f"{{{name}}}" for name in facts})


def _usual_templates(question: Spelling) -> Iterator[str]:
    if isinstance(question, Marking):
        yield from _MARKED if question.lemmas else ["$label:$case"]
    else:
        yield from ("$label:xsubj", "$relation:xsubj") * (question.source == "control")
        yield from (_PLAIN, "$relation")


def templates(question: Spelling) -> tuple[str, ...]:
    """The answers that name no word."""
    if isinstance(question, Marking):
        return _PLAIN, "$relation", "$label:$case", "$label:$adverb", *_MARKED
    return _PLAIN, "$relation", "$label:xsubj", "$relation:xsubj"
