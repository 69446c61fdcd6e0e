"""The packages that make up nvcc, from each of its sources."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from imgbuild.lock import conda
from imgbuild.lock.model import Package

# Without their dependencies, which would bring a compiler and a second CUDA runtime. {} is the platform.
_CONDA = (
    "cuda-nvcc-tools",
    "cuda-nvcc-impl",
    "cuda-nvcc-dev_{}",
    "cuda-cuobjdump",
    "cuda-profiler-api",
    "cuda-cccl_{}",
    "cuda-cudart-dev_{}",
    "cuda-cudart-static_{}",
    "cuda-driver-dev_{}",
)
_CONDA_FROM_12_2 = (
    "cuda-crt-tools",
    "cuda-crt-dev_{}",
    "cuda-nvvm-tools",
    "cuda-nvvm-impl",
    "cuda-nvvm-dev_{}",
)
_PYPI = ("cuda-nvcc", "cuda-crt", "nvvm", "cuda-cccl", "cuda-cuobjdump", "cuda-profiler-api", "cuda-culibos")


def from_conda(channel: conda.Conda, version: str) -> list[Package]:
    patterns = _CONDA + (_CONDA_FROM_12_2 if version not in ("12.0", "12.1") else ())
    names = [pattern.format(channel.platform.conda) for pattern in patterns]
    return [conda.locked(channel.newest(f"{name} {version}.*"), "nvcc") for name in names]


def from_pypi(channel: conda.Conda, version: str, toolkit: Mapping[str, Package]) -> list[Package]:
    wheels = [replace(toolkit[part], layer="nvcc") for part in _PYPI if part in toolkit]
    # NVIDIA's wheels of 13.0 have no cuobjdump.
    lacking = [] if "cuda-cuobjdump" in toolkit else [channel.newest(f"cuda-cuobjdump {version}.*")]
    others = [conda.locked(record, "nvcc") for record in lacking]
    return [*wheels, *others, stub(channel, f"cuda-driver-dev_{channel.platform.conda}", version, "nvcc")]


def from_debian(version: str) -> list[Package]:
    """Debian's packages of nvcc, for amd64. Debian never changes them, so they are data and need no solver."""
    rows = json.loads(Path(__file__).with_name("debian.json").read_text())["nvcc"][version]
    return [Package("nvcc", "deb", **row) for row in rows]


def stub(channel: conda.Conda, name: str, version: str, layer: str) -> Package:
    """The nearest stub library that is no newer than `version`. A stub only names functions of the driver."""
    major, minor = version.split(".")
    return conda.locked(channel.newest(f"{name} <{major}.{int(minor) + 1}"), layer)
