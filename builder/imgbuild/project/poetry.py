"""The [tool.poetry] tables of a pyproject.toml."""

import re

from packaging.utils import canonicalize_name

from imgbuild.project import specs
from imgbuild.project.model import PYTHONS, Declarations, Dependency, Link, Option, Place, ever_applies, merge, unread
from imgbuild.project.requirement import from_table, read_python
from imgbuild.project.toml_file import Table, TomlFile, strings, tables


def read_poetry(toml: TomlFile) -> Declarations:
    poetry = toml.table("tool", "poetry")
    main = _entries(toml, "dependencies")
    required = [declarations for _, entry, declarations in main if not entry.get("optional")]
    header = Declarations(name="".join(strings(poetry.get("name"))), options=tuple(_extras(toml, main)))
    groups = [_group(toml, name) for name in toml.table("tool", "poetry", "group")]
    named = [entry.get("source") for _, entry, _ in main]
    general = [
        source.get("name")
        for source in tables(poetry.get("source"))
        if source.get("priority") != "explicit" and source.get("name") not in named
    ]
    links = tuple(link for name in general for link in _source(toml, name))
    return merge([header, *required, Declarations(links=links, options=tuple(groups))])


def _entries(toml: TomlFile, *keys: str) -> list[tuple[str, Table, Declarations]]:
    found: list[tuple[str, Table, Declarations]] = []
    for key, value in toml.table("tool", "poetry", *keys).items():
        place = toml.place(key, ".".join(("tool", "poetry", *keys)))
        for entry in [{"version": value}] if isinstance(value, str) else tables(value):
            found.append((canonicalize_name(key), entry, _entry(toml, canonicalize_name(key), entry, place)))
    return found


def _extra_named(entry: Table) -> str | None:
    found = re.search(r"extra\s*==\s*[\"']([\w.-]+)", str(entry.get("markers", "")))
    return found[1] if found else None


def _extras(toml: TomlFile, main: list[tuple[str, Table, Declarations]]) -> list[Option]:
    listed = toml.table("tool", "poetry", "extras")
    options = []
    for extra, names in listed.items():
        members = {canonicalize_name(name) for name in strings(names)}
        parts = [item for name, entry, item in main if name in members and _extra_named(entry) in (None, extra)]
        options.append(Option.extra(extra, toml.source.name, merge(parts)))
    return options


def _group(toml: TomlFile, name: str) -> Option:
    parts = [declarations for _, _, declarations in _entries(toml, "group", name, "dependencies")]
    return Option.extra(name, toml.source.name, merge(parts))


def _entry(toml: TomlFile, name: str, entry: Table, place: Place) -> Declarations:
    version = str(entry.get("version", "*"))
    if name == "python":
        return read_python(version, place)
    try:
        spec, marker = specs.parse(version), _marker(entry)
    except ValueError:
        return unread(place, f"the version of {name} cannot be read")
    if not ever_applies(marker):
        return Declarations()
    extras = tuple(strings(entry.get("extras")))
    dependency = Dependency(name, place, spec, specs.local_version(version), extras, marker)
    return Declarations(
        dependencies=(from_table(dependency, entry, toml.source.path.parent),), links=_source(toml, entry.get("source"))
    )


def _marker(entry: Table) -> str:
    # Which extra is asked for is settled by the option that holds the entry.
    markers = [
        re.sub(r"extra\s*[=!]=\s*\S+[\"']", "os_name == 'posix'", text) for text in strings(entry.get("markers"))
    ]
    markers += [f"sys_platform == {platform.lower()!r}" for platform in strings(entry.get("platform"))]
    for text in strings(entry.get("python")):
        pythons = [python for python in PYTHONS if specs.allows_series(specs.parse(text), python)]
        markers.append(" or ".join(f"python_version == '{python}'" for python in pythons or ["2.7"]))
    return " and ".join(f"({marker})" for marker in markers)


def _source(toml: TomlFile, name: object) -> tuple[Link, ...]:
    sources = [source for source in tables(toml.table("tool", "poetry").get("source")) if source.get("name") == name]
    return tuple(Link("index", url, toml.place(url)) for source in sources for url in strings(source.get("url")))
