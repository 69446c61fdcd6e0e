"""Submodules that were never checked out."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from imgbuild.extensions.warning import SourceWarning
from imgbuild.project.tree import read_text

_PATH = re.compile(r'\s*path\s*=\s*"?([^"#;]*[^"#;\s])')


def empty_submodules(folder: Path, listings: list[str], build_text: str) -> Iterator[SourceWarning]:
    """Warns of each empty one. `listings` are the .gitmodules files, and `build_text` is that of the build files."""
    published = os.path.isfile(folder / "PKG-INFO")
    fix = "use the project's git URL" if published else "run `git submodule update --init --recursive`"
    for listing in listings:
        for number, line in enumerate(read_text(folder / listing).split("\n"), 1):
            if not (match := _PATH.match(line)):
                continue
            path = (folder / listing).parent / match[1]
            # A source archive may leave out a submodule that its build does not use.
            if _is_empty(path) and (not published or path.name in build_text):
                yield SourceWarning(listing, number, "empty-submodule", f"the submodule {match[1]} is empty", fix)


def _is_empty(path: Path) -> bool:
    try:
        return not set(os.listdir(path)) - {".git"}
    except (OSError, ValueError):
        return not os.path.lexists(path)
