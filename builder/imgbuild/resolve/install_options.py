"""A project: what its files declare, and the ways in which it can be installed."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from imgbuild.project.discover import is_aside, read_path, root_of
from imgbuild.project.local import with_local_packages
from imgbuild.project.model import Declarations, Option
from imgbuild.resolve.constraints import Subject, VersionConstraint, constraints_of, other_accelerators
from imgbuild.resolve.pins import Pins, combine

DECLARED: tuple[Subject, ...] = ("python", "torch", "cuda")

_FOR_GPUS = re.compile(r"cuda|gpu|cu\d|nvidia|torch|linux", re.IGNORECASE)


@dataclass(frozen=True)
class Variant:
    """The project's main files, with at most one of its options."""

    declarations: Declarations
    constraints: tuple[VersionConstraint, ...]
    pins: Pins
    option: str = ""

    def declared(self) -> dict[Subject, str | None]:
        return {subject: self.pins.declared(subject) for subject in DECLARED}

    def warnings(self) -> list[str]:
        cuda_too = any(constraint.subject == "cuda" for constraint in self.constraints)
        others = [] if cuda_too else list(other_accelerators(self.declarations))[:1]
        asked = [f"{place} asks for torch's {kind} build; the cell has the CUDA one" for place, kind in others]
        return [*self.declarations.warnings, *self.pins.conflicts(), *asked]


@dataclass(frozen=True)
class InstallOptions:
    root: Path
    main: Variant
    variants: tuple[Variant, ...]  # the main files alone, unless they leave a choice among options
    unused: tuple[Variant, ...]  # options that contradict the main files

    def declared(self) -> dict[Subject, str | None]:
        """What holds whichever variant is installed."""
        main, each = self.main.declared(), [variant.declared() for variant in self.variants]
        agreed = {subject: {declared[subject] for declared in each} for subject in DECLARED}
        return {subject: found.pop() if len(found) == 1 else main[subject] for subject, found in agreed.items()}


def read_project(path: Path) -> InstallOptions:
    root = root_of(path)
    declarations = read_path(path)
    main = _variant(with_local_packages(declarations, root, search=path.is_dir()))
    fitting: list[Variant] = []
    unused: list[Variant] = []
    for option in _merged(declarations.options):
        if _concerns_the_cell(option, main):
            variant = _variant(
                with_local_packages(declarations + option.declarations, root, path.is_dir()), option.label
            )
            contradicts = len(variant.pins.conflicts()) > len(main.pins.conflicts())
            (unused if contradicts and _pins_framework(main) else fitting).append(variant)
    return InstallOptions(root, main, tuple(fitting) or (main,), tuple(unused))


def _variant(declarations: Declarations, option: str = "") -> Variant:
    constraints = constraints_of(declarations)
    return Variant(declarations, tuple(constraints), combine(constraints), option)


def _merged(options: tuple[Option, ...]) -> list[Option]:
    """Poetry 2 describes one extra in two tables."""
    by_label: dict[str, Option] = {}
    for option in options:
        first = by_label.setdefault(option.label, option)
        by_label[option.label] = replace(first, declarations=first.declarations + option.declarations)
    return list(by_label.values())


def _pins_framework(variant: Variant) -> bool:
    return any(constraint.subject != "python" for constraint in variant.constraints)


def _concerns_the_cell(option: Option, main: Variant) -> bool:
    """One that is named for GPUs does; any other only where the main files are silent on torch and CUDA."""
    constraints = constraints_of(option.declarations)
    says_cuda = any(constraint.subject == "cuda" for constraint in constraints)
    if is_aside(option.name) or not constraints or (any(other_accelerators(option.declarations)) and not says_cuda):
        return False
    if not main.declarations.dependencies or _FOR_GPUS.search(option.name):
        return True
    return not _pins_framework(main) and any(constraint.subject == "torch" for constraint in constraints)
