"""Images in registries: push, promote and pull, the evidence, and what CI needs."""
