"""Learning a lemmatizer, from a treebank's words and a lexicon's paradigms."""
