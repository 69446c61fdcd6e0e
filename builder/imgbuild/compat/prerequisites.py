"""What a cell's build needs of this machine. The rules know nothing of it, since a pull needs none of it."""

import os
from collections.abc import Callable, Iterator

from imgbuild.cell import Cell
from imgbuild.compat.findings import needs_debian_mirror
from imgbuild.compat.rules import Problem


def missing(cell: Cell, debian_mirror: Callable[[], str | None]) -> Iterator[Problem]:
    """The local sources that are not there, and the Debian mirror if one is needed and none is known."""
    for source in (*cell.extras.build_from, *cell.extras.extensions):
        if source.kind == "wheel" and not os.path.isfile(source.location):
            yield Problem("source", f"extension {source.name}: there is no file {source.location}")
        folder = os.path.join(source.location, source.subdirectory) if source.subdirectory else source.location
        if source.kind == "path" and not os.path.isdir(folder):
            yield Problem("source", f"extension {source.name}: there is no folder {folder}")
    if needs_debian_mirror(cell) and not debian_mirror():
        cure = "set IMGBUILD_DEBIAN_MIRROR, or use a Debian or nvidia/cuda devel base"
        yield Problem("debian-mirror", f"no Debian mirror is known to fetch nvcc from; {cure}")
