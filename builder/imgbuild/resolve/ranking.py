"""Which of the cells that can run is the best for a project's pins."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from imgbuild.compat.builds import pair_defaults
from imgbuild.compat.releases import known
from imgbuild.compat.versions import first, major, numbers
from imgbuild.project import specs
from imgbuild.project.model import PYTHONS, Dependency
from imgbuild.resolve.candidates import Candidate
from imgbuild.resolve.constraints import Priority, Subject
from imgbuild.resolve.package_pins import loosened_pins
from imgbuild.resolve.pins import MergedConstraint, Pins

# Where the pins leave a choice, it falls near the cell that is built and tested on every change.
HOME = {"torch": "2.4.1", "cuda": "12.1"}


class Distance(NamedTuple):
    wrong_way: bool = False  # an older framework, or another major version of CUDA
    steps: int = 0  # in minor releases


class Rank(NamedTuple):
    """Lower is better, and each field outweighs all that follow it."""

    bad_pair: bool
    flags_broken: int
    framework_broken: bool
    pins_broken: int
    by_ptx: bool
    distances: tuple[Distance, ...]
    packages_loosened: int
    needs: int
    unlisted_pair: bool
    from_home: tuple[int, ...]
    patch: int
    python: tuple[int, int]


def holds(spec: str, subject: Subject, version: str) -> bool:
    return specs.allows_series(spec, version) if subject in ("python", "cuda") else specs.allows(spec, version)


def rank(candidate: Candidate, pins: Pins, packages: Sequence[Dependency], shipped_pair: bool) -> Rank:
    cell, framework = candidate.cell, candidate.framework
    own = {subject: pins.under(cell.python)[subject] for subject in candidate.subjects}
    broken = [s for s, pin in own.items() if not holds(pin.spec, s, candidate.version(s))]
    distances = tuple(
        _distance(own[s].spec, s, candidate.version(s)) if s in broken else Distance() for s in candidate.subjects
    )
    patch = numbers(candidate.version(framework))[-1]
    upgraded = framework in broken and not distances[0].wrong_way and distances[0].steps > 0
    default_python = numbers(pair_defaults(cell.cuda, cell.framework).python)[1]
    return Rank(
        bad_pair=bool(candidate.bad_pair and cell.gpus),
        flags_broken=sum(_breaks_flag(own[s], s, candidate.version(s)) for s in broken),
        framework_broken=framework in broken,
        pins_broken=len(broken),
        by_ptx=candidate.by_ptx,
        distances=distances,
        packages_loosened=len(loosened_pins(packages, candidate)) + bool(candidate.bad_pair),
        needs=len(candidate.needs),
        unlisted_pair=not shipped_pair,
        from_home=tuple(_from_home(s, candidate.version(s)) for s in (framework, "cuda")),
        patch=patch if upgraded else -patch,
        python=(abs(numbers(cell.python)[1] - default_python), numbers(cell.python)[1]),
    )


def _breaks_flag(pin: MergedConstraint, subject: Subject, version: str) -> bool:
    return any(
        not holds(constraint.spec, subject, version)
        for constraint in pin.constraints
        if constraint.priority == Priority.FLAG
    )


@cache
def _minors(subject: Subject) -> tuple[str, ...]:
    versions = PYTHONS if subject == "python" else known(None if subject == "cuda" else subject)
    return tuple(dict.fromkeys(first(version, 2) for version in versions))


@cache
def _distance(spec: str, subject: Subject, version: str) -> Distance:
    """To the nearest minor release that the range allows, or to the end of the data beyond which it lies."""
    minors = _minors(subject)
    here = minors.index(first(version, 2))
    allowed = [index for index, minor in enumerate(minors) if specs.allows_series(spec, minor)]
    if not allowed:
        allowed = [sum(not specs.overlap(spec, f"<{minor}") for minor in minors) - 1]
    nearest = min(allowed, key=lambda index: abs(index - here))
    if subject == "cuda":
        return Distance(not specs.allows_series(spec, major(version)), abs(here - nearest))
    return Distance(subject != "python" and here < nearest, abs(here - nearest))


def _from_home(subject: Subject, version: str) -> int:
    minors = _minors(subject)
    return abs(minors.index(first(version, 2)) - minors.index(first(HOME.get(subject, minors[-1]), 2)))
