"""Solves a cell's toolchain and framework: every layer that does not depend on what the user adds."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from imgbuild.cell import Cell
from imgbuild.compat.sources import Sources
from imgbuild.lock import conda, nvcc
from imgbuild.lock.model import Package
from imgbuild.lock.wheels import Resolver

# CMake 4 refuses projects that ask for a version below 3.5, as many extensions do. Many a setup.py also needs
# pkg_resources or `setup.py install`, which setuptools drops from 80 on.
_BUILD_TOOLS = ("pip", "setuptools<80", "wheel", "packaging", "numpy", "ninja", "cmake<4")
# What torch's headers and CMake files expect of a toolkit, whether or not its wheel depends on them.
_LIBRARIES = (
    "cuda-runtime", "cuda-nvrtc", "cublas", "cufft", "curand", "cusolver", "cusparse", "nvjitlink", "nvtx",
)  # fmt: skip
_CONDA_LAYERS = {"cudatoolkit": "libraries", "cudnn": "cudnn", "nccl": "nccl"}
_WHEEL_LAYERS = {"cudnn": "cudnn", "nccl": "nccl", "nvshmem": "nccl", "cusparselt": "nccl"}


def component(name: str) -> str | None:
    """`cublas` for nvidia-cublas-cu12, and None for a wheel that is no part of CUDA."""
    found = re.fullmatch(r"nvidia-(?!ml-py)(.+?)(-cu\d+)?", name)
    return found and found[1]


def requirement_name(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement).name)


def python_versions(packages: Iterable[Package]) -> dict[str, str]:
    """The Python distributions among these packages, by their names on PyPI."""
    return {
        "torch" if package.name == "pytorch" else canonicalize_name(package.name): package.version
        for package in packages
        if package.layer != "nvcc"
        and (package.source == "pypi" or (package.layer == "framework" and re.search(r"py[h\d_]", package.build)))
    }


@dataclass(frozen=True)
class Solver:
    cell: Cell
    sources: Sources
    resolver: Resolver
    preferred: tuple[Package, ...] = ()

    @cached_property
    def channel(self) -> conda.Conda:
        return conda.Conda(self.resolver.mirrors)

    def solve(self, constraints: Sequence[str] = ()) -> list[Package]:
        environment = self._environment()
        wheels = self._wheels(python_versions(environment), constraints)
        return [*self._nvcc(wheels), *self._gcc(), *environment, *wheels]

    def toolkit(self, beside: Iterable[Package] = ()) -> dict[str, Package]:
        """NVIDIA's wheels of one CUDA release, by component: the release that the framework names, if it does."""
        release = next((p.version for p in beside if p.name == "cuda-toolkit"), f"{self.cell.nvcc}.*")
        wheels = self.resolver.resolve([f"cuda-toolkit[all]=={release}"], preferred=self.preferred)
        return {part: wheel for name, wheel in wheels.items() if (part := component(name))}

    @property
    def libraries(self) -> str:
        # NVIDIA's wheels start at 11.7, and their headers do not suit an older nvcc.
        too_old = self.sources.libraries == "wheels" and self.cell.nvcc == "11.2"
        return "conda" if too_old else self.sources.libraries

    def _nvcc(self, wheels: list[Package]) -> list[Package]:
        if self.sources.nvcc == "conda":
            return nvcc.from_conda(self.channel, self.cell.nvcc)
        if self.sources.nvcc == "pypi":
            return nvcc.from_pypi(self.channel, self.cell.nvcc, self.toolkit(wheels))
        return nvcc.from_debian(self.cell.nvcc) if self.sources.nvcc == "debian" else []

    def _gcc(self) -> list[Package]:
        if self.sources.gcc != "conda":
            return []
        # Before CUDA 12, nvcc cannot parse the headers of a newer glibc.
        sysroot = "2.17" if int(self.cell.nvcc.split(".")[0]) < 12 else "2.28"
        specs = [f"gxx_impl_linux-64 {self.cell.gcc}.*", f"sysroot_linux-64 {sysroot}.*"]
        return [conda.locked(record, "gcc") for record in self._solve_conda(specs)]

    def _environment(self) -> list[Package]:
        """Python, and whatever else comes from conda-forge into its prefix."""
        specs = [f"python {self.cell.python}.* *_cp*", *self.sources.conda_specs]
        if self.libraries == "conda":
            specs += [f"cudatoolkit {self.cell.cuda}.*", f"cudnn {self.cell.cudnn}.*", "nccl"]
        pins = [f"{pin.name} {pin.specifier}" for pin in map(Requirement, self.sources.pins)]
        records = self._solve_conda(specs, pins)
        python = conda.closure(records, "python") - {"pip", "setuptools", "wheel"}
        layers = dict.fromkeys(python, "python") | _CONDA_LAYERS
        return [conda.locked(record, layers.get(conda.name_of(record), "framework")) for record in records]

    def _solve_conda(self, specs: Sequence[str], constraints: Sequence[str] = ()) -> list[conda.Record]:
        return self.channel.solve(specs, glibc=self.sources.glibc, cuda=self.cell.cuda, constraints=constraints)

    def _wheels(self, from_conda: dict[str, str], constraints: Sequence[str]) -> list[Package]:
        from_wheels = self.libraries == "wheels"
        wanted = [*self.sources.requirements, *_BUILD_TOOLS]
        # torch leaves nvJitLink unpinned, and would get that of the newest CUDA.
        preferred = [*(self.toolkit().values() if from_wheels else ()), *self.preferred]
        wheels = self.resolver.resolve(
            [requirement for requirement in wanted if requirement_name(requirement) not in from_conda],
            constraints=[*self.sources.pins, *constraints],
            preferred=preferred,
            excluded=from_conda,
        )
        if from_wheels:
            wheels |= self._missing_libraries(wheels)
        return [
            replace(wheel, layer=self._layer(name)) for name, wheel in wheels.items() if not self._replaced(name)
        ]

    def _missing_libraries(self, wheels: dict[str, Package]) -> dict[str, Package]:
        present = set(map(component, wheels))
        toolkit = self.toolkit(wheels.values())
        missing = {toolkit[part].name: toolkit[part] for part in _LIBRARIES if part in toolkit.keys() - present}
        major = self.cell.cuda.split(".")[0]
        wanted = {"cudnn": f"nvidia-cudnn-cu{major}=={self.sources.cudnn}.*", "nccl": f"nvidia-nccl-cu{major}"}
        others = self.resolver.resolve(
            [requirement for part, requirement in wanted.items() if part not in present],
            preferred=self.preferred,
        )
        return missing | {name: wheel for name, wheel in others.items() if component(name) in wanted}

    def _layer(self, name: str) -> str:
        part = component(name)
        return _WHEEL_LAYERS.get(part, "libraries") if part and self.libraries == "wheels" else "framework"

    def _replaced(self, name: str) -> bool:
        """Published torchvision and torchaudio do not fit a torch that was built here."""
        own = {source.name for source in self.cell.extras.build_from}
        companions = {"torchvision", "torchaudio"} if "torch" in own else set()
        return re.sub(r"-cu\d+$", "", name) in own | companions
