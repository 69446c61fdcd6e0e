"""Which framework a project uses, and what to say of one that imgbuild has no cell for."""

from collections.abc import Iterator, Sequence

from imgbuild.compat.frameworks import frameworks
from imgbuild.project.model import Declarations
from imgbuild.resolve import facts
from imgbuild.resolve.constraints import VersionConstraint


def framework_for(declarations: Declarations, flags: Sequence[VersionConstraint]) -> str | None:
    """The first framework that a flag or a package names. None where the project has only one without a cell.

    A project that names none gets the default, since most get that through some other package.
    """
    names = [item.name for item in declarations.dependencies if item.installed]
    named = {flag.subject for flag in flags} | {facts.framework_of(name) for name in names}
    if found := next((name for name in frameworks() if name in named), None):
        return found
    if any(without_cell(declarations)) and not any(facts.listed("brings_torch", name) for name in names):
        return None
    return next(iter(frameworks()))


def without_cell(declarations: Declarations) -> Iterator[str]:
    """A sentence for each framework that the project uses and that no cell has."""
    for title, names in facts.frameworks_without_cell().items():
        if item := next((item for item in declarations.dependencies if item.installed and item.name in names), None):
            yield f"{item.place} asks for {item.name}, and imgbuild has no {title} cell"
