"""Fetched source trees, one folder for each pin. A folder is either whole or absent."""

import re
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from imgbuild import files
from imgbuild.errors import BadInput
from imgbuild.extensions.fetched import Fetched, SourcePin
from imgbuild.project.tree import list_files


def lookup(pin: SourcePin) -> Fetched | None:
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", pin.pin):
        raise BadInput(f"{pin.pin!r} is neither a commit nor a sha256", "run `imgbuild lock --upgrade`")
    root = _home() / pin.pin
    return Fetched(pin, root, list_files(root)) if root.is_dir() else None


def store(fill: Callable[[Path], SourcePin]) -> Fetched:
    """Keeps the tree that `fill` makes at the path it is given. It may use that path's parent as scratch."""
    try:
        _home().mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partial-", dir=_home()) as scratch:
            pin = fill(Path(scratch, "tree"))
            root = _home() / pin.pin
            try:
                Path(scratch, "tree").rename(root)
            except OSError:
                if not root.is_dir():  # else another process got there first, with the same content
                    raise
    except OSError as error:
        raise BadInput(f"cannot write to the cache {_home()}: {error.strerror or error}") from error
    return Fetched(pin, root, list_files(root))


def _home() -> Path:
    return files.cache_dir() / "extensions-v1"
