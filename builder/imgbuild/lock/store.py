"""Finds a cell's lock, and decides where a new one goes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from imgbuild.cell import Cell
from imgbuild.errors import BadInput, Failed
from imgbuild.files import data_dir, shipped, write_atomically
from imgbuild.lock.inputs import changes, same_core
from imgbuild.lock.model import Lock, loads
from imgbuild.matrix.select import Selection


@dataclass(frozen=True)
class Stored:
    path: Path
    lock: Lock | None  # None where the file is missing
    changed: tuple[str, ...] = ()

    @property
    def fresh(self) -> bool:
        return self.lock is not None and not self.changed

    def verified(self) -> Path:
        if not self.fresh:
            problem = f"stale: {', '.join(self.changed)} changed" if self.lock else "missing"
            cure = f"run `imgbuild lock --cell {self.path.stem}`, and commit the lock"
            raise Failed(f"{self.path} is {problem}", cure)
        return self.path


def inspect(selection: Selection, cell: Cell) -> Stored:
    """The lock that serves the cell, else the one that should have. Offline."""
    name = f"{cell.id}.json"
    beside = selection.matrix.path.parent / "locks"
    if beside.resolve() != shipped() / "locks":
        own = _read(beside / name, cell)
        # A matrix that has no lock of its own yet can use the shipped one.
        return own if own.lock or not (other := _read(shipped() / "locks" / name, cell)).fresh else other
    found = [_read(folder / name, cell) for folder in (data_dir() / "locks", beside)]
    # Where the user works on the shipped matrix itself, its own locks come first.
    found = found if selection.matrix.shipped else found[::-1]
    return max(found, key=lambda stored: (stored.fresh, stored.lock is not None))


def lock_for(selection: Selection, cell: Cell, notify: Callable[[str], None], *, write: bool = True) -> Lock:
    """For every command but `lock`: makes what is missing or stale, and never overwrites a shipped lock."""
    stored = inspect(selection, cell)
    if stored.lock and stored.fresh:
        return stored.lock
    if stored.lock and selection.settings.ci:
        stored.verified()
    notify(f"locking {cell.id}" + (f": {', '.join(stored.changed)} changed" if stored.changed else ""))
    lock = _solve(selection, cell, stored, upgrade=False)
    if write:
        path = _home(selection, cell)
        in_shipped = path.parent.resolve() == shipped() / "locks"
        write_atomically(data_dir() / "locks" / path.name if in_shipped else path, lock.dumps())
    return lock


def update(selection: Selection, cell: Cell, *, upgrade: bool) -> tuple[Path, bool]:
    """For `lock`. Returns the lock's place, and whether it was written."""
    path = _home(selection, cell)
    try:
        stored = inspect(selection, cell)
    except BadInput:
        if not upgrade:
            raise
        stored = Stored(path, None)
    lock = stored.lock if stored.lock and stored.fresh and not upgrade else _solve(selection, cell, stored, upgrade)
    if lock == stored.lock and (stored.path == path or selection.matrix.shipped):
        return stored.path, False
    write_atomically(path, lock.dumps())
    return path, True


def _home(selection: Selection, cell: Cell) -> Path:
    folder = data_dir() if selection.matrix.shipped else selection.matrix.path.parent
    return folder / "locks" / f"{cell.id}.json"


def _solve(selection: Selection, cell: Cell, stored: Stored, upgrade: bool) -> Lock:
    from imgbuild.lock.solve import solve

    earlier = stored.lock
    if earlier is None and not upgrade:
        # Starting from a shipped lock keeps its tested versions, and lets the two images share their layers.
        others = (loads(path.read_bytes(), path) for path in sorted((shipped() / "locks").glob("*.json")))
        earlier = next((other for other in others if same_core(other, cell)), None)
    return solve(cell, selection.settings, earlier, upgrade=upgrade)


def _read(path: Path, cell: Cell) -> Stored:
    try:
        lock = loads(path.read_bytes(), path)
    except FileNotFoundError:
        return Stored(path, None)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    return Stored(path, lock, tuple(changes(lock, cell)))
