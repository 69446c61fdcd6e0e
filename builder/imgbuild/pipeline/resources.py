"""Whether the engine has the disk, memory and cores for a build."""

from imgbuild import labels
from imgbuild.cell import Cell
from imgbuild.engine import images
from imgbuild.engine.connect import Engine
from imgbuild.errors import Failed

GB = 10**9
# An image, and what a step unpacks before it installs it.
_FOR_NEW_CELL = {True: 10 * GB, False: 5 * GB}  # by whether it has torch
_FOR_CHANGED_CELL = 2 * GB


def default_jobs(engine: Engine) -> int:
    """One build keeps two cores busy, and its smoke test runs two compilers."""
    return max(1, min(engine.cpus // 2, engine.memory_bytes // (8 * GB), 4))


def disk_needed(engine: Engine, cell: Cell, *, no_cache: bool = False) -> int:
    """An earlier image of the cell has most of the layers, unless it was pulled: a build cannot reuse those."""
    earlier = [] if no_cache else images.labelled(engine, f"{labels.CELL}={cell.id}")
    built_here = any(not image.repo_digests or engine.containerd_store for image in earlier)
    return _FOR_CHANGED_CELL if built_here else _FOR_NEW_CELL[cell.torch is not None]


def require_disk(engine: Engine, cell: Cell, *, no_cache: bool = False) -> None:
    free, needed = engine.free_bytes(), disk_needed(engine, cell, no_cache=no_cache)
    if free is not None and free < needed:
        raise Failed(
            f"{cell.id}: too little disk space: {free / GB:.1f} GB is free in {engine.info['DockerRootDir']},"
            f" and the build needs about {needed // GB} GB",
            "free some, for example with `imgbuild prune`, or pass --ignore-disk",
        )
