"""All that can be known of a cell's image without an engine: its lock, its context and its tags."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from imgbuild import labels
from imgbuild.cell import Cell
from imgbuild.compat.defaults import complete
from imgbuild.compat.ids import parse_id
from imgbuild.compat.rules import require
from imgbuild.errors import BadInput
from imgbuild.extensions.fetched import Fetched
from imgbuild.lock.inputs import named_as_locked
from imgbuild.lock.model import Lock, Package
from imgbuild.lock.store import ArchiveReader, lock_for
from imgbuild.matrix.select import Selection
from imgbuild.recipe.cells import recipe_for
from imgbuild.recipe.model import Recipe, Step
from imgbuild.render.context import digest, render
from imgbuild.settings import Settings
from imgbuild.smoke.expect import expectations


@dataclass(frozen=True)
class Plan:
    """A locked cell, with its recipe and the names of its image."""

    cell: Cell
    lock: Lock
    repository: str
    recipe: Recipe
    inputs: str  # the hash of lock, templates, context, base and refresh counter

    @property
    def input_tag(self) -> str:
        return f"{self.cell.id}-{self.inputs[:16]}"

    @property
    def moving_tags(self) -> tuple[str, ...]:
        """The tags that follow the newest image. A named cell shares its spelled-out form, and does not get that."""
        try:
            unnamed = complete(parse_id(self.cell.id)).spelled_out == self.cell.spelled_out
        except BadInput:
            unnamed = False
        return (self.cell.spelled_out, self.cell.id) if unnamed else (self.cell.id,)

    def reference(self, tag: str) -> str:
        return f"{self.repository}:{tag}"

    @property
    def image(self) -> str:
        return self.reference(self.cell.id)


def plan(
    selection: Selection,
    cell: Cell,
    *,
    write_locks: bool = True,
    notify: Callable[[str], None] = lambda _: None,
) -> Plan:
    """The cell's plan. Offline, unless the cell has to be locked."""
    require(cell, selection.settings.allow_unknown)
    lock = lock_for(selection, cell, notify, write=write_locks, read_archive=archive_reader(selection.settings, notify))
    return plan_locked(cell, lock, selection.repository)


def archive_reader(settings: Settings, notify: Callable[[str], None]) -> ArchiveReader:
    def read(cell: Cell, core: Sequence[Package], fetched: Fetched) -> str:
        from imgbuild.pipeline.metadata import read_in_cell  # which needs plans, and an engine

        notify(f"a source archive does not declare what it needs: asking it in {cell.id}, which may take minutes")
        return read_in_cell(cell, core, fetched, settings)

    return read


def plan_locked(cell: Cell, lock: Lock, repository: str, *, keep_wheel: bool = False) -> Plan:
    cell = named_as_locked(cell, lock)
    manifest = {"version": labels.VERSION, "cell": expectations(cell), "lock": lock.digest}
    recipe = recipe_for(cell, lock, manifest)
    if keep_wheel:
        recipe = recipe.ending_with(Step("keep-wheel", "keep-wheel", {"stage": recipe.sources[-1].stage}))
    inputs = digest(render(recipe))
    values = {
        labels.FORMAT: str(labels.VERSION),
        labels.CELL: cell.id,
        labels.INPUTS: inputs,
        labels.LOCK: lock.digest,
        labels.CUDA: cell.cuda,
        labels.NVCC: cell.nvcc,
        labels.MANIFEST: json.dumps(manifest),
        "org.opencontainers.image.description": cell.spelled_out,
    }
    return Plan(cell, lock, repository, recipe.ending_with(Step("labels", "labels", {"labels": values})), inputs)
