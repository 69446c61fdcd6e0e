"""Files go into and out of a container as tar archives, since the engine may be on another machine."""

import io
import shutil
import stat
import tarfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import IO

from imgbuild.errors import BadInput


def pack(files: Mapping[str, bytes | Path], target: IO[bytes]) -> None:
    """Keys are paths in the container. Every user can read the result, and write in the folders given."""
    with tarfile.open(fileobj=target, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for place, source in files.items():
            name = place.strip("/")
            if isinstance(source, bytes):
                archive.addfile(_entry(name, 0o755, len(source), time.time()), io.BytesIO(source))
                continue
            try:
                _add(archive, name, source.resolve())
            except OSError as error:
                raise BadInput(f"cannot copy {error.filename or source}: {error.strerror}") from error


def unpack(source: IO[bytes], folder: Path) -> list[Path]:
    """Writes the plain files of an archived folder into `folder`, each whole or not at all."""
    written = []
    with tarfile.open(fileobj=source) as archive:
        for member, parts in _plain_files(archive):
            path = folder.joinpath(*parts)
            partial = path.with_name(f".{path.name}.partial")
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                try:
                    with partial.open("wb") as file:
                        shutil.copyfileobj(archive.extractfile(member) or io.BytesIO(), file)
                    partial.replace(path)
                finally:
                    partial.unlink(missing_ok=True)
            except OSError as error:
                raise BadInput(f"cannot write {path}: {error.strerror}") from error
            written.append(path)
    return written


def _plain_files(archive: tarfile.TarFile) -> Iterator[tuple[tarfile.TarInfo, tuple[str, ...]]]:
    """No symbolic link, which could lead out of the folder."""
    for member in archive:
        parts = PurePosixPath(member.name.lstrip("/")).parts
        if (member.isfile() or member.islnk()) and ".." not in parts:
            yield member, parts[1:] or parts


def _entry(name: str, mode: int, size: int, modified: float) -> tarfile.TarInfo:
    entry = tarfile.TarInfo(name)
    entry.mode, entry.size, entry.mtime = mode, size, int(modified)
    return entry


def _add(archive: tarfile.TarFile, name: str, path: Path) -> None:
    status = path.lstat()
    entry = _entry(name, 0o777, 0, status.st_mtime)
    if stat.S_ISLNK(status.st_mode):
        entry.type, entry.linkname = tarfile.SYMTYPE, str(path.readlink())
        archive.addfile(entry)
    elif stat.S_ISDIR(status.st_mode):
        entry.type = tarfile.DIRTYPE
        archive.addfile(entry)
        for child in sorted(path.iterdir()):
            _add(archive, f"{name}/{child.name}", child)
    elif stat.S_ISREG(status.st_mode):
        entry.mode, entry.size = (0o755 if status.st_mode & 0o100 else 0o644), status.st_size
        with path.open("rb") as content:
            archive.addfile(entry, content)
