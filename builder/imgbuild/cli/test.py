"""`imgbuild test`."""

from typing import Annotated

import typer

from imgbuild.cli import github
from imgbuild.cli.options import (
    AllOption,
    CellsOption,
    GpuOption,
    JsonOption,
    MatrixOption,
    PullOption,
    RepositoryOption,
    UnknownOption,
)
from imgbuild.cli.output import print_json, say, table
from imgbuild.errors import BadInput


def test(
    matrix: MatrixOption = None,
    cells: CellsOption = None,
    every: AllOption = False,
    gpu: GpuOption = None,
    image: Annotated[
        str | None, typer.Option("--image", metavar="REF", help="Another image that claims to be the cell.")
    ] = None,
    pull: PullOption = None,
    repository: RepositoryOption = None,
    allow_unknown: UnknownOption = False,
    as_json: JsonOption = False,
) -> None:
    """Run the smoke test, whether or not the image has had one."""
    from imgbuild.cli.diagnose import say_diagnosis
    from imgbuild.cli.progress import watching
    from imgbuild.engine.connect import connect
    from imgbuild.matrix.select import select
    from imgbuild.pipeline.image import BuildSession
    from imgbuild.pipeline.smoke import failure_lines, find_subjects, require_gpu, test_subject

    flags = {"gpu": gpu, "pull": pull, "repository": repository, "allow_unknown": allow_unknown}
    selection = select(matrix=matrix, cells=cells, every=every, default_all=False, **flags)
    if image == "":
        raise BadInput("--image is empty")
    if image and len(selection.cells) > 1:
        raise BadInput("--image is one image, so it goes with one cell")
    engine = connect()
    require_gpu(engine, selection.settings.gpu)
    with github.group("smoke test"), watching(len(selection.cells)) as watcher:
        session = BuildSession(engine, selection.settings, watcher)
        subjects = find_subjects(session, selection, image)
        results = [(subject, test_subject(session, subject)) for subject in subjects]
    rows = []
    for subject, report in results:
        if lines := failure_lines(report, selection.settings.gpu):
            say("\n  ".join([f"{report.cell}: the smoke test failed", *lines]))
            say_diagnosis("\n".join(check.detail for check in report.failures).encode(), subject.cell)
        statuses = [check.status for check in report.checks]
        counts = [str(statuses.count(status)) for status in ("passed", "failed", "skipped")]
        rows.append([report.cell, *counts, "yes" if report.gpu_verified else "no", subject.reference])
    header = ("cell", "passed", "failed", "skipped", "verified on a GPU", "image")
    github.summary("imgbuild test", header, rows)
    if as_json:
        print_json([report.summary(one.reference) | {"current": one.plan is not None} for one, report in results])
    else:
        print(table(header, rows))
    raise typer.Exit(0 if all(report.satisfies(selection.settings.gpu) for _, report in results) else 1)
