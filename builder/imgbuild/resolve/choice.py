"""Chooses the cell, and says what it keeps, what it gives up, and why."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from imgbuild.compat.builds import build_of
from imgbuild.compat.distance import step, usual_on
from imgbuild.compat.drivers import toolkit_driver
from imgbuild.compat.releases import known, releases
from imgbuild.compat.versions import major, older
from imgbuild.errors import BadInput
from imgbuild.project import specs
from imgbuild.resolve import facts, triton
from imgbuild.resolve.addons import addons_among, failing
from imgbuild.resolve.beside import Guest, guests_of
from imgbuild.resolve.candidates import Candidate, candidates, shipped_ids
from imgbuild.resolve.constraints import Subject, VersionConstraint, label, other_accelerators
from imgbuild.resolve.framework import bringer_of_torch, framework_for, signs_of, without_cell
from imgbuild.resolve.install_options import Variant
from imgbuild.resolve.package_pins import cell_dependent, loosened_pins
from imgbuild.resolve.pins import MergedConstraint, Pins, combine
from imgbuild.resolve.ranking import Rank, Wishes, holds, rank
from imgbuild.resolve.target import Target


class NoCell(BadInput):
    """No cell suits the project and the target."""


@dataclass(frozen=True)
class Choice:
    """The cells for one variant of a project, ranked."""

    variant: Variant
    pins: Pins  # the variant's, under the flags
    everything: tuple[Candidate, ...]
    ranked: tuple[tuple[Rank, Candidate], ...]  # those that can run, the best first
    day: date | None  # the project's
    guests: tuple[Guest, ...]

    @property
    def best(self) -> Candidate:
        return self.ranked[0][1]

    def pin(self, subject: Subject) -> MergedConstraint:
        return self.pins.under(self.best.cell.python)[subject]

    def broken(self, subject: Subject) -> list[VersionConstraint]:
        """The constraints of the flags and of the files that the best cell does not keep."""
        of_files = self.variant.pins.under(self.best.cell.python)[subject]
        asked = dict.fromkeys((*self.pin(subject).narrowing, *of_files.narrowing))
        return [constraint for constraint in asked if not holds(constraint.spec, subject, self.best.version(subject))]

    def compromises(self) -> Iterator[str]:
        if self.best.gpu_fault:
            yield self.best.gpu_fault
        for subject in self.best.subjects:
            for constraint in self.broken(subject):
                overruled = constraint not in self.pin(subject).constraints
                why = f"{self.pin(subject).constraints[0]} overrules it" if overruled else self._why_not(subject)
                yield f"{constraint} becomes {self.best.version(subject)}: {why}"
        for guest in self.guests:
            if guest.needs_gpu and not guest.on_gpu(cell := self.best.cell):
                why = f"an image has one set of CUDA libraries, and those of {cell.id} do not serve it"
                yield f"{guest.name} ({guest.item.place}) gets its CPU build, since {why}: {guest.why_not(cell)}"
        if self.day and not self.broken(self.best.framework):
            yield from self._after_the_date(self.day)

    def _after_the_date(self, day: date) -> Iterator[str]:
        name = self.best.framework
        usual, version = usual_on(day, name), self.best.version(name)
        if not usual or not specs.allows(self.pin(name).spec, usual):
            return
        is_later = day < (releases(name)[usual].released or day)
        if is_later and not self.pin(name).narrowing:
            yield f"the project's date ({day}) is before any {name} that imgbuild knows: it may need an older one"
        if older(step(usual), step(version)):
            refusals = [other.refusal or other.withdrawn for other in self.everything if other.version(name) == usual]
            last = refusals[-1] if refusals else "it has no CUDA build on PyPI"
            why = last if all(refusals) else "this cell suits the rest better"
            dated = "the oldest that imgbuild knows" if is_later else f"the newest on the project's date ({day})"
            yield f"{name} {usual}, {dated}, becomes {version}: {why}"

    def _why_not(self, subject: Subject) -> str:
        best, spec = self.best, self.pin(subject).spec
        holders = [other for other in self.everything if holds(spec, subject, other.version(subject))]
        framework = f"{best.framework} {best.version(best.framework)}"
        if subject == best.framework and not specs.overlap(spec, f">={(oldest := known(subject)[0])}"):
            risk = ", and code for an earlier major version may not run on it"
            return f"imgbuild starts at {subject} {oldest}" + risk * (not specs.allows_series(spec, major(oldest)))
        if not holders:
            return f"imgbuild knows no such build of {best.framework}"
        if subject == "python" or not all(other.refusal for other in holders):
            earlier = best.subjects[: best.subjects.index(subject)]
            holders = [other for other in holders if all(other.version(s) == best.version(s) for s in earlier)]
        if not holders:
            return f"{framework} has no build for it"
        possible = [other for other in holders if not other.refusal]
        if possible and all(other.withdrawn for other in possible) and not best.withdrawn:
            last = possible[-1]
            return f"{last.withdrawn}; if you have a copy for `base:`, ask for --cuda {last.cell.cuda}"
        if possible and best.has("torchvision") and not any(other.has("torchvision") for other in possible):
            return f"{possible[-1].cell.id} has no torchvision"
        for guest in self.guests:
            if possible and guest.on_gpu(best.cell) and not any(guest.on_gpu(other.cell) for other in possible):
                return f"with it, {guest.name} could not use the GPU"
        return holders[-1].refusal or holders[-1].bad_pair or "it has no build that keeps the other pins"

    def why(self, subject: Subject) -> str:
        """Where the cell's version of a subject comes from."""
        narrowing = self.pin(subject).narrowing
        if broken := self.broken(subject):
            return f"in place of {broken[0]}"
        return f"keeps {' and '.join(map(str, narrowing))}" if narrowing else self._why_unpinned(subject)

    def reasons(self, target: Target) -> Iterator[str]:
        best, cell = self.best, self.best.cell
        if self.variant.option:
            yield f"{self.variant.option} counts, beside the main files"
        for subject in best.subjects:
            version, narrowing = best.version(subject), self.pin(subject).narrowing
            if not narrowing:
                yield f"{label(subject)} {version}: {self._why_unpinned(subject)}"
            elif kept := [constraint for constraint in narrowing if holds(constraint.spec, subject, version)]:
                yield f"{label(subject)} {version} keeps {' and '.join(map(str, kept))}"
        yield from self._of_guests()
        if target.gpus and not (best.by_ptx or best.gpu_fault):
            yield f"native code for {', '.join(f'{gpu.name} ({gpu.arch})' for gpu in target.gpus)}"
        if target.driver and older(target.driver, toolkit_driver(cell.cuda)):
            yield f"driver {target.driver} runs CUDA {cell.cuda}'s native code, though not its PTX"
        else:
            yield f"it runs with driver {target.driver_for(cell.cuda)} or newer"

    def _of_guests(self) -> Iterator[str]:
        cell, host = self.best.cell, self.best.framework
        declarations = self.variant.declarations
        if self.guests and cell.torch and not signs_of(host, declarations) and (item := bringer_of_torch(declarations)):
            yield f"the cell's framework is torch, since {item.place} asks for {item.name}, which needs it"
        for guest in self.guests:
            if found := guest.on_gpu(cell):
                yield f"{found.name} {found.version} ({guest.item.place}) runs on the same CUDA libraries as {host}"
            elif not guest.needs_gpu:
                why = "the project asks for that, or its entry scripts run no model with it"
                yield f"{guest.name} ({guest.item.place}) gets its CPU build: {why}"

    def _why_unpinned(self, subject: Subject) -> str:
        """Names a package that ruled out a cell that differs in this subject."""
        _, other = min(self.ranked, key=lambda pair: pair[0]._replace(gpu_unused=False, guests_on_cpu=0))
        if other.version(subject) != self.best.version(subject):
            names = " and ".join(guest.name for guest in self.guests if guest.on_gpu(self.best.cell))
            return f"nothing pins it, and with this one {names} can use the GPU too"
        _, other = min(self.ranked, key=lambda pair: pair[0]._replace(triton_unsupported=False))
        if other.version(subject) != self.best.version(subject):
            return f"the project needs Triton, which this torch does not support on Python {other.cell.python}"
        _, other = min(self.ranked, key=lambda pair: pair[0]._replace(packages_loosened=0))
        packages = cell_dependent(self.variant.declarations.dependencies)
        given_up = [pin.dependency for pin in loosened_pins(packages, self.best)]
        spared = [m.dependency for m in loosened_pins(packages, other) if m.dependency not in given_up]
        if not spared or other.version(subject) == self.best.version(subject):
            dated = self.day and subject != "cuda"
            return f"nothing pins it, so the project's date ({self.day}) guides" if dated else "nothing pins it"
        return f"{spared[0].name}{spared[0].spec} ({spared[0].place}) cannot hold with {other.version(subject)}"

    def avoided(self) -> Iterator[str]:
        """The bad pair or the add-on that ruled out the cell which would otherwise have been the best."""
        _, other = min(self.ranked, key=lambda pair: pair[0]._replace(bad_pair=False))
        if other is not self.best:
            yield f"{other.cell.id} was passed over for a known bad pair, {other.bad_pair}"
        _, other = min(self.ranked, key=lambda pair: pair[0]._replace(gpu_fault=False, addons_failing=0))
        asked = addons_among(self.variant.declarations.dependencies)
        faults = [other.gpu_fault, *(fault.partition(";")[0] for fault in failing(asked, other.cell))]
        if other is not self.best:
            yield f"{other.cell.id} was passed over, since {'; '.join(filter(None, faults))}"

    def alternatives(self) -> Iterator[str]:
        """The next best cell without the drawback that the pins force on this one."""
        others = [other for _, other in self.ranked if not other.by_ptx]
        if self.best.by_ptx and others:
            yield f"the nearest cell with native code is {others[0].cell.id}"
        reachable = [other for other in others if not other.needs]
        if self.best.needs and reachable:
            needs = " and ".join(self.best.needs)
            yield f"the build needs {needs}; the nearest cell that does without is {reachable[0].cell.id}"


