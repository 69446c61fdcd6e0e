"""The rules of a .dockerignore file: patterns start at the root, and the last that matches wins."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase


@dataclass(frozen=True)
class DockerIgnore:
    """The patterns of one .dockerignore file."""

    rules: tuple[tuple[bool, tuple[str, ...]], ...]  # (whether it is an exception, the pattern's parts)

    @classmethod
    def parse(cls, text: str) -> "DockerIgnore":
        lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("#")]
        return cls(tuple((line.startswith("!"), _parts(line.removeprefix("!"))) for line in lines))

    def ignores(self, name: str, is_dir: bool) -> bool:
        """Whether the path is left out. A folder is only if no later exception can bring back something in it."""
        path = name.split("/")
        for exception, pattern in reversed(self.rules):
            if _matches(pattern, path, or_below=exception and is_dir):
                return not exception
        return False


def _parts(pattern: str) -> tuple[str, ...]:
    parts = posixpath.normpath(pattern.strip()).lstrip("/").replace("[^", "[!").split("/")
    # Docker reads `**.o` as `**/*.o`.
    return tuple(p for part in parts for p in (("**", part[1:]) if part[:2] == "**" != part else (part,)))


def _matches(pattern: Sequence[str], path: Sequence[str], or_below: bool) -> bool:
    """Whether the pattern names the path or a folder above it."""
    if not pattern:
        return True
    if not path:
        return or_below
    if pattern[0] == "**":
        return _matches(pattern[1:], path, or_below) or _matches(pattern, path[1:], or_below)
    return fnmatchcase(path[0], pattern[0]) and _matches(pattern[1:], path[1:], or_below)
