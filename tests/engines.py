"""Fixtures for tests that need a real engine. tests/conftest.py loads this as a plugin."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest

from imgbuild.engine import images
from imgbuild.engine.connect import connect
from imgbuild.engine.private import PrivateEngine, find_dockerd
from imgbuild.engine.root import root_prefix
from imgbuild.errors import Unavailable

PROGRAMS = (
    *("sh", "cat", "chmod", "cp", "dd", "df", "echo", "env", "false", "head", "id", "ln", "ls"),
    *("mkdir", "rm", "sleep", "stty", "touch", "true", "wc"),
)
# Each test gets its own IMGBUILD_HOME, in which the user's private engine would not be found.
_USERS_HOME = os.environ.get("IMGBUILD_HOME", "")


def cannot_run(reason):
    """Skips the test and says why; under CI, where a skip would go unread, fails it."""
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(f"CI must run this test, and cannot: {reason}", pytrace=False)
    pytest.skip(f"NOT TESTED: {reason}")


def wait_until(condition, seconds=120):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)
    return value


def imgbuild(*arguments, **options):
    """Runs the real command line."""
    command = [sys.executable, "-m", "imgbuild", *map(str, arguments)]
    return subprocess.run(command, **{"capture_output": True, "text": True, "timeout": 120, **options})


def as_root(*command):
    subprocess.run([*root_prefix("this test"), *map(str, command)], check=True)


def import_small_image(engine, reference=None, changes=()):
    """Imports the host's PROGRAMS, in /bin, with their libraries: a few megabytes. Returns the reference."""
    reference = reference or f"imgbuild-test-small:{uuid.uuid4().hex[:12]}"
    programs = {f"bin/{name}": shutil.which(name) for name in PROGRAMS}
    linked = subprocess.run(["ldd", *programs.values()], capture_output=True, text=True).stdout
    libraries = {path.lstrip("/"): path for path in re.findall(r"(/\S+) \(0x", linked)}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "small.tar")
        with tarfile.open(path, "w", dereference=True) as archive:
            for name, mode in (("bin", 0o755), ("etc", 0o755), ("tmp", 0o1777)):
                entry = tarfile.TarInfo(name)
                entry.type, entry.mode = tarfile.DIRTYPE, mode
                archive.addfile(entry)
            for name, source in {**programs, **libraries}.items():
                archive.add(source, name)
        images.import_tar(engine, path, reference, ["ENV PATH=/bin", 'CMD ["sh"]', *changes])
    return reference


@pytest.fixture(scope="session")
def engine():
    """The engine that imgbuild would use. DOCKER_HOST names it from then on."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMGBUILD_HOME", _USERS_HOME)
        try:
            found = connect()
        except Unavailable as error:
            found, reason = None, error.message
    if not found:
        cannot_run(reason)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in found.cli_env().items():
            if name.startswith(("DOCKER_", "CONTAINER_")):
                patch.setenv(name, value)
        yield found


@pytest.fixture(scope="session")
def small_image(engine):
    """The reference of a tiny image on `engine`, with PROGRAMS."""
    reference = import_small_image(engine)
    yield reference
    engine.api.remove_image(reference, force=True)


class OwnEngine:
    """A private engine that one test may kill, fill and restart."""

    def __init__(self, home):
        self.home = home  # as IMGBUILD_HOME
        self.private = PrivateEngine(home / "engine")
        self.host = self.private.endpoint.host  # as DOCKER_HOST
        self.engine = None

    def start(self):
        """Also after kill(); the images are still there."""
        self.engine = self.private.up(lambda message: None)
        return self.engine

    def kill(self):
        as_root("sh", "-c", 'kill -s KILL "$@"', "sh", *self.private.daemons())
        wait_until(lambda: not self.private.daemons())

    def stop(self):
        self.private.down(lambda message: None)


@pytest.fixture
def make_own_engine(monkeypatch):
    """Starts an OwnEngine, and points DOCKER_HOST at it.

    `disk_mb` puts its images on a tmpfs of that size. `config` is its daemon.json.
    """
    try:
        find_dockerd()
        root_prefix("an engine of the test's own")
    except Unavailable as error:
        cannot_run(error.message)

    with ExitStack() as cleanup:

        def make(disk_mb=None, config=None, start=True, name="home"):
            scratch = Path(tempfile.mkdtemp(prefix="imgbuild-test-")).resolve()
            cleanup.callback(as_root, "rm", "-rf", "--one-file-system", scratch)
            own = OwnEngine(scratch / name)
            data = own.private.folder / "data"
            data.mkdir(parents=True)
            if config:
                (own.private.folder / "daemon.json").write_text(json.dumps(config))
            if disk_mb:
                as_root("mount", "-t", "tmpfs", "-o", f"size={disk_mb}m", "tmpfs", data)
                cleanup.callback(as_root, "umount", "--lazy", data)
            cleanup.callback(own.stop)
            if start:
                own.start()
            monkeypatch.setenv("DOCKER_HOST", own.host)
            return own

        yield make


@pytest.fixture
def own_engine(make_own_engine):
    """A running OwnEngine with no images; its `.engine` is the connection. See import_small_image."""
    return make_own_engine()
