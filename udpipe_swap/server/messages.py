"""Errors and warnings, for those who have sent a request and typed no command."""

import re

# A clause about a flag for which a request has no parameter.
_IDLE_ADVICE = re.compile(
    r"[:;,] [^:;,]*(?<= )--(?!encoding|keep|input-format|languages)[a-z][^:;,]*"
)
_PARAMETERS = {
    "--input-format text": "the parameter tokenizer",
    "--input-format lines": "tokenizer=presegmented",
    "--input-format ": "input=",
    "--encoding": "the parameter encoding",
    "--keep": "the parameter keep",
    "--languages": "the parameter languages",
}


def for_page(message: str) -> str:
    """The page itself puts the names of its controls for the flags that remain."""
    placed = re.sub(r"^data(?::([0-9]+))?: ", lambda m: f"line {m[1]}: " * bool(m[1]), message)
    return _IDLE_ADVICE.sub("", placed)


def for_programs(message: str) -> str:
    return re.sub("|".join(_PARAMETERS), lambda flag: _PARAMETERS[flag[0]], for_page(message))
