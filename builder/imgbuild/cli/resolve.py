"""`imgbuild resolve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from imgbuild.cli.options import JsonOption
from imgbuild.cli.output import print_json, warn
from imgbuild.errors import BadInput

if TYPE_CHECKING:
    from imgbuild.resolve.resolution import Resolution


def resolve(
    path: Annotated[Path, typer.Argument(metavar="[PATH]", help="A project's folder, or one of its files.")] = Path(),
    gpus: Annotated[
        list[str] | None,
        typer.Option("--gpu", metavar="NAME", help="3070, H100, sm_86. Repeatable. Default: this host's."),
    ] = None,
    driver: Annotated[
        str | None, typer.Option(metavar="V", help="The NVIDIA driver's version. Default: this host's.")
    ] = None,
    torch: Annotated[str | None, typer.Option(metavar="V", help="Outweighs the project's pin on torch.")] = None,
    cuda: Annotated[str | None, typer.Option(metavar="V", help="Outweighs the project's pin on CUDA.")] = None,
    python: Annotated[str | None, typer.Option(metavar="V", help="Outweighs the project's pin on Python.")] = None,
    write: Annotated[bool, typer.Option("--write", help="Save a matrix.yaml in the project's folder.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Find the cell for a project and a GPU. Reads the project's files, runs none, and works offline."""
    from imgbuild.resolve import resolution
    from imgbuild.resolve.flags import flag_constraints
    from imgbuild.resolve.target import find_target

    found = resolution.resolve(path, find_target(gpus or [], driver), flag_constraints(torch, cuda, python), write)
    if as_json:
        print_json(found.summary())
    else:
        _show(found)
    if found.problem:
        raise BadInput(found.problem)


def _show(found: "Resolution") -> None:
    _section("read", ", ".join(found.files) or "nothing")
    _section("declared", ", ".join(f"{name} {value or 'any'}" for name, value in found.declared.items()))
    if found.cell:
        _section("cell", f"{found.cell.id} ({found.cell.spelled_out})")
        _section("because", *found.reasons)
        _section("compromises", *found.compromises or ["none"])
    for warning in found.warnings:
        warn(warning)
    if found.written:
        _section("wrote", str(found.written))
        _section("next", "`imgbuild build`, in that folder")
    elif found.needs_matrix:
        _section("next", "this command with --write, then `imgbuild build`")
    elif found.cell:
        _section("next", f"`imgbuild build --cell {found.cell.id}`, or --write for an image with the packages too")


def _section(title: str, *lines: str) -> None:
    for index, line in enumerate(lines):
        print(f"{'' if index else title + ':':<13}{line}", flush=True)
