"""Layers and optimisers that the networks share."""
