"""Puts the caller's folder in a container, so that what is written there belongs to the caller."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from imgbuild.engine.connect import Engine
from imgbuild.errors import BadInput

FALLBACK = "/workspace"
# A mount at, above or below one of these would hide a part of the image.
_IMAGE_FOLDERS = (
    *("/bin", "/dev", "/etc", "/lib", "/lib64", "/proc", "/sbin", "/sys", "/var/lib/dpkg"),
    *("/usr/bin", "/usr/include", "/usr/lib", "/usr/sbin", "/usr/share"),
    *("/usr/local/bin", "/usr/local/cuda", "/opt/gcc", "/opt/nvidia", "/opt/python"),
)


def mount_point(folder: Path) -> str:
    """The same path as outside wherever possible, so that paths in arguments and messages hold in both."""
    hides = any(folder.is_relative_to(own) or Path(own).is_relative_to(folder) for own in _IMAGE_FOLDERS)
    return FALLBACK if hides else str(folder)


def with_folder(engine: Engine, settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """A container's settings, with the folder as its working directory and the caller as its user."""
    folder = folder.resolve()
    try:
        source = str(folder).encode().decode()
    except UnicodeError:
        raise BadInput(f"cannot mount {os.fsencode(folder)!r}: an engine takes only UTF-8 paths") from None
    target = mount_point(folder)
    # Not Binds, which splits a path at its colons, and makes a missing folder on a remote engine's host.
    host = {**settings["HostConfig"], "Mounts": [{"Type": "bind", "Source": source, "Target": target}]}
    if engine.has_security_option("selinux"):
        host["SecurityOpt"] = ["label=disable"]  # the alternative would relabel the user's files
    if engine.has_security_option("userns"):
        host["UsernsMode"] = "host"
    if engine.rootless:
        user = "0:0"  # which is the caller, outside
    else:
        user = f"{os.getuid()}:{os.getgid()}"
        host["GroupAdd"] = [str(group) for group in os.getgroups()]
    return {**settings, "User": user, "WorkingDir": target, "HostConfig": host}
