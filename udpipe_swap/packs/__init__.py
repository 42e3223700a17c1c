"""Packs: the folders that hold trained models."""
