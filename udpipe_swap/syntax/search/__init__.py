"""Searching trees with requests in Grew's syntax."""

from udpipe_swap.syntax.search.request import Match, Request

__all__ = ["Match", "Request"]
