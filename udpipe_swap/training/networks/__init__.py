"""The torch modules that training fits."""
