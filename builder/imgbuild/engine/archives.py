"""Files go to and from an engine as tar archives, since it may be on another machine."""

import io
import tarfile
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from imgbuild.errors import BadInput
from imgbuild.files import write_atomically

# A fixed time keeps a context, and with it the engine's cache, the same. A wheel cannot hold one before 1980.
_MTIME = 946684800


@contextmanager
def packed(files: Mapping[str, bytes | Path]) -> Iterator[IO[bytes]]:
    """An archive that depends on content alone. Every user can read it, and write in the folders given."""
    with tempfile.TemporaryFile() as file:
        # The engine takes a context in the pax format for the Dockerfile itself.
        with tarfile.open(fileobj=file, mode="w", format=tarfile.GNU_FORMAT) as archive:
            for name, content in sorted(files.items()):
                try:
                    _add(archive, name.strip("/"), content)
                except OSError as error:
                    raise BadInput(f"cannot copy {error.filename or name}: {error.strerror}") from error
        file.seek(0)
        yield file


def mode_of(content: bytes | Path) -> int:
    executable = content.startswith(b"#!") if isinstance(content, bytes) else content.stat().st_mode & 0o100
    return 0o755 if executable else 0o644


def unpack(source: IO[bytes], folder: Path) -> None:
    """Writes the plain files of an archived folder into `folder`. A symbolic link could lead out of it."""
    with tarfile.open(fileobj=source) as archive:
        for member in archive:
            parts = PurePosixPath(member.name.lstrip("/")).parts
            if (member.isfile() or member.islnk()) and ".." not in parts:
                write_atomically(folder.joinpath(*parts[1:] or parts), archive.extractfile(member) or b"")


def _add(archive: tarfile.TarFile, name: str, content: bytes | Path) -> None:
    entry = tarfile.TarInfo(name)
    entry.mode, entry.mtime = 0o777, _MTIME
    if isinstance(content, bytes):
        entry.mode, entry.size = mode_of(content), len(content)
        archive.addfile(entry, io.BytesIO(content))
    elif content.is_symlink():
        entry.type, entry.linkname = tarfile.SYMTYPE, str(content.readlink())
        archive.addfile(entry)
    elif content.is_dir():
        entry.type = tarfile.DIRTYPE
        archive.addfile(entry)
        for child in sorted(content.iterdir()):
            _add(archive, f"{name}/{child.name}", child)
    elif content.is_file() or not content.exists():
        entry.mode, entry.size = mode_of(content), content.stat().st_size
        with content.open("rb") as stream:
            archive.addfile(entry, stream)
