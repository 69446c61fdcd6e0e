"""Runs each check in a process of its own, so that a crash or a hang is a result."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Generator, NamedTuple, Sequence

from . import shell
from .expected import Expected
from .outcome import Failed, Skipped

COMPILE_LIMIT = 1800
_LONGEST_DETAIL = 2000


class Check(NamedTuple):
    """A named test of an image."""

    name: str
    function: Callable[[Expected], str]
    cost: int = 1  # rough seconds on one core: the dearest start first
    limit: int = 600  # seconds; a busy machine must not fail a sound image


@dataclass(frozen=True)
class Result:
    """How a check ended."""

    name: str
    status: str
    detail: str
    seconds: float = 0.0


def perform(check: Check, cell: Expected) -> None:
    """Runs a check in the child. The result goes in a file, since frameworks print what they like."""
    answer = Path("result.json").absolute()
    try:
        status, detail = "passed", check.function(cell)
    except Skipped as reason:
        status, detail = "skipped", str(reason)
    except Failed as reason:
        status, detail = "failed", str(reason)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        status, detail = "failed", f"{type(error).__name__}: {error} ({place.filename}:{place.lineno})"
    answer.write_text(json.dumps([status, detail]))


class Runner:
    """Runs checks side by side, each in a child process."""

    def __init__(self, arguments: Sequence[str], scratch: Path, limit: float | None) -> None:
        self._command = [sys.executable, "-X", "faulthandler", str(Path(__file__).parent), *arguments]
        self._scratch = scratch
        self._limit = limit
        self._running: set[int] = set()

    def run(self, checks: Sequence[Check], jobs: int) -> Generator[Result, None, None]:
        """Yields each result as its check ends."""
        ordered = sorted(checks, key=lambda check: -check.cost)
        with ThreadPoolExecutor(jobs) as pool:
            futures = [pool.submit(self._run, check, self._scratch / str(n)) for n, check in enumerate(ordered)]
            try:
                for future in as_completed(futures):
                    yield future.result()
            finally:
                for future in futures:
                    future.cancel()
                for group in list(self._running):
                    _kill(group)

    def _run(self, check: Check, folder: Path) -> Result:
        started = time.monotonic()
        folder.mkdir()
        limit = self._limit or check.limit
        code = self._wait(check, folder, limit)
        answer = folder / "result.json"
        if code == 0 and answer.is_file():
            status, detail = json.loads(answer.read_text())
        else:
            how = f"did not end within {limit:g} s" if code is None else f"{shell.ending(code)} and no result"
            output = (folder / "output.log").read_text(encoding="utf-8", errors="replace")
            status, detail = "failed", f"the check {how}\n{shell.gist(output)}".strip()
        detail = detail.replace(f"{folder}/", "").replace(f"{Path(__file__).parent}/", "")
        return Result(check.name, status, detail[:_LONGEST_DETAIL], round(time.monotonic() - started, 1))

    def _wait(self, check: Check, folder: Path, limit: float) -> int | None:
        with (folder / "output.log").open("wb") as log:
            child = subprocess.Popen(
                [*self._command, "--child", check.name],
                cwd=folder,
                env={**os.environ, "TMPDIR": str(folder)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._running.add(child.pid)
        try:
            return child.wait(limit)
        except subprocess.TimeoutExpired:
            return None
        finally:
            _kill(child.pid)  # with any compiler that it left behind
            child.wait()
            self._running.discard(child.pid)


def _kill(group: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)
