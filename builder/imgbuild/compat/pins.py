"""The packages of a cell that contradict what its framework holds still."""

from collections.abc import Iterator
from functools import cache

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from imgbuild.cell import Cell
from imgbuild.compat.builds import build_of, from_source
from imgbuild.compat.sources import sources


def contradictions(cell: Cell) -> Iterator[tuple[str, str]]:
    """Each such requirement, with the pin. One that has a marker is left to the solver."""
    build = None if from_source(cell) else build_of(cell)
    published = build.packages if build else ()
    pins = [f"{name.replace('pytorch', 'torch')}=={version}" for name, version in published if version]
    pins += sources(cell).pins
    replaced = {source.name for source in cell.extras.build_from}
    for text in cell.extras.packages:
        yield from ((text, pin) for pin in pins if _name(pin) not in replaced and _excludes(text, pin))


@cache
def _name(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement).name)


@cache
def _excludes(text: str, pin: str) -> bool:
    if _name(text) != _name(pin) or Requirement(text).marker:
        return False
    # Whether +cu121 is the build that the cell gets is for the solver to say.
    clauses = [str(clause) for each in (text, pin) for clause in Requirement(each).specifier]
    both = SpecifierSet(",".join(c.partition("+")[0] for c in clauses if "+" not in c or c.startswith("==")))
    return both.is_unsatisfiable()
