"""What the readers find in a project's files, whatever their format."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from packaging.markers import Marker, UndefinedComparison, UndefinedEnvironmentName

PYTHONS = tuple(f"3.{minor}" for minor in range(5, 20))


@dataclass(frozen=True)
class Place:
    file: str  # relative to the project's folder; or a flag, with no line
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True)
class Dependency:
    """One thing that a project asks for. Python itself is the dependency named `python`."""

    name: str  # canonical for pip, lower case for conda
    place: Place
    spec: str = ""  # see specs.py
    build: str = ""  # conda's build string, or a local version such as cu118
    extras: tuple[str, ...] = ()
    marker: str = ""
    url: str = ""  # a wheel, an archive or a version control address
    path: Path | None = None
    conda: bool = False
    installed: bool = True  # False for constraints and build requirements, which only bound versions

    def as_constraints(self) -> "Dependency":
        return replace(self, installed=False)


@dataclass(frozen=True)
class Link:
    """Where packages come from; its address often names a CUDA release."""

    kind: Literal["index", "channel"]
    url: str
    place: Place


@dataclass(frozen=True)
class Declarations:
    """One or more files. Readings add up; what comes first weighs more."""

    files: tuple[str, ...] = ()
    name: str = ""
    dependencies: tuple[Dependency, ...] = ()
    links: tuple[Link, ...] = ()
    arch_lists: tuple[tuple[Place, str], ...] = ()  # what a setup.py forces TORCH_CUDA_ARCH_LIST to be
    options: tuple["Option", ...] = ()
    warnings: tuple[str, ...] = ()

    def __add__(self, other: "Declarations") -> "Declarations":
        return merge([self, other])


@dataclass(frozen=True)
class Option:
    """A file or an extra that users may choose to install, and that nothing else includes."""

    name: str  # the words that say what it is for: "requirements-cu118", "gpu"
    label: str  # how messages name it
    declarations: Declarations


def merge(parts: list[Declarations]) -> Declarations:
    """A file that was reached twice counts once."""
    return Declarations(
        tuple(dict.fromkeys(item for declarations in parts for item in declarations.files)),
        next((declarations.name for declarations in parts if declarations.name), ""),
        tuple(dict.fromkeys(item for declarations in parts for item in declarations.dependencies)),
        tuple(dict.fromkeys(item for declarations in parts for item in declarations.links)),
        tuple(dict.fromkeys(item for declarations in parts for item in declarations.arch_lists)),
        tuple(item for declarations in parts for item in declarations.options),
        tuple(dict.fromkeys(item for declarations in parts for item in declarations.warnings)),
    )


def unread(place: Place, what: str) -> Declarations:
    return Declarations(warnings=(f"{place}: {what}; left out",))


@lru_cache(maxsize=65536)
def applies(marker: str, python: str) -> bool:
    """Whether a marker holds in an image with this Python, whatever the host is."""
    image = {
        "implementation_name": "cpython",
        "implementation_version": f"{python}.99",
        "os_name": "posix",
        "platform_machine": "x86_64",
        "platform_python_implementation": "CPython",
        "platform_release": "6.1.0",
        "platform_system": "Linux",
        "platform_version": "",
        "python_full_version": f"{python}.99",
        "python_version": python,
        "sys_platform": "linux",
    }
    try:
        return not marker or Marker(marker).evaluate(image)
    except (UndefinedComparison, UndefinedEnvironmentName, KeyError, ValueError):
        return True


def ever_applies(marker: str) -> bool:
    return any(applies(marker, python) for python in PYTHONS)
