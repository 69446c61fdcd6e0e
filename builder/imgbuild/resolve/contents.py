"""What of a project's dependencies goes into its image, in which form, and what stays behind."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.utils import canonicalize_name

from imgbuild.cell import Extension
from imgbuild.compat.builds import build_of
from imgbuild.compat.versions import major
from imgbuild.errors import BadInput
from imgbuild.extensions.scan import scan
from imgbuild.matrix import values
from imgbuild.matrix.extensions import parse_source
from imgbuild.project import specs, tags
from imgbuild.project.local import compiles_cuda, is_absent, is_package
from imgbuild.project.model import Dependency, applies
from imgbuild.redaction import public_url
from imgbuild.resolve import facts
from imgbuild.resolve.choice import Choice
from imgbuild.resolve.package_pins import LoosenedPin, loosened_pins, on_pypi


@dataclass
class ImageContents:
    """The lists of a matrix's cell, and what is said of all that they leave out or change."""

    packages: list[str] = field(default_factory=list)
    apt: list[str] = field(default_factory=list)
    extensions: list[Extension] = field(default_factory=list)
    loosened: list[str] = field(default_factory=list)
    conda_only: list[str] = field(default_factory=list)
    system: list[str] = field(default_factory=list)  # conda's libraries, by name
    left: list[str] = field(default_factory=list)  # everything else that is not carried, and why
    warnings: list[str] = field(default_factory=list)


def select_contents(choice: Choice, root: Path) -> ImageContents:
    return _ContentSelector(choice, root).select()


