"""The Python packages that are installed. Python 3.7 has no importlib.metadata."""

from __future__ import annotations

import csv
import importlib.util
import re
import sys
from pathlib import Path

from .expected import record
from .outcome import Failed


def normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def distributions() -> dict[str, Path]:
    """The metadata folder of each, by normalised name."""
    return {
        normal(path.stem.split("-")[0]): path
        for entry in reversed(sys.path)
        for pattern in ("*.egg-info", "*.dist-info")
        for path in Path(entry).glob(pattern)
    }


def files(metadata: Path) -> list[Path]:
    """A package's files, relative to the folder that holds its metadata."""
    with (metadata / "RECORD").open(newline="", encoding="utf-8") as rows:
        return [Path(row[0]) for row in csv.reader(rows) if row]


def package_folder(name: str) -> Path:
    """A package's folder, found without importing it."""
    spec = importlib.util.find_spec(name)
    if spec is None or not spec.origin:
        raise Failed(f"{name} is not installed")
    return Path(spec.origin).parent


def locked() -> dict[str, str]:
    """The source of each package that the image's lock puts in it, by normalised name."""
    packages = (record("lock.json") or {}).get("packages", [])
    return {normal(p["name"]): p["source"] for p in packages if p["layer"] not in ("tools", "build")}
