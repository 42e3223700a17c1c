"""What the native tokenizer learns of a treebank's words, beside its network."""
