"""This machine's processes and mounts, as /proc shows them."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Process:
    """A process of this machine."""

    pid: int
    parent: int
    started: int  # in clock ticks since boot
    arguments: tuple[str, ...]


@dataclass(frozen=True)
class _Mount:
    parent: bytes
    device: bytes
    source: Path  # within its device
    point: Path

    def repeats(self, parent: "_Mount | None") -> bool:
        """Whether it shows just what the mount below it has at that place."""
        if parent is None or parent.device != self.device:
            return False
        return self.source == parent.source / os.path.relpath(self.point, parent.point)


def process(pid: int) -> Process | None:
    """None once it has ended, even if nobody has waited for it."""
    try:
        state, *fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        arguments = Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
    except (OSError, ValueError):
        return None
    if state == b"Z":
        return None
    return Process(pid, int(fields[0]), int(fields[18]), tuple(map(os.fsdecode, arguments)))


def processes() -> list[Process]:
    return [found for name in os.listdir("/proc") if name.isdigit() and (found := process(int(name)))]


def with_descendants(pids: Iterable[int], among: Sequence[Process]) -> list[int]:
    family = set(pids)
    while children := {child.pid for child in among if child.parent in family} - family:
        family |= children
    return sorted(family)


def mounts_below(folder: Path) -> list[Path]:
    """Latest first, which is the order to unmount them in.

    The folder itself counts only where it is bound onto itself, as dockerd does: otherwise it is a disk
    that the user put there.
    """
    folder = Path(os.path.realpath(folder))
    rows = [line.split(b" ") for line in Path("/proc/self/mountinfo").read_bytes().splitlines()]
    mounts = {row[0]: _Mount(row[1], row[2], _path(row[3]), _path(row[4])) for row in rows}
    return [
        mount.point
        for mount in reversed(mounts.values())
        if folder in mount.point.parents or (mount.point == folder and mount.repeats(mounts.get(mount.parent)))
    ]


def _path(field: bytes) -> Path:
    return Path(os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda octal: bytes([int(octal[1], 8)]), field)))
