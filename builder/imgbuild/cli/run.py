"""`imgbuild run`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from imgbuild.cli.options import (
    AllOption,
    CellsOption,
    GpuOption,
    MatrixOption,
    PullOption,
    RepositoryOption,
    UnknownOption,
)
from imgbuild.cli.output import say, warn
from imgbuild.errors import BadInput, ImgbuildError

if TYPE_CHECKING:
    from imgbuild.engine.connect import Engine
    from imgbuild.matrix.select import Selection
    from imgbuild.pipeline.plan import Plan


def run(
    command: Annotated[list[str] | None, typer.Argument(help="After --. Default: bash.")] = None,
    matrix: MatrixOption = None,
    cells: CellsOption = None,
    every: AllOption = False,
    variables: Annotated[
        list[str] | None,
        typer.Option("--env", "-e", metavar="NAME[=VALUE]", help="Set a variable, or pass yours on. Repeatable."),
    ] = None,
    gpu: GpuOption = None,
    pull: PullOption = None,
    repository: RepositoryOption = None,
    allow_unknown: UnknownOption = False,
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = False,  # the output is the command's own
) -> None:
    """Run a command in a cell: in this folder, as you, with the GPUs if there are any."""
    from imgbuild.engine.connect import connect
    from imgbuild.engine.containers import run_attached
    from imgbuild.engine.gpus import gpu_access
    from imgbuild.matrix.select import select
    from imgbuild.pipeline.plan import plan
    from imgbuild.pipeline.smoke import require_gpu

    selection = select(
        matrix=matrix, cells=cells, every=every, gpu=gpu, pull=pull, repository=repository, allow_unknown=allow_unknown
    )
    environment = _environment(variables or ())
    planned = plan(selection, selection.only(), notify=say)
    engine = connect()
    require_gpu(engine, selection.settings.gpu)
    if not engine.local:
        warn(f"the engine may be on another machine; the command sees that machine's {Path.cwd()}")
    image = _local_or_pulled(engine, selection, planned) or _built(selection)
    gpus = selection.settings.gpu != "skip" and bool(gpu_access(engine))
    raise typer.Exit(run_attached(engine, image, command or ["bash"], folder=Path.cwd(), gpus=gpus, env=environment))


def _environment(variables: Sequence[str]) -> dict[str, str]:
    from imgbuild.lock.mirrors import proxies

    found = proxies()
    # On a shared machine, the first says which GPUs are the caller's.
    for name, equals, value in (text.partition("=") for text in ("CUDA_VISIBLE_DEVICES", *variables)):
        if not name:
            raise BadInput("--env has no name", "expected NAME or NAME=VALUE")
        if equals or name in os.environ:
            found[name] = value if equals else os.environ[name]
    return found


def _local_or_pulled(engine: Engine, selection: Selection, plan: Plan) -> str | None:
    from imgbuild.cli.publish import progress
    from imgbuild.pipeline.smoke import known_failure
    from imgbuild.pipeline.tags import local_image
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
    if image and (failure := known_failure(plan.cell, image)):
        warn(failure)
    return image.id if image else None


def _built(selection: Selection) -> str:
    from imgbuild.cli.build import exit_code, run_builds
    from imgbuild.pipeline.build import Options

    (outcome,) = run_builds(selection, Options())
    if not outcome.image:
        raise typer.Exit(exit_code([outcome]))
    return outcome.image
