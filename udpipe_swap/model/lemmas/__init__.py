"""Lemmas, from a word's form and tag alone, so that any tagger can use the same lemmatizer."""
