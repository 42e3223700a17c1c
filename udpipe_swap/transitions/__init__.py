"""Transition systems and their oracles, compiled."""

from udpipe_swap.transitions.arc_hybrid_swap import ArcHybridSwap

SYSTEMS = {"arc-hybrid-swap": ArcHybridSwap}
ORACLES = {"arc-hybrid-swap": ("static-dynamic",)}
