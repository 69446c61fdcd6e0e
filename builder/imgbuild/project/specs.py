"""Version ranges as text: PEP 440 clauses in the order written, with `||` between alternatives.

The empty text allows everything. No range holds a local version: `+cu118` is a build, not a version.
"""

import re
from functools import lru_cache, reduce

from packaging.ranges import VersionRange
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from imgbuild.compat.versions import next_release

_CLAUSE = re.compile(
    r"\s*(?P<op>===?|~=|!=|<=|>=|[<>^~=])?\s*v?(?P<version>\d[\w.!]*?)"
    r"(?:\+(?P<local>[\w.]*\w))?(?P<star>(?:\.?\*)+|\.[xX])?\s*(?:,|$|(?<=\s)|(?=[<>!]))"
)
_EXACT = re.compile(r"==([^,|*]+?)(?:\.\*)?")


def parse(text: str) -> str:
    """The range that pip's, Poetry's or conda's syntax means. Raises ValueError for anything else."""
    options = [_parse_clauses(option.strip(" ()")) for option in re.split(r"\|\|?", text)]
    return " || ".join(options) if all(options) else ""


def local_version(text: str) -> str:
    found = re.search(r"\+([\w.]*\w)", text)
    return found[1] if found else ""


def _parse_clauses(text: str) -> str:
    clauses, position = [], 0
    while position < len(text) and text != "*":
        found = _CLAUSE.match(text, position)
        if not found:
            raise ValueError(f"{text!r} is not a version range")
        clauses.append(_clause(found["op"] or "==", found["version"], bool(found["star"])))
        position = found.end()
    spec = ",".join(clauses)
    SpecifierSet(spec)
    # ^3.9,<3.12 has two upper bounds.
    return _simplified(spec) if len(clauses) > 1 and re.search(r"[\^~](?!=)", text) else spec


def _clause(op: str, version: str, star: bool) -> str:
    release = Version(version).release
    if op == "^":
        kept = next((index for index, part in enumerate(release) if part), len(release) - 1)
        return f">={version},<{next_release(release[: kept + 1])}"
    if op == "~":
        return f">={version},<{next_release(release[:2])}"
    op = "==" if op in ("=", "===") else op
    return f"{op}{version}.*" if star and op in ("==", "!=") else f"{op}{version}"


def series(version: str, parts: int = 2) -> str:
    """The range of every release that starts like this one: 11.8.89 gives ==11.8.*."""
    return f"=={'.'.join(version.split('.')[:parts])}.*"


@lru_cache(maxsize=65536)
def _versions(spec: str) -> VersionRange:
    return reduce(VersionRange.union, (SpecifierSet(option).to_range() for option in spec.split("||")))


@lru_cache(maxsize=65536)
def allows(spec: str, version: str) -> bool:
    return version in _versions(spec)


@lru_cache(maxsize=65536)
def overlap(one: str, other: str) -> bool:
    """Whether some version is in both ranges."""
    return not _versions(one).is_disjoint(_versions(other))


def allows_series(spec: str, minor: str) -> bool:
    """Whether it allows some patch release of `minor`, which is all that a cell names of Python and CUDA."""
    return overlap(spec, series(minor))


def within(inner: str, outer: str) -> bool:
    """Whether `outer` allows all that `inner` does. A series starts at its release: ==3.10.* is within >=3.10."""
    return _versions(re.sub(r"==([\d.]+)\.\*", r"\g<0>,>=\1", inner)).is_subset(_versions(outer))


def intersect(first: str, second: str) -> str:
    """Both ranges at once, without the clauses that add nothing. They must overlap."""
    if within(first, second):
        return first
    if within(second, first):
        return second
    pairs = [(a.strip(), b.strip()) for a in first.split("||") for b in second.split("||")]
    return " || ".join(_simplified(f"{a},{b}") for a, b in pairs if overlap(a, b))


def _simplified(spec: str) -> str:
    clauses = list(dict.fromkeys(spec.split(",")))
    for clause in clauses.copy():
        others = [other for other in clauses if other != clause]
        if others and within(",".join(others), clause):
            clauses = others
    return ",".join(sorted(clauses, key=lambda clause: not clause.startswith(">")))


def enclosing(spec: str) -> str:
    """A range without alternatives, which pip does not know, that allows all that this one does."""
    clauses = re.split(r",| \|\| ", spec)
    return ",".join(dict.fromkeys(clause for clause in clauses if within(spec, clause)))


def exact(spec: str) -> str | None:
    """The version or the series that a range pins: 2.4.1 for ==2.4.1, 3.10 for ==3.10.*."""
    found = _EXACT.fullmatch(spec)
    return found[1] if found else None


def shown(spec: str) -> str | None:
    """An exact pin without its operator, a range as it is, and None where anything goes."""
    return exact(spec) or spec or None
