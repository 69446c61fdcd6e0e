"""Fetches and reads the sources of extensions, without running them."""
