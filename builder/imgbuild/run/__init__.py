"""Runs a user's command in a cell: finds the image, and says what the container sees of this machine."""
