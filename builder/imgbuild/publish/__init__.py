"""Moves tested images and their evidence to and from registries."""
