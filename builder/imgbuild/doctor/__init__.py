"""Examines this host and its Python environment, and names a cure for each problem."""
