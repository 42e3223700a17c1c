from typing import Any, TypeVar

from numpy.typing import NDArray

from udpipe_swap.corpus.sentence import Sentence

_Kind = TypeVar("_Kind", bound=Sentence)

def blank_sentence(
    kind: type[_Kind], forms: list[str], misc: list[str] | None = None, line: int = 0
) -> _Kind: ...
def set_column(
    sentences: list[Sentence],
    name: str,
    values: list[Any] | None,
    places: NDArray[Any] | None = None,
    keeps: bool = False,
) -> None: ...
