"""Containers that never stay behind.

Three things remove one: the process that made it; a watchdog, when that process is killed; and the next
imgbuild on the same machine, when the watchdog or the engine was killed too.
"""

import os
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from docker.errors import APIError, NotFound

from imgbuild.engine import host
from imgbuild.engine.connect import Engine, connect
from imgbuild.engine.failures import translated
from imgbuild.errors import ImgbuildError

OWNER_LABEL = "org.imgbuild.owner"
_REMOVAL_TIMEOUT = 60
# The engine finishes a creation whose client has gone, so the container may be yet to appear.
_CREATION_SECONDS = 2.0
# A shell, so that Python starts only in the rare case that the owner's end of the pipe closes unannounced.
_WATCHDOG = 'read -r _ || { cd / && exec "$0" -m imgbuild.engine.leftovers "$1"; }'


@contextmanager
def temporary_container(engine: Engine, settings: Mapping[str, Any]) -> Iterator[str]:
    """Creates a container from the API's settings, and yields its name."""
    sweep(engine)
    name = f"imgbuild-{uuid.uuid4().hex[:12]}"
    labelled = {**settings, "Labels": {OWNER_LABEL: _owner()}}
    with _watchdog(engine, name):
        patience = _CREATION_SECONDS
        try:
            try:
                engine.api.create_container_from_config(labelled, name)  # type: ignore[no-untyped-call]
            except APIError:
                patience = 0
                raise
            patience = 0
            yield name
        finally:
            with suppress(ImgbuildError):  # it must not hide the result; a later sweep tries again
                _remove(engine, name, patience)


def sweep(engine: Engine) -> list[str]:
    """Removes the containers of this machine's dead imgbuild processes, and returns their ids."""
    with translated("listing containers"):
        rows = engine.api.containers(all=True, filters={"label": OWNER_LABEL})
    orphans = [row["Id"] for row in rows if is_dead(row["Labels"][OWNER_LABEL])]
    for orphan in orphans:
        with suppress(ImgbuildError):
            _remove(engine, orphan)
    return orphans


def is_dead(owner: str) -> bool:
    """False wherever this process cannot tell: a shared engine has other machines' containers too."""
    theirs, ours = owner.split(" "), _owner().split(" ")
    if len(theirs) != 4 or theirs[:2] != ours[:2] or not theirs[2].isdigit():
        return False
    return _start_time(int(theirs[2])) != theirs[3]


def _owner() -> str:
    """User and boot, pid namespace, pid and start time: a pid alone is used again."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        namespace = os.readlink("/proc/self/ns/pid")
    except OSError:
        return "unknown"
    return f"{os.getuid()}@{boot} {namespace} {os.getpid()} {_start_time(os.getpid())}"


def _start_time(pid: int) -> str | None:
    process = host.process(pid)
    return str(process.started) if process else None


def _remove(engine: Engine, name: str, patience: float = 0) -> None:
    deadline = time.monotonic() + patience
    with translated(f"removing the container {name}"), engine.new_api(_REMOVAL_TIMEOUT) as api:
        while True:
            if engine.podman:  # its forced removal first waits ten seconds for the container to stop
                with suppress(APIError):
                    api.kill(name)
            with suppress(NotFound):
                return api.remove_container(name, v=True, force=True)
            if time.monotonic() >= deadline:
                return None
            time.sleep(0.1)


@contextmanager
def _watchdog(engine: Engine, name: str) -> Iterator[None]:
    watchdog = subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG, sys.executable, name],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=engine.cli_env(),
        start_new_session=True,
    )
    try:
        yield
    finally:
        # After a second Ctrl-C the removal may not have happened, so the watchdog takes over.
        interrupted = sys.exc_info()[1]
        twice = isinstance(interrupted, KeyboardInterrupt) and interrupted.__context__ is not None
        if twice and watchdog.stdin:
            watchdog.stdin.close()
        else:
            watchdog.communicate(b"done\n")


if __name__ == "__main__":
    _remove(connect(), sys.argv[1], _CREATION_SECONDS)
