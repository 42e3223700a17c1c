from typing import ClassVar

class System:
    ORACLES: ClassVar[tuple[str, ...]]
    IS_PROJECTIVE: ClassVar[bool]
    moves: tuple[str, ...]
    oracle: str
    is_static: bool
    def __init__(self, oracle: str = "") -> None: ...
    def name_of(self, move: int) -> str: ...
