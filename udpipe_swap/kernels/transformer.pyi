from udpipe_swap.kernels.arrays import Array

WIDTH_STEP: int

def add_product(left: Array, right: Array, sums: Array) -> None: ...
def gelu(values: Array, slopes: Array | None = None) -> None: ...
def norm(
    values: Array,
    others: Array,
    scales: Array,
    gains: Array,
    biases: Array | None = None,
    epsilon: float = 0,
) -> None: ...
def attend(
    projections: Array,
    offsets: Array,
    head_width: int,
    mixed: Array,
    gradients: Array | None = None,
) -> None: ...
