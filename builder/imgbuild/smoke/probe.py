"""The probe's files, and the version that they add up to."""

import functools
import hashlib
from pathlib import Path

from imgbuild import files


def folder() -> Path:
    return files.shipped() / "dockerfiles" / "probe"


def contents(root: Path) -> dict[str, bytes]:
    """Reads the probe's files, by relative path. Bytecode is left out, since installing imgbuild adds it."""
    found = {path.relative_to(root): path for path in sorted(root.rglob("*")) if path.is_file()}
    return {
        name.as_posix(): path.read_bytes()
        for name, path in found.items()
        if not any(part == "__pycache__" or part.startswith(".") for part in name.parts)
    }


def digest(root: Path) -> str:
    total = hashlib.sha256()
    for name, content in contents(root).items():
        total.update(f"{name}\0{len(content)}\0".encode() + content)
    return total.hexdigest()[:16]


@functools.cache
def version() -> str:
    return digest(folder())
