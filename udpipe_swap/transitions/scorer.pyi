from typing import Any

import numpy as np

_Array = np.ndarray[Any, Any]
ACTIVATIONS: tuple[str, ...]
SLOT_COUNTS: range

class MoveScorer:
    def __init__(
        self,
        words: _Array,
        placeholders: _Array,
        weight: _Array,
        bias: _Array,
        activation: str = "relu",
        chances: _Array | None = None,
        lookahead: float = 0,
    ) -> None: ...
