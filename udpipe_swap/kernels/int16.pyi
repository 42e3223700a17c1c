from numpy import ndarray

IS_USABLE: bool

class Factor:
    def __init__(self, matrix: ndarray) -> None: ...
    def times(self, other: Factor, threads: int = 1) -> ndarray: ...
