"""`imgbuild ci matrix` and `imgbuild ci bake`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from imgbuild.cli import github
from imgbuild.cli.options import (
    AllOption,
    CellsOption,
    JsonOption,
    MatrixOption,
    RepositoryOption,
    UnknownOption,
)
from imgbuild.cli.output import print_json, say, warn

app = typer.Typer(no_args_is_help=True, help="Describe the matrix to a CI system.", rich_markup_mode=None)


@app.command("matrix")
def actions_matrix(
    matrix: MatrixOption = None,
    cells: CellsOption = None,
    every: AllOption = False,
    repository: RepositoryOption = None,
    changed: Annotated[
        bool, typer.Option("--changed", help="Only cells whose current inputs have not been promoted.")
    ] = False,
    allow_unknown: UnknownOption = False,
    as_json: JsonOption = False,
) -> None:
    """Print a GitHub Actions matrix, as one line of JSON."""
    from imgbuild.matrix.select import select
    from imgbuild.publish import ci

    chosen = select(
        matrix=matrix,
        cells=cells,
        every=every,
        default_all=True,
        repository=repository,
        allow_unknown=allow_unknown,
    )
    wanted = ci.cells_to_build(chosen, changed=changed)
    line = json.dumps(ci.actions_matrix(wanted, chosen.repository))
    print(line)
    if len(wanted) > ci.MOST_JOBS:
        warn(f"GitHub runs at most {ci.MOST_JOBS} jobs of a matrix: split it with --cell, or use `ci bake`")
    github.set_outputs(matrix=line, count=str(len(wanted)), repository=chosen.repository)
    rows = [(cell.id, "build" if cell in wanted else "up to date") for cell in chosen.cells]
    github.summary(f"Plan: {chosen.repository}", ("Cell", "To do"), rows)


@app.command("bake")
def bake(
    matrix: MatrixOption = None,
    cells: CellsOption = None,
    every: AllOption = False,
    repository: RepositoryOption = None,
    out: Annotated[
        Path, typer.Option("--out", metavar="DIR", help="The folder for docker-bake.json and the contexts.")
    ] = Path("bake"),
    changed: Annotated[
        bool, typer.Option("--changed", help="Only cells whose input tag the registry does not have.")
    ] = False,
    host_network: Annotated[
        bool, typer.Option("--host-network", help="For a builder with no bridge, such as the private engine.")
    ] = False,
    allow_unknown: UnknownOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write a buildx bake file and the contexts that it builds, and print the file."""
    from imgbuild.files import write_atomically
    from imgbuild.matrix.select import select
    from imgbuild.publish import ci

    chosen = select(
        matrix=matrix,
        cells=cells,
        every=every,
        default_all=True,
        repository=repository,
        allow_unknown=allow_unknown,
    )
    content = ci.bake(chosen, out, changed=changed, host_network=host_network)
    write_atomically(out / "docker-bake.json", json.dumps(content, indent=2) + "\n")
    print_json(content)
    say(f"wrote {out / 'docker-bake.json'}")
