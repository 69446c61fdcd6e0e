"""Smoke reports on disk. They are only ever added to."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from imgbuild import files
from imgbuild.cell import Cell
from imgbuild.errors import BadInput
from imgbuild.smoke import probe
from imgbuild.smoke.expect import expectations
from imgbuild.smoke.report import Report, loads


def save(report: Report) -> Path:
    """Stores a report. The file is named after its content, so none is replaced or kept twice."""
    content = report.dumps()
    path = _folder(report.image_key) / f"{_short_hash(content)}.json"
    files.write_atomically(path, content)
    return path


def reports(image_key: str) -> list[Report]:
    """Reads the reports of one image, oldest first."""
    return _read(_folder(image_key).glob("*.json"))


def all_reports() -> list[Report]:
    """Reads every stored report, oldest first."""
    return _read(_root().glob("*/*.json"))


def latest(image_key: str, cell: Cell) -> Report | None:
    """The newest report, passed or failed, in which today's probe held this image to this cell."""
    wanted = (probe.version(), expectations(cell))
    return next((r for r in reversed(reports(image_key)) if (r.probe, r.expectations) == wanted), None)


def _root() -> Path:
    return files.data_dir() / "reports"


def _folder(image_key: str) -> Path:
    # Reports also come from registries, so their keys are not trusted as file names.
    return _root() / _short_hash(image_key)


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _read(paths: Iterable[Path]) -> list[Report]:
    return sorted(map(_load, sorted(paths)), key=lambda report: report.date)


def _load(path: Path) -> Report:
    try:
        return loads(path.read_bytes(), path)
    except OSError as error:
        raise files.unreadable(path, error) from error
    except BadInput as error:
        raise BadInput(error.message, *(error.hints or ["remove that file, and test again"])) from error
