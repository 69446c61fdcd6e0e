"""Compiles one extension in a cell, and hands back its wheel."""

import tempfile
from dataclasses import replace
from pathlib import Path

from imgbuild.cell import Cell, Extension
from imgbuild.engine import images
from imgbuild.engine.containers import run_job
from imgbuild.errors import BadInput, Failed, ImgbuildError
from imgbuild.files import write_atomically
from imgbuild.lock.solve import solve
from imgbuild.lock.store import lock_for
from imgbuild.matrix.select import Selection
from imgbuild.pipeline.image import Session, base_for, build_image, open_log
from imgbuild.pipeline.plan import Plan, plan_locked
from imgbuild.pipeline.smoke import failure_lines
from imgbuild.smoke.run import smoke_test


def build_wheel(session: Session, selection: Selection, cell: Cell, extension: Extension, out: Path) -> Path:
    """The wheel has passed the extension's smoke check, in an image of its own that is then removed."""
    if extension.kind == "wheel":
        raise BadInput(f"{extension.location} is a wheel already")
    plan = _plan(session, selection, cell, extension)
    plan = replace(plan, context=plan.context.ending_with("wheel.j2", stage=plan.context.sources[-1].stage))
    with open_log(session, plan) as log:
        try:
            image = build_image(session, plan, base_for(session, plan), log)
        except ImgbuildError as error:
            raise type(error)(error.message, *error.hints, f"full log: {log.path}") from None
    try:
        only = [f"extension:{extension.name}"]
        report = smoke_test(session.engine, plan.cell, image, gpu="skip", on_check=lambda _: None, only=only)
        if lines := failure_lines(report, "skip"):
            raise Failed(f"{extension.name} compiled, but is of no use in {cell.id}", *lines)
        with tempfile.TemporaryDirectory(prefix="imgbuild-") as folder:
            run_job(session.engine, image.id, ["true"], collect=("/wheels", Path(folder)))
            wheel = next(Path(folder).rglob("*.whl"))
            write_atomically(out / wheel.name, wheel.read_bytes())
    finally:
        images.remove(session.engine, image)
    return out / wheel.name


def _plan(session: Session, selection: Selection, cell: Cell, extension: Extension) -> Plan:
    """The cell's own lock gives the versions, and stays as it is."""
    earlier = lock_for(selection, cell, lambda message: session.watcher.note(cell.id, message))
    alone = replace(cell, extras=replace(cell.extras, packages=(), extensions=(extension,)))
    return plan_locked(alone, solve(alone, session.settings, earlier), selection.repository)
