"""The optional headers and libraries of a cell."""

from __future__ import annotations

from . import shell, toolkit
from .expected import Expected

_LIBRARIES = {
    "gl": ["-lEGL", "-lGL"],
    "nvml": ["-lnvidia-ml"],
    "npp": ["-lnppial", "-lnppc"],
    "nvjpeg": ["-lnvjpeg"],
}


def check(name: str, cell: Expected) -> str:
    flags = _LIBRARIES[name]
    program = shell.compile_program("features.cpp", f"-DFEATURE_{name.upper()}", *flags)
    if name == "nvml":
        return "a program compiles and links -lnvidia-ml, which the driver brings at run time"
    if name == "gl":
        toolkit.require_capability("graphics")
    return f"a program compiles, links {' '.join(flags)} and runs: {shell.run(program)}"
