"""The failures that a user can act on. Each message names the cause and, if any, the remedy."""

from collections.abc import Collection
from importlib.util import find_spec


class UdpipeSwapError(Exception):
    """Any failure that is not a bug."""


class UsageError(UdpipeSwapError, ValueError):
    """A wrong call: an unknown option, or options that do not go together."""


class InputError(UdpipeSwapError):
    """Input that cannot be read or analysed."""


class PackError(UdpipeSwapError):
    """A pack that is missing or damaged."""


class MissingPartError(PackError):
    """A sound pack that lacks the part asked for."""


def input_error(source: str, line: int, cause: str) -> InputError:
    return InputError(f"{source}:{line}: {cause}")


def require_choice(option: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"unknown {option} {value!r}: choose from {', '.join(choices)}")


def require_extra(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise UdpipeSwapError(
                f"this needs {module}: in the project's folder, run `pip install '.[{extra}]'`"
            )
