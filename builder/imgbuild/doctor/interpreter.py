"""The user's Python and its torch, examined in a child process."""

import io
import json
import os
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from imgbuild.compat.archs import read_arch, runs
from imgbuild.compat.host import HostGpus
from imgbuild.compat.versions import first
from imgbuild.diagnose.scan import diagnose
from imgbuild.doctor.checks import HostCheck
from imgbuild.errors import BadInput

TIMEOUT = 120.0  # torch can take a minute to import from a network disk
_MARK = b"imgbuild-doctor "


@dataclass(frozen=True)
class Interpreter:
    """A Python environment, as inspector.py describes it. A fact is None if it did not get that far."""

    program: str | None = None
    complaints: bytes = b""
    version: str | None = None
    prefix: str | None = None
    path: list[str] = field(default_factory=list)
    torch_folder: str | None = None
    torch: str | None = None
    torch_cuda: str | None = None
    gpu_available: bool | None = None
    archs: list[str] = field(default_factory=list)

    @property
    def cuda(self) -> str | None:
        return self.torch_cuda and first(self.torch_cuda, 2)

    @property
    def last_words(self) -> str:
        lines = self.complaints.decode(errors="replace").strip().splitlines() or ["it printed nothing"]
        return "".join(filter(str.isprintable, lines[-1]))[:300]


def inspect(python: str | None, timeout: float = TIMEOUT) -> Interpreter:
    program = shutil.which(python) if python else shutil.which("python") or shutil.which("python3")
    if program is None:
        if python:
            raise BadInput(f"--python: {python} is not a program", "name the interpreter, as in ENV/bin/python")
        return Interpreter()
    output, complaints = _run(program, timeout)
    facts: dict[str, Any] = {}
    for line in output.splitlines():
        if line.startswith(_MARK):
            facts |= json.loads(line.removeprefix(_MARK))
    return Interpreter(program, complaints, **facts)


def python_check(found: Interpreter) -> HostCheck:
    if found.program is None:
        return HostCheck("python", "skipped", "no python on PATH; --python names one")
    if found.version is None:
        detail = f"{found.program} does not run as Python 3: {found.last_words}"
        return HostCheck("python", "failed", detail, "activate a working environment, or name one with --python")
    return HostCheck("python", "passed", f"{found.version} at {found.program}")


def torch_check(found: Interpreter, host: HostGpus) -> HostCheck:
    if found.torch_folder is None:
        return HostCheck("torch", "skipped", "not installed in this environment")
    name = f"torch {found.torch}" if found.torch else f"the torch in {found.torch_folder}"
    if faults := diagnose(io.BytesIO(name.encode() + b"\n" + found.complaints)):
        return HostCheck("torch", "failed", f"{name}: {faults[0].cause}", faults[0].cure)
    if found.gpu_available is None:
        return HostCheck("torch", "failed", f"{name} does not import: {found.last_words}", "install it again")
    if found.cuda is None:
        cure = "install a CUDA build of torch, or use a cell"
        return HostCheck("torch", "failed" if host.gpus else "warning", f"{name} is built without CUDA", cure)
    return _on_gpus(f"{name} for CUDA {found.cuda}", found, host)


def _on_gpus(name: str, found: Interpreter, host: HostGpus) -> HostCheck:
    if not host.gpus:
        return HostCheck("torch", "passed", f"{name} imports; there is no GPU to try it on")
    if not found.gpu_available:
        hidden = os.environ.get("CUDA_VISIBLE_DEVICES")
        cure = f"check CUDA_VISIBLE_DEVICES={hidden!r}" if hidden is not None else "compare the driver's CUDA"
        return HostCheck("torch", "failed", f"{name} sees no GPU, though nvidia-smi lists one", cure)
    native, ptx = (
        tuple(filter(None, (read_arch(code) for code in found.archs if code.startswith(start))))
        for start in ("sm_", "compute_")
    )
    if found.archs and (gpu := next((g for g in host.gpus if not runs(native, ptx, g.arch)), None)):
        cure = f"install a torch that has it: `imgbuild resolve --gpu {gpu.arch}` names one"
        return HostCheck("torch", "failed", f"{name} has no code for {gpu.name} ({gpu.arch})", cure)
    return HostCheck("torch", "passed", f"{name} imports, and sees the GPU")


def _run(program: str, timeout: float) -> tuple[bytes, bytes]:
    command = [program, "-B", "-c", Path(__file__).with_name("inspector.py").read_text()]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout)
    except subprocess.TimeoutExpired as error:
        return error.stdout or b"", f"no answer in {timeout:g} s".encode()
    except OSError as error:
        return b"", str(error.strerror).encode()
    signal = f"\nended by signal {-done.returncode}".encode() if done.returncode < 0 else b""
    return done.stdout, done.stderr + signal
