from udpipe_swap.kernels.arrays import Array

def run(
    side: int,
    widths: Array,
    weight: Array,
    gates: Array,
    states: Array,
    earlier: Array | None,
    state: Array,
    cell: Array,
    gradient: bool = False,
) -> None: ...
def widest_instructions() -> int: ...
