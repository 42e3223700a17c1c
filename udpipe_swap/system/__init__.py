"""Atomic files, child processes and the cluster."""
