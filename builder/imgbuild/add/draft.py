"""An addition that is not yet in the user's files. Locks and builds work on it, so a failure has nothing to undo."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from imgbuild.add.edit import edited, new_matrix
from imgbuild.add.wanted import Wanted
from imgbuild.add.yaml_text import YamlText
from imgbuild.cell import Cell
from imgbuild.compat.rules import require
from imgbuild.decoding import SAVE_AS_UTF8, encoding_of
from imgbuild.errors import BadInput, Failed
from imgbuild.files import write_atomically
from imgbuild.lock.store import inspect, update
from imgbuild.matrix.load import FILE_NAME, Matrix, load_matrix
from imgbuild.matrix.select import Selection
from imgbuild.pipeline.plan import archive_reader
from imgbuild.resolve.matrix_file import repository_name

_BY_HAND = "edit the file by hand, then run `imgbuild build`"


@dataclass(frozen=True)
class Draft:
    """An edited matrix, and its cells with their locks in a temporary folder."""

    path: Path
    before: bytes | None  # None where there is no file yet
    after: bytes
    selection: Selection

    def keep(self) -> None:
        """Writes the locks and the matrix: all of them, or none."""
        if _content(self.path) != self.before:
            raise Failed(f"{self.path} was changed meanwhile, so nothing was added to it", "run the command again")
        locks = sorted((self.selection.matrix.path.parent / "locks").glob("*.json"))
        files = {self.path.parent / "locks" / lock.name: lock.read_bytes() for lock in locks}
        # A link to the matrix stays. One in a lock's place is replaced, since a cloned project may aim it anywhere.
        files[self.path.resolve()] = self.after
        with ExitStack() as undo:
            for path, content in files.items():
                undo.callback(_write, path, _content(path))
                _write(path, content)
            undo.pop_all()


@contextmanager
def drafted(
    selection: Selection, wanted: Sequence[Wanted], notify: Callable[[str], None], *, every: bool = False
) -> Iterator[Draft]:
    """Edits the matrix and locks the cells, and changes none of the user's files."""
    matrix, settings = selection.matrix, selection.settings
    for cell in selection.cells:
        require(cell, settings.allow_unknown)
    path = Path(FILE_NAME).absolute() if matrix.shipped else matrix.path
    before = _content(path)
    if before is None:
        repository = settings.repository or repository_name(path.parent.name)
        after = new_matrix(repository, selection.cells, wanted).text.encode()
    else:
        after = _edited(before, selection, wanted, every)
    result = _loaded(path, after)
    cells = _verified(path, selection, result, wanted)
    with tempfile.TemporaryDirectory(prefix="imgbuild-") as folder:
        moved = replace(result, path=Path(folder, FILE_NAME))
        trial = replace(selection, matrix=moved, repository=settings.repository or result.repository, cells=cells)
        for cell in cells:
            if earlier := inspect(selection, cell).lock:
                write_atomically(Path(folder, "locks", f"{cell.id}.json"), earlier.dumps())
            notify(f"locking {cell.id}")
            update(trial, cell, upgrade=False, notify=notify, read_archive=archive_reader(settings, notify))
        yield Draft(path, before, after, trial)


def _edited(content: bytes, selection: Selection, wanted: Sequence[Wanted], every: bool) -> bytes:
    matrix = selection.matrix
    if not os.access(matrix.path, os.W_OK):
        raise BadInput(f"cannot write {matrix.path}: Permission denied")
    encoding = _encoding(content, matrix.path)
    text = YamlText(content.decode(encoding, "surrogateescape"))
    try:
        return edited(text, matrix, selection.cells, wanted, every=every).text.encode(encoding, "surrogateescape")
    except yaml.YAMLError:
        raise BadInput(f"{matrix.path}: cannot edit YAML of this layout safely", _BY_HAND) from None


def _encoding(content: bytes, path: Path) -> str:
    """The encoding that gives the same bytes back, with their byte order, their mark and any legacy comment."""
    family = encoding_of(content)
    for encoding in (family, f"{family}_be"):
        with suppress(UnicodeError, LookupError):
            if content.decode(encoding, "surrogateescape").encode(encoding, "surrogateescape") == content:
                return encoding
    raise BadInput(f"{path}: cannot edit a file in this encoding", SAVE_AS_UTF8)


def _loaded(path: Path, content: bytes) -> Matrix:
    """Reads the edited matrix from beside the real one, where its relative paths hold."""
    trial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        write_atomically(trial, content, 0o600)
        matrix = load_matrix(trial)
    except BadInput as error:
        cause = error.message.replace(str(trial), path.name)
        raise BadInput(f"{path}: cannot make this edit safely: {cause}", _BY_HAND) from None
    finally:
        trial.unlink(missing_ok=True)
    cells = (replace(cell, origin=cell.origin.replace(str(trial), path.name)) for cell in matrix.cells)
    return replace(matrix, cells=tuple(cells))


def _verified(path: Path, selection: Selection, result: Matrix, wanted: Sequence[Wanted]) -> tuple[Cell, ...]:
    """The chosen cells as edited. They must have gained the packages, and nothing else may have changed."""
    kept = () if selection.matrix.shipped else selection.matrix.cells
    due = {cell.id: _with(cell, ()) for cell in kept} | {cell.id: _with(cell, wanted) for cell in selection.cells}
    found, chosen = {cell.id: cell for cell in result.cells}, [cell.id for cell in selection.cells]
    wrong = [name for name in due | found if name not in found or due.get(name) != _with(found[name], ())]
    if others := [name for name in wrong if name in due and name not in chosen]:
        raise BadInput(
            f"{path}: this would also change {', '.join(others[:5])}, through `defaults:` or an anchor",
            f"to add to them all, pass {' '.join(f'--cell {name}' for name in (*chosen, *others))}",
            f"otherwise {_BY_HAND}",
        )
    if wrong:
        raise BadInput(f"{path}: cannot make this edit safely: {wrong[0]} would not be the cell asked for", _BY_HAND)
    return tuple(found[name] for name in chosen)


def _with(cell: Cell, wanted: Sequence[Wanted]) -> Cell:
    """The cell with these packages, and its lists sorted for comparing."""
    lists = {"packages": {*cell.extras.packages}, "apt": {*cell.extras.apt}}
    for one in wanted:
        lists[one.key] = one.among(lists[one.key])
    extras = replace(cell.extras, packages=tuple(sorted(lists["packages"])), apt=tuple(sorted(lists["apt"])))
    return replace(cell, extras=extras)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _write(target: Path, content: bytes | None) -> None:
    """Replaces or removes a file. Its permissions stay."""
    if content == _content(target):
        return
    if content is None:
        target.unlink()
        return
    mode = target.stat().st_mode & 0o777 if target.exists() else None
    write_atomically(target, content, mode or 0o666)
    if mode:
        target.chmod(mode)
