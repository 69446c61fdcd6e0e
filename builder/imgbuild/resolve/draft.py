"""A project's matrix before it is written: every line, with where it came from."""

from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Literal, get_args

from packaging.utils import canonicalize_name

from imgbuild.cell import Cell, Extension, Extras
from imgbuild.lock.names import requirement_name
from imgbuild.project.imports import Import

ListKey = Literal["env", "apt", "conda", "packages", "overrides", "shims", "imports"]


@dataclass
class Draft:
    """The lines of a matrix's one cell, and what is said of all that they leave out or change."""

    root: Path
    repository: str
    versions: Cell  # without additions
    as_of: date | None
    why: dict[str, str]  # for each version, and for `as_of`
    lists: dict[ListKey, dict[str, str]] = field(default_factory=lambda: {key: {} for key in get_args(ListKey)})
    extensions: dict[Extension, str] = field(default_factory=dict)
    pythonpath: dict[str, str] = field(default_factory=dict)  # for `run:`, so it is no part of the cell
    compromises: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)  # what is not carried, and why
    warnings: list[str] = field(default_factory=list)
    unknown: list[Import] = field(default_factory=list)  # imports that no package is known to give

    @property
    def cell(self) -> Cell:
        """The cell that the written matrix gives."""
        lists = {key: tuple(lines) for key, lines in self.lists.items()}
        extras = Extras(
            packages=lists["packages"],
            apt=lists["apt"],
            env=tuple(sorted((name, value) for name, _, value in (line.partition("=") for line in lists["env"]))),
            extensions=tuple(self.extensions),
            conda=lists["conda"],
            overrides=lists["overrides"],
            as_of=self.as_of,
            shims=lists["shims"],
            imports=lists["imports"],
        )
        return replace(self.versions, extras=extras)

    def installs(self, name: str) -> bool:
        packages = map(requirement_name, self.lists["packages"])
        return canonicalize_name(name) in (*packages, *(extension.name for extension in self.extensions))

    def builds(self, folder: Path) -> bool:
        return any(extension.location == str(folder) for extension in self.extensions)

    def add(self, key: ListKey, value: str, why: object) -> bool:
        """Adds a line, and tells whether it is new."""
        new = value not in self.lists[key]
        self.lists[key].setdefault(value, str(why))
        return new

    def remove_package(self, name: str) -> dict[str, str]:
        """Removes the lines that name a package, and returns them."""
        packages = self.lists["packages"]
        named = [text for text in packages if requirement_name(text) == canonicalize_name(name)]
        return {text: packages.pop(text) for text in named}

    def add_extension(self, extension: Extension, why: object) -> None:
        taken = {other.name for other in self.extensions}
        names = (extension.name, *(f"{extension.name[:58]}-{number}" for number in range(2, len(taken) + 3)))
        self.extensions[replace(extension, name=next(name for name in names if name not in taken))] = str(why)

    def change_extension(self, old: Extension, new: Extension, why: str) -> None:
        """Puts `new` in the place of `old`, which keeps the order of the compiles."""
        self.extensions = dict(
            (new, f"{said}; {why}" if why and why not in said else said) if extension == old else (extension, said)
            for extension, said in self.extensions.items()
        )
