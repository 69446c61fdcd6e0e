"""`imgbuild engine`: a private engine for hosts that run none."""

from typing import TYPE_CHECKING

import typer

from imgbuild.cli.options import JsonOption
from imgbuild.cli.output import print_json, say

if TYPE_CHECKING:
    from imgbuild.engine.connect import Engine

app = typer.Typer(help="A private Docker engine, for hosts that run none.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def up(as_json: JsonOption = False) -> None:
    """Start the private engine, as root or through sudo, unless it runs."""
    from imgbuild.engine.private import PrivateEngine

    _show(PrivateEngine.of_user().up(say), as_json)


@app.command()
def down(as_json: JsonOption = False) -> None:
    """Stop the private engine. Its images are kept."""
    from imgbuild.engine.private import PrivateEngine

    private = PrivateEngine.of_user()
    stopped = private.down(say)
    if as_json:
        print_json({"host": private.endpoint.host, "version": None, "stopped": stopped})
    elif stopped:
        print(f"stopped the private engine; its images stay in {private.folder}")
    else:
        print("the private engine is not running")


@app.command()
def status(as_json: JsonOption = False) -> None:
    """Show the engine that imgbuild would use, private or not. Exits 3 if none answers."""
    from imgbuild.engine.connect import connect

    _show(connect(), as_json)


def _show(engine: "Engine", as_json: bool) -> None:
    if as_json:
        print_json(engine.summary())
    else:
        print(f"{engine.product} {engine.version} at {engine.host} ({engine.endpoint.source})")
