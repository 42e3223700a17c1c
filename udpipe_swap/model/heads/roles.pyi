from enum import IntEnum

from udpipe_swap.kernels.arrays import Array

class Role(IntEnum):
    OPEN = -1
    FREE = 0
    SUBJECT = 1
    OBJECT = 2

def choose_relations(
    scores: Array, roles: Array, offsets: Array, heads: Array, given: Array | None
) -> Array: ...