class _ContentSelector:
    def __init__(self, choice: Choice, root: Path) -> None:
        self.choice, self.root, self.cell = choice, root, choice.best.cell
        self.contents = ImageContents()

    def select(self) -> ImageContents:
        declarations = self.choice.variant.declarations
        active = [item for item in declarations.dependencies if applies(item.marker, self.cell.python)]
        own_name = canonicalize_name(declarations.name)
        for item in self._merged([on_pypi(item) for item in active if not self._stays_with_conda(item)]):
            if item.path and not _is_conda_residue(item, self.root):
                self._folder(item, item.path)
            elif facts.is_supplied(item.name):
                self.contents.loosened += map(str, loosened_pins([item], self.choice.best) if item.spec else ())
                self._warn_if_lacking(item)
            elif item.url:
                self._url(item)
            elif not (item.name == own_name and item.extras and not item.spec):  # an extra that names others
                self._package(item)
        return self.contents

    def _warn_if_lacking(self, item: Dependency) -> None:
        build = build_of(self.cell)
        lacking = build and build.source == "conda" and item.name not in dict(build.packages)
        if lacking and facts.is_companion(item.name):
            self.contents.warnings.append(
                f"{item.name} ({item.place}) is not in {self.cell.id}, whose torch is conda-forge's: compile it with "
                "`build_from:`, or choose another Python, which takes torch from PyTorch's own index"
            )

    def _stays_with_conda(self, item: Dependency) -> bool:
        if not item.conda or facts.is_supplied(item.name):
            return False
        if facts.listed("conda_only", item.name):
            debian = facts.debian_name(item.name)
            hint = f"; `apt: [{debian}]` has Debian's" if debian else ""
            self.contents.conda_only.append(f"{item.name} ({item.place}{hint})")
            return True
        # In a full export, the build string of every Python package has `py` in it.
        library = bool(re.fullmatch(r"(?!.*py)[^*]+", item.build)) and facts.pypi_name(item.name) == item.name
        if library or (facts.listed("system", item.name) and not facts.listed("not_system", item.name)):
            self.contents.system.append(item.name)
            return True
        return False

    def _merged(self, items: list[Dependency]) -> Iterator[Dependency]:
        """One dependency for each package that gets installed. pip's line outweighs conda's, since pip runs last."""
        groups: dict[object, list[Dependency]] = {}
        for item in items:
            folder = item.path and not _is_conda_residue(item, self.root)
            groups.setdefault(item.path if folder else item.name, []).append(item)
        built_here = {item.name for key, group in groups.items() if isinstance(key, Path) for item in group}
        for key, group in groups.items():
            merged, *others = sorted(group, key=lambda i: (not i.installed, not i.url, i.conda))
            if not merged.installed or key in built_here:
                continue
            for other in others:
                merged = self._narrowed(merged, other)
            yield merged

    def _narrowed(self, item: Dependency, other: Dependency) -> Dependency:
        extras = tuple(dict.fromkeys(item.extras + other.extras))
        if specs.overlap(item.spec, other.spec):
            return replace(item, spec=specs.intersect(item.spec, other.spec), extras=extras)
        if not facts.is_supplied(item.name):
            self.contents.warnings.append(
                f"{other.name}{other.spec} ({other.place}) conflicts with {item.name}{item.spec} "
                f"({item.place}), which counts"
            )
        return replace(item, extras=extras)

    def _leave(self, item: Dependency, why: str) -> None:
        self.contents.left.append(f"{item.name or 'a package'} ({item.place}) is not carried: {public_url(why)}")

    def _folder(self, item: Dependency, folder: Path) -> None:
        shown = os.path.relpath(folder, self.root)
        if is_absent(folder) and folder.suffix != ".whl":
            self.contents.warnings.append(
                f"{item.place}: {shown} is missing or empty; if it is a submodule, run "
                "`git submodule update --init --recursive` before the build"
            )
            self._extension(item, str(folder))
        elif compiles_cuda(folder):
            found = scan(folder, self.cell)
            self.contents.warnings += [str(replace(f, file=os.path.normpath(f"{shown}/{f.file}"))) for f in found]
            self._extension(item, str(folder), fix_flags=any(f.cured_by_fix_flags for f in found))
        elif os.path.isfile(folder) or folder.suffix == ".whl":
            self._leave(item, "it is a file; a wheel with CUDA code for this cell can go under `extensions:`")
        elif not is_package(folder):
            self._leave(item, f"{shown} has no setup.py or pyproject.toml")
        elif self.root.is_relative_to(folder):
            # A copy in the image would hide the user's edits, and each of them would cause a rebuild.
            self._leave(
                item,
                "it is the project itself, whose folder `imgbuild run` mounts; "
                f"to install a copy, add `{{path: {shown}, cuda: false}}` under `extensions:`",
            )
        else:
            self._extension(item, str(folder), cuda=False)

    def _url(self, item: Dependency) -> None:
        address = public_url(item.url)
        repository = canonicalize_name(re.sub(r"(\.git)?(@[^:]*)?$", "", address.partition("#")[0]).split("/")[-1])
        known = any(facts.listed(s, n) for s in ("cuda_repositories", "compiled") for n in (item.name, repository))
        if not address.startswith("git"):
            self._leave(item, f"a matrix takes no URL of a file; `pip install {address}` in the image")
        else:
            self._extension(item, re.sub(r"[#&]egg=[^&]*$|(?<=#)egg=[^&]*&", "", item.url), cuda=known)

    def _extension(self, item: Dependency, source: str, fix_flags: bool = False, cuda: bool = True) -> None:
        try:
            extension = parse_source(source, self.root)
        except BadInput as error:
            self._leave(item, error.message)
            return
        taken = {other.name for other in self.contents.extensions}
        numbered = (f"{extension.name[:58]}-{number}" for number in range(2, len(taken) + 3))
        name = extension.name if extension.name not in taken else next(n for n in numbered if n not in taken)
        self.contents.extensions.append(replace(extension, name=name, fix_flags=fix_flags, cuda=cuda))

    def _package(self, item: Dependency) -> None:
        compiled = facts.listed("compiled", item.name)
        named_for = tags.cuda_in(item.name)
        if named_for and not specs.allows_series(named_for, major(self.cell.cuda)):
            self._leave(item, f"it is built for another CUDA; add its build for {self.cell.cuda} to `packages:`")
        elif not compiled and tags.cuda_in(item.build) and not item.conda and item.name != "xformers":
            self._leave(item, f"PyPI has no +{item.build} build")
        else:
            if named_for and not specs.allows_series(named_for, self.cell.cuda):
                self.contents.warnings.append(
                    f"{item.name} ({item.place}) is built for CUDA {specs.shown(named_for)}, and may not lock or run "
                    f"in this cell: if so, put its build for {self.cell.cuda} in its place"
                )
            extras = f"[{','.join(item.extras)}]" if item.extras else ""
            text = f"{item.name}{extras}{self._range(item).split('||')[-1].strip()}"
            if compiled:
                self._extension(item, text)
            else:
                self._requirement(item, text)

    def _requirement(self, item: Dependency, text: str) -> None:
        try:
            self.contents.packages.append(values.requirement(text))
        except ValueError as error:
            self._leave(item, error.args[0])
        self.contents.apt += [name for name in facts.needs_apt(item.name) if name not in self.contents.apt]

    def _range(self, item: Dependency) -> str:
        found = loosened_pins([item], self.choice.best)
        capped = not specs.allows(item.spec, "9999")
        if capped and facts.listed("follow_torch", item.name) and self.cell.torch and self.choice.broken("torch"):
            found = [LoosenedPin(item, "", "its releases follow torch's")]
        self.contents.loosened += map(str, found)
        return found[0].instead if found else item.spec


def _is_conda_residue(item: Dependency, root: Path) -> bool:
    """Whether its path is only the folder in which conda once built it, as `pip freeze` reports."""
    return bool(item.path and item.name and not item.path.is_relative_to(root.parent) and not os.path.exists(item.path))
