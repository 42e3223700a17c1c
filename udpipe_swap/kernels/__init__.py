"""Compiled layers, and small helpers on arrays."""
