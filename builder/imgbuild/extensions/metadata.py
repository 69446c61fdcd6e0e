"""What an extension says that it is called and needs. Its files are read, never run."""

import configparser
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.metadata import parse_email
from packaging.requirements import Requirement

from imgbuild.cell import Extension
from imgbuild.decoding import parse_toml
from imgbuild.errors import BadInput
from imgbuild.extensions import wheel
from imgbuild.extensions.fetch import Fetched, project_folder
from imgbuild.project.plain_requirements import is_requirement, read_requirements, without_comment
from imgbuild.project.setup_py import read_setup
from imgbuild.project.tree import read_text
from imgbuild.redaction import public_url

_NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?")


@dataclass(frozen=True)
class Declared:
    name: str | None = None
    build_requires: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()  # with their markers; none that only an extra asks for
    warnings: tuple[str, ...] = ()


def declared(fetched: Fetched, extension: Extension) -> Declared:
    """Only the extension's own files count: `extension.requires` is not included."""
    if extension.kind == "wheel":
        path = fetched.root / fetched.files[0]
        return _merge([_core_metadata(wheel.read_metadata(path), path)])
    project = project_folder(fetched, extension)
    readers = {"pyproject.toml": _pyproject, "setup.py": _setup_py, "setup.cfg": _setup_cfg}
    written = [read(project / name) for name, read in readers.items() if (project / name).is_file()]
    # What was generated is exact in a published archive, and may be stale anywhere else.
    if extension.kind == "pypi":
        eggs = sorted(project.glob("*.egg-info/requires.txt")) or sorted(project.glob("*/*.egg-info/requires.txt"))
        return _merge([_pkg_info(project), *map(_egg_info, eggs[:1]), *written])
    return _merge([*written, _pkg_info(project)])


def _merge(sources: list[Declared]) -> Declared:
    """The first name, the first list of requirements, and all that any of them needs in order to build."""
    requires = next((source.requires for source in sources if source.requires), ())
    name = next((source.name for source in sources if source.name), None)
    warnings = [warning for source in sources for warning in source.warnings]
    if name and not _NAME.fullmatch(name):
        name, warnings = None, [*warnings, f"it calls itself {name!r}, which is not a valid package name"]
    return Declared(
        name,
        tuple(dict.fromkeys(text for source in sources for text in source.build_requires)),
        tuple(dict.fromkeys(text for text in requires if not _is_for_extra(text))),
        tuple(warnings),
    )


def _is_for_extra(text: str) -> bool:
    return bool(re.search(r"\bextra ==|== extra\b", str(Requirement(text).marker)))


def _valid(texts: object, place: str) -> tuple[str, ...]:
    if not isinstance(texts, list):
        raise BadInput(f"{place} must be a list of requirements")
    for text in texts:
        if not isinstance(text, str) or not is_requirement(text):
            raise BadInput(f"{place}: {public_url(repr(text))} is not a requirement")
    return tuple(texts)


def _pkg_info(project: Path) -> Declared:
    path = project / "PKG-INFO"
    return _core_metadata(read_text(path), path) if path.is_file() else Declared()


def _core_metadata(text: str, path: Path) -> Declared:
    fields = parse_email(text)[0]
    return Declared(fields.get("name"), requires=_valid(fields.get("requires_dist", []), str(path)))


def _egg_info(path: Path) -> Declared:
    """A section is headed [extra], [:marker] or [extra:marker]."""
    requires, extra, marker = [], "", ""
    for line in filter(None, map(without_comment, read_text(path).splitlines())):
        if line.startswith("["):
            extra, _, marker = line[1:-1].partition(":")
        elif not extra:
            requires.append(f"{line} ; {marker}" if marker else line)
    return Declared(requires=_valid(requires, str(path)))


def _pyproject(path: Path) -> Declared:
    try:
        document = parse_toml(read_text(path))
    except ValueError as error:
        raise BadInput(f"{path} is not valid TOML: {error}") from error
    name = _at(document, "project.name") or _at(document, "tool.poetry.name")
    files = _at(document, "tool.setuptools.dynamic.dependencies.file") or []
    return Declared(
        name if isinstance(name, str) else None,
        _valid(_at(document, "build-system.requires") or [], f"{path}: build-system.requires"),
        _valid(_at(document, "project.dependencies") or [], f"{path}: project.dependencies")
        or _from_files(path, files if isinstance(files, list) else [files]),
    )


def _at(document: Any, keys: str) -> Any:
    for key in keys.split("."):
        document = document.get(key) if isinstance(document, dict) else None
    return document


def _from_files(path: Path, names: list[str]) -> tuple[str, ...]:
    files = [path.parent / str(name).strip() for name in names]
    return tuple(line.text for file in files for line in read_requirements(file))


def _setup_cfg(path: Path) -> Declared:
    config = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        config.read_string(read_text(path), path.name)
    except configparser.Error as error:
        raise BadInput(f"{path} cannot be read: {' '.join(error.message.split())}") from error

    def option(key: str) -> tuple[str, ...]:
        value = config.get("options", key, fallback=config.get("options", key.replace("_", "-"), fallback=""))
        if value.strip().startswith("file:"):
            return _from_files(path, value.strip().removeprefix("file:").split(","))
        # On one line a semicolon separates requirements, unless what follows is a marker.
        lines = value.splitlines() if "\n" in value or is_requirement(value) else value.split(";")
        return _valid(list(filter(None, map(without_comment, lines))), f"{path}: {key}")

    name = config.get("metadata", "name", fallback=None)
    return Declared(name, option("setup_requires"), option("install_requires"))


def _setup_py(path: Path) -> Declared:
    try:
        setup = read_setup(path)
    except BadInput as error:  # not fatal: the cell's Python may know syntax that this one does not
        return Declared(warnings=(f"{error.message}; list what it needs under `requires:`",))
    return Declared(
        setup.name.text if setup.name else None,
        tuple(line.text for line in setup.setup_requires),
        tuple(line.text for line in setup.install_requires),
    )
