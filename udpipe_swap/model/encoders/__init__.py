"""Sentences to one vector for each word."""
