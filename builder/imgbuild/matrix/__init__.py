"""Reads matrix.yaml and chooses cells from it."""
