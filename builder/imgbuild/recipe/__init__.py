"""Turns a cell and its lock into stages and steps, as plain data."""
