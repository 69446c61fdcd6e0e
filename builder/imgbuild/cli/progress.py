"""Shows a build's steps: live on a terminal, as plain lines elsewhere."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn

from imgbuild.cli.output import say
from imgbuild.pipeline.progress import Watcher
from imgbuild.smoke.report import Check

_DETAIL = 90  # characters; a failure is told in full afterwards
_COLOURS = {"done": "green", "passed": "green", "failed": "red", "skipped": "yellow", "warning": "yellow"}


class Plain(Watcher):
    """Prints a line for each event."""

    def __init__(self, *, named: bool) -> None:
        self._named = named
        self._turn = threading.Lock()
        self._told: set[tuple[str, str]] = set()

    def note(self, cell: str, message: str) -> None:
        # A lock and the build that follows it look at the same things.
        if (cell, message) not in self._told:
            self._told.add((cell, message))
            self.line(self._of(cell, message), "warning" if message.startswith("warning: ") else "note")

    def warning(self, cell: str, message: str) -> None:
        self.note(cell, f"warning: {message}")

    def started(self, cell: str, step: str) -> None:
        self.line(self._of(cell, f"{'start':<9}{'':>8}  {step}"), "start")

    def progress(self, cell: str, step: str, text: str) -> None:
        self.line(self._of(cell, f"{'':<17}  {step}: {text}"), "progress")

    def finished(self, cell: str, step: str, state: str, seconds: float) -> None:
        time = "" if state == "cached" else f"{seconds:.1f} s"
        self.line(self._of(cell, f"{state:<9}{time:>8}  {step}"), state)

    def checked(self, cell: str, check: Check) -> None:
        detail = check.detail.partition("\n")[0]
        if len(detail) > _DETAIL:
            detail = f"{detail[: _DETAIL - 3]}..."
        self.finished(cell, f"{check.name}: {detail}", check.status, check.seconds)

    def line(self, text: str, kind: str) -> None:
        with self._turn:
            say(text)

    def _of(self, cell: str, text: str) -> str:
        return f"{cell}  {text}" if self._named and cell else text


class Live(Plain):
    """Keeps the running steps at the foot of a terminal."""

    def __init__(self, progress: Progress, *, named: bool) -> None:
        super().__init__(named=named)
        self._progress = progress
        self._tasks: dict[tuple[str, str], TaskID] = {}

    def started(self, cell: str, step: str) -> None:
        self._remove(cell, step)
        self._tasks[cell, step] = self._progress.add_task(self._of(cell, step), total=None)

    def progress(self, cell: str, step: str, text: str) -> None:
        if (task := self._tasks.get((cell, step))) is not None:
            self._progress.update(task, description=self._of(cell, f"{step}: {text}"))

    def finished(self, cell: str, step: str, state: str, seconds: float) -> None:
        self._remove(cell, step)
        super().finished(cell, step, state, seconds)

    def line(self, text: str, kind: str) -> None:
        style = "dim" if kind == "cached" else _COLOURS.get(kind)
        self._progress.console.print(text, style=style, markup=False, highlight=False, soft_wrap=True)

    def _remove(self, cell: str, step: str) -> None:
        if (task := self._tasks.pop((cell, step), None)) is not None:
            self._progress.remove_task(task)


@contextmanager
def watching(cells: int) -> Iterator[Plain]:
    if not sys.stderr.isatty():
        yield Plain(named=cells > 1)
        return
    columns = (SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield Live(progress, named=cells > 1)
