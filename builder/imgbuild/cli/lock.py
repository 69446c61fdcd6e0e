"""`imgbuild lock` and `imgbuild render`."""

from pathlib import Path
from typing import Annotated

import typer

from imgbuild.cli.options import AllOption, CellsOption, JsonOption, MatrixOption, PullOption, UnknownOption
from imgbuild.cli.output import print_json, say, table
from imgbuild.errors import BadInput, ImgbuildError


def lock(
    matrix: MatrixOption = None,
    cells: CellsOption = None,
    every: AllOption = False,
    check: Annotated[bool, typer.Option("--check", help="Only verify the locks, offline.")] = False,
    upgrade: Annotated[bool, typer.Option("--upgrade", help="Take the newest versions that fit.")] = False,
    allow_unknown: UnknownOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write or verify locks. With no --cell, those of all cells."""
    from imgbuild.compat.rules import require
    from imgbuild.lock.store import inspect, update
    from imgbuild.matrix.select import select
    from imgbuild.pipeline.plan import archive_reader

    if check and upgrade:
        raise BadInput("--check writes nothing, so it cannot go with --upgrade")
    selection = select(matrix=matrix, cells=cells, every=every, default_all=True, allow_unknown=allow_unknown)
    rows, codes, reader = [], set(), archive_reader(selection.settings, say)
    for cell in selection.cells:
        try:
            require(cell, selection.settings.allow_unknown)
            if check:
                path, status = inspect(selection, cell).verified(), "unchanged"
            else:
                path, written = update(selection, cell, upgrade=upgrade, notify=say, read_archive=reader)
                status = "written" if written else "unchanged"
            rows.append([cell.id, status, str(path)])
        except ImgbuildError as error:
            say(str(error))
            codes.add(error.exit_code)
            rows.append([cell.id, "failed", ""])
    if as_json:
        print_json([{"cell": cell, "status": status, "lock": path or None} for cell, status, path in rows])
    else:
        print(table(("cell", "status", "lock"), rows))
    raise typer.Exit(min(codes, default=0))


def render(
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="Where DIR/<id>/Dockerfile goes.")],
    matrix: MatrixOption = None,
    cells: CellsOption = None,
    every: AllOption = False,
    pull: PullOption = None,
    allow_unknown: UnknownOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write each cell's Dockerfile and context, for `docker buildx build`."""
    from imgbuild.matrix.select import select
    from imgbuild.pipeline.export import export
    from imgbuild.pipeline.plan import plan

    selection = select(matrix=matrix, cells=cells, every=every, pull=pull, allow_unknown=allow_unknown)
    plans = [plan(selection, cell, notify=say) for cell in selection.cells]
    folders = {planned.cell.id: export(selection, planned, out, notify=say) for planned in plans}
    if as_json:
        print_json([{"cell": cell, "context": str(folder)} for cell, folder in folders.items()])
    else:
        print("\n".join(map(str, folders.values())))
