"""Grew's syntax, and what to say of a request that departs from it."""

from functools import cache
from typing import Any, TypeAlias

from lark import Lark, Token, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from udpipe_swap.errors import UsageError

# A rule of the grammar as it was met: its name is `data`, and its parts are `children`.
Node: TypeAlias = Any

MOST_CHARACTERS = 20_000
ITEMS = ("pattern", "with", "without", "global")
_LACKING_ITEMS = ("commands", "import", "include", "package", "rule", "strat", "whether")
_GRAMMAR = r"""
start: item+
item: ITEM "{" (_clause | ";")* "}"
_clause: word | arc | order | comparison | distance | fact

word: WORD features ("|" features)*
features: "[" (test ("," test)* ","?)? "]"
test: WORD (OPERATOR (values | FIELD))? | NOT WORD
values: _value ("|" _value)* | ANY
_value: WORD | STRING | STR_REGEX | PERL_REGEX

arc: [WORD ":"] (WORD | ANY) (any_label | "-[" (labels | label_tests) "]->") (WORD | ANY)
any_label: "->"
labels: [BUT] label_values
label_tests: label_test ("," label_test)*
label_test: LABEL OPERATOR label_values -> test | NOT LABEL -> test
label_values: _label ("|" _label)* -> values | ANY -> values
_label: LABEL | STRING | STR_REGEX | PERL_REGEX

order: WORD (OPERATOR | DOMINATES) values
comparison: FIELD OPERATOR (FIELD | values) | NOT FIELD
distance: WORD "(" WORD "," WORD ")" OPERATOR NUMBER
fact: WORD | NOT WORD

ITEM: /\w+/
FIELD.2: /[^\W\d]\w*\$?\.\w+/
WORD: /\w+(-\w+)*\$?/
LABEL: /[\w:@.]+/
NUMBER: /-?[0-9]{1,9}/
STRING: /"(\\.|[^"\\\n])*"/
STR_REGEX.2: /re"(\\.|[^"\\\n])*"/
PERL_REGEX: /\/(\\.|[^\/\\\n])*\/i?/
OPERATOR: /<>|><|<<|>>|<=|>=|[<>=]/
DOMINATES: "->>"
NOT: "!"
BUT: "^"
ANY: "*"
%ignore /[\s\ufeff]+|%[^\n]*/
"""
_DESCRIPTIONS = {
    "ITEM": ", ".join(ITEMS),
    "FIELD": "a name",
    "WORD": "a name",
    "LABEL": "a label",
    "NUMBER": "a number",
    "STRING": "a value",
    "STR_REGEX": "a value",
    "PERL_REGEX": "a value",
    "OPERATOR": "an operator such as =",
    "$END": "the end",
}


def wrong(place: Token | UnexpectedInput, cause: str) -> UsageError:
    return UsageError(f"the request, line {place.line}, column {place.column}: {cause}")


def lacking(place: Token, part: str) -> UsageError:
    return wrong(place, f"this search lacks Grew's {part}")


def _checked_item(token: Token) -> Token:
    if token in _LACKING_ITEMS:
        raise lacking(token, f"`{token}`")
    if token not in ITEMS:
        raise wrong(token, f"`{token}` is none of {', '.join(ITEMS)}: write pattern {{ ... }}")
    return token


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer_callbacks={"ITEM": _checked_item})


def parse(text: str) -> list[list[Node]]:
    """Each item's keyword, and after it its clauses."""
    if not text.strip() or len(text) > MOST_CHARACTERS:
        raise UsageError(
            f"a request has 1 to {MOST_CHARACTERS:,} characters, as in pattern {{ V -[obj]-> O }}"
        )
    try:
        return [item.children for item in _parser().parse(text).find_data("item")]
    except UnexpectedCharacters as error:
        causes = dict.fromkeys("'‘“„", "a value goes between straight double quotes")
        cause = (causes | {'"': "the quotation is not closed"}).get(error.char)
        cause = cause or f"`{error.char}` cannot stand here, unless in double quotes"
        raise wrong(error, cause) from None
    except UnexpectedToken as error:
        found = "the request ends" if error.token.type == "$END" else f"`{error.token}` stands"
        due = {
            _DESCRIPTIONS.get(name) or f"`{_parser().get_terminal(name).pattern.value}`"
            for name in error.accepts or error.expected
        }
        due = {"the next clause or `}`"} if "`;`" in due else due
        raise wrong(error, f"{found} where this is due: {' or '.join(sorted(due))}") from None
