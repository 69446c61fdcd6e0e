"""Builds cu121-torch241 and the Dockerfile that people write by hand, on one engine, and prints a table.

It starts a private engine of its own, so it needs root or sudo, and about 45 GB of disk.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import measure

from imgbuild.engine import images
from imgbuild.engine.base import ensure_base
from imgbuild.engine.connect import Engine
from imgbuild.engine.private import PrivateEngine
from imgbuild.engine.root import root_prefix
from imgbuild.matrix.select import select
from imgbuild.pipeline.plan import plan

CELL = "cu121-torch241"
FOUR = (CELL, f"{CELL}-py310", "cu121-torch230", "cu121-torch212")

Row = tuple[str, str, str, str]  # what, imgbuild's figure, the figure that it is held against, their ratio


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def row(what: str, own: float, other: float, unit: str = "s") -> Row:
    found = (what, f"{own:.2f} {unit}", f"{other:.2f} {unit}", f"{own / other:.3f}")
    say("== " + ", ".join(found))
    return found


def memory(what: str, run: measure.Run) -> Row:
    return (f"imgbuild's peak memory in `{what}` ({run.seconds:.0f} s)", f"{run.peak_mb:.0f} MB", "", "")


def build(cell: str, *options: str | Path) -> measure.Run:
    # What the step before left unwritten would slow this one down.
    os.sync()
    return measure.imgbuild("build", "--no-test", "--cell", cell, *options)


def rows(engine: Engine, repository: str | None) -> Iterator[Row]:
    selection = select(cells=[CELL])
    planned, settings = plan(selection, selection.only()), selection.settings
    base = ensure_base(engine, planned.cell.base, settings.pull, say)

    floor = measure.floor(planned, settings)
    os.sync()
    by_hand, baseline = measure.baseline(engine, base, planned, settings)
    say(f"== floor {floor:.1f} s, baseline {by_hand:.1f} s")
    cold = build(CELL, "--no-cache")
    own = measure.image(engine, planned.image)
    yield row("cold build without the smoke test, to the baseline's", cold.seconds, by_hand)
    yield row("the same, to the floor", cold.seconds, floor)
    first, second = measure.import_torch(engine, [own, baseline])
    yield row("`import torch` in a new container, to the baseline's", first, second)
    yield row("image size, to the baseline's", own.size_bytes / 1e9, baseline.size_bytes / 1e9, "GB")
    images.remove(engine, baseline)
    engine.api.prune_builds()

    yield row("a second Python, to the baseline's time", build(FOUR[1]).seconds, by_hand)
    os.sync()
    smoke = measure.imgbuild("test", "--cell", CELL, "--gpu", "skip")
    yield row("the smoke test without a GPU, to the baseline's time", smoke.seconds, by_hand)
    unchanged = measure.imgbuild("build", "--cell", CELL)
    yield row("`build` with nothing changed, to the baseline's time", unchanged.seconds, by_hand)

    for cell in FOUR[2:]:
        build(cell)
    sizes = sum(measure.image(engine, planned.reference(cell)).size_bytes for cell in FOUR)
    yield row(
        "the four cu121 cells on disk, to the sum of their sizes",
        measure.on_disk(engine) / 1e9,
        sizes / 1e9,
        "GB",
    )

    matrix = Path("added", "matrix.yaml")
    matrix.parent.mkdir()
    matrix.write_text("version: 1\nrepository: added\ncells: [{cuda: 12.1, torch: 2.4.1, packages: [tqdm]}]\n")
    added = build(CELL, "--matrix", matrix)
    yield row("one added pure-Python package, locking included, to the baseline's time", added.seconds, by_hand)

    listing = measure.median(Path(sys.executable).with_name("imgbuild"), "list")
    imports = measure.median(sys.executable, "-c", "import docker, jinja2, yaml")
    yield row('`imgbuild list`, to `python -c "import docker, jinja2, yaml"`', listing, imports)

    yield memory("build", cold)
    if repository:
        yield from transfers(engine, repository)


def transfers(engine: Engine, repository: str) -> Iterator[Row]:
    """The image goes to the registry, leaves the engine, comes back by its id, and has to pass again."""
    there = ("--cell", CELL, "--repository", repository)
    yield memory("push", measure.imgbuild("push", *there))
    for image in images.labelled(engine, "org.imgbuild.cell"):
        images.remove(engine, image)
    engine.api.prune_builds(all=True)
    yield memory("pull", measure.imgbuild("pull", *there))
    measure.imgbuild("test", *there, "--gpu", "skip")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repository", help="an empty repository of your own, to measure push and pull with")
    repository = parser.parse_args().repository
    home = Path(tempfile.mkdtemp(prefix="imgbuild-benchmark-"))
    private = PrivateEngine(home / "engine")
    os.chdir(home)
    os.environ.update(IMGBUILD_HOME=str(home), DOCKER_HOST=private.endpoint.host)
    # As installed by pip, imgbuild and its libraries have their bytecode.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    try:
        table = list(rows(private.up(say), repository))
    finally:
        private.down(say)
        subprocess.run([*root_prefix("cleaning up"), "rm", "-rf", "--one-file-system", home], check=True)
    for line in [("", "imgbuild", "against", "ratio"), ("---",) * 4, *table]:
        print(f"| {' | '.join(line)} |")


if __name__ == "__main__":
    main()
