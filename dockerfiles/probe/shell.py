"""Runs tools, and turns their failures into short reasons."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from .outcome import Failed

SOURCES = Path(__file__).resolve().parent / "sources"

_CAUSE = re.compile(r"\berror\b ?:|Error: |fatal|cannot find|undefined (reference|symbol)|: not found")
_NOISE = re.compile(r"subprocess-exited-with-error|CalledProcessError|^(\[\d+/\d+\] )?/\S+ .* -o ")


def attempt(*command: str | Path, env: dict[str, str] | None = None, stdin: str = "") -> tuple[int, str]:
    """The exit code, and standard error followed by standard output."""
    try:
        done = subprocess.run(
            [str(word) for word in command],
            env={**os.environ, **(env or {})},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise Failed(f"cannot run {command[0]}: {error.strerror}") from None
    return done.returncode, f"{done.stderr}\n{done.stdout}".strip()


def run(*command: str | Path, env: dict[str, str] | None = None, stdin: str = "") -> str:
    code, output = attempt(*command, env=env, stdin=stdin)
    if code:
        name = command[2] if command[1:2] == ("-m",) else Path(command[0]).name
        raise Failed(f"{name} {ending(code)}: {gist(output)}")
    return output


def ending(code: int) -> str:
    if code >= 0:
        return f"exited with {code}"
    return f"was killed by {next((s.name for s in signal.Signals if s == -code), -code)}"


def gist(output: str) -> str:
    """The first errors of a long output, which hold the cause; else its end."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    for index, line in enumerate(lines):
        if line.startswith("CMake Error"):
            return " ".join(lines[index : index + 8]).split(" -- ")[0]
    causes = [line for line in lines if _CAUSE.search(line) and not _NOISE.search(line)]
    return "\n".join(line[:400] for line in list(dict.fromkeys(causes))[:4] or lines[-6:])


def cuda_home() -> Path:
    """The toolkit's folder. Only the layout check insists on CUDA_HOME, so its absence hides no other result."""
    nvcc = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
    return Path(os.environ.get("CUDA_HOME") or Path(nvcc).parent.parent)


def cuda_tool(name: str) -> str:
    return shutil.which(name) or str(cuda_home() / "bin" / name)


def compiler(variable: str, default: str) -> list[str]:
    return shlex.split(os.environ.get(variable) or default)


def compile_program(source: str, *flags: str) -> Path:
    """Builds one of the probe's C or C++ files in the check's folder, as a user's Makefile would."""
    tool = compiler("CC", "gcc") if source.endswith(".c") else compiler("CXX", "g++")
    program = Path(Path(source).stem).absolute()
    run(*tool, SOURCES / source, "-o", program, f"-I{cuda_home()}/include", f"-L{cuda_home()}/lib64", *flags)
    return program


def pip(*arguments: str | Path) -> list[str | Path]:
    return [sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-cache-dir", *arguments]


def pip_build(project: str, *shared: str) -> Path:
    """Compiles one of the probe's projects from scratch, offline, and returns the folder that it is in."""
    copy, target = Path(project).absolute(), Path("installed").absolute()
    copy.mkdir()
    for source in [*(SOURCES / project).glob("*.*"), *(SOURCES / name for name in shared)]:
        shutil.copyfile(source, copy / source.name)
    run(*pip("install", "--no-build-isolation", "--no-index", "--no-deps", "--target", target, copy))
    return target
