"""Reads what a repository declares. It never runs any of it."""
