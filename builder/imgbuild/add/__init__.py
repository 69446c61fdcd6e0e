"""Adds packages to cells: edits the matrix, and keeps the edit only once the cells have locked and built."""
