"""Combines claims into one pin for each subject, and reports those that contradict it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce

from packaging.version import Version

from imgbuild.project import specs
from imgbuild.project.model import PYTHONS, applies
from imgbuild.resolve import facts
from imgbuild.resolve.constraints import Priority, Subject, VersionConstraint


@dataclass(frozen=True)
class MergedConstraint:
    """Claims on one subject that can all hold, the weightiest first."""

    claims: tuple[VersionConstraint, ...] = ()
    overruled: tuple[VersionConstraint, ...] = ()

    @cached_property
    def spec(self) -> str:
        return reduce(specs.intersect, (claim.spec for claim in self.claims), "")

    @property
    def narrowing(self) -> tuple[VersionConstraint, ...]:
        """The claims that narrow it; the rest repeat them."""
        kept: list[VersionConstraint] = []
        spec = ""
        for claim in self.claims:
            if not specs.within(spec, claim.spec) or not kept:
                kept.append(claim)
                spec = specs.intersect(spec, claim.spec)
        return tuple(kept)

    def conflicts(self) -> Iterable[str]:
        for claim in {claim.spec: claim for claim in reversed(self.overruled)}.values():
            against = [kept for kept in self.claims if not specs.overlap(kept.spec, claim.spec)]
            winner = " with ".join(map(str, against[:1] or self.narrowing))
            yield f"{claim} conflicts with {winner}, which counts"


@dataclass(frozen=True)
class Pins:
    python: MergedConstraint
    by_python: Mapping[str, Mapping[Subject, MergedConstraint]]  # markers make the other pins depend on Python

    def under(self, python: str) -> Mapping[Subject, MergedConstraint]:
        return {"python": self.python, **self.by_python[python]}

    def _distinct(self, subject: Subject) -> list[MergedConstraint]:
        allowed = [python for python in PYTHONS if specs.allows_series(self.python.spec, python)]
        return list(dict.fromkeys(self.under(python)[subject] for python in allowed or PYTHONS))

    def declared(self, subject: Subject) -> str | None:
        """None too where it depends on a Python that the project leaves open."""
        pins = [_stated(pin) if subject == "torch" else pin for pin in self._distinct(subject)]
        found = {pin.spec for pin in pins if pin.claims}
        return specs.shown(found.pop()) if len(found) == 1 else None

    def conflicts(self) -> list[str]:
        subjects: tuple[Subject, ...] = ("python", "torch", "cuda")
        pins = [pin for subject in subjects for pin in self._distinct(subject)]
        return list(dict.fromkeys(message for pin in pins for message in pin.conflicts()))


def _stated(pin: MergedConstraint) -> MergedConstraint:
    """What torch's own lines say; only where they say nothing, what its companions imply."""
    stated = tuple(claim for claim in pin.claims if claim.priority <= Priority.STATED)
    return MergedConstraint(stated or pin.claims)


def combine(claims: list[VersionConstraint]) -> Pins:
    python = _pin(_python_claims(claims))
    outcomes: dict[tuple[VersionConstraint, ...], Mapping[Subject, MergedConstraint]] = {}
    by_python = {}
    for version in PYTHONS:
        active = tuple(claim for claim in claims if applies(claim.marker, version))
        if active not in outcomes:
            outcomes[active] = _others(active)
        by_python[version] = outcomes[active]
    return Pins(python, by_python)


def _python_claims(claims: list[VersionConstraint]) -> list[VersionConstraint]:
    """Wheels of one package for several Pythons offer a choice among them."""
    groups: dict[object, list[VersionConstraint]] = {}
    for claim in claims:
        if claim.subject == "python":
            alternative = claim.priority == Priority.COMPANION and claim.marker
            groups.setdefault(claim.by if alternative else claim, []).append(claim)
    return [replace(group[0], spec=_any_of({claim.spec for claim in group})) for group in groups.values()]


def _any_of(options: set[str]) -> str:
    if len(options) == 1:
        return options.pop()
    allowed = [python for python in PYTHONS if any(specs.allows_series(spec, python) for spec in options)]
    if not allowed:
        return ""
    between = PYTHONS[PYTHONS.index(allowed[0]) : PYTHONS.index(allowed[-1])]
    holes = [f"!={python}.*" for python in between if python not in allowed]
    return ",".join([f">={allowed[0]}", f"<3.{Version(allowed[-1]).minor + 1}", *holes])


def _others(claims: tuple[VersionConstraint, ...]) -> Mapping[Subject, MergedConstraint]:
    def about(subject: Subject) -> list[VersionConstraint]:
        return [claim for claim in claims if claim.subject == subject]

    torch = _pin(_pip_first(about("torch")))
    # The CUDA that goes with an overruled torch says little about the torch that counts.
    lost = {_section(claim) for claim in torch.overruled if claim.priority == Priority.STATED}
    lost -= {_section(claim) for claim in torch.claims if claim.priority == Priority.STATED}
    cuda = sorted(
        about("cuda"),
        key=lambda claim: (
            _section(claim) in lost,
            claim.priority,
            not facts.published(torch.spec, claim.spec),
        ),
    )
    return {
        "torch": torch,
        "cuda": _in_order(cuda),
        "mxnet": _pin(about("mxnet")),
        "jittor": _pin(about("jittor")),
    }


def _section(claim: VersionConstraint) -> tuple[str, bool]:
    return claim.place.file, claim.conda


def _pip_first(claims: list[VersionConstraint]) -> list[VersionConstraint]:
    """In one environment file pip runs last, and replaces what conda installed."""
    files = list(dict.fromkeys(claim.place.file for claim in claims))
    return sorted(claims, key=lambda claim: (files.index(claim.place.file), claim.conda))


def _pin(claims: list[VersionConstraint]) -> MergedConstraint:
    return _in_order(sorted(claims, key=lambda claim: (claim.priority, specs.exact(claim.spec) is None)))


def _in_order(claims: list[VersionConstraint]) -> MergedConstraint:
    kept, overruled, spec = [], [], ""
    for claim in claims:
        if specs.overlap(spec, claim.spec):
            kept.append(claim)
            spec = specs.intersect(spec, claim.spec)
        elif not _serves_series(claim, spec):
            overruled.append(claim)
    return MergedConstraint(tuple(kept), tuple(overruled))


def _serves_series(claim: VersionConstraint, spec: str) -> bool:
    """What was built for torch 2.1.0 also serves 2.1.2."""
    version = specs.exact(claim.spec)
    return claim.priority == Priority.COMPANION and version is not None and specs.allows_series(spec, version)
