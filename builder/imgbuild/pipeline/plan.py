"""All that can be known of a cell's image without an engine: its lock, its context and its tags."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from imgbuild.cell import Cell
from imgbuild.compat.defaults import complete
from imgbuild.compat.ids import parse_id
from imgbuild.compat.rules import require
from imgbuild.errors import BadInput
from imgbuild.lock.model import Lock
from imgbuild.lock.store import lock_for
from imgbuild.matrix.select import Selection
from imgbuild.render.context import Context, render
from imgbuild.smoke.expect import expectations

FORMAT = 1
FORMAT_LABEL = "org.imgbuild.format"
CELL_LABEL = "org.imgbuild.cell"
INPUTS_LABEL = "org.imgbuild.inputs"


@dataclass(frozen=True)
class Plan:
    cell: Cell
    lock: Lock
    repository: str
    context: Context
    inputs: str  # the hash of lock, templates, context, base and refresh counter

    @property
    def input_tag(self) -> str:
        return f"{self.cell.id}-{self.inputs[:16]}"

    @property
    def moving_tags(self) -> tuple[str, ...]:
        """A named cell shares its spelled-out form with others, so it does not get that tag."""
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
    """Offline, unless the cell has to be locked."""
    require(cell, selection.settings.allow_unknown)
    return plan_locked(cell, lock_for(selection, cell, notify, write=write_locks), selection.repository)


def plan_locked(cell: Cell, lock: Lock, repository: str, *, keep_wheel: bool = False) -> Plan:
    manifest = {"version": FORMAT, "cell": expectations(cell), "lock": lock.digest}
    context = render(cell, lock, manifest)
    if keep_wheel:
        context = context.ending_with("wheel.j2", stage=context.sources[-1].stage)
    labels = {
        FORMAT_LABEL: str(FORMAT),
        CELL_LABEL: cell.id,
        INPUTS_LABEL: context.digest,
        "org.imgbuild.lock": lock.digest,
        "org.imgbuild.cuda": cell.cuda,
        "org.imgbuild.nvcc": cell.nvcc,
        "org.imgbuild.manifest": json.dumps(manifest),
        "org.opencontainers.image.description": cell.spelled_out,
    }
    return Plan(cell, lock, repository, context.ending_with("labels.j2", labels=labels), context.digest)
