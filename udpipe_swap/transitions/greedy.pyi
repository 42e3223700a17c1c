from udpipe_swap.transitions.scorer import MoveScorer, _Array
from udpipe_swap.transitions.system import System

def parse(
    system: System,
    scorer: MoveScorer,
    offsets: _Array,
    given: _Array | None = None,
    log: list[int] | None = None,
) -> tuple[_Array, _Array]: ...
def roll_out(
    system: System,
    scorer: MoveScorer,
    offsets: _Array,
    gold_heads: _Array,
    gold_order: _Array,
    exploration: float,
    seed: int,
) -> tuple[_Array, _Array, _Array, _Array]: ...
