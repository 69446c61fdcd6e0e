"""The matrix and its evidence as one static page, or as a table."""
