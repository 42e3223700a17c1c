"""Calling a command with the arguments that its signature describes.

Fire would guess types (a file named `2024` or `a,b`), let a switch swallow the file after it, take
`-` for its separator, and find an unknown flag only after it has run the command. Importing it
would also add an eighth to the start-up. So it only reads the docstrings, for --help.
"""

import inspect
import re
import textwrap
from collections.abc import Callable
from typing import get_args

from udpipe_swap.errors import UsageError

_TRUTHS = {"true": True, "false": False}
_SHORT = {"-o": "--output", "-q": "--quiet"}


Command = Callable[..., None]


def also_takes(shared: Callable[..., object], *only: str) -> Callable[[Command], Command]:
    """Give a command's `**options` the keywords of a function or class, or `only` some."""

    def extend(command: Command) -> Command:
        signature = inspect.signature(command)
        parameters = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        parameters += [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for name, parameter in inspect.signature(shared).parameters.items()
            if name in only or not only
        ]
        command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        meanings = (inspect.getdoc(shared) or "").partition("Args:")[2]
        command.__doc__ = (inspect.getdoc(command) or "") + meanings
        return command

    return extend


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _convert(parameter: inspect.Parameter, text: str) -> object:
    kinds = (parameter.annotation, *get_args(parameter.annotation))
    if bool in kinds:
        if text.lower() not in _TRUTHS:
            is_switch = parameter.annotation is bool
            cause = "is a switch, and takes no value" if is_switch else "takes true or false"
            raise UsageError(f"{_flag(parameter.name)} {cause}")
        return _TRUTHS[text.lower()]
    if int in kinds:
        if not re.fullmatch("[0-9]{1,18}", text):
            raise UsageError(f"{_flag(parameter.name)} takes a whole number, not {text!r}")
        return int(text)
    if not text:
        raise UsageError(f"{_flag(parameter.name)} needs a value")
    return text


def _read(
    signature: inspect.Signature, arguments: list[str]
) -> tuple[list[str], dict[str, object]]:
    flags = {_flag(name): p for name, p in signature.parameters.items() if p.kind is p.KEYWORD_ONLY}
    positional: list[str] = []
    named: dict[str, object] = {}
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--":
            positional += remaining
        elif argument == "-" or not argument.startswith("-"):
            positional.append(argument)
        else:
            written, has_value, value = argument.partition("=")
            flag = _SHORT.get(written, written.replace("_", "-"))
            if flag not in flags:
                from difflib import get_close_matches

                near = get_close_matches(flag, flags, 1)
                raise UsageError(
                    f"unknown option {written}: "
                    + (f"did you mean {near[0]}?" if near else "see --help")
                )
            parameter = flags[flag]
            if not has_value:
                value = "true" if parameter.annotation is bool else next(remaining, "--")
                if value.startswith("--"):
                    raise UsageError(f"{flag} needs a value")
            converted = _convert(parameter, value)
            if parameter.annotation == tuple[str, ...]:
                earlier = named.get(parameter.name, ())
                assert isinstance(earlier, tuple)
                converted = (*earlier, value)
            named[parameter.name] = converted
    return positional, named


def _help(command: Command, name: str) -> str:
    """Fire's own help shows underscores, and one-letter flags that a new option could break."""
    from fire import docstrings

    described = docstrings.parse(inspect.getdoc(command))
    meanings = {argument.name: argument.description for argument in described.args or ()}
    usage, lines = [name, "[OPTIONS]"], []
    for parameter in inspect.signature(command).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY:
            title = _flag(parameter.name) + " VALUE" * (parameter.annotation is not bool)
        else:
            title = parameter.name.upper()
            usage.append(title + "..." * (parameter.kind is parameter.VAR_POSITIONAL))
        lines.append(
            textwrap.fill(
                meanings[parameter.name],
                100,
                initial_indent=f"  {title:23} ",
                subsequent_indent=" " * 26,
                break_on_hyphens=False,
            )
        )
    paragraphs = (
        "Usage: " + " ".join(usage),
        described.summary,
        described.description,
        "\n".join(lines),
    )
    return "\n\n".join(filter(None, paragraphs))


def run_command(command: Command, arguments: list[str], name: str) -> None:
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    if "--help" in options or "-h" in options:
        print(_help(command, name))
        return
    signature = inspect.signature(command)
    positional, named = _read(signature, arguments)
    try:
        signature.bind(*positional, **named)
    except TypeError as error:
        raise UsageError(f"{error}: see `{name} --help`") from None
    command(*positional, **named)
