from udpipe_swap.kernels.arrays import Array

def head_chances(
    ends: Array, root: Array, by_distance: Array, offsets: Array, reach: int
) -> Array: ...
