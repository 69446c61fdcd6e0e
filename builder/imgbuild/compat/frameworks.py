"""The frameworks: one for each file in data/ that has a `framework` header."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from typing import Literal

from imgbuild.compat.tables import FOLDER, table


@dataclass(frozen=True)
class FrameworkSpec:
    """What holds for every release of a framework. Its checks are in dockerfiles/probe/with_NAME.py."""

    name: str
    title: str
    distributions: list[str]  # its names on PyPI, as globs
    conda_names: list[str] = field(default_factory=list)  # conda-forge's first
    companions: list[str] = field(default_factory=list)  # packages that are built for one of its releases
    held: list[str] = field(default_factory=list)  # further packages that pip must leave alone in an image
    libraries: Literal["wheels", "toolkit"] = "toolkit"  # "wheels" where it depends on NVIDIA's own
    buildable: bool = False  # whether `build_from:` takes it and its companions
    home: str | None = None  # the release that is tested most; by default the newest
    apt: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    build_env: dict[str, str] = field(default_factory=dict)  # while it is compiled; {version} is the cell's
    cmake: str | None = None  # this and the next are folders below site-packages
    unused: list[str] = field(default_factory=list)
    implied_by: list[str] = field(default_factory=list)  # packages that are written for it
    numbered_alike: dict[str, str] = field(default_factory=dict)  # a package's releases that have its minor number
    guest: bool = False  # whether it can also run beside another framework, on that one's CUDA libraries
    cpu: str | None = None  # the requirement that gives a guest without CUDA
    computes: list[str] = field(default_factory=list)  # the dotted names whose use shows that a guest needs the GPU

    def is_called(self, package: str) -> bool:
        return package in self.conda_names or any(fnmatchcase(package, glob) for glob in self.distributions)


@cache
def frameworks() -> dict[str, FrameworkSpec]:
    """The frameworks by name: guests last, and otherwise by their number of releases. The first is the default."""
    tables = {path.stem: table(path.stem) for path in sorted(FOLDER.glob("*.json"))}
    specs = [FrameworkSpec(name, **content["framework"]) for name, content in tables.items() if "framework" in content]
    return {spec.name: spec for spec in sorted(specs, key=lambda spec: (spec.guest, -len(tables[spec.name]["rows"])))}
