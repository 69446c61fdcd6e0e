"""Running something as root."""

import os
import shutil
import subprocess
from collections.abc import Sequence

from imgbuild.errors import Failed, Unavailable


def root_prefix(doing: str, keep: Sequence[str] = ()) -> list[str]:
    """What goes before a command. sudo asks for its password here, if there is a terminal to ask on."""
    if os.geteuid() == 0:
        return []
    hint = "run it as root, or ask for rootless Docker or Podman, which imgbuild finds by itself"
    if not shutil.which("sudo"):
        raise Unavailable(f"{doing} needs root, and there is no sudo", hint)
    trial = subprocess.run(["sudo", "true"], stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if trial.returncode:
        raise Unavailable(f"{doing} needs root, and sudo refuses", *trial.stderr.strip().splitlines()[-1:], hint)
    return ["sudo", *([f"--preserve-env={','.join(keep)}"] if keep else [])]


def run_as_root(script: str, doing: str) -> None:
    """The script goes through standard input, which keeps a proxy's password out of ps and sudo's log."""
    command = [*root_prefix(doing), "/bin/sh", "-es"]
    result = subprocess.run(command, input=os.fsencode(script), capture_output=True, cwd="/", check=False)
    if result.returncode:
        raise Failed(f"{doing} failed", *result.stderr.decode(errors="replace").splitlines()[-5:])
