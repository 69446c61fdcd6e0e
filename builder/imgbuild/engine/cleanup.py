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

from docker.errors import APIError, NotFound

from imgbuild.engine import podman, processes
from imgbuild.engine.connect import Engine, connect
from imgbuild.engine.failures import translated
from imgbuild.engine.spec import RunSpec, docker_settings
from imgbuild.errors import ImgbuildError

OWNER_LABEL = "org.imgbuild.owner"
_REMOVAL_TIMEOUT = 60
# The engine finishes a creation whose client has gone, so the container may be yet to appear.
_CREATION_SECONDS = 2.0
# A shell, so that Python starts only in the rare case that the owner's end of the pipe closes unannounced.
_WATCHDOG = 'read -r _ || { cd / && exec "$0" -m imgbuild.engine.cleanup "$1"; }'


@contextmanager
def temporary_container(engine: Engine, spec: RunSpec) -> Iterator[str]:
    """Creates a container, and yields its name."""
    sweep(engine)
    name = f"imgbuild-{uuid.uuid4().hex[:12]}"
    watchdog = _start_watchdog(engine, name)
    # The watchdog is the owner, since it lives exactly as long as the container should.
    labels = {OWNER_LABEL: owner(watchdog.pid)}
    answered = False
    try:
        try:
            _create(engine, name, spec, labels)
        except APIError:
            answered = True
            raise
        answered = True
        yield name
    finally:
        with suppress(ImgbuildError):  # it must not hide the result; a later sweep tries again
            _remove(engine, name, 0 if answered else _CREATION_SECONDS)
        watchdog.communicate(b"done\n")  # not reached after a second Ctrl-C, so the watchdog takes over


def sweep(engine: Engine) -> list[str]:
    """Removes the containers that this user's imgbuild runs have abandoned, and returns their ids."""
    with translated("listing containers"):
        rows = engine.api.containers(all=True, filters={"label": OWNER_LABEL})
    orphans = [row["Id"] for row in rows if is_dead(row["Labels"][OWNER_LABEL])]
    for orphan in orphans:
        with suppress(ImgbuildError):
            _remove(engine, orphan)
    return orphans


def is_dead(label: str) -> bool:
    """False wherever this process cannot tell: a shared engine has other machines' containers too."""
    theirs, ours = label.split(" "), owner(os.getpid()).split(" ")
    if len(theirs) != 4 or theirs[:2] != ours[:2] or not theirs[2].isdigit():
        return False
    return _start_time(int(theirs[2])) != theirs[3]


def owner(pid: int) -> str:
    """User and boot, pid namespace, pid and start time: a pid alone is used again."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        namespace = os.readlink("/proc/self/ns/pid")
    except OSError:
        return "unknown"
    return f"{os.getuid()}@{boot} {namespace} {pid} {_start_time(pid)}"


def _start_time(pid: int) -> str | None:
    process = processes.process(pid)
    return str(process.started) if process else None


def _create(engine: Engine, name: str, spec: RunSpec, labels: Mapping[str, str]) -> None:
    if engine.podman:
        podman.create(engine, name, spec, labels)
    else:
        settings = docker_settings(engine, spec) | {"Labels": labels}
        engine.api.create_container_from_config(settings, name)  # type: ignore[no-untyped-call]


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


def _start_watchdog(engine: Engine, name: str) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG, sys.executable, name],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=engine.cli_env(),
        start_new_session=True,
    )


if __name__ == "__main__":
    _remove(connect(), sys.argv[1], _CREATION_SECONDS)
