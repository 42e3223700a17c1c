"""Transition systems and their oracles, compiled."""

from udpipe_swap.transitions.arc_eager import ArcEager
from udpipe_swap.transitions.arc_hybrid import ArcHybrid
from udpipe_swap.transitions.arc_hybrid_swap import ArcHybridSwap
from udpipe_swap.transitions.arc_standard import ArcStandard
from udpipe_swap.transitions.arc_standard_swap import ArcStandardSwap
from udpipe_swap.transitions.arc_swift import ArcSwift
from udpipe_swap.transitions.system import System

SYSTEMS: dict[str, type[System]] = {
    "arc-hybrid-swap": ArcHybridSwap,
    "arc-hybrid": ArcHybrid,
    "arc-standard": ArcStandard,
    "arc-standard-swap": ArcStandardSwap,
    "arc-eager": ArcEager,
    "arc-swift": ArcSwift,
}
