"""Fills the templates: from a recipe to a Dockerfile and its context."""
