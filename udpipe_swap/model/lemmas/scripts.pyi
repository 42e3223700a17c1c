from typing import Any

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.lemmas.table import Table
from udpipe_swap.model.vocabulary import Tag

class ScriptChooser:
    def __init__(self, scripts: list[Any], dictionary: Table, seen: dict[str, str]) -> None: ...
    def __call__(
        self,
        scores: Array,
        forms: list[str],
        smalls: list[str],
        tags: list[Tag],
        is_listed: list[bool],
    ) -> list[str]: ...
