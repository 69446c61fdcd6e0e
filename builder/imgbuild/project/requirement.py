"""One requirement: a name with a range, a URL or a path.

`packaging.Requirement` refuses forms that old projects are full of (`>=1.8.*`, `>=1.10+cu113`, two packages
on a line) and forgets the order of clauses, so the line is split here, and `packaging` checks each part.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from packaging.markers import InvalidMarker, Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from imgbuild.project import specs
from imgbuild.project.model import Declarations, Dependency, Place, ever_applies, unread
from imgbuild.redaction import public_url

MAX_LENGTH = 4000

_NAME = r"(?P<name>[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?)\s*(?:\[(?P<extras>[\w\s,.-]*)\])?\s*"
_RANGE = r"(?:[<>=!~]=?=?\s*v?\d[\w.*+!]*\s*,?\s*)+"
_NAMED = re.compile(rf"\s*[\"']?{_NAME}(?P<range>\(\s*{_RANGE}\)|{_RANGE}|(?<=\s)\d+\.[\w.+]+$)?[\"',]*")
_DIRECT = re.compile(rf"{_NAME}@\s*(?P<target>(?:[\w+]+:|[./$]|\{{root).*)")
_ARCHIVE = re.compile(r"(?P<name>.+?)-(?P<version>\d[^-]*)(?:-.+\.whl|\.tar\.gz|\.zip)")


def read_requirement(text: str, place: Place, folder: Path) -> Declarations:
    """Reads one requirement, in which a relative path starts at `folder`."""
    body, _, marker = (part.strip() for part in text.partition(";"))
    try:
        if len(text) > MAX_LENGTH:
            raise ValueError(text)
        if marker:
            Marker(marker)
        found = _dependencies(body, place, folder)
    except (InvalidMarker, ValueError):
        return unread(place, f"{public_url(text)[:80]!r} is not a requirement")
    name = standard_name(text)
    marked = (replace(item, marker=marker, text=text.strip() if item.name == name else "") for item in found)
    return Declarations(dependencies=tuple(marked) if ever_applies(marker) else ())


def standard_name(text: str) -> str | None:
    """The name in a requirement that is valid PEP 508, and None for any other text."""
    try:
        return canonicalize_name(Requirement(text).name)
    except InvalidRequirement:
        return None


def as_requirement(item: Dependency) -> str | None:
    """A dependency as PEP 508 writes it. None for a URL or a path that its file does not write so."""
    if item.text or item.url or item.path:
        return item.text or None
    extras = f"[{','.join(item.extras)}]" if item.extras else ""
    text = f"{item.name}{extras}{specs.enclosing(item.spec)}" + (f" ; {item.marker}" if item.marker else "")
    return text if standard_name(text) else None


def _dependencies(body: str, place: Place, folder: Path) -> list[Dependency]:
    if direct := _DIRECT.fullmatch(body):
        target = located(direct["target"], place, folder)
        return [replace(target, name=canonicalize_name(direct["name"]), extras=_extras(direct["extras"]))]
    if re.search(r"[/\\]|^\.|\.whl$|\.tar\.gz$|^git@", body):
        words = body.split()
        if len(words) > 1 and "://" in body:
            return [item for word in words for item in _dependencies(word, place, folder)]
        return [located(body, place, folder)]
    return _named(body, place)


def _named(body: str, place: Place) -> list[Dependency]:
    found, position = [], 0
    while position < len(body):
        match = _NAMED.match(body, position)
        if not match:
            raise ValueError(body)
        written = match["range"] or ""
        spec, build = specs.parse(written), specs.local_version(written)
        found.append(Dependency(canonicalize_name(match["name"]), place, spec, build, _extras(match["extras"])))
        position = match.end()
    # Several bare words are prose, unless they are a torch install line.
    bare = len(found) > 1 and not any(item.spec for item in found)
    if bare and (found[0].name != "torch" or any(item.name[0].isdigit() for item in found)):
        raise ValueError(body)
    return found


def _extras(text: str | None) -> tuple[str, ...]:
    return tuple(re.findall(r"[\w.-]+", text or ""))


def located(target: str, place: Place, folder: Path) -> Dependency:
    """A dependency that is given by a URL or a path, named as well as these allow."""
    target = re.sub(r"\[[\w\s,.-]*\]$", "", target.strip().strip("\"'"))
    address, _, fragment = target.partition("#")
    remote = bool(re.match(r"(?!file:)[\w+]+://|git[@+]", address))
    relative = re.sub(r"^(?:file:(?://)?)?(?:(?:/?\$\{PROJECT_ROOT\}|\{root:uri\})/?)?", "", address)
    path = None if remote else folder / unquote(relative).replace("\\", "/")
    leaf = unquote(address.partition("?")[0]).rstrip("/").rpartition("/")[2]
    dependency = Dependency("", place, url=target if remote else "", path=path)
    if archive := _ARCHIVE.fullmatch(leaf):
        version = archive["version"]
        spec = specs.parse(version) if leaf.endswith(".whl") else ""
        name = canonicalize_name(archive["name"])
        return replace(dependency, name=name, spec=spec, build=specs.local_version(version))
    return replace(dependency, name=canonicalize_name(_project_name(address, fragment, leaf)))


def _project_name(address: str, fragment: str, leaf: str) -> str:
    if egg := re.search(r"egg=([\w.-]+)", fragment):
        return egg[1]
    if repository := re.search(r"://(?:[^/@]*@)?[^@]*?/([^/@]+?)(?:\.git)?/?(?:@.*|/archive/.*)?$", address):
        return repository[1]
    return leaf.removesuffix(".git").strip(".")


def from_table(dependency: Dependency, entry: Mapping[str, object], folder: Path) -> Dependency:
    """Follows the `git`, `url` or `path` key that Poetry and uv both give a dependency."""
    target = str(entry.get("url") or entry.get("path") or "")
    if "git" in entry:
        ref = entry.get("rev") or entry.get("tag") or entry.get("branch")
        target = f"git+{str(entry['git']).removeprefix('git+')}" + (f"@{ref}" if ref else "")
        target += f"#subdirectory={entry['subdirectory']}" if "subdirectory" in entry else ""
    if not target:
        return dependency
    found = located(target, dependency.place, folder)
    spec, build = found.spec or dependency.spec, found.build or dependency.build
    return replace(dependency, url=found.url, path=found.path, spec=spec, build=build)


def read_python(text: str, place: Place) -> Declarations:
    """Reads `requires-python` and its kin. Whoever writes ==3.10 there means any 3.10."""
    try:
        spec = re.sub(r"==(\d+(?:\.\d+)?)(?=$|[, ])", r"==\1.*", specs.parse(text.strip()))
    except ValueError:
        return unread(place, f"{text[:80]!r} is not a range of Python versions")
    return Declarations(dependencies=(Dependency("python", place, spec, role="constraint"),))
