"""Pins every file that goes into a cell."""
