"""The failures that a user can act on. Each message names the cause and, if any, the remedy."""

from collections.abc import Collection
from importlib.util import find_spec

from udpipe_swap import installation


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
            remedy = installation.how_to_install(installation.name(), extra)
            raise UdpipeSwapError(f"this needs {module}: {remedy}")


def require_full(what: str) -> None:
    if not installation.has_torch():
        remedy = installation.how_to_install(installation.FULL)
        raise UdpipeSwapError(f"{what} needs the full package, with torch and Stanza: {remedy}")
