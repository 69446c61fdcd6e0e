"""Puts the caller's folder in a container, so that what is written there belongs to the caller."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from imgbuild.engine.connect import Engine
from imgbuild.engine.spec import Bind, RunSpec
from imgbuild.errors import BadInput
from imgbuild.network import proxies
from imgbuild.smoke.gpus import chosen_gpus

FALLBACK = "/workspace"
# A mount at, above or below one of these would hide a part of the image.
_IMAGE_FOLDERS = (
    *("/bin", "/dev", "/etc", "/lib", "/lib64", "/proc", "/sbin", "/sys", "/var/lib/dpkg"),
    *("/usr/bin", "/usr/include", "/usr/lib", "/usr/sbin", "/usr/share"),
    *("/usr/local/bin", "/usr/local/cuda", "/opt/gcc", "/opt/nvidia", "/opt/python"),
)
_GIT_IDENTITY = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "EMAIL")


def mount_point(folder: Path) -> str:
    """The same path as outside wherever possible, so that paths in arguments and messages hold in both."""
    hides = any(folder.is_relative_to(own) or Path(own).is_relative_to(folder) for own in _IMAGE_FOLDERS)
    return FALLBACK if hides else str(folder)


def as_mounted(path: Path, mounts: Sequence[Bind]) -> str | None:
    """Where a container with these mounts sees a path of the host."""
    holders = (mount for mount in mounts if path.is_relative_to(mount.source))
    return next((str(mount.target / path.relative_to(mount.source)) for mount in holders), None)


def engine_path(path: Path) -> str:
    try:
        return str(path).encode().decode()
    except UnicodeError:
        raise BadInput(f"cannot mount {os.fsencode(path)!r}: an engine takes only UTF-8 paths") from None


def request(engine: Engine, image: str, command: Sequence[str], folder: Path, env: Mapping[str, str]) -> RunSpec:
    """A container with the folder as its working directory and the caller as its user."""
    folder = folder.resolve()
    source, target = engine_path(folder), mount_point(folder)
    # A rootless engine's root is the caller, outside.
    user, groups = ("0:0", []) if engine.rootless else (f"{os.getuid()}:{os.getgid()}", os.getgroups())
    mounts = (Bind(source, target),)
    return RunSpec(image, tuple(command), env, user, tuple(map(str, groups)), target, mounts, network=True)


def environment(variables: Sequence[str]) -> dict[str, str]:
    """What the command gets of the caller's variables, and those of --env."""
    found = proxies() | chosen_gpus() | {name: os.environ[name] for name in _GIT_IDENTITY if name in os.environ}
    for name, equals, value in (text.partition("=") for text in variables):
        if not name:
            raise BadInput("--env has no name", "expected NAME or NAME=VALUE")
        if equals or name in os.environ:
            found[name] = value if equals else os.environ[name]
    return found
