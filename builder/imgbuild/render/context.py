"""A recipe's Dockerfile, and the small files beside it."""

import hashlib
import json
from collections.abc import Mapping

from imgbuild.recipe.model import Recipe
from imgbuild.render.templates import fill


def render(recipe: Recipe) -> dict[str, bytes]:
    """The context, by path. The host's files and the sources are added only for a build."""
    files = {f"{step.folder}/{name}": text for step in recipe.steps for name, text in step.files.items()}
    files["Dockerfile"] = fill("Dockerfile.j2", recipe=recipe)
    return {name: files[name].encode() for name in sorted(files)}


def digest(files: Mapping[str, bytes]) -> str:
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    return hashlib.sha256(json.dumps(hashes, sort_keys=True).encode()).hexdigest()
