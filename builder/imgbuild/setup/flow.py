"""`setup` from end to end."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from imgbuild.cell import Cell
from imgbuild.errors import BadInput, Failed, Unavailable
from imgbuild.matrix import values
from imgbuild.matrix.load import find_matrix
from imgbuild.matrix.select import Selection, select
from imgbuild.pipeline.build import Options, build_cells
from imgbuild.pipeline.image import BuildSession
from imgbuild.project.entries import entry_points
from imgbuild.project.instructions import read_instructions
from imgbuild.project.local import is_absent
from imgbuild.project.machine import judged_for
from imgbuild.resolve.constraints import VersionConstraint
from imgbuild.resolve.draft import Draft
from imgbuild.resolve.reading import read
from imgbuild.resolve.resolution import Resolution
from imgbuild.resolve.target import Target
from imgbuild.run.project_check import Outcome, check_project
from imgbuild.setup.cures import Cures
from imgbuild.setup.failure import Failure
from imgbuild.setup.locking import lock, write
from imgbuild.setup.names import settle_names
from imgbuild.setup.reach import reachable_draft
from imgbuild.setup.replacing import keep_copy, matrix_bytes
from imgbuild.setup.sources import look_into_sources

ATTEMPTS = 6


@dataclass
class Result:
    """How far a set-up came."""

    resolution: Resolution | None = None  # None where a matrix was there already
    selection: Selection | None = None
    image: str | None = None
    checks: list[Outcome] = field(default_factory=list)
    cures: list[str] = field(default_factory=list)
    failure: Failure | None = None
    unfinished: bool = False  # a matrix was written, and the set-up was stopped before it knew whether that works

    @property
    def cell(self) -> Cell | None:
        return self.selection.only() if self.selection else None

    def summary(self) -> dict[str, object]:
        """The result as `setup --json` shows it."""
        resolution = self.resolution or Resolution((), {}, ())
        if self.selection:
            resolution = replace(resolution, cell=self.cell, repository=self.selection.repository)
        return resolution.summary() | {
            "problem": self.failure and self.failure.first_error,
            "cures": self.cures,
            "project": [asdict(outcome) for outcome in self.checks],
            "image": self.image,
            "log": self.failure and self.failure.log and str(self.failure.log),
        }


def use_matrix(session: BuildSession, path: Path, result: Result) -> None:
    """Builds and proves a matrix as it is."""
    selection = select(matrix=path, default_all=True)
    if len(selection.cells) > 1:
        raise BadInput(
            f"{path} has {len(selection.cells)} cells, and setup proves one",
            "build them with `imgbuild build --all`, or replace the file with --force",
        )
    root = selection.matrix.path.parent
    listed = selection.only().extras.imports
    result.selection = selection
    with judged_for(selection.only().platform):
        entries = listed or tuple(entry.value for entry in entry_points(root, read_instructions(root).scripts))
        result.failure = _prove(session, selection, entries, result)


def from_project(
    session: BuildSession,
    root: Path,
    target: Target,
    flags: list[VersionConstraint],
    show: Callable[[Resolution], None],
    result: Result,
) -> None:
    """Writes the matrix, and changes it for as long as a failure has a known cure."""
    reading = read(root)
    drafted = reachable_draft(session, reading, target, flags)
    draft = drafted.draft
    if not (drafted.contents.choice.variant.declarations.dependencies or reading.entries):
        raise BadInput(
            f"{reading.root} holds no Python project: no requirements, no install instructions and no entry script",
            "give the project's folder as PATH, or build a plain cell with `imgbuild build --cell cu121-torch241`",
        )
    _drop_odd_entries(draft)
    show(drafted.resolution())
    _require_sources(draft)
    look_into_sources(draft, session.settings)
    settle_names(draft, session.settings)
    before, ended = matrix_bytes(draft.root), False
    if before:
        session.watcher.note(draft.versions.id, f"the matrix that --force replaces is kept as {keep_copy(before)}")
    try:
        _try_cures(session, Cures(reading, drafted.contents, session.settings), result)
        ended = not (result.failure and isinstance(result.failure.error, Unavailable))
    finally:
        written = find_matrix(draft.root) if result.selection or matrix_bytes(draft.root) != before else None
        found = drafted.resolution()
        compromises = tuple(dict.fromkeys((*found.compromises, *draft.left)))
        result.resolution = replace(found, compromises=compromises, repository=draft.repository, written=written)
        result.unfinished = bool(written) and not ended


def _try_cures(session: BuildSession, cures: Cures, result: Result) -> None:
    draft = cures.draft
    tried: dict[object, tuple[Failure, list[Outcome]]] = {}
    for attempt in range(1, ATTEMPTS + 1):
        result.checks, result.image, result.failure = [], None, None
        try:
            result.selection = lock(session, draft)
        except (BadInput, Failed) as error:  # after a fault of the network, a second run must start afresh
            result.selection, result.failure = write(draft), Failure.of(error)
        state = draft.cell, *draft.pythonpath
        if state in tried:  # locking, or a later cure, has taken a cure back
            result.failure, result.checks = tried[state]
            return
        written = matrix_bytes(draft.root)
        result.failure = result.failure or _prove(session, result.selection, tuple(draft.lists["imports"]), result)
        if not result.failure:
            return
        tried[state] = result.failure, result.checks
        if matrix_bytes(draft.root) != written:
            draft.warnings.append("matrix.yaml was edited during the build, so no cure is written over it")
            return
        changes = cures.apply(result.failure) if attempt < ATTEMPTS else []
        if not changes:
            return
        session.watcher.note(draft.versions.id, f"{result.failure.first_error}\n  {'; '.join(changes)}; trying again")
        result.cures += changes


def _drop_odd_entries(draft: Draft) -> None:
    for entry in list(draft.lists["imports"]):
        try:
            values.entry_point(entry)
        except ValueError:
            del draft.lists["imports"][entry]
            draft.warnings.append(f"{entry!r} is not checked: `imports:` cannot hold that name")


def _require_sources(draft: Draft) -> None:
    folders = [Path(extension.location) for extension in draft.extensions if extension.kind == "path"]
    if empty := [os.path.relpath(folder, draft.root) for folder in folders if is_absent(folder)]:
        raise BadInput(
            f"the project needs {', '.join(empty)}, and nothing is there",
            "run `git submodule update --init --recursive`, or clone with --recursive: a download has no submodules",
        )


def _prove(session: BuildSession, selection: Selection, entries: tuple[str, ...], result: Result) -> Failure | None:
    """Builds and checks. The smoke test comes last, since a cure would make another image."""
    cell = selection.only()
    (built,) = build_cells(session, selection, [cell], Options(test=False))
    if built.error:
        return Failure.of(built.error, built.log)
    assert built.image
    outcomes = check_project(session.engine, selection, built.image, entries)
    for entry in entries:
        session.watcher.started(cell.id, step := f"project: {entry}")
        result.checks.append(outcome := next(outcomes))
        session.watcher.finished(cell.id, step, outcome.status, outcome.seconds)
    if failed := [outcome for outcome in result.checks if outcome.status == "failed"]:
        return Failure.of_check(failed)
    (tested,) = build_cells(session, selection, [cell], Options())
    result.image = tested.image
    return Failure.of(tested.error, tested.log) if tested.error else None
