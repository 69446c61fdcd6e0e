"""Which GPUs a piece of device code serves."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

from . import shell
from .expected import Expected
from .outcome import Failed, require

_TARGET = r"(\d+)(\d[af]?)\b"


def number(arch: str) -> tuple[int, int]:
    major, minor = arch.rstrip("af").split(".")
    return int(major), int(minor)


def runs_on(code: str, gpu: str, cell: Expected) -> bool:
    """Whether native code serves a GPU: the later minors of its major do, unless either is tied to one, as 9.0a is."""
    if code.endswith("a") or {code.rstrip("f"), gpu.rstrip("af")} & set(cell.embedded):
        return number(code) == number(gpu)
    return number(code)[0] == number(gpu)[0] and number(code) <= number(gpu)


def named(prefix: str, text: str) -> frozenset[str]:
    """8.6 for each sm_86 in a text, if the prefix is sm_."""
    return frozenset(f"{major}.{minor}" for major, minor in re.findall(prefix + _TARGET, text))


def listing(archs: Iterable[str]) -> str:
    return ", ".join(sorted(archs, key=lambda arch: (number(arch), arch))) or "none"


@dataclass(frozen=True)
class DeviceCode:
    """The architectures for which a binary has native code, and PTX."""

    native: frozenset[str] = frozenset()
    ptx: frozenset[str] = frozenset()

    def __or__(self, other: DeviceCode) -> DeviceCode:
        return DeviceCode(self.native | other.native, self.ptx | other.ptx)

    def __str__(self) -> str:
        return f"native code for {listing(self.native)}; PTX for {listing(self.ptx)}"

    def lacking(self, cell: Expected) -> list[str]:
        return [arch for arch in cell.archs if not any(runs_on(code, arch, cell) for code in self.native)]

    def compiles_for(self, arch: str, cell: Expected) -> bool:
        """Whether the driver could make code for it from the PTX."""
        return any(runs_on(c, arch, cell) if c[-1] in "af" else number(c) <= number(arch) for c in self.ptx)


def inspect(binary: Path) -> DeviceCode:
    code, output = shell.attempt(shell.cuda_tool("cuobjdump"), "--list-elf", "--list-ptx", binary)
    if code and "does not contain device code" not in output:
        raise Failed(f"cuobjdump {shell.ending(code)}: {shell.gist(output)}")
    # The last sm_ of a line is the target: a source file may have another in its name.
    return DeviceCode(named(r"ELF file.*\.sm_", output), named(r"PTX file.*\.sm_", output))


def require_native(what: str, code: DeviceCode, cell: Expected) -> None:
    require(code.native or code.ptx, f"{what} is CPU-only: cuobjdump finds no device code in it")
    missing = code.lacking(cell)
    require(not missing, f"{what} has no native code for {listing(missing)}: it has {code}")


def require_served(what: str, code: DeviceCode, cell: Expected) -> str:
    """Demands that a ready-made framework runs on the cell's GPUs. PTX will do, and the detail says where it must."""
    by_ptx = code.lacking(cell)
    missing = [arch for arch in by_ptx if not code.compiles_for(arch, cell)]
    require(not missing, f"{what} cannot run on {listing(missing)}: it has {code}")
    return f"{what} has {code}" + (f"; it serves {listing(by_ptx)} only by PTX" if by_ptx else "")
