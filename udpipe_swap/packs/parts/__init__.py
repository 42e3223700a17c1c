"""Saving and loading each kind of part, a module for each."""
