"""This host's driver and GPUs, as nvidia-smi reports them."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from typing import NamedTuple

from imgbuild.compat.gpus import find_gpu
from imgbuild.errors import BadInput

NOT_INSTALLED = "nvidia-smi is not installed"
# WSL puts the tool here, and leaves the folder off PATH under sudo and ssh.
_WSL_FOLDER = "/usr/lib/wsl/lib"
_ROW = re.compile(r"(?P<name>.+?), (?P<driver>\d+\.\d+(?:\.\d+)?)(?:, (?:(?P<arch>\d+\.\d)|.*))?")


class HostGpu(NamedTuple):
    """A card in this host."""

    name: str  # "NVIDIA H100 80GB HBM3"
    arch: str  # "9.0"


@dataclass(frozen=True)
class HostGpus:
    """This host's driver and cards."""

    driver: str | None = None
    gpus: tuple[HostGpu, ...] = ()
    problem: str | None = None  # why there are no GPUs, or why one is left out


def host_gpus(timeout: float = 30) -> HostGpus:
    """Asks nvidia-smi. A missing, broken or hanging nvidia-smi is the result's `problem`."""
    tool = shutil.which("nvidia-smi", path=os.pathsep.join([*os.get_exec_path(), _WSL_FOLDER]))
    if tool is None:
        return HostGpus(problem=NOT_INSTALLED)
    try:
        answer = _query(tool, "name,driver_version,compute_cap", timeout)
        if "compute_cap" in answer:  # "is not a valid field to query", says a 470 driver
            answer = _query(tool, "name,driver_version", timeout)
    except subprocess.TimeoutExpired:
        return HostGpus(problem=f"nvidia-smi gave no answer in {timeout:g} s")
    except OSError as error:
        return HostGpus(problem=f"cannot run {tool}: {error.strerror}")
    return _parse(answer)


def _query(tool: str, fields: str, timeout: float) -> str:
    return subprocess.run(
        [tool, f"--query-gpu={fields}", "--format=csv,noheader"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=timeout,
    ).stdout


def _parse(answer: str) -> HostGpus:
    driver, gpus, complaints = None, [], []
    for line in filter(None, map(str.strip, answer.splitlines())):
        row = _ROW.fullmatch(line)
        if row is None:
            complaints.append(line)
            continue
        driver = row["driver"]
        try:
            gpus.append(HostGpu(row["name"], row["arch"] or find_gpu(row["name"]).arch))
        except BadInput:
            complaints.append(f"no architecture is known for {row['name']}")
    if not gpus and not complaints:
        complaints.append("no GPU is listed")
    return HostGpus(driver, tuple(gpus), f"nvidia-smi: {' '.join(complaints)}" if complaints else None)
