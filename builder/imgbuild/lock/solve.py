"""Makes a cell's lock, keeping all that it can of an earlier one."""

from imgbuild.cell import Cell, Extension
from imgbuild.compat.sources import sources
from imgbuild.errors import BadInput, ImgbuildError
from imgbuild.extensions.fetch import Pin
from imgbuild.lock.additions import Needs, made_here, read_needs, run_requirements, solve_additions
from imgbuild.lock.core import Solver
from imgbuild.lock.inputs import compiled, extension_inputs, inputs, is_local, same_core
from imgbuild.lock.mirrors import find_mirrors
from imgbuild.lock.model import Lock, Package
from imgbuild.lock.wheels import Resolver
from imgbuild.settings import Settings

_CORE = ("nvcc", "libraries", "cudnn", "nccl", "gcc", "python", "framework")
_ORDER = (*_CORE, "features", "packages", "build")


def solve(cell: Cell, settings: Settings, earlier: Lock | None = None, *, upgrade: bool = False) -> Lock:
    try:
        return _solve(cell, settings, None if upgrade else earlier, upgrade)
    except ImgbuildError as error:
        place = f"{cell.origin}: " if cell.origin else ""
        raise type(error)(f"{place}cannot lock {cell.id}: {error.message}", *error.hints) from None


def _solve(cell: Cell, settings: Settings, earlier: Lock | None, upgrade: bool) -> Lock:
    found = sources(cell)
    resolver = Resolver(cell.python, found.glibc, find_mirrors(settings), upgrade)
    solver = Solver(cell, found, resolver, earlier.packages if earlier else ())
    needs = [read_needs(extension, settings, _kept_pin(extension, earlier), cell.python) for extension in compiled(cell)]
    kept = earlier.packages if earlier and same_core(earlier, cell) else ()
    core = [package for package in kept if package.layer in _CORE] or solver.solve()
    try:
        packages, extensions = solve_additions(solver, core, needs)
    except BadInput:
        if found.framework == "conda":
            raise
        packages, extensions = solve_additions(solver, _moved_core(solver, needs), needs)
    ordered = sorted(packages, key=lambda package: (_ORDER.index(package.layer), package.source, package.name))
    return Lock(inputs(cell), tuple(ordered), tuple(extensions))


def _moved_core(solver: Solver, needs: list[Needs]) -> list[Package]:
    """The additions want another NumPy, say. All may move but the framework and its companion pins."""
    together = solver.resolver.resolve(
        [*solver.sources.requirements, *run_requirements(solver, needs)],
        constraints=solver.sources.pins,
        preferred=solver.preferred,
        excluded=made_here(solver, needs),
    )
    return solver.solve([f"{package.name}=={package.version}" for package in together.values()])


def _kept_pin(extension: Extension, earlier: Lock | None) -> Pin | None:
    if not earlier or is_local(extension):
        return None
    if earlier.inputs.get("extensions", {}).get(extension.name) != extension_inputs(extension):
        return None
    return next((Pin(kept.pin, kept.version) for kept in earlier.extensions if kept.name == extension.name), None)
