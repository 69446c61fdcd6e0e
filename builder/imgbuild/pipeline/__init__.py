"""Takes cells through lock, render, build, smoke test and tags."""
