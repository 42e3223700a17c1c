"""Tags, lemmas and trees for tokenized sentences, without torch."""
