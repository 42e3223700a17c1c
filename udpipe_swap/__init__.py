"""Raw text in, Universal Dependencies out. What `__all__` lists is public; the rest is internal."""

from importlib import import_module
from typing import TYPE_CHECKING

from udpipe_swap.corpus.sentence import Sentence, Token, Word
from udpipe_swap.errors import InputError, PackError, UdpipeSwapError, UsageError

if TYPE_CHECKING:
    from udpipe_swap.corpus.document import Document
    from udpipe_swap.pipeline.api import Pipeline

__all__ = [
    "Document", "InputError", "PackError", "Pipeline", "Sentence", "Token", "UdpipeSwapError",
    "UsageError", "Word",
]  # fmt: skip

# Imported on first use, so that a command can set up its process before numpy loads.
_MODULES = {"Document": "corpus.document", "Pipeline": "pipeline.api"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def _notebook_cell(sentences: list[Sentence]) -> str:
    from udpipe_swap.drawing.page import notebook_cell

    return notebook_cell(sentences)


Sentence.notebook_cell = _notebook_cell
