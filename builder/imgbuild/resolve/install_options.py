"""The ways in which a project can be installed, as far as they bear on the cell."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from imgbuild.compat.frameworks import frameworks
from imgbuild.project.discover import is_aside
from imgbuild.project.load import Project
from imgbuild.project.model import Declarations, Option
from imgbuild.resolve.constraints import Subject, VersionConstraint, constraints_of, other_accelerators
from imgbuild.resolve.pins import Pins, combine

_ALWAYS_SHOWN = ("python", "torch", "cuda")
_FOR_GPUS = re.compile(r"cuda|gpu|cu\d|nvidia|torch|linux", re.IGNORECASE)


@dataclass(frozen=True)
class Variant:
    """The project's main files, with at most one of its options."""

    declarations: Declarations
    constraints: tuple[VersionConstraint, ...]
    pins: Pins
    option: str = ""

    def declared(self) -> dict[Subject, str | None]:
        return _shown(self.pins.declared)

    def warnings(self) -> list[str]:
        cuda_too = any(constraint.subject == "cuda" for constraint in self.constraints)
        others = [] if cuda_too else list(other_accelerators(self.declarations))[:1]
        asked = [f"{place} asks for torch's {kind} build; the cell has the CUDA one" for place, kind in others]
        return [*self.declarations.warnings, *self.pins.conflicts(), *asked]


@dataclass(frozen=True)
class InstallOptions:
    """The variants of a project among which resolve chooses."""

    main: Variant
    variants: tuple[Variant, ...]  # the main files alone, unless they leave a choice among options
    unused: tuple[Variant, ...]  # options that contradict the main files

    def declared(self) -> dict[Subject, str | None]:
        """What holds whichever variant is installed."""

        def agreed(subject: Subject) -> str | None:
            found = {variant.pins.declared(subject) for variant in self.variants}
            return found.pop() if len(found) == 1 else self.main.pins.declared(subject)

        return _shown(agreed)

    def mapped(self, change: Callable[[Declarations], Declarations]) -> "InstallOptions":
        """The same choice, with each variant's declarations changed."""
        main = _variant(change(self.main.declarations))
        variants = (_variant(change(v.declarations), v.option) if v.option else main for v in self.variants)
        return InstallOptions(main, tuple(variants), self.unused)


def _shown(declared: Callable[[Subject], str | None]) -> dict[Subject, str | None]:
    values = {subject: declared(subject) for subject in dict.fromkeys((*_ALWAYS_SHOWN, *frameworks()))}
    return {subject: value for subject, value in values.items() if value or subject in _ALWAYS_SHOWN}


def install_options(project: Project) -> InstallOptions:
    main = _variant(project.declarations())
    fitting: list[Variant] = []
    unused: list[Variant] = []
    for option in project.options:
        if _concerns_the_cell(option, main):
            variant = _variant(project.declarations(option), option.label)
            contradicts = len(variant.pins.conflicts()) > len(main.pins.conflicts())
            (unused if contradicts and _pins_framework(main) else fitting).append(variant)
    return InstallOptions(main, tuple(fitting) or (main,), tuple(unused))


def _variant(declarations: Declarations, option: str = "") -> Variant:
    constraints = constraints_of(declarations)
    return Variant(declarations, tuple(constraints), combine(constraints), option)


def _pins_framework(variant: Variant) -> bool:
    return any(constraint.subject != "python" for constraint in variant.constraints)


def _concerns_the_cell(option: Option, main: Variant) -> bool:
    """Whether an option counts: one that is named for GPUs does, and any other where the main files pin nothing."""
    constraints = constraints_of(option.declarations)
    says_cuda = any(constraint.subject == "cuda" for constraint in constraints)
    if is_aside(option.name) or not constraints or (any(other_accelerators(option.declarations)) and not says_cuda):
        return False
    if not main.declarations.dependencies or _FOR_GPUS.search(option.name):
        return True
    return not _pins_framework(main) and any(constraint.subject == "torch" for constraint in constraints)
