"""The layers that the parser and the native tokenizer share, to train and to run."""
