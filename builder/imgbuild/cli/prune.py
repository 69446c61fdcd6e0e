"""`imgbuild prune`."""

from dataclasses import asdict
from typing import Annotated

import typer

from imgbuild.cli.options import AllOption, CellsOption, JsonOption, MatrixOption
from imgbuild.cli.output import gigabytes, print_json, warn


def prune(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the stale images, and remove nothing.")] = False,
    matrix: MatrixOption = None,
    cells: CellsOption = None,
    every: AllOption = False,
    as_json: JsonOption = False,
) -> None:
    """Remove imgbuild's own stale images and caches, and nothing else."""
    from imgbuild.engine.connect import connect
    from imgbuild.matrix.load import load_matrix
    from imgbuild.pipeline import prune as pruning

    # The images' own labels say what is stale, so a matrix only has to be valid.
    if matrix:
        load_matrix(matrix)
    pruned = pruning.prune(connect(), () if every else cells or (), dry_run=dry_run)
    for reason in pruned.kept:
        warn(reason)
    if as_json:
        print_json(asdict(pruned))
        return
    for image in pruned.images:
        print(f"{'would remove' if dry_run else 'removed'} {image}")
    if not dry_run:
        print(f"{len(pruned.images)} stale images and {gigabytes(pruned.cache_bytes)} of caches removed")