def choose(variants: tuple[Variant, ...], flags: list[VersionConstraint], target: Target, day: date | None) -> Choice:
    """The best cell of the variant that fares best. Raises NoCell."""
    if target.problem:
        raise NoCell(target.problem, "update the host's driver: no image can bring its own")
    named = [(variant, framework_for(variant.declarations, flags)) for variant in variants]
    choices = [_choose(variant, framework, flags, target, day) for variant, framework in named if framework]
    if not choices:
        raise NoCell(
            "; ".join(without_cell(variants[0].declarations)),
            "if the project runs on torch, say which with --torch",
            "else write a matrix.yaml whose cell has `cuda:` and no framework, and list its `packages:` yourself",
        )
    return min(choices, key=lambda choice: choice.ranked[0][0])


def _choose(
    variant: Variant, framework: str, flags: list[VersionConstraint], target: Target, day: date | None
) -> Choice:
    pins = combine([*flags, *variant.constraints]) if flags else variant.pins
    items = variant.declarations.dependencies
    torchvision = any(item.installed and facts.listed("needs_torchvision", item.name) for item in items)
    torchvision, wants_triton = torchvision and framework == "torch", any(map(triton.is_triton, items))
    guests = guests_of(variant.declarations, framework, pins, day)
    on_cpu = any(other_accelerators(variant.declarations))
    wishes = Wishes(pins, cell_dependent(items), torchvision, day, addons_among(items), wants_triton, guests, on_cpu)
    names = {item.name for item in items} | {variant.declarations.name}
    everything = candidates(framework, target, names)
    shipped = {(other.cell.cuda, other.cell.framework) for other in everything if other.cell.id in shipped_ids()}
    ranked = [
        (rank(other, wishes, (other.cell.cuda, other.cell.framework) in shipped), other)
        for other in everything
        if not other.refusal
    ]
    if not ranked:
        needs = [gpu.name for gpu in target.gpus] or [f"driver {target.driver}"] * bool(target.driver)
        needs += [target.platform.oci] * bool(target.platform.suffix)
        built = [other for other in everything if build_of(other.cell)]
        ends = dict.fromkeys(f"{other.cell.id}: {other.refusal}" for other in built[:1] + built[-1:])
        why = ends or [f"no release of {framework} has a CUDA build for {target.platform.oci}"]
        raise NoCell(f"no {framework} cell runs with {' and '.join(needs)}", *why)
    return Choice(variant, pins, tuple(everything), tuple(sorted(ranked, key=lambda pair: pair[0])), day, guests)
