"""Turns a cell and its lock into a Dockerfile and its context."""
