"""Compiles one extension in a cell, and hands back its wheel."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from imgbuild.cell import Cell, Extension
from imgbuild.compat.archs import ascending, parse_arch
from imgbuild.compat.rules import require
from imgbuild.engine import images
from imgbuild.engine.containers import run_job
from imgbuild.errors import BadInput, Failed, ImgbuildError
from imgbuild.files import write_atomically
from imgbuild.lock.solve import solve
from imgbuild.lock.store import lock_for
from imgbuild.matrix.select import Selection
from imgbuild.pipeline.image import BuildSession, base_for, build_image, building, open_log
from imgbuild.pipeline.plan import Plan, archive_reader, plan_locked
from imgbuild.pipeline.resources import require_disk
from imgbuild.pipeline.smoke import failure_lines
from imgbuild.smoke.run import smoke_test


def wheel_plan(
    selection: Selection,
    cell: Cell,
    extension: Extension,
    archs: Sequence[str],
    notify: Callable[[str], None],
) -> Plan:
    """The cell with this extension alone. Its own lock gives the versions, and stays as it is."""
    if extension.kind == "wheel":
        raise BadInput(f"{extension.location} is a wheel already")
    if archs:
        cell = replace(cell, archs=ascending(map(parse_arch, archs)), gpus=())
    require(cell, selection.settings.allow_unknown)
    reader = archive_reader(selection.settings, notify)
    earlier = lock_for(selection, cell, notify, read_archive=reader)
    alone = replace(cell, extras=replace(cell.extras, extensions=(extension,)))
    lock = solve(alone, selection.settings, earlier, notify=notify, read_archive=reader)
    return plan_locked(alone, lock, selection.repository, keep_wheel=True)


def build_wheel(session: BuildSession, plan: Plan, out: Path) -> Path:
    """Writes the wheel into `out`, once it has passed its smoke check in an image that is then removed."""
    write_atomically(out / ".imgbuild", b"")  # before the compile, to learn whether the wheel can go there
    (out / ".imgbuild").unlink()
    require_disk(session.engine, plan.cell)
    with building(session, plan):
        return _build(session, plan, out)


def _build(session: BuildSession, plan: Plan, out: Path) -> Path:
    name = plan.recipe.sources[-1].name
    with open_log(session, plan) as log:
        try:
            image = build_image(session, plan, base_for(session, plan), log)
        except ImgbuildError as error:
            raise type(error)(error.message, *error.hints, f"full log: {log.path}") from None
    try:
        on_check = partial(session.watcher.checked, plan.cell.id)
        report = smoke_test(session.engine, plan.cell, image, gpu="skip", on_check=on_check, only=f"extension:{name}")
        if lines := failure_lines(report, "skip"):
            raise Failed(f"{name} compiled, but is of no use in {plan.cell.id}", *lines)
        with tempfile.TemporaryDirectory(prefix="imgbuild-") as folder:
            run_job(session.engine, image.id, ["true"], collect=("/wheels", Path(folder)))
            wheel = next(Path(folder).rglob("*.whl"))
            write_atomically(out / wheel.name, wheel.read_bytes())
    finally:
        images.remove(session.engine, image)
    return out / wheel.name
