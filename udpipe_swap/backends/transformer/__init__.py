"""A pretrained transformer, XLM-R by default."""
