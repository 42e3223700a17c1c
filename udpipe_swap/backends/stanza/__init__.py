"""Stanza's models: running, fetching and training them."""
