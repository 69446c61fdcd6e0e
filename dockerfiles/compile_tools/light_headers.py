"""light_headers.py COMPILER ARGUMENT...: compiles with a small part of torch's headers, where that changes nothing.

Most of a compile goes into parsing torch/extension.h or torch/torch.h, of which a kernel uses only the tensors.
include/ has stand-ins for them. A file that needs more fails to compile with those, and gets the plain compile.
What would compile and mean something else is found beforehand.
"""

from __future__ import annotations

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

_STAND_INS = str(Path(__file__).with_name("include"))
_NOT_OWN = re.compile(r"^/(usr/(include|lib|local/cuda)|opt/(gcc|nvidia|python))\b|/site-packages/torch/include/")
# pybind11 would compile without torch's type casters, and torch::cuda would fall through to at::cuda.
# The others would only fail, later.
_NEEDS_ALL = re.compile(rb"PYBIND11_MODULE|\b(py|pybind11)::|\btorch::(cuda|nn|optim|data)\b")
_OUTPUT_FLAGS, _WITH_VALUE = ("-c", "-dc", "-MD", "-MMD", "-MP"), ("-o", "-MF", "-MT", "-MQ")


def is_safe(compiler: str, words: list[str]) -> bool:
    """Whether the file takes a stand-in, and means the same with it."""
    if any(_NEEDS_ALL.search(Path(word).read_bytes()) for word in words if _is_source(word)):
        return False
    light = _preprocessed(compiler, [f"-I{_STAND_INS}", *words])
    files = {os.fsdecode(name) for name in re.findall(rb'(?m)^# \d+ "([^<"][^"]*)"', light)}
    if not any(name.startswith(_STAND_INS) for name in files) or any("/pybind11/" in name for name in files):
        return False
    paths = [name for name in files if not _NOT_OWN.search(name) and os.path.isfile(name)]
    own = b"\n".join(Path(path).read_bytes() for path in paths)
    if _NEEDS_ALL.search(own):
        return False
    # An #if would take a macro that only the large headers define for 0.
    plain = _preprocessed(compiler, words)
    return bool(plain) and (_macros(plain) - _macros(light)).isdisjoint(re.findall(rb"\w+", own))


def _is_source(word: str) -> bool:
    return word.endswith((".cu", ".cpp", ".cc", ".cxx")) and os.path.isfile(word)


def _preprocessed(compiler: str, words: list[str]) -> bytes:
    """The text with its #define lines, or nothing if that fails."""
    kept = [
        w for flag, w in zip(["", *words], words) if w not in _OUTPUT_FLAGS + _WITH_VALUE and flag not in _WITH_VALUE
    ]
    defines = "-Xcompiler=-dD" if "nvcc" in os.path.basename(compiler) else "-dD"
    done = subprocess.run([compiler, *kept, "-E", defines], capture_output=True)
    return b"" if done.returncode else done.stdout


def _macros(text: bytes) -> set[bytes]:
    return set(re.findall(rb"(?m)^#define (\w+)", text))


def main(compiler: str, words: list[str]) -> None:
    if is_safe(compiler, words):
        done = subprocess.run([compiler, f"-I{_STAND_INS}", *words], capture_output=True)
        if not done.returncode:
            sys.stdout.buffer.write(done.stdout)
            sys.stderr.buffer.write(done.stderr)
            return
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would pass that on
    os.execvp(compiler, [compiler, *words])


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    main(sys.argv[1], sys.argv[2:])
