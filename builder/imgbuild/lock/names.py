"""What a package's name says about it."""

import re
from collections.abc import Iterable

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from imgbuild.cell import Cell
from imgbuild.lock.model import Package

COMPANIONS = ("torchvision", "torchaudio")
# What torch's headers and CMake files expect of a toolkit, whether or not its wheel depends on them.
LIBRARIES = (
    "cuda-runtime", "cuda-nvrtc", "cublas", "cufft", "curand", "cusolver", "cusparse", "nvjitlink", "nvtx",
)  # fmt: skip


def component(name: str) -> str | None:
    """`cublas` for nvidia-cublas-cu12, and None for a wheel that is no part of CUDA."""
    found = re.fullmatch(r"nvidia-(?!ml-py)(.+?)(-cu\d+)?", name)
    return found and found[1]


def requirement_name(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement).name)


def distribution(package: Package) -> str | None:
    """Its name on PyPI, if Python can import it."""
    is_python = package.layer == "framework" and re.search(r"py[h\d_]", package.build)
    if package.layer == "nvcc" or not (package.source == "pypi" or is_python):
        return None
    return "torch" if package.name == "pytorch" else canonicalize_name(package.name)


def python_versions(packages: Iterable[Package]) -> dict[str, str]:
    return {name: package.version for package in packages if (name := distribution(package))}


def is_replaced(cell: Cell, name: str) -> bool:
    """By `build_from`. Published torchvision and torchaudio do not fit a torch that was built here."""
    own = {source.name for source in cell.extras.build_from}
    with_torch = set(COMPANIONS) if "torch" in own else set()
    return re.sub(r"-cu\d+$", "", name) in own | with_torch
