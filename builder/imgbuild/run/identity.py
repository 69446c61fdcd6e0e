"""Makes the container's user the caller by name, git identity and umask."""

import grp
import os
import pwd
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from imgbuild.engine.spec import RunSpec
from imgbuild.run.homes import HOME

_ENGINES_UMASK = 0o022


def user_name(spec: RunSpec) -> str:
    return _name(pwd.getpwuid, spec.user.partition(":")[0], "user")


def account_files(spec: RunSpec) -> dict[str, bytes]:
    """The entries for the container's user and groups. Where the image has the same id, the first entry counts."""
    gids = dict.fromkeys((spec.user.partition(":")[2], *spec.groups))
    return {
        "/etc/passwd": f"{user_name(spec)}:x:{spec.user}::{HOME}:/bin/bash\n".encode(),
        "/etc/group": "".join(f"{_name(grp.getgrgid, gid, f'group{gid}')}:x:{gid}:\n" for gid in gids).encode(),
    }


def _name(look_up: Callable[[int], Sequence[object]], number: str, otherwise: str) -> str:
    try:
        return re.sub(r"[^\w.@-]", "_", str(look_up(int(number))[0]))
    except KeyError:
        return otherwise


def git_files(project: Path) -> dict[str, bytes]:
    """The name and address that git uses in this folder. Its other settings may hold tokens, and stay outside."""
    lines = []
    for key in ("name", "email") if shutil.which("git") else ():
        found = subprocess.run(["git", "config", "-z", f"user.{key}"], cwd=project, capture_output=True, check=False)
        if value := found.stdout.rstrip(b"\0"):
            escaped = re.sub(rb'["\\]', rb"\\\g<0>", value).replace(b"\n", rb"\n")
            lines.append(b'\t%s = "%s"\n' % (key.encode(), escaped))
    return {"/etc/gitconfig": b"".join([b"[user]\n", *lines])} if lines else {}


def with_umask(command: Sequence[str]) -> tuple[str, ...]:
    """The command, under the caller's umask. Docker's API cannot set one."""
    umask = os.umask(0o077)
    os.umask(umask)
    shell = () if umask == _ENGINES_UMASK else ("/bin/sh", "-c", f'umask {umask:03o} && exec "$@"', "imgbuild")
    return (*shell, *command)
