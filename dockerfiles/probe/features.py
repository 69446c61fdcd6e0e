"""The optional headers, libraries and tools of a cell."""

from __future__ import annotations

import re
from pathlib import Path

from . import shell, toolkit
from .expected import Expected
from .outcome import require

_LIBRARIES = {
    "gl": ["-lEGL", "-lGL"],
    "nvml": ["-lnvidia-ml"],
    "npp": ["-lnppial", "-lnppc"],
    "nvjpeg": ["-lnvjpeg"],
}


def check(name: str, cell: Expected) -> str:
    if name == "debug":
        return _debuggers()
    flags = _LIBRARIES[name]
    program = shell.compile_program("features.cpp", f"-DFEATURE_{name.upper()}", *flags)
    if name == "nvml":
        return "a program compiles and links -lnvidia-ml, which the driver brings at run time"
    if name == "gl":
        toolkit.require_capability("graphics")
    return f"a program compiles, links {' '.join(flags)} and runs: {shell.run(program)}"


def _debuggers() -> str:
    """Gives each a program. Neither gets as far as a GPU, and cuda-gdb runs nothing, which would need ptrace."""
    Path("debugged.c").write_text("int main(void) { return 0; }\n")
    shell.run(*shell.compiler("CC", "gcc"), "-g", "-gdwarf-4", "debugged.c", "-o", "debugged")
    answer = shell.run("cuda-gdb", "-nx", "-batch", "-ex", "info line main", "-ex", "help cuda kernel", "debugged")
    require('of "debugged.c"' in answer, f"cuda-gdb finds no source line in a program: {shell.gist(answer)}")
    require("Python" not in answer, f"cuda-gdb's Python is broken: {shell.gist(answer)}")
    # With its libraries found and the program started, it can only say that no CUDA call came.
    _, answer = shell.attempt("compute-sanitizer", "./debugged")
    require(
        "before first instrumented API call" in answer, f"compute-sanitizer starts no program: {shell.gist(answer)}"
    )
    gdb, sanitizer = (
        re.findall(r"\d+\.\d[\d.]*", shell.run(tool, "--version"))[0] for tool in ("cuda-gdb", "compute-sanitizer")
    )
    return f"cuda-gdb {gdb} reads a program's symbols, and compute-sanitizer {sanitizer} starts it"
