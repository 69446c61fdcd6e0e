"""`imgbuild list` and `imgbuild schema`."""

from typing import TYPE_CHECKING

from imgbuild.cli.options import AllOption, CellsOption, JsonOption, MatrixOption, RepositoryOption
from imgbuild.cli.output import print_json, table

if TYPE_CHECKING:
    from imgbuild.cell import Cell

_HEADER = ("CELL", "CUDA", "CUDNN", "FRAMEWORK", "GCC", "PYTHON", "ARCHS", "IMAGE")


def list_cells(
    matrix: MatrixOption = None,
    cells: CellsOption = None,
    every: AllOption = False,
    repository: RepositoryOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the cells of the matrix. Works offline."""
    from imgbuild.matrix.select import select

    chosen = select(matrix=matrix, cells=cells, every=every, default_all=True, repository=repository)
    if as_json:
        print_json([cell.summary(chosen.repository) for cell in chosen.cells])
    else:
        print(table(_HEADER, [_row(cell, chosen.repository) for cell in chosen.cells]))


def _row(cell: "Cell", repository: str) -> tuple[str, ...]:
    cuda = cell.cuda if cell.nvcc == cell.cuda else f"{cell.cuda} (nvcc {cell.nvcc})"
    framework = f"{cell.framework.name} {cell.framework.version}" if cell.framework else "-"
    archs = " ".join(cell.archs) or "-"
    return cell.id, cuda, cell.cudnn, framework, cell.gcc, cell.python, archs, f"{repository}:{cell.id}"


def schema() -> None:
    """Print the JSON Schema of matrix.yaml, for editors."""
    from imgbuild.matrix.schema import json_schema

    print_json(json_schema())
