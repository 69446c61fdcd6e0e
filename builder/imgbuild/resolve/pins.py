"""Combines constraints into one pin for each subject, and reports those that contradict it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce

from packaging.version import Version

from imgbuild.compat.frameworks import frameworks
from imgbuild.project import specs
from imgbuild.project.model import PYTHONS, applies
from imgbuild.resolve import facts
from imgbuild.resolve.constraints import Priority, Subject, VersionConstraint


@dataclass(frozen=True)
class MergedConstraint:
    """Constraints on one subject that can all hold, the surest first."""

    constraints: tuple[VersionConstraint, ...] = ()
    overruled: tuple[VersionConstraint, ...] = ()

    @cached_property
    def spec(self) -> str:
        return reduce(specs.intersect, (constraint.spec for constraint in self.constraints), "")

    @property
    def narrowing(self) -> tuple[VersionConstraint, ...]:
        """The constraints that narrow it; the rest repeat them."""
        kept: list[VersionConstraint] = []
        spec = ""
        for constraint in self.constraints:
            if not specs.within(spec, constraint.spec) or not kept:
                kept.append(constraint)
                spec = specs.intersect(spec, constraint.spec)
        return tuple(kept)

    def conflicts(self) -> Iterable[str]:
        for constraint in {constraint.spec: constraint for constraint in reversed(self.overruled)}.values():
            against = [kept for kept in self.constraints if not specs.overlap(kept.spec, constraint.spec)]
            winner = " with ".join(map(str, against[:1] or self.narrowing))
            yield f"{constraint} conflicts with {winner}, which counts"


@dataclass(frozen=True)
class Pins:
    """The merged constraint on each subject."""

    python: MergedConstraint
    by_python: Mapping[str, Mapping[Subject, MergedConstraint]]  # markers make the other pins depend on Python

    def under(self, python: str) -> Mapping[Subject, MergedConstraint]:
        return {"python": self.python, **self.by_python[python]}

    def _distinct(self, subject: Subject) -> list[MergedConstraint]:
        allowed = [python for python in PYTHONS if specs.allows_series(self.python.spec, python)]
        return list(dict.fromkeys(self.under(python)[subject] for python in allowed or PYTHONS))

    def declared(self, subject: Subject) -> str | None:
        """The pin as users see it. None where there is none, or where it depends on a Python that is left open."""
        pins = [_stated(pin) if subject == "torch" else pin for pin in self._distinct(subject)]
        found = {pin.spec for pin in pins if pin.constraints}
        return specs.shown(found.pop()) if len(found) == 1 else None

    def conflicts(self) -> list[str]:
        pins = [pin for subject in ("python", *frameworks(), "cuda") for pin in self._distinct(subject)]
        return list(dict.fromkeys(message for pin in pins for message in pin.conflicts()))


def _stated(pin: MergedConstraint) -> MergedConstraint:
    """What torch's own lines say; only where they say nothing, what its companions imply."""
    stated = tuple(constraint for constraint in pin.constraints if constraint.priority <= Priority.STATED)
    return MergedConstraint(stated or pin.constraints)


def combine(constraints: list[VersionConstraint]) -> Pins:
    python = _pin(_python_constraints(constraints))
    outcomes: dict[tuple[VersionConstraint, ...], Mapping[Subject, MergedConstraint]] = {}
    by_python = {}
    for version in PYTHONS:
        active = tuple(constraint for constraint in constraints if applies(constraint.marker, version))
        if active not in outcomes:
            outcomes[active] = _others(active)
        by_python[version] = outcomes[active]
    return Pins(python, by_python)


def _python_constraints(constraints: list[VersionConstraint]) -> list[VersionConstraint]:
    """The constraints on Python. Wheels of one package for several Pythons offer a choice among them."""
    groups: dict[object, list[VersionConstraint]] = {}
    for constraint in constraints:
        if constraint.subject == "python":
            alternative = constraint.priority == Priority.COMPANION and constraint.marker
            groups.setdefault(constraint.by if alternative else constraint, []).append(constraint)
    return [replace(group[0], spec=_any_of({constraint.spec for constraint in group})) for group in groups.values()]


def _any_of(options: set[str]) -> str:
    if len(options) == 1:
        return options.pop()
    allowed = [python for python in PYTHONS if any(specs.allows_series(spec, python) for spec in options)]
    if not allowed:
        return ""
    between = PYTHONS[PYTHONS.index(allowed[0]) : PYTHONS.index(allowed[-1])]
    holes = [f"!={python}.*" for python in between if python not in allowed]
    return ",".join([f">={allowed[0]}", f"<3.{Version(allowed[-1]).minor + 1}", *holes])


def _others(constraints: tuple[VersionConstraint, ...]) -> Mapping[Subject, MergedConstraint]:
    def about(subject: Subject) -> list[VersionConstraint]:
        return [constraint for constraint in constraints if constraint.subject == subject]

    merged = {name: _pin(_pip_first(about(name))) for name in frameworks()}
    torch = merged["torch"]
    # The CUDA that goes with an overruled torch says little about the torch that counts.
    lost = {_section(constraint) for constraint in torch.overruled if constraint.priority == Priority.STATED}
    lost -= {_section(constraint) for constraint in torch.constraints if constraint.priority == Priority.STATED}
    cuda = sorted(
        about("cuda"), key=lambda pin: (_section(pin) in lost, pin.priority, not facts.published(torch.spec, pin.spec))
    )
    return merged | {"cuda": _in_order(cuda)}


def _section(constraint: VersionConstraint) -> tuple[str, bool]:
    return constraint.place.file, constraint.conda


def _pip_first(constraints: list[VersionConstraint]) -> list[VersionConstraint]:
    """Puts a file's pip lines before its conda lines, since pip runs last and replaces what conda installed."""
    files = list(dict.fromkeys(constraint.place.file for constraint in constraints))
    return sorted(constraints, key=lambda constraint: (files.index(constraint.place.file), constraint.conda))


def _pin(constraints: list[VersionConstraint]) -> MergedConstraint:
    return _in_order(
        sorted(constraints, key=lambda constraint: (constraint.priority, specs.exact(constraint.spec) is None))
    )


def _in_order(constraints: list[VersionConstraint]) -> MergedConstraint:
    kept, overruled, spec = [], [], ""
    for constraint in constraints:
        if specs.overlap(spec, constraint.spec):
            kept.append(constraint)
            spec = specs.intersect(spec, constraint.spec)
        elif not _serves_series(constraint, spec):
            overruled.append(constraint)
    return MergedConstraint(tuple(kept), tuple(overruled))


def _serves_series(constraint: VersionConstraint, spec: str) -> bool:
    """Whether it is a companion's build for the same series: what was built for torch 2.1.0 also serves 2.1.2."""
    version = specs.exact(constraint.spec)
    return constraint.priority == Priority.COMPANION and version is not None and specs.allows_series(spec, version)
