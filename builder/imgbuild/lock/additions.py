"""Solves what the user adds to a cell. The framework, its pins and the CUDA libraries never move."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from imgbuild.compat.frameworks import frameworks
from imgbuild.errors import BadInput
from imgbuild.lock import nvcc
from imgbuild.lock.core import CoreSolver
from imgbuild.lock.model import LockedExtension, Package
from imgbuild.lock.names import LIBRARIES, component, is_replaced, python_versions, requirement_name
from imgbuild.lock.needs import Needs

Solution = tuple[list[Package], list[LockedExtension]]

# Before 13 the name of a CUDA wheel ends in its major. From 13 on only those of cuDNN and NCCL do.
_SUFFIXES = {"11": "-cu11", "12": "-cu12", "13": ""}


@dataclass(frozen=True)
class Additions:
    """The packages and extensions that go on top of a solved core."""

    solver: CoreSolver
    core: list[Package]
    needs: Sequence[Needs]

    def solve(self) -> Solution:
        """Solves them with every package of the core held still."""
        self._refuse_replacements()
        # A lock has one version of each name, so what only a compile needs is chosen along with the rest.
        everything = self._beyond([*self._to_run, *self._for_builds])
        packages = self._beyond(self._to_run, everything) if self._for_builds else everything
        extensions = [
            LockedExtension(
                need.extension.name,
                need.extension.kind,
                need.pin.pin,
                need.pin.version,
                tuple(sorted(self._beyond(self._in_stage(need), everything))),
            )
            for need in self.needs
        ]
        added = [replace(p, layer="packages" if name in packages else "build") for name, p in everything.items()]
        return [*self.core, *self._features, *added], extensions

    def with_moved_core(self) -> "Additions":
        """Moves the core for additions that want another NumPy, say. What they do not mind keeps its version."""
        self._refuse_replacements()
        solver, cell = self.solver, self.solver.cell
        preferred = (*solver.preferred, *self.core)
        published = [text for text in solver.sources.requirements if not is_replaced(cell, requirement_name(text))]
        given = {name: v for name, v in self._given.items() if name not in map(requirement_name, published)}
        held = {name: version for name, version in self._present.items() if component(name)}
        # uv gives way on what it meets last.
        together = self._resolve([*self._to_run, *self._for_builds, *published], held, given, preferred)
        moved = {name: p.version for name, p in together.items() if self._present.get(name, p.version) != p.version}
        if not moved:
            return self
        return replace(self, core=replace(solver, preferred=preferred, moved=moved).solve())

    @property
    def _to_run(self) -> list[str]:
        return [*self.solver.cell.extras.packages, *(wanted for need in self.needs for wanted in need.to_run)]

    @property
    def _for_builds(self) -> list[str]:
        return [wanted for need in self.needs for wanted in self._to_build(need)]

    def _to_build(self, need: Needs) -> list[str]:
        """What its compile adds. The cell's own framework, setuptools and NumPy serve, whatever it would like."""
        settled = {*self._present, *self._given, "oldest-supported-numpy"}
        return [wanted for wanted in need.to_build if requirement_name(wanted) not in settled]

    def _in_stage(self, need: Needs) -> list[str]:
        """What its compile stage installs, since that also imports what `build_from` has made."""
        if need.extension.kind == "wheel":
            return []
        below = [other for other in self.needs if other.extension in self.solver.cell.extras.build_from]
        return [*self._to_build(need), *(wanted for other in (*below, need) for wanted in other.to_run)]

    @cached_property
    def _present(self) -> dict[str, str]:
        return python_versions([*self.core, *self._features])

    @cached_property
    def _given(self) -> dict[str, str]:
        """The framework and its companions. No index need have them: they may be conda-forge's, or the user's own."""
        framework = self.solver.cell.framework
        if not (framework and self._companions):
            return {}
        family = {name: self._present[name] for name in (framework.name, *self._companions) if name in self._present}
        return {framework.name: framework.version} | family

    @property
    def _companions(self) -> list[str]:
        framework = self.solver.cell.framework
        return frameworks()[framework.name].companions if framework else []

    @cached_property
    def _made_here(self) -> set[str]:
        built = {source.name for source in self.solver.cell.extras.build_from}
        return ({need.distribution for need in self.needs} | built) - self._given.keys()

    @cached_property
    def _barred(self) -> dict[str, str]:
        """The packages that would break the cell, each with the reason."""
        cell = self.solver.cell
        major, barred = cell.cuda.split(".")[0], dict[str, str]()
        for other, suffix in _SUFFIXES.items():
            if other != major:
                names = [f"nvidia-{part}{suffix}" for part in LIBRARIES]
                names += [f"nvidia-{part}-cu{other}" for part in ("cudnn", "nccl")]
                barred |= dict.fromkeys(names, f"it is part of CUDA {other}, and the cell has {cell.cuda}")
        if cell.framework and (self.solver.sources.framework != "pypi" or is_replaced(cell, cell.framework.name)):
            reason = (
                f"PyPI's is built for another {cell.framework.name} than the cell's, so compile it with `build_from:`"
            )
            barred |= dict.fromkeys(self._companions, reason)
        return {name: why for name, why in barred.items() if name not in {*self._present, *self._made_here}}

    def _refuse_replacements(self) -> None:
        framework = self.solver.cell.framework
        for need in self.needs:
            name = need.distribution
            is_framework = name in self._given or (framework and frameworks()[framework.name].is_called(name))
            if is_framework and need.extension not in self.solver.cell.extras.build_from:
                raise BadInput(
                    f"extension {need.extension.name} would replace the cell's {name}",
                    "if that is what you want, list it under `build_from:`",
                )

    def _beyond(self, wanted: Sequence[str], chosen: Mapping[str, Package] | None = None) -> dict[str, Package]:
        """What `wanted` adds to the core."""
        earlier = [*(chosen or {}).values()]
        held = self._present | python_versions(earlier)
        found = self._resolve(wanted, held, self._given, [*self.solver.preferred, *self.core, *earlier])
        return {name: package for name, package in found.items() if name not in self._present}

    def _resolve(
        self,
        wanted: Sequence[str],
        held: Mapping[str, str],
        given: Mapping[str, str],
        preferred: Iterable[Package],
    ) -> dict[str, Package]:
        # Some packages refuse the first patch releases of a Python.
        python = next(package.version for package in self.core if package.name == "python")
        constraints = [f"{name}=={version}" for name, version in held.items() if name not in given]
        constraints += [*self.solver.sources.pins, *(f"{name}<0" for name in self._barred)]
        try:
            return replace(self.solver.resolver, python=python, core=self.core).resolve(
                wanted, constraints=constraints, preferred=preferred, excluded=self._made_here, given=given
            )
        except BadInput as error:
            raise BadInput(error.message, *error.hints, *self._reasons(str(error))) from None

    def _reasons(self, text: str) -> list[str]:
        """Why the packages in uv's message are wanted or barred. uv says "you require" of all that it was given."""
        words = set(re.findall(r"[a-z0-9][a-z0-9-]*", text))
        reasons = [f"{name} cannot be added: {why}" for name, why in self._barred.items() if name in words]
        for need in self.needs:
            named = [wanted for wanted in (*need.to_run, *self._to_build(need)) if requirement_name(wanted) in words]
            reasons += [f"extension {need.extension.name} requires {', '.join(named)}"] if named else []
        pins = [pin for pin in self.solver.sources.pins if requirement_name(pin) in words]
        held = [f"{name}=={version}" for name, version in self._given.items() if name in words]
        if fixed := ", ".join([*held, *pins]):
            reasons.append(f"the cell holds {fixed}: choose another release or cell")
        return reasons

    @cached_property
    def _features(self) -> list[Package]:
        """The packages of the cell's features. A whole toolkit has them already, and Debian's nvcc has NVML."""
        solver, found = self.solver, []
        features = solver.cell.extras.features
        if "nvml" in features and solver.sources.nvcc in ("conda", "pypi"):
            found.append(nvcc.stub(solver.channel, "cuda-nvml-dev", solver.cell.nvcc, "features"))
        if "debug" in features and (compiler := [package for package in self.core if package.layer == "nvcc"]):
            found += nvcc.debuggers(solver.channel, solver.cell.nvcc, compiler)
        wanted = ({"npp", "nvjpeg"} & set(features)) - {component(package.name) for package in self.core}
        if wanted and solver.libraries == "wheels":
            toolkit = solver.toolkit(self.core)
            if lacking := wanted - toolkit.keys():
                raise BadInput(f"NVIDIA's wheels of CUDA {solver.cell.nvcc} have no {' or '.join(sorted(lacking))}")
            found += [replace(toolkit[part], layer="features") for part in wanted]
        return found
