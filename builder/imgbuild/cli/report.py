"""`imgbuild report`."""

from pathlib import Path
from typing import Annotated

import typer

from imgbuild.cli.github import markdown_table
from imgbuild.cli.options import AllOption, CellsOption, JsonOption, MatrixOption, UnknownOption
from imgbuild.cli.output import print_json, say
from imgbuild.errors import BadInput


def report(
    matrix: MatrixOption = None,
    cells: CellsOption = None,
    every: AllOption = False,
    out: Annotated[Path | None, typer.Option("--out", metavar="DIR", help="Write DIR/index.html.")] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the cells as a Markdown table.")] = False,
    evidence: Annotated[
        list[Path] | None,
        typer.Option("--evidence", metavar="DIR", help="A folder of smoke reports. Repeatable."),
    ] = None,
    repository: Annotated[
        str | None, typer.Option("--repository", help="Show the images and evidence in this repository.")
    ] = None,
    allow_unknown: UnknownOption = False,
    as_json: JsonOption = False,
) -> None:
    """Make the page of cells and their evidence. Works offline, unless --repository is given."""
    from imgbuild.files import write_atomically
    from imgbuild.matrix.select import select
    from imgbuild.publish.page import html, table
    from imgbuild.publish.survey import survey

    if not (out or markdown or as_json) or (markdown and as_json):
        raise BadInput("say what to make: --out DIR for the page, and at most one of --markdown and --json")
    chosen = select(
        matrix=matrix,
        cells=cells,
        every=every,
        default_all=True,
        repository=repository,
        allow_unknown=allow_unknown,
    )
    entries = survey(chosen, evidence or (), ask_registry=bool(repository))
    if out:
        page = html.render_page(entries, chosen.repository, asked_registry=bool(repository))
        write_atomically(out / "index.html", page.encode(errors="replace"))
        say(f"wrote {out / 'index.html'}")
    if markdown:
        print(markdown_table(table.HEADER, [table.row(entry) for entry in entries]))
    if as_json:
        print_json([entry.summary(chosen.repository) for entry in entries])
