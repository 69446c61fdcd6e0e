"""Makes a cell's lock, keeping all that it can of an earlier one."""

from contextlib import suppress

from imgbuild.cell import Cell
from imgbuild.compat.sources import sources
from imgbuild.errors import BadInput, ImgbuildError
from imgbuild.lock.additions import Additions, Solution
from imgbuild.lock.archives import Archives
from imgbuild.lock.core import CoreSolver
from imgbuild.lock.inputs import inputs, same_core
from imgbuild.lock.mirrors import find_mirrors, with_mirrors
from imgbuild.lock.model import CORE_LAYERS, LAYERS, Lock
from imgbuild.lock.needs import read_needs
from imgbuild.lock.store import ArchiveReader, Notify
from imgbuild.lock.wheels import WheelResolver
from imgbuild.settings import Settings


def solve(
    cell: Cell,
    settings: Settings,
    earlier: Lock | None = None,
    *,
    upgrade: bool = False,
    notify: Notify = lambda _: None,
    read_archive: ArchiveReader | None = None,
) -> Lock:
    for notice in settings.notices:
        notify(notice)
    earlier = None if upgrade else earlier
    try:
        settings, found = with_mirrors(settings), sources(cell)
        archives = Archives(cell, settings, read_archive)
        resolver = WheelResolver(cell.python, found.glibc, find_mirrors(settings), archives, upgrade)
        solver = CoreSolver(cell, found, resolver, earlier.packages if earlier else ())
        needs = read_needs(cell, settings, earlier, notify)
        kept = earlier.packages if earlier and same_core(earlier, cell) else ()
        core = [package for package in kept if package.layer in CORE_LAYERS] or solver.solve()
        packages, extensions = _best(Additions(solver, core, needs))
        ordered = sorted(packages, key=lambda package: (LAYERS.index(package.layer), package.source, package.name))
        return Lock(inputs(cell), tuple(ordered), tuple(extensions))
    except ImgbuildError as error:
        place = f"{cell.origin}: " if cell.origin else ""
        raise type(error)(f"{place}cannot lock {cell.id}: {error.message}", *error.hints) from None


def _best(additions: Additions) -> Solution:
    """Solves the additions. The core moves only where it has to, since its layers are large and shared."""
    try:
        held = additions.solve()
    except BadInput:
        if (moved := additions.with_moved_core()) is additions:
            raise
        return moved.solve()
    # To fit a new NumPy, a resolver goes back to a release so old that it names no bound, and has no wheel.
    if _archives(held):
        with suppress(BadInput):
            if (moved := additions.with_moved_core()) is not additions:
                return min(held, moved.solve(), key=_archives)
    return held


def _archives(solution: Solution) -> int:
    return sum(package.build == "sdist" and package.layer == "packages" for package in solution[0])
