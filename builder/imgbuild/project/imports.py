"""Follows the imports of a project's entry points through its own files. Nothing runs."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path

from imgbuild.project.builds import builds, compiles, read_build
from imgbuild.project.file import ProjectFile
from imgbuild.project.finder import STANDARD, Module, child, first_of, is_inside, joined, module_at, modules_in
from imgbuild.project.model import Place, Stated
from imgbuild.project.statements import Need, PathChange, Request, read_source
from imgbuild.project.strings import UNKNOWN

_MOST_PATHS = 100


@dataclass(frozen=True)
class Import:
    """A module that the project's files do not hold."""

    module: str  # for `from a import b`, "a"; but "a.b" where a is the project's and b has no source
    place: Place  # the first occurrence; a required one outweighs the optional ones
    optional: bool
    entry: str  # the first entry point that reaches it
    names: tuple[str, ...]  # what is imported from it


@dataclass(frozen=True)
class Imports:
    """What the entry points reach."""

    external: tuple[Import, ...]  # in neither the standard library nor the project
    unbuilt: tuple[Import, ...]  # in one of the project's packages, but compiled, generated or missing
    files: tuple[Path, ...]
    jit: tuple[Stated, ...]  # the files that compile an operator as they run
    warnings: tuple[str, ...]
    pythonpath: tuple[Stated, ...] = ()  # the folders that an import needs on it, from the project's top


def follow(
    root: Path,
    entries: Sequence[str],
    folders: Sequence[Path] = (),
    named: Sequence[Path] = (),
    is_declared: Callable[[str], bool] = lambda module: False,
) -> Imports:
    """`entries` are scripts or dotted modules. The modules of `folders`, which get installed, are followed too.

    So are those that PYTHONPATH would give, with the folders `named` for it and then the project's top.
    """
    found = _Findings(Path(os.path.realpath(root)), folders, named, is_declared)
    for entry in entries:
        _Run(found, entry).follow()
    files = tuple(root / path.relative_to(found.root) for path in found.files)
    external, unbuilt = tuple(found.external.values()), tuple(found.unbuilt.values())
    needed = (path for path in dict.fromkeys([*found.named, *found.pythonpath]) if path in found.pythonpath)
    pythonpath = tuple(Stated(str(path.relative_to(found.root)), found.pythonpath[path]) for path in needed)
    return Imports(external, unbuilt, files, tuple(found.jit), tuple(found.warnings), pythonpath)


class _Findings:
    """What all entry points share."""

    def __init__(
        self, root: Path, folders: Sequence[Path], named: Sequence[Path], is_declared: Callable[[str], bool]
    ) -> None:
        self.root, self.builds, self.is_declared = root, builds(root), cache(is_declared)
        self.installed = [read_build(Path(os.path.realpath(folder)), root) for folder in folders]
        self.named = [Path(os.path.realpath(folder)) for folder in named[:_MOST_PATHS]]
        self.pythonpath: dict[Path, Place] = {}
        self.external: dict[str, Import] = {}
        self.unbuilt: dict[str, Import] = {}
        self.files: dict[Path, None] = {}
        self.jit: dict[Stated, None] = {}
        self.warnings: dict[str, None] = {}
        self.source = cache(lambda path, main: read_source(ProjectFile(path, root), main))
        self.is_inside = cache(partial(is_inside, root=root))
        self.real, self.child, self.module_at = cache(os.path.realpath), cache(child), cache(module_at)
        self.modules_in = cache(lambda folder: tuple(modules_in(folder)))

    def is_compiled(self, module: str) -> bool:
        return any(compiles(build, module) for build in self.builds)


_Loads = Iterator[tuple[Module, bool]]  # the modules to load, each with whether it is optional


