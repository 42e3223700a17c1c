from typing import Any

import numpy as np

def eisner(scores: np.ndarray[Any, Any]) -> list[int]: ...
