"""`imgbuild run`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from imgbuild.cli.options import (
    CellsOption,
    GpuOption,
    MatrixOption,
    PullOption,
    RepositoryOption,
    UnknownOption,
)
from imgbuild.cli.output import say, warn
from imgbuild.errors import Failed, ImgbuildError

if TYPE_CHECKING:
    from imgbuild.engine.connect import Engine
    from imgbuild.matrix.select import Selection
    from imgbuild.pipeline.plan import Plan


def run(
    command: Annotated[list[str] | None, typer.Argument(help="After --. Default: bash.")] = None,
    matrix: MatrixOption = None,
    cells: CellsOption = None,
    gpu: GpuOption = None,
    pull: PullOption = None,
    repository: RepositoryOption = None,
    allow_unknown: UnknownOption = False,
) -> None:
    """Run a command in a cell: in this folder, as you, with the GPUs if there are any."""
    from imgbuild.engine.connect import connect
    from imgbuild.engine.containers import run_attached
    from imgbuild.engine.gpus import gpu_access
    from imgbuild.matrix.select import select
    from imgbuild.pipeline.plan import plan

    selection = select(
        matrix=matrix, cells=cells, gpu=gpu, pull=pull, repository=repository, allow_unknown=allow_unknown
    )
    planned = plan(selection, selection.only(), notify=say)
    engine = connect()
    access = gpu_access(engine)
    if selection.settings.gpu == "require" and not access:
        raise Failed(f"a GPU is required, and there is none: {access.reason}")
    image = _local_or_pulled(engine, selection, planned) or _built(selection)
    gpus = bool(access) and selection.settings.gpu != "skip"
    raise typer.Exit(run_attached(engine, image, command or ["bash"], folder=Path.cwd(), gpus=gpus))


def _local_or_pulled(engine: Engine, selection: Selection, plan: Plan) -> str | None:
    from imgbuild.cli.publish import progress
    from imgbuild.pipeline.local import local_image
    from imgbuild.publish.pull import pull_cell
    from imgbuild.settings import is_local

    policy, image = selection.settings.pull, local_image(engine, plan)
    if not is_local(plan.repository) and (policy == "always" or (policy == "missing" and not image)):
        say(f"pulling {plan.image}")
        try:
            pull_cell(engine, plan, exact=True, on_progress=progress(plan.cell.id))
        except ImgbuildError as error:
            if policy == "always":
                raise
            warn(f"{error.message}; building the cell instead")
        image = local_image(engine, plan)
    return image.id if image else None


def _built(selection: Selection) -> str:
    from imgbuild.cli.build import exit_code, run_builds
    from imgbuild.pipeline.build import Options

    (outcome,) = run_builds(replace(selection, settings=replace(selection.settings, gpu="auto")), Options())
    if not outcome.image:
        raise typer.Exit(exit_code([outcome]))
    return outcome.image
