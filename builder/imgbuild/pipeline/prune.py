"""Removes imgbuild's own stale images and caches, and nothing else."""

import re
import shutil
from collections import defaultdict
from dataclasses import dataclass

from imgbuild.engine import images
from imgbuild.engine.cache import last_step_sets, prune_cache
from imgbuild.engine.connect import Engine
from imgbuild.engine.images import Image
from imgbuild.errors import Failed
from imgbuild.files import cache_dir
from imgbuild.pipeline.plan import CELL_LABEL, INPUTS_LABEL

# Not the folders of lock files, which another imgbuild may hold.
_DOWNLOADS = ("conda", "uv", "micromamba", "extensions-v1")


@dataclass(frozen=True)
class Pruned:
    images: tuple[str, ...]
    kept: tuple[str, ...]  # stale, with the reason why each had to stay
    cache_bytes: int


def prune(engine: Engine, *, dry_run: bool) -> Pruned:
    outcomes = defaultdict(list)
    for image in images.labelled(engine, INPUTS_LABEL):
        if _stale(engine, image):
            try:
                if not dry_run:
                    images.remove(engine, image)
                outcomes["removed"].append(image.tags[0] if image.tags else image.id)
            except Failed as error:
                outcomes["kept"].append(error.message)
    freed = 0 if dry_run else prune_cache(engine) + _remove_downloads()
    return Pruned(tuple(outcomes["removed"]), tuple(outcomes["kept"]), freed)


def _stale(engine: Engine, image: Image) -> bool:
    """Its cell's id has moved on, or it never got one. A tag of the user's own keeps it."""
    cell = re.escape(image.labels.get(CELL_LABEL, ""))
    input_tag = rf".+:{cell}-({re.escape(image.labels[INPUTS_LABEL][:16])}|untested)"
    # An image that someone built on top of a cell inherits its labels.
    return all(re.fullmatch(input_tag, tag) for tag in image.tags) and last_step_sets(
        engine, image, INPUTS_LABEL
    )


def _remove_downloads() -> int:
    folders = [cache_dir() / name for name in _DOWNLOADS]
    size = sum(path.lstat().st_size for folder in folders for path in folder.rglob("*"))
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    return size
