"""All that is read of a project: its files, its instructions, its imports and its history. None of its code runs."""

from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from pathlib import Path

from packaging.utils import canonicalize_name

from imgbuild.compat.modules import modules_of, package_for
from imgbuild.extensions.shims import Need
from imgbuild.project.builds import Build, builds, providers
from imgbuild.project.entries import entry_points
from imgbuild.project.history import empty_submodules, project_date
from imgbuild.project.imports import Import, Imports, follow
from imgbuild.project.instructions import Instructions, read_instructions
from imgbuild.project.load import Project, read_project
from imgbuild.project.model import Declarations, Dependency, Stated
from imgbuild.resolve.package_pins import on_pypi


@dataclass(frozen=True)
class Reading:
    """What is known of a project. Of one file alone, only `project` is."""

    project: Project
    instructions: Instructions = field(default_factory=lambda: Instructions(Declarations(), (), (), (), ()))
    entries: tuple[Stated, ...] = ()
    builds: tuple[Build, ...] = ()
    imports: Imports = field(default_factory=lambda: Imports((), (), (), (), ()))
    imported_folders: dict[Path, Import] = field(default_factory=dict)  # the builds that the imports need
    hidden_folders: frozenset[Path] = frozenset()  # those of them whose package is imported from the checkout
    dated: Stated | None = None
    empty_submodules: tuple[Stated, ...] = ()
    scanned: dict[frozenset[Path], list[Need]] = field(default_factory=dict, compare=False)  # by the folders built

    @property
    def root(self) -> Path:
        return self.project.root

    @property
    def day(self) -> date | None:
        return date.fromisoformat(self.dated.value) if self.dated else None

    def build_in(self, folder: Path) -> Build | None:
        return next((build for build in self.builds if build.folder == folder), None)

    def provides(self, item: Dependency, module: str) -> bool:
        """Whether installing a dependency gives this module, as far as can be told without fetching it."""
        if item.path:
            build = self.build_in(item.path)
            return bool(build and providers([build], module, self.root))
        name = on_pypi(item).name
        copies = [build for build in self.builds if item.url and _repository(build.folder) == name]
        return (
            package_for(module) == name
            or module.partition(".")[0].lower() in map(str.lower, modules_of(name))
            or bool(providers(copies, module, self.root))
        )

    def needs(self, item: Dependency) -> bool:
        """Whether a dependency gives a module that the entry scripts cannot do without."""
        return any(self.provides(item, wanted.module) for wanted in self.imports.external if not wanted.optional)


def _repository(folder: Path) -> str:
    return canonicalize_name(folder.name.removesuffix(".git"))


def read(path: Path) -> Reading:
    project = read_project(path)
    if not project.whole_folder:
        return Reading(project)
    root = project.root
    instructions = read_instructions(root)
    reading = Reading(
        project,
        instructions,
        tuple(entry_points(root, instructions.scripts)),
        tuple(builds(root)),
        dated=project_date(root),
        empty_submodules=tuple(empty_submodules(root)),
    )
    return _with_imports(reading)


def _with_imports(reading: Reading) -> Reading:
    """Follows the imports, and again through each local package that turns out to be needed."""
    declared = [item for item in reading.project.declarations().dependencies if item.basis == "declared"]
    named = [*declared, *reading.instructions.declarations.dependencies]
    listed = [item.path for item in named if item.path and not item.optional]
    entries = [entry.value for entry in reading.entries]

    def is_declared(module: str) -> bool:
        return any(reading.provides(item, module) for item in named if item.installed and not item.path)

    imports_with = partial(
        follow, reading.root, entries, named=reading.instructions.pythonpath, is_declared=is_declared
    )
    imports, followed = imports_with(), list[Path]()
    hidden = frozenset(folder for wanted in imports.unbuilt if (folder := _folder_for(wanted, named, reading)))
    needed: dict[Path, Import] = {}
    while True:
        for wanted in (*imports.unbuilt, *imports.external):
            if folder := _folder_for(wanted, named, reading):
                needed.setdefault(folder, wanted)
        folders = list(dict.fromkeys([*listed, *needed]))
        if folders == followed:
            return replace(reading, imports=imports, imported_folders=needed, hidden_folders=hidden)
        imports, followed = imports_with(folders), folders


def _folder_for(wanted: Import, named: list[Dependency], reading: Reading) -> Path | None:
    """The folder to build for an import. One that no file names is built only if nothing else gives the module."""
    folders = [build.folder for build in providers(reading.builds, wanted.module, reading.root / wanted.place.file)]
    if found := next((folder for folder in folders if any(item.path == folder for item in named)), None):
        return found
    installed = (item for item in named if item.installed and not item.optional and not item.path)
    if not folders or wanted.optional or any(reading.provides(item, wanted.module) for item in installed):
        return None
    return folders[0]
