"""imgbuild builds GPU images in which CUDA extensions compile the first time."""
