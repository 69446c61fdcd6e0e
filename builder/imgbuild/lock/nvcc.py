"""The packages that make up nvcc and its debuggers, from each of their sources."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from imgbuild.compat.releases import toolkits
from imgbuild.compat.versions import major, numbers
from imgbuild.errors import BadInput
from imgbuild.lock import conda
from imgbuild.lock.model import Package

# `cuobjdump -sass` runs nvdisasm.
INSPECTORS = ("cuda-cuobjdump", "cuda-nvdisasm")
# Without their dependencies, which would bring a compiler and a second CUDA runtime. {} is the platform.
_CONDA = (
    "cuda-nvcc-tools",
    "cuda-nvcc-impl",
    "cuda-nvcc-dev_{}",
    *INSPECTORS,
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
_PYPI = ("cuda-nvcc", "cuda-crt", "nvvm", "cuda-cccl", *INSPECTORS, "cuda-profiler-api", "cuda-culibos")


def from_conda(channel: conda.Conda, version: str) -> list[Package]:
    patterns = _CONDA + (_CONDA_FROM_12_2 if version not in ("12.0", "12.1") else ())
    names = [pattern.format(channel.platform.conda) for pattern in patterns]
    hint = "the cell's `nvcc:` can name a neighbouring release"
    return [conda.locked(channel.newest(f"{name} {version}.*", hint), "nvcc") for name in names]


def wheels_of(toolkit: Mapping[str, Package]) -> list[Package]:
    return [replace(toolkit[part], layer="nvcc") for part in _PYPI if part in toolkit]


def from_pypi(channel: conda.Conda, version: str, toolkit: Mapping[str, Package]) -> list[Package]:
    # NVIDIA's wheels of 13.0 have neither.
    others = [conda.locked(channel.newest(f"{name} {version}.*"), "nvcc") for name in INSPECTORS if name not in toolkit]
    return [*wheels_of(toolkit), *others, stub(channel, f"cuda-driver-dev_{channel.platform.conda}", version, "nvcc")]


def from_debian(version: str) -> list[Package]:
    """Debian's packages of nvcc, for amd64. Debian never changes them, so they are data and need no solver."""
    return _debian("nvcc", version, "nvcc")


def _debian(part: str, version: str, layer: str) -> list[Package]:
    rows = json.loads(Path(__file__).with_name("debian.json").read_text())[part][version]
    return [Package(layer, "deb", **row) for row in rows]


def debuggers(channel: conda.Conda, version: str, compiler: Sequence[Package]) -> list[Package]:
    """cuda-gdb and compute-sanitizer, to go with the packages of an nvcc."""
    # Debian keeps compute-sanitizer in the package of nvcc itself.
    if toolkit := [replace(p, layer="features") for p in compiler if p.name == "nvidia-cuda-toolkit"]:
        return [*_debian("gdb", version, "features"), *toolkit]
    # cuda-gdb runs nvdisasm, which older locks lack.
    lacking = [] if any(p.name.endswith("cuda-nvdisasm") for p in compiler) else ["cuda-nvdisasm"]
    return [_nearest(channel, name, version) for name in ("cuda-gdb", "cuda-sanitizer-api", *lacking)]


def _nearest(channel: conda.Conda, name: str, version: str) -> Package:
    """A tool of this release, else of the next one in its major that has it, else of the last one before."""
    others = [other for other in toolkits() if major(other) == major(version) and other != version]
    later = [other for other in others if numbers(other) > numbers(version)]
    for release in (version, *later, *(other for other in reversed(others) if other not in later)):
        with suppress(BadInput):
            # A build whose name starts with py needs the libpython of one Python.
            return conda.locked(channel.newest(f"{name} {release}.* h*"), "features")
    raise BadInput(f"conda-forge, or its mirror, has no {name} for CUDA {major(version)}", "leave `debug` out")


def stub(channel: conda.Conda, name: str, version: str, layer: str) -> Package:
    """The nearest stub library that is no newer than `version`. A stub only names functions of the driver."""
    return conda.locked(channel.newest(f"{name} <{major(version)}.{numbers(version)[1] + 1}"), layer)
