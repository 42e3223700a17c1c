"""Tests of one value: a word's feature, an arc's label or a sentence's metadata."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import regex
from lark import Token

from udpipe_swap.errors import InputError
from udpipe_swap.syntax.search.grammar import lacking, wrong

_MOST_SECONDS, _MOST_REPEATS = 1, 10_000
_ESCAPE = regex.compile(r'\\(["\\])')
_STR_OPERATOR = regex.compile(r"\\\||\\\(.*\\\)")
_STR_PART = regex.compile(r"\[\^?.[^]]*\]|\\.|[(){}|]")


@dataclass(frozen=True)
class Test:
    feature: str
    holds: Callable[[str | None], bool]


def text_of(token: Token) -> str:
    """Without its quotation marks."""
    if token.type == "STRING":
        return str(_ESCAPE.sub(r"\1", token[1:-1]))
    if token.type == "STR_REGEX":
        return token[3:-1]
    return token[1 : token.rindex("/")] if token.type == "PERL_REGEX" else str(token)


def _as_perl(part: "regex.Match[str]") -> str:
    """OCaml's Str, which Grew uses, escapes the operators and leaves the characters bare."""
    text: str = part[0]
    return text[1] if text in (r"\(", r"\)", r"\|") else "\\" * (len(text) == 1) + text


def _matcher(token: Token) -> Callable[[str], bool]:
    text, repeats = text_of(token), 1
    if token.type == "STR_REGEX" and _STR_OPERATOR.search(text):
        text = _STR_PART.sub(_as_perl, text)
    # The library writes out each counted repeat.
    for count in regex.findall(r"\{\s*([0-9]+)[\s0-9,]*\}", text):
        repeats *= max(int(count[:9]), 1)
    if repeats > _MOST_REPEATS:
        raise wrong(token, f"the regular expression repeats over {_MOST_REPEATS:,} times")
    try:
        compiled = regex.compile(text, regex.IGNORECASE * token.endswith("/i"))
    except (regex.error, RecursionError, ValueError) as error:
        raise wrong(token, f"{token} is no regular expression: {error}") from None

    @lru_cache(maxsize=1 << 16)
    def matches(value: str) -> bool:
        try:
            return compiled.fullmatch(value, timeout=_MOST_SECONDS) is not None
        except TimeoutError:
            cause = f"is over the limit of {_MOST_SECONDS} second on {value[:40]!r}: simplify it"
            raise InputError(f"the regular expression {token} {cause}") from None

    return matches


def among(values: Sequence[Token]) -> Callable[[str], bool]:
    if values[0].type == "ANY":
        return lambda value: True
    words = {text_of(token) for token in values if not token.type.endswith("REGEX")}
    if "__0__" in words:
        raise lacking(values[0], "word __0__: find the root by X -[root]-> Y")
    matchers = [_matcher(token) for token in values if token.type.endswith("REGEX")]
    tests: list[Callable[[str], bool]] = [words.__contains__] * bool(words) + matchers
    return tests[0] if len(tests) == 1 else lambda value: any(test(value) for test in tests)


def compared(feature: str, operator: Token, values: Sequence[Token]) -> Test:
    """Both `=` and `<>` need the feature to be there."""
    is_equal, is_among = is_equality(operator), among(values)
    return Test(feature, lambda value: value is not None and is_among(value) == is_equal)


def is_equality(operator: Token) -> bool:
    if operator not in ("=", "<>"):
        raise lacking(operator, f"comparison of values by `{operator}`: use = or <>")
    return str(operator) == "="


def defined(feature: str, is_wanted: bool) -> Test:
    return Test(feature, lambda value: (value is not None) == is_wanted)


def read_test(parts: list[Any]) -> Test:
    """From the parts of `Case`, `!Case`, `Case=Nom|Acc` or `Case<>Nom`."""
    if len(parts) < 3:
        return defined(str(parts[-1]), len(parts) == 1)
    if isinstance(parts[2], Token):
        raise lacking(parts[2], f"lexicons, such as {parts[2]}: quote a value that has a full stop")
    return compared(str(parts[0]), parts[1], parts[2].children)
