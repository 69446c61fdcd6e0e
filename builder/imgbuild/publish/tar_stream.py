"""Reads and writes a tar archive in one pass, a piece at a time."""

import tarfile
from collections.abc import Iterable, Iterator
from typing import IO, cast

PIECE = 1 << 20
END = bytes(2 * tarfile.BLOCKSIZE)


class _Counted:
    """A stream that knows how much of it has been read, and the last of that."""

    def __init__(self, source: IO[bytes]) -> None:
        self._source = source
        self.size = 0
        self.tail = b""

    def read(self, size: int) -> bytes:
        piece = self._source.read(size)
        self.size += len(piece)
        self.tail = (self.tail + piece[-len(END) :])[-len(END) :]
        return piece


def members(source: IO[bytes]) -> Iterator[tuple[tarfile.TarInfo, Iterator[bytes]]]:
    """Each member with its content, which must be read before the next. Raises TarError unless the archive is whole."""
    counted = _Counted(source)
    with tarfile.open(fileobj=cast(IO[bytes], counted), mode="r|", bufsize=PIECE) as archive:
        for member in archive:
            yield member, _pieces(archive.extractfile(member) if member.isfile() else None)
        # tarfile takes a missing or damaged header for the end.
        end = archive.offset
    while counted.read(PIECE):
        pass
    if counted.size < end + len(END) or counted.tail != END or counted.size % tarfile.BLOCKSIZE:
        raise tarfile.ReadError("unexpected end of data")


def entry(member: tarfile.TarInfo, content: Iterable[bytes]) -> Iterator[bytes]:
    yield member.tobuf()
    yield from content
    if padding := -member.size % tarfile.BLOCKSIZE:
        yield bytes(padding)


def small_file(name: str, content: bytes) -> Iterator[bytes]:
    member = tarfile.TarInfo(name)
    member.size = len(content)
    return entry(member, [content])


def _pieces(file: IO[bytes] | None) -> Iterator[bytes]:
    while file and (piece := file.read(PIECE)):
        yield piece
