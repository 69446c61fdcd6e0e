"""The lasting home of each project and cell, and the downloads and compiler cache that all of them share."""

import hashlib
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from imgbuild.engine.connect import Engine
from imgbuild.engine.containers import is_mounted
from imgbuild.engine.spec import Bind
from imgbuild.errors import BadInput, Failed
from imgbuild.files import cache_dir, data_dir, write_atomically
from imgbuild.matrix.nodes import suggest
from imgbuild.pipeline.prune import COMPILER_CACHE
from imgbuild.redaction import shown
from imgbuild.run.request import engine_path

HOME = "/home/user"
SHARED = "shared-downloads"
VARIABLES = {
    "CCACHE_DIR": f"{HOME}/.cache/ccache",
    "TORCHINDUCTOR_CACHE_DIR": f"{HOME}/.cache/torchinductor",  # the only JIT cache that is in /tmp otherwise
}
# Not all of ~/.cache/huggingface, which also holds the token of whoever logs in there.
_DOWNLOADS = ("huggingface/hub", "huggingface/datasets", "torch/hub")


@dataclass(frozen=True)
class Home:
    """A home, or the shared downloads, as `prune` shows it."""

    name: str
    project: str | None
    path: str
    size_bytes: int


def folder_of(project: Path, cell: str) -> Path:
    """Holds the home itself, in `home`, and beside it what no container may change."""
    label = re.sub(r"[^A-Za-z0-9_]+", "-", project.name).strip("-")[:40] or "project"
    return _homes() / f"{label}-{hashlib.sha256(os.fsencode(project)).hexdigest()[:12]}-{cell}"


def home_mounts(engine: Engine, project: Path, cell: str) -> tuple[Bind, ...]:
    """Makes the home and the shared folders where they are missing, and returns their mounts."""
    folder = folder_of(project, cell)
    sources = {
        HOME: folder / "home",
        VARIABLES["CCACHE_DIR"]: cache_dir() / COMPILER_CACHE,
        **{f"{HOME}/.cache/{name}": _shared() / name for name in _DOWNLOADS},
    }
    try:
        for source in sources.values():
            source.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(
            f"cannot make {error.filename}: {error.strerror}", "set IMGBUILD_HOME to another folder, or pass --fresh"
        ) from None
    if not (folder / "project").exists():
        write_atomically(folder / "project", os.fsencode(project))
    _free_jit_locks(engine, sources[HOME].resolve())
    return tuple(Bind(engine_path(source.resolve()), target) for target, source in sources.items())


def _free_jit_locks(engine: Engine, home: Path) -> None:
    """torch waits for ever on the lock file of a compile that was killed."""
    found = (lock for depth in ("*", "*/*") for lock in home.glob(f".cache/torch_extensions/{depth}/lock"))
    locks = [lock for lock in found if lock.is_file() and lock.resolve().is_relative_to(home)]
    if locks and not is_mounted(engine, home):
        for lock in locks:
            lock.unlink(missing_ok=True)


def list_homes() -> list[Home]:
    return [_measured(name, folder) for name, folder in _folders().items()]


def remove_homes(engine: Engine, names: Sequence[str], *, dry_run: bool) -> list[Home]:
    """Removes the homes of exactly these names: all of them, or none if one is unknown or in use."""
    folders = _folders()
    for name in names:
        if name not in folders:
            raise BadInput(f"--home: there is no home {shown(name)}", *([suggest(name, folders)] if folders else []))
        if is_mounted(engine, folders[name]):
            raise Failed(f"a running container uses {name}", "remove it when that has ended")
    homes = [_measured(name, folders[name]) for name in dict.fromkeys(names)]
    for home in () if dry_run else homes:
        _remove(folders[home.name].resolve())
    return homes


def _remove(folder: Path) -> None:
    for parent, children, _ in os.walk(folder):
        for child in (Path(parent, name) for name in children):
            if not child.is_symlink() and not os.access(child, os.R_OK | os.W_OK | os.X_OK):
                child.chmod(0o700)  # some tools keep their caches read-only
    shutil.rmtree(folder)


def _homes() -> Path:
    return data_dir() / "homes-v1"


def _shared() -> Path:
    return cache_dir() / f"{SHARED}-v1"


def _folders() -> dict[str, Path]:
    named = {folder.name: folder for folder in sorted(_homes().glob("*"))} | {SHARED: _shared()}
    return {name: folder for name, folder in named.items() if folder.is_dir()}


def _measured(name: str, folder: Path) -> Home:
    size, record = 0, folder / "project"
    for parent, _, files in os.walk(folder):
        for file in files:
            with suppress(OSError):  # a running container has just removed it
                size += os.lstat(os.path.join(parent, file)).st_size
    return Home(name, record.read_text("utf-8", "replace") if record.is_file() else None, str(folder), size)
