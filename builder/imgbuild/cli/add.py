"""`imgbuild add`."""

from typing import Annotated

import typer

from imgbuild.cli.build import conclude, exit_code, run_builds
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
from imgbuild.cli.output import say


def add(
    packages: Annotated[list[str], typer.Argument(metavar="PACKAGE...", help="Such as tqdm or 'numpy<2'.")],
    apt: Annotated[bool, typer.Option("--apt", help="They are Debian packages.")] = False,
    matrix: MatrixOption = None,
    cells: CellsOption = None,
    every: AllOption = False,
    pull: PullOption = None,
    gpu: GpuOption = None,
    ignore_disk: Annotated[bool, typer.Option("--ignore-disk", help="Start however full the disk is.")] = False,
    repository: RepositoryOption = None,
    allow_unknown: UnknownOption = False,
    as_json: JsonOption = False,
) -> None:
    """Add packages to the matrix, then lock and build. If either fails, no file changes."""
    from imgbuild.add.draft import drafted
    from imgbuild.add.wanted import read_wanted
    from imgbuild.matrix.select import select
    from imgbuild.pipeline.build import Options

    wanted = read_wanted(packages, apt=apt)
    flags = {"pull": pull, "gpu": gpu, "repository": repository, "allow_unknown": allow_unknown}
    selection = select(matrix=matrix, cells=cells, every=every, default_all=False, **flags)
    with drafted(selection, wanted, say, every=every) as draft:
        outcomes = run_builds(draft.selection, Options(check_disk=not ignore_disk))
        names = ", ".join(one.text for one in wanted)
        if exit_code(outcomes):
            say("nothing was added: the matrix and the locks are as they were")
        else:
            draft.keep()
            say(
                f"{draft.path} already has {names}" if draft.after == draft.before else f"added {names} to {draft.path}"
            )
    conclude("imgbuild add", outcomes, as_json)
