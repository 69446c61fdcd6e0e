"""`imgbuild run`."""

from __future__ import annotations

from dataclasses import replace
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
from imgbuild.errors import BadInput

if TYPE_CHECKING:
    from imgbuild.matrix.select import Selection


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
    mount: Annotated[str | None, typer.Option("--mount", hidden=True)] = None,  # Docker's, which people try
) -> None:
    """Run a command in a cell: in this folder, as you, with the GPUs if there are any."""
    from imgbuild.cli.progress import Plain
    from imgbuild.cli.publish import progress
    from imgbuild.engine.connect import connect
    from imgbuild.engine.containers import run_attached
    from imgbuild.engine.gpus import gpu_access
    from imgbuild.matrix.select import select
    from imgbuild.pipeline.image import BuildSession
    from imgbuild.pipeline.plan import plan
    from imgbuild.pipeline.smoke import require_gpu
    from imgbuild.run.image import local_or_pulled
    from imgbuild.run.request import environment, request

    if mount is not None:
        raise BadInput("run has no --mount", "the command sees the current folder, and no other")
    selection = select(
        matrix=matrix, cells=cells, every=every, gpu=gpu, pull=pull, repository=repository, allow_unknown=allow_unknown
    )
    env = environment(variables or ())
    planned = plan(selection, selection.only(), notify=say)
    engine = connect()
    require_gpu(engine, selection.settings.gpu)
    if not engine.local:
        warn(f"the engine may be on another machine; the command sees that machine's {Path.cwd()}")
    found = local_or_pulled(
        BuildSession(engine, selection.settings, Plain(named=False)), planned, progress(planned.cell.id)
    )
    spec = request(engine, found.id if found else _built(selection), command or ["bash"], Path.cwd(), env)
    gpus = selection.settings.gpu != "skip" and bool(gpu_access(engine))
    raise typer.Exit(run_attached(engine, replace(spec, gpus=gpus)))


def _built(selection: Selection) -> str:
    from imgbuild.cli.build import exit_code, run_builds
    from imgbuild.pipeline.build import Options

    (outcome,) = run_builds(selection, Options())
    if not outcome.image:
        raise typer.Exit(exit_code([outcome]))
    return outcome.image
