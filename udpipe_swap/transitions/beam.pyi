from udpipe_swap.transitions.scorer import MoveScorer, _Array
from udpipe_swap.transitions.system import System

def parse(
    system: System,
    scorer: MoveScorer,
    offsets: _Array,
    width: int,
    is_global: bool,
    log: list[int] | None = None,
) -> _Array: ...
def roll_out(
    system: System,
    scorer: MoveScorer,
    offsets: _Array,
    gold_heads: _Array,
    gold_order: _Array,
    width: int,
) -> tuple[_Array, _Array, list[tuple[int, bool, list[int]]]]: ...
