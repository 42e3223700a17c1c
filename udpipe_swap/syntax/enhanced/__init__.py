"""Enhanced dependencies, derived from the basic tree by a treebank's conventions."""
