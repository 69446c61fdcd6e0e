"""The lock format: name, version, build and sha256 of every file, and no URL."""

import hashlib
import json
import re
from collections import Counter
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Literal, TypeVar

from imgbuild.errors import BadInput

VERSION = 1
CORE_LAYERS = ("nvcc", "libraries", "cudnn", "nccl", "gcc", "python", "framework")
LAYERS = (*CORE_LAYERS, "features", "packages", "build")

Source = Literal["conda", "pypi", "deb"]  # a wheel with a +cu version is on PyTorch's own index


@dataclass(frozen=True)
class Package:
    layer: str  # one of LAYERS; "build" is what only an extension's compile needs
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


class NewerFormat(BadInput):
    """Not damaged, so nothing may replace it."""


_Row = TypeVar("_Row", Package, LockedExtension)
# These fields become lines of the installers' lists, where other text could pass for an option.
_WORD = r"\w[\w.+~!-]*"
_PATTERNS = {
    "layer": "|".join(LAYERS),
    "source": "conda|pypi|deb",
    "kind": "pypi|git|path|wheel",
    "sha256": "[0-9a-f]{64}",
    "pin": "[0-9a-f]{40}|[0-9a-f]{64}",
    "file": rf"({_WORD}/)*{_WORD}",
}


def loads(content: bytes, place: Path | str) -> Lock:
    cure = "restore the file, or delete it and run `imgbuild lock`"
    try:
        return _lock(json.loads(content), place)
    except json.JSONDecodeError as error:
        raise BadInput(f"{place}:{error.lineno}: the lock is not valid JSON: {error.msg}", cure) from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{place}: the lock is damaged: {str(error)[:300]}", cure) from None


def _lock(stored: object, place: Path | str) -> Lock:
    version = _field(stored, "version", int)
    if version > VERSION:
        problem = f"{place}: the lock has format {version}, and this imgbuild reads {VERSION}"
        raise NewerFormat(problem, "upgrade imgbuild")
    if version != VERSION:
        raise ValueError(f"there is no format {version}")
    inputs = _field(stored, "inputs", dict)
    packages = tuple(_row(Package, row) for row in _field(stored, "packages", list))
    for (_, _, name), count in Counter((p.layer, p.source, p.name) for p in packages).items():
        if count > 1:
            raise ValueError(f"it lists {name} twice")
    return Lock(inputs, packages, tuple(_row(LockedExtension, row) for row in _field(stored, "extensions", list)))


def _field(stored: object, key: str, kind: type) -> Any:
    if not isinstance(stored, dict) or key not in stored:
        raise ValueError(f'it has no "{key}"')
    if type(stored[key]) is not kind:
        raise ValueError(f'"{key}" cannot be {json.dumps(stored[key])}')
    return stored[key]


def _row(kind: type[_Row], row: object) -> _Row:
    keys = [field.name for field in fields(kind)]
    if not isinstance(row, dict) or row.keys() != set(keys):
        raise ValueError(f"an entry needs just the keys {', '.join(keys)}, and one is {json.dumps(row)}")
    for key, value in row.items():
        optional = kind is LockedExtension and key == "version" and value is None
        texts = _field(row, key, list) if key == "requires" else [] if optional else [value]
        for text in texts:
            if not isinstance(text, str) or not re.fullmatch(_PATTERNS.get(key, _WORD), text, re.ASCII):
                raise ValueError(f"{row['name']!r} has the {key} {text!r}")
    values: dict[str, Any] = {key: tuple(value) if key == "requires" else value for key, value in row.items()}
    return kind(**values)
