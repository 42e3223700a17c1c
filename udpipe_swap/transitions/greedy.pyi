from numpy import ndarray

from udpipe_swap.transitions.system import System

class MoveScorer:
    def __init__(
        self, words: ndarray, placeholders: ndarray, weight: ndarray, bias: ndarray
    ) -> None: ...

def parse(
    system: System,
    scorer: MoveScorer,
    offsets: ndarray,
    given: ndarray | None = None,
    chances: ndarray | None = None,
    foresight: float = 0,
) -> tuple[ndarray, ndarray]: ...
def roll_out(
    system: System,
    scorer: MoveScorer,
    offsets: ndarray,
    gold_heads: ndarray,
    gold_order: ndarray,
    exploration: float,
    seed: int,
) -> tuple[ndarray, ndarray, ndarray]: ...
