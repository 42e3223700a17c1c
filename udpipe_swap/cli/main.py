"""The entry point: finds the command, and turns each failure into a line and an exit status."""

import logging
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

from udpipe_swap import installation
from udpipe_swap.cli.arguments import run_command
from udpipe_swap.errors import UdpipeSwapError, UsageError, require_choice
from udpipe_swap.system.process import spare_the_collector, tune_process

PROGRAM = "udpipe-swap"
# Each is the function of that name in the module of that name.
COMMANDS = {
    "parse": "tokenize, tag and parse text",
    "search": "find and count constructions in trees, by Grew's requests",
    "train": "train a pack of models on a treebank",
    "evaluate": "score a parse with the official CoNLL scorer",
    "compare": "test whether parses differ, and show where each errs",
    "review": "list what to check first in a parse or a treebank",
    "models": "list the pretrained packs",
    "download": "fetch a pretrained pack",
    "draw": "draw trees in the terminal, as SVG or as a page",
    "trace": "show a parser's moves",
    "serve": "serve UDPipe's REST API, and a page that shows trees",
    "run-all": "train, parse and score every treebank of a UD release",
}


class _Messages(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = {logging.WARNING: f"{PROGRAM}: warning: ", logging.ERROR: f"{PROGRAM}: "}
        return prefix.get(record.levelno, "") + record.getMessage()


def _dispatch(arguments: list[str]) -> None:
    if not arguments:
        raise UsageError(f"give a command: {', '.join(COMMANDS)}; --help says more")
    name = arguments[0]
    if name in ("-h", "--help"):
        print(f"Usage: {PROGRAM} COMMAND [ARGUMENTS]\n\nRaw text in, Universal Dependencies out.\n")
        print("".join(f"  {command:10}{summary}\n" for command, summary in COMMANDS.items()))
        print(f"`{PROGRAM} COMMAND --help` gives a command's options.")
    elif name == "--version":
        print(installation.name(), import_module("importlib.metadata").version(installation.name()))
    else:
        require_choice("command", name, list(COMMANDS))
        if name in ("parse", "search"):
            spare_the_collector()
        identifier = name.replace("-", "_")
        command = getattr(import_module(f"udpipe_swap.cli.{identifier}"), identifier)
        run_command(command, arguments[1:], f"{PROGRAM} {name}")
    sys.stdout.flush()


def _fail(message: object, status: int) -> NoReturn:
    if message:
        print(f"{PROGRAM}: {message}", file=sys.stderr)
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try again as it exits, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)


def main(arguments: list[str] | None = None) -> None:
    tune_process()
    handler = logging.StreamHandler()
    handler.setFormatter(_Messages())
    log = logging.getLogger("udpipe_swap")
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
    # Leaving by an exception removes half-written files.
    signal.signal(signal.SIGTERM, lambda number, frame: _fail("terminated", 128 + number))
    try:
        _dispatch(sys.argv[1:] if arguments is None else arguments)
    except UsageError as error:
        _fail(error, 2)
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        _fail("", 0)
    except (UdpipeSwapError, OSError) as error:
        _fail(error, 1)
    except MemoryError:
        _fail("out of memory: use fewer --workers, or shorter sentences", 1)
    except KeyboardInterrupt:
        _fail("interrupted", 128 + signal.SIGINT)
