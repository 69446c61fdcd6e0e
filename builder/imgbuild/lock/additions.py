"""Solves what the user adds to a cell, with its toolchain and framework held still."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from packaging.utils import canonicalize_name

from imgbuild.cell import Extension
from imgbuild.extensions.fetch import Pin, fetch
from imgbuild.extensions.metadata import declared
from imgbuild.lock import nvcc
from imgbuild.lock.core import Solver, component, python_versions, requirement_name
from imgbuild.lock.model import LockedExtension, Package
from imgbuild.settings import Settings


@dataclass(frozen=True)
class Needs:
    """What one extension says of itself."""

    extension: Extension
    pin: Pin
    distribution: str
    to_build: tuple[str, ...]
    to_run: tuple[str, ...]


def read_needs(extension: Extension, settings: Settings, pin: Pin | None, python: str) -> Needs:
    fetched = fetch(extension, settings, pin, python)
    found = declared(fetched, extension)
    distribution = canonicalize_name(found.name or extension.name)
    return Needs(extension, fetched.pin, distribution, found.build_requires, (*found.requires, *extension.requires))


def run_requirements(solver: Solver, needs: Sequence[Needs]) -> list[str]:
    return [*solver.cell.extras.packages, *(requirement for need in needs for requirement in need.to_run)]


def made_here(solver: Solver, needs: Sequence[Needs]) -> set[str]:
    """No index may supply these."""
    return {need.distribution for need in needs} | {source.name for source in solver.cell.extras.build_from}


def solve_additions(
    solver: Solver, core: list[Package], needs: Sequence[Needs]
) -> tuple[list[Package], list[LockedExtension]]:
    own = made_here(solver, needs)
    core = [*core, *_features(solver, core)]
    packages = _beyond(solver, core, run_requirements(solver, needs), own)
    for_builds: dict[str, Package] = {}
    extensions = []
    for need in needs:
        # The cell's own torch, setuptools and NumPy compile it, whatever its build system would have liked.
        present = python_versions(core)
        to_build = [wanted for wanted in need.to_build if requirement_name(wanted) not in present]
        chosen = [f"{package.name}=={package.version}" for package in (packages | for_builds).values()]
        compiled = need.extension.kind != "wheel"
        required = _beyond(solver, core, [*to_build, *need.to_run], own, chosen) if compiled else {}
        for_builds |= {name: package for name, package in required.items() if name not in packages}
        extension = need.extension
        extensions.append(
            LockedExtension(extension.name, extension.kind, need.pin.pin, need.pin.version, tuple(sorted(required)))
        )
    added = [replace(package, layer="packages") for package in packages.values()]
    return [*core, *added, *(replace(package, layer="build") for package in for_builds.values())], extensions


def _beyond(
    solver: Solver, core: list[Package], wanted: Sequence[str], own: set[str], chosen: Iterable[str] = ()
) -> dict[str, Package]:
    present = python_versions(core)
    held = [f"{name}=={version}" for name, version in present.items()]
    found = solver.resolver.resolve(
        wanted, constraints=[*held, *solver.sources.pins, *chosen], preferred=solver.preferred, excluded=own
    )
    # PyPI's torch of the same version stands in for conda-forge's here, and names CUDA wheels that the cell lacks.
    stand_in = solver.sources.framework == "conda" and "torch" in found
    return {
        name: package
        for name, package in found.items()
        if name not in present and not (stand_in and (component(name) or name == "triton"))
    }


def _features(solver: Solver, core: list[Package]) -> list[Package]:
    """A base's toolkit and conda-forge's cudatoolkit already have these, and Debian's nvcc comes with NVML."""
    features, found = solver.cell.extras.features, []
    if "nvml" in features and solver.sources.nvcc in ("conda", "pypi"):
        found.append(nvcc.stub(solver.channel, "cuda-nvml-dev", solver.cell.nvcc, "features"))
    wanted = ({"npp", "nvjpeg"} & set(features)) - {component(package.name) for package in core}
    if wanted and solver.libraries == "wheels":
        toolkit = solver.toolkit(core)
        found += [replace(toolkit[part], layer="features") for part in wanted]
    return found
