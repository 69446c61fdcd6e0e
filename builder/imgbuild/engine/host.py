"""This machine's processes and mounts, as /proc shows them."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Process:
    pid: int
    parent: int
    started: int  # in clock ticks since boot
    arguments: tuple[str, ...]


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
    """Latest first, which is the order to unmount them in."""
    folder = Path(os.path.realpath(folder))
    lines = Path("/proc/self/mountinfo").read_bytes().splitlines()
    points = [Path(os.fsdecode(_unescaped(line.split(b" ")[4]))) for line in reversed(lines)]
    return [point for point in points if folder in point.parents]


def _unescaped(field: bytes) -> bytes:
    return re.sub(rb"\\([0-7]{3})", lambda octal: bytes([int(octal[1], 8)]), field)
