"""Treebanks in, a pack out."""
