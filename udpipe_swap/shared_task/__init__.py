"""Runs over all the treebanks of a UD release, as in the CoNLL shared tasks."""
