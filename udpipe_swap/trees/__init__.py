"""Algorithms on dependency trees. A tree is a list of heads: words count from 1, the root is 0."""
