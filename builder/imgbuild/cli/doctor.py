"""`imgbuild doctor`."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from imgbuild.cli.options import AllOption, CellsOption, JsonOption, MatrixOption
from imgbuild.cli.output import print_foreign, print_json, table
from imgbuild.errors import Failed

if TYPE_CHECKING:
    from imgbuild.doctor.examine import HostReport


def doctor(
    matrix: MatrixOption = None,
    cells: CellsOption = None,
    every: AllOption = False,
    python: Annotated[
        str | None, typer.Option(metavar="PROGRAM", help="The Python to examine. Default: the one on PATH.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Check this host's engine, driver, GPUs and disk, and the current Python environment."""
    from imgbuild.doctor.examine import examine
    from imgbuild.matrix.select import select

    chosen = select(matrix=matrix, cells=cells, every=every, default_all=True)
    report = examine(chosen.cells, python, chosen.settings.allow_unknown)
    if as_json:
        print_json(report.summary())
    else:
        print_foreign("\n".join(_lines(report)))
    if not report.ok:
        raise typer.Exit(Failed.exit_code)


def _lines(report: "HostReport") -> Iterator[str]:
    for check in report.checks:
        yield f"{check.status:<8} {check.name:<11} {check.detail}"
        if check.cure:
            yield f"{'':<20} cure: {check.cure}"
    rows = [
        (fit.id, "yes" if fit.runs else "no", "; ".join(filter(None, (fit.detail, fit.cure))))
        for fit in report.cells
        if fit.runs is not None
    ]
    if rows:
        yield "\n" + table(("cell", "runs here", "why"), rows)
    counts = Counter(check.status for check in report.checks)
    yield "\n" + ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