class _Run:
    """One entry point, with its own `sys.path`."""

    def __init__(self, found: _Findings, entry: str) -> None:
        self.found, self.entry, self.root = found, entry, found.root
        self.script = Path(os.path.normpath(self.root / entry)) if entry.endswith(".py") else None
        # A relative folder starts where the script is run from, which is one of these two.
        self.starts = list(dict.fromkeys([self.script.parent if self.script else self.root, self.root]))
        self.path = self.starts[:1]
        own = [] if self.script else [build for build in found.builds if build.folder == self.root]
        self.installed = {n: p for b in own + found.installed for n, p in zip(b.packages, b.sources, strict=True)}
        self.loaded: dict[str, bool] = {}
        self.later: deque[_Loads] = deque()

    def follow(self) -> None:
        """Goes depth first as Python does, with a stack of its own. A file is read again once it proves required."""
        if self.script and not os.path.isfile(self.script):
            self.found.warnings[f"{self.entry}: no such script; left out"] = None
            return
        if self.script:
            self.later.append(iter([(Module("__main__", self.script), False)]))
        else:
            self.later.append(self._import(Request(self.entry, 0), Module("", None), Place(self.entry), False))
        while self.later:
            stack = [self.later.popleft()]
            while stack:
                module, optional = next(stack[-1], (None, False))
                if module is None:
                    stack.pop()
                elif module.file and self.loaded.get(real := self.found.real(module.file)) not in (False, optional):
                    self.loaded[real] = optional
                    stack.append(self._load(module, module.file, optional))

    def _load(self, module: Module, path: Path, optional: bool) -> _Loads:
        file = ProjectFile(path, self.root)
        if not self.found.is_inside(path):
            self.found.warnings[f"{file.name}: lies outside the project, so its imports are not followed"] = None
            return
        source, name = self.found.source(path, module.name in ("__main__", self.entry)), file.name
        self.found.files[path] = None
        if source.warning:
            self.found.warnings[source.warning] = None
        if source.jit_line:
            self.found.jit[Stated(name, Place(name, source.jit_line))] = None
        for step in source.steps:
            if isinstance(step, PathChange):
                self._add_path(step)
                continue
            loads = self._import(step, module, Place(name, step.line), optional or step.need != Need.ALWAYS)
            if step.need == Need.LATER:  # a function runs when `sys.path` is complete
                self.later.append(loads)
            else:
                yield from loads

    def _add_path(self, change: PathChange) -> None:
        for folder in (Path(os.path.normpath(start / change.folder)) for start in self.starts):
            if len(self.path) < _MOST_PATHS and os.path.isdir(folder) and self.found.is_inside(folder):
                first = change.first and change.need != Need.LATER
                self.path = list(dict.fromkeys([folder, *self.path] if first else [*self.path, folder]))

    def _import(self, request: Request, importer: Module, place: Place, optional: bool) -> _Loads:
        def note(table: dict[str, Import], module: str, names: tuple[str, ...]) -> None:
            if request.guessed:
                return
            old = table.get(module)
            if old is None or old.optional > optional:
                table[module] = Import(module, place, optional, self.entry, names)
            elif old.optional == optional and not set(names) <= set(old.names):
                table[module] = replace(old, names=tuple(dict.fromkeys(old.names + names)))

        parts = request.module.split(".") if request.module else []
        module = self._package(importer, request.level) if request.level else self._top(parts.pop(0), parts, request)
        if module is None:
            if not (request.level or request.module.partition(".")[0] in STANDARD):
                note(self.found.external, request.module, request.names)
            return
        if not request.level and module.name not in self.installed:
            homes = (each.parent for each in module.folders or filter(None, [module.file]))
            for home in (home for home in homes if home not in self.path):
                self.found.pythonpath.setdefault(home, place)
        yield module, optional
        for index, part in enumerate(parts):
            if UNKNOWN in part:
                matches = (
                    n for folder in module.folders for n in self.found.modules_in(folder) if fnmatchcase(n, part)
                )
                for name in matches:
                    yield from self._existing(module, [name, *parts[index + 1 :]])
                return
            inner, name = self.found.child(module, part), joined(module.name, part)
            # A folder of C++ sources often has the name of the module that is compiled from it.
            if inner is None or (inner.file is None and self.found.is_compiled(name)):
                if module.folders:
                    note(self.found.unbuilt, joined(module.name, *parts[index:]), request.names)
                return
            module = inner
            yield module, optional
        for name in request.names if module.folders else ():
            inner = None if name == "*" else self.found.child(module, name)
            if inner and inner.file:
                yield inner, optional
            elif self.found.is_compiled(joined(module.name, name)) or not (inner or self._defines(module, name)):
                note(self.found.unbuilt, joined(module.name, name), ())

    def _existing(self, module: Module, parts: list[str]) -> _Loads:
        for part in parts:
            if (inner := self.found.child(module, part)) is None:
                return
            yield (module := inner), True

    def _defines(self, package: Module, name: str) -> bool:
        if name == "*" or name.startswith("__") or (package.file and not self.found.is_inside(package.file)):
            return True
        return bool(package.file and self.found.source(package.file, False).defined & {name, UNKNOWN})

    def _top(self, name: str, below: list[str], request: Request) -> Module | None:
        """The project's own top-level module. A folder with no __init__.py yields to an installed package."""
        wanted = below[:1] or request.names
        places = [folder / name for folder in dict.fromkeys([*self.path, *self._offered(name, wanted)])]
        places += [self.installed[name]] if name in self.installed else []
        module = first_of(self.found.module_at(name, place) for place in places)
        if module is None or module.file or name in self.installed:
            return module
        if name in STANDARD:
            return None
        inner = [found for part in wanted if (found := self.found.child(module, part))]
        if any(found.file or len(below) > 1 or (below and request.names) for found in inner):
            return module
        if any(self.found.is_compiled(joined(name, part)) for part in wanted):
            return module
        # What a folder of the project's own code lacks is missing. A clone has the package one level down.
        code = {inner for folder in module.folders for inner in self.found.modules_in(folder)}
        return module if below and code and code.isdisjoint((name, "setup")) else None

    def _offered(self, name: str, wanted: Sequence[str]) -> list[Path]:
        """The folders that PYTHONPATH may add. A namesake of a dependency counts only if it has what is wanted."""
        if name in STANDARD or name in self.installed:
            return [self.root] * (name in self.installed)
        own = self.found.module_at(name, self.root / name)
        has_it = own and any(self.found.child(own, part) or self._defines(own, part) for part in wanted)
        top = [self.root] if own and (has_it or not self.found.is_declared(name)) else []
        return [*self.found.named, *top, *[self.root / "src"] * self.entry.startswith(f"{name}.")]

    def _package(self, importer: Module, level: int) -> Module | None:
        """The package that leading dots stand for. Above the importer's top package, it is named from the root."""
        if importer.file is None or level > len(importer.file.relative_to(self.root).parts):
            return None
        folder = importer.file.parents[level - 1]
        names = importer.name.split(".")
        name = ".".join(
            names[: max(0, len(names) - level + bool(importer.folders))] or folder.relative_to(self.root).parts
        )
        return Module(name, init if os.path.isfile(init := folder / "__init__.py") else None, (folder,))
