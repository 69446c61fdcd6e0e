"""The `project` check: the imports of a checkout's entry scripts, run in a cell's image without their main code."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Literal

from imgbuild.engine.connect import Engine
from imgbuild.engine.containers import Finished, run_to_end
from imgbuild.engine.spec import RunSpec
from imgbuild.files import shipped
from imgbuild.matrix.run_section import RunSection
from imgbuild.matrix.select import Selection
from imgbuild.run.gpus import with_or_without
from imgbuild.run.homes import home_mounts
from imgbuild.run.identity import with_umask
from imgbuild.run.workplace import Choices, Workplace, prepare
from imgbuild.smoke.probe import contents

IDLE_LIMIT = 120  # seconds in which an import does nothing
TIME_LIMIT = 3600  # seconds for an import that keeps working, as one that compiles does
_PLACE = "/imgbuild/check"
_START = f"import sys; sys.path.insert(0, {_PLACE!r}); from _imgbuild_check.judge import main; main()"


@dataclass(frozen=True)
class Outcome:
    """What became of one script or module."""

    entry: str
    status: Literal["passed", "failed", "skipped"]
    detail: str  # the reason, or the first real error on one line
    place: str = ""  # "file:line" of the innermost frame that is the project's
    output: str = ""  # for a failure: the traceback of each import that failed, and what was printed
    seconds: float = 0.0


def check_project(engine: Engine, selection: Selection, image: str, entries: Sequence[str]) -> Iterator[Outcome]:
    """Checks each entry in the folder of the selection's matrix, in an image of its one cell, as it is asked for."""
    bare = replace(
        selection, matrix=replace(selection.matrix, run=RunSection(pythonpath=selection.matrix.run.pythonpath))
    )
    project = (Path.cwd() if bare.matrix.shipped else bare.matrix.path.parent).resolve()
    prepared = cache(partial(prepare, engine, bare, project, Choices(), None, _silent))
    for entry in entries:
        started = time.monotonic()
        outcome = _check(engine, bare, project, prepared, image, entry)
        yield replace(outcome, seconds=round(time.monotonic() - started, 1))


def _silent(_: str) -> None:
    """What `run` says of the host is not said by the check."""


def _check(
    engine: Engine, selection: Selection, project: Path, prepared: Callable[[], Workplace], image: str, entry: str
) -> Outcome:
    if entry.endswith(".py") and not (project / entry).is_file():
        return Outcome(entry, "failed", f"{project} has no {entry}: correct `imports:` in {selection.matrix.path.name}")
    if not engine.local:
        return Outcome(entry, "skipped", "the engine may be on another machine, which does not have this checkout")
    workplace = prepared()
    home_mounts(engine, project, selection.only().id)  # frees the lock of a compile that the last entry left unfinished
    checkout, *others = workplace.spec.mounts
    scripts = contents(shipped() / "dockerfiles" / "project_check")
    files = {f"{_PLACE}/_imgbuild_check/{name}": content for name, content in scripts.items()}

    def run(spec: RunSpec) -> Finished:
        job = json.dumps([checkout.target, entry, spec.gpus, IDLE_LIMIT, TIME_LIMIT])
        command = with_umask(["/opt/python/bin/python", "-I", "-S", "-B", "-c", _START, job])
        return run_to_end(engine, replace(spec, command=command), files=files, prefixes=workplace.prefixes)

    mounts = (replace(checkout, read_only=True), *others)
    done = with_or_without(run, replace(workplace.spec, image=image, mounts=mounts, network=False), selection, _silent)
    if done.exit_code:
        return Outcome(entry, "failed", f"the check itself ended with the code {done.exit_code}", output=done.stderr)
    return Outcome(entry, **json.loads(done.stdout))
