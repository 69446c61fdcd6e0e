"""The lock format: name, version, build and sha256 of every file, and no URL."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from imgbuild.errors import BadInput

VERSION = 1

Source = Literal["conda", "pypi", "deb"]  # a wheel with a +cu version is on PyTorch's own index


@dataclass(frozen=True)
class Package:
    layer: str  # nvcc, libraries, cudnn, nccl, gcc, python, framework, features, packages, or build
    source: Source
    name: str
    version: str
    build: str  # conda's build string, a wheel's tags, "sdist", or a .deb's architecture
    sha256: str
    file: str  # relative to the root of any mirror of its source; for a wheel, its name alone


@dataclass(frozen=True)
class LockedExtension:
    name: str
    kind: str
    pin: str  # the sha256 of a PyPI archive or of local content, or a git commit
    version: str | None = None  # of a PyPI archive
    requires: tuple[str, ...] = ()  # the locked packages, by name, that it needs in order to compile


@dataclass(frozen=True)
class Lock:
    inputs: dict[str, Any]  # what it was made from
    packages: tuple[Package, ...]
    extensions: tuple[LockedExtension, ...] = ()

    def layer(self, name: str, *sources: Source) -> tuple[Package, ...]:
        return tuple(p for p in self.packages if p.layer == name and (not sources or p.source in sources))

    def extension(self, name: str) -> LockedExtension:
        return next(extension for extension in self.extensions if extension.name == name)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.dumps().encode()).hexdigest()

    def dumps(self) -> str:
        """JSON with one package a line, so that a diff shows what changed."""

        def rows(items: tuple[Package, ...] | tuple[LockedExtension, ...]) -> str:
            return "[" + ",".join(f"\n    {json.dumps(asdict(item))}" for item in items) + "\n  ]"

        return (
            f'{{\n  "version": {VERSION},\n  "inputs": {json.dumps(self.inputs, sort_keys=True)},\n'
            f'  "packages": {rows(self.packages)},\n  "extensions": {rows(self.extensions)}\n}}\n'
        )


def loads(content: bytes, place: Path | str) -> Lock:
    cure = "restore the file, or delete it and run `imgbuild lock`"
    try:
        stored = json.loads(content)
        if stored["version"] != VERSION:
            raise BadInput(
                f"{place}: the lock has format {stored['version']!r}, and this imgbuild reads {VERSION}",
                "upgrade imgbuild",
            )
        return Lock(
            dict(stored["inputs"]),
            tuple(_checked(Package(**row)) for row in stored["packages"]),
            tuple(LockedExtension(**row | {"requires": tuple(row["requires"])}) for row in stored["extensions"]),
        )
    except json.JSONDecodeError as error:
        raise BadInput(f"{place}:{error.lineno}: the lock is not valid JSON: {error.msg}", cure) from None
    except KeyError as error:
        raise BadInput(f"{place}: the lock has no {error}", cure) from None
    except (TypeError, ValueError, RecursionError) as error:
        raise BadInput(f"{place}: the lock is damaged: {error}", cure) from None


def _checked(package: Package) -> Package:
    """These fields become lines of the installers' lists, where other text could pass for an option."""
    for key, value in asdict(package).items():
        pattern = r"[0-9a-f]{64}" if key == "sha256" else r"\w[\w.+~!/-]*"
        if not isinstance(value, str) or not re.fullmatch(pattern, value):
            raise ValueError(f"{package.name!r} has the {key} {value!r}")
    return package
