"""The changes to a matrix that are known to cure a failure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from imgbuild.compat.modules import not_from_pypi, package_for
from imgbuild.diagnose.provides import apt_for
from imgbuild.diagnose.scan import pins_for, shims_for
from imgbuild.errors import Unavailable
from imgbuild.lock.names import requirement_name
from imgbuild.project import specs
from imgbuild.project.builds import providers
from imgbuild.project.finder import module_at
from imgbuild.project.model import Dependency, Place
from imgbuild.resolve import facts
from imgbuild.resolve.contents import Contents
from imgbuild.resolve.draft import Draft
from imgbuild.resolve.reading import Reading
from imgbuild.settings import Settings
from imgbuild.setup.extension_cures import ExtensionCures
from imgbuild.setup.failure import Failure
from imgbuild.setup.names import holder_for
from imgbuild.setup.older import older_release
from imgbuild.setup.sources import look_into_sources

_NO_MODULE = re.compile(r"No module named '([\w.]{1,200})'")
_NO_APT = re.compile(r"E: (?:Unable to locate package (\S+)|Package '(\S+)' has no installation candidate)")


@dataclass(frozen=True)
class Cures:
    """Changes a draft in answer to failures."""

    reading: Reading
    contents: Contents
    settings: Settings
    pinned: set[str] = field(default_factory=set)
    left_out: dict[str, str] = field(default_factory=dict)

    @property
    def draft(self) -> Draft:
        return self.contents.draft

    def apply(self, failure: Failure) -> list[str]:
        """Says what it changed. Something is given up only where nothing can be added."""
        if isinstance(failure.error, Unavailable):  # no line of the matrix is at fault
            return []
        added = [*self._shim(failure), *self._apt(failure), *self._pins(failure), *self._modules(failure)]
        if any(extension.name == failure.extension for extension in self.draft.extensions):
            own = ExtensionCures(self.reading, self.draft, self.settings, failure, self.left_out)
            return [*added, *own.additions()] or list(own.compromises())
        return added or list(older_release(self.draft, failure, self.settings))

    def _shim(self, failure: Failure) -> Iterator[str]:
        for shim, error in shims_for(failure.text).items():
            if self.draft.add("shims", shim, f"cures: {error[-120:]}"):
                yield f"added the shim {shim}"

    def _apt(self, failure: Failure) -> Iterator[str]:
        for package, name in apt_for(failure.text).items():
            if self.draft.add("apt", package, f"{name} was missing"):
                yield f"added Debian's {package}, for {name}"
        for name in map("".join, _NO_APT.findall(failure.text)):
            if origin := self.draft.lists["apt"].pop(name, None):
                self.draft.compromises.append(f"{name} ({origin}) is left out: the base has no such apt package")
                yield f"left out {name}, which apt does not have"

    def _pins(self, failure: Failure) -> Iterator[str]:
        for pin, why in pins_for(failure.text).items():
            if (other := facts.goes_with(pin)) and not self.draft.installs(other):
                self.draft.add("packages", other, f"{pin} needs it for what the code uses")
                yield f"added {other}"
            if pin not in self.pinned and self._pin(pin, why):  # locking may have loosened it again
                self.pinned.add(pin)
                yield f"pinned {pin}"

    def _pin(self, pin: str, why: str) -> bool:
        """Adds a pin, unless the matrix keeps within it already, or an earlier cure asks for the opposite."""
        packages, name, spec = self.draft.lists["packages"], requirement_name(pin), str(Requirement(pin).specifier)
        listed = {text: str(Requirement(text).specifier) for text in packages if requirement_name(text) == name}
        against = [text for text, other in listed.items() if not specs.overlap(other, spec)]
        if any(other and specs.within(other, spec) for other in listed.values()) or self.pinned.intersection(against):
            return False
        for text in against:
            self.draft.compromises.append(f"{text} ({packages.pop(text)}) becomes {pin}: {why}")
            if extras := Requirement(text).extras:
                self.draft.add("packages", f"{name}[{','.join(sorted(extras))}]", f"from {text}")
        packages.pop(name, None)
        return self.draft.add("packages", pin, why)

    def _modules(self, failure: Failure) -> Iterator[str]:
        place = Place(f"the compile of {failure.extension}" if failure.extension else "the project check")
        for module in dict.fromkeys(_NO_MODULE.findall(failure.text)):
            if not failure.extension and self._is_at_the_top(module):
                self.draft.pythonpath["."] = f"{module} was not found"
                yield f"put the project's folder on PYTHONPATH, for the module {module}"
                continue
            before = self.draft.cell
            item = self._dependency_for(module, place)
            if item and not (self.draft.builds(item.path) if item.path else self.draft.installs(item.name)):
                self.contents.add(item)
            if self.draft.cell != before:
                look_into_sources(self.draft, self.settings, but=before.extras.extensions)
                is_back = {self.left_out.get(extension.name) for extension in self.draft.extensions}
                self.draft.compromises = [text for text in self.draft.compromises if text not in is_back]
                yield f"added {item and item.name}, for the module {module}"

    def _is_at_the_top(self, module: str) -> bool:
        """Whether the checkout has it as it is, where a script in a subfolder does not look."""
        root = self.reading.root
        own = module_at(module, root.joinpath(*module.split(".")))
        is_built = providers(self.reading.builds, module, root)
        return bool(own and own.file) and not is_built and "." not in self.draft.pythonpath

    def _dependency_for(self, module: str, place: Place) -> Dependency | None:
        reading = self.reading
        if folders := providers(reading.builds, module, reading.root):
            return Dependency(folders[0].name, place, path=folders[0].folder, basis="imported", in_place="." in module)
        for item in reading.instructions.declarations.dependencies:
            if item.installed and not item.conda and reading.provides(item, module):
                return item
        if not_from_pypi(module):
            return None
        found = package_for(module) or ("." not in module and holder_for(self.draft, module, self.settings))
        return Dependency(canonicalize_name(found), place, basis="imported") if found else None
