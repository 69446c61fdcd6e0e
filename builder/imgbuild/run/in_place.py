"""The files that make a container's Python import the in-place extensions from the mounted checkout."""

from collections.abc import Callable, Sequence
from pathlib import Path

from imgbuild.engine.spec import Bind
from imgbuild.files import shipped
from imgbuild.lock.inputs import named_as_locked
from imgbuild.lock.store import inspect
from imgbuild.matrix.select import Selection
from imgbuild.run.request import as_mounted

_MODULE = "_imgbuild_in_place"


def hook_files(selection: Selection, mounts: Sequence[Bind], say: Callable[[str], None]) -> dict[str, bytes]:
    """They are no part of the image, which holds wherever the project is checked out, and works without it."""
    cell = selection.only()
    if not any(extension.in_place for extension in cell.extras.extensions):
        return {}
    if lock := inspect(selection, cell).lock:
        cell = named_as_locked(cell, lock)
    folders = {}
    for extension in (extension for extension in cell.extras.extensions if extension.in_place):
        folder = Path(extension.location, extension.subdirectory or "").resolve()
        if inside := as_mounted(folder, mounts):
            folders[extension.name] = inside
        else:
            say(f"warning: {folder} is not mounted, so {extension.name} is imported as it was when the image was built")
    place = f"{cell.site_packages}/{_MODULE}"
    return {
        f"{place}.py": (shipped() / "dockerfiles" / "in_place.py").read_bytes(),
        f"{place}.pth": f"import {_MODULE}; {_MODULE}.install({folders!a})\n".encode(),
    }
