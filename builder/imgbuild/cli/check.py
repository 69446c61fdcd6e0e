"""`imgbuild check`."""

from typing import TYPE_CHECKING

import typer

from imgbuild.cli.options import AllOption, CellsOption, JsonOption, MatrixOption, UnknownOption
from imgbuild.cli.output import print_json, say, warn
from imgbuild.errors import BadInput

if TYPE_CHECKING:
    from imgbuild.cell import Cell
    from imgbuild.compat.rules import Verdict
    from imgbuild.settings import Settings


def check(
    matrix: MatrixOption = None,
    cells: CellsOption = None,
    every: AllOption = False,
    allow_unknown: UnknownOption = False,
    as_json: JsonOption = False,
) -> None:
    """Apply the compatibility rules, to every cell unless --cell chooses. Works offline."""
    from imgbuild.matrix.select import select

    chosen = select(matrix=matrix, cells=cells, every=every, default_all=True, allow_unknown=allow_unknown)
    verdicts = [(cell, verdict_here(cell, chosen.settings)) for cell in chosen.cells]
    for cell, verdict in verdicts:
        _tell(cell, verdict, quiet=as_json)
    refused = sum(not verdict.ok for _, verdict in verdicts)
    if as_json:
        print_json([verdict.summary(cell) for cell, verdict in verdicts])
    elif len(verdicts) > 1:
        print(f"{len(verdicts) - refused:,} of {len(verdicts):,} cells can work")
    if refused:
        raise typer.Exit(BadInput.exit_code)


def verdict_here(cell: "Cell", settings: "Settings") -> "Verdict":
    """The rules' verdict, with what a build on this machine would lack."""
    from imgbuild.compat import rules
    from imgbuild.compat.prerequisites import missing

    def debian_mirror() -> str | None:
        from imgbuild.lock.mirrors import find_mirrors

        return find_mirrors(settings).debian_mirror

    return rules.check(cell, settings.allow_unknown, missing(cell, debian_mirror))


def _tell(cell: "Cell", verdict: "Verdict", quiet: bool) -> None:
    from imgbuild.compat.rules import refusal

    if not verdict.ok:
        say(str(refusal(cell, verdict)))
    elif not quiet:
        print(f"{cell.id}: ok", flush=True)
    for warning in verdict.warnings:
        warn(f"{cell.id}: {warning.message}")
