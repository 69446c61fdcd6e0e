"""Unpacks a source archive without letting it write or point outside its folder.

tarfile's own filter is missing from the Python of Debian 12, and zipfile drops modes and symlinks.
"""

import gzip
import lzma
import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from imgbuild.errors import BadInput

# A name, its mode, and either its content or the target of a symlink.
_Member = tuple[str, int, IO[bytes] | str]
_DAMAGED = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError)
_INCONSISTENT = (KeyError, FileExistsError, NotADirectoryError, IsADirectoryError)


def unpack(archive: Path, name: str, destination: Path) -> None:
    """Makes `destination` of the archive's one top folder, or of all of it if there are several."""
    staging = destination.with_name("unpacked")
    staging.mkdir()
    try:
        links = _write_files(_zip(archive) if name.endswith(".zip") else _tar(archive), staging, name)
        tops = list(staging.iterdir())
        top = tops[0] if len(tops) == 1 and tops[0].is_dir() else staging
        _write_links(links, top, name)
    except (*_DAMAGED, *_INCONSISTENT) as error:
        raise BadInput(f"{name} is not a readable source archive: {error}") from error
    top.rename(destination)


def _write_files(members: Iterator[_Member], staging: Path, name: str) -> dict[Path, str]:
    """Returns the symlinks, which come last so that no file is written through one."""
    links = {}
    for member, mode, content in members:
        if member.startswith("/") or ".." in PurePosixPath(member).parts:
            raise BadInput(f"{name} is unsafe to unpack: {member} lies outside its folder")
        path = staging / member
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            links[path] = content
            continue
        with content, path.open("wb") as file:
            shutil.copyfileobj(content, file)
        path.chmod(0o755 if mode & stat.S_IXUSR else 0o644)
    return links


def _write_links(links: dict[Path, str], top: Path, name: str) -> None:
    for path, target in links.items():
        path.symlink_to(target)
    for path, target in links.items():
        if not Path(os.path.realpath(path)).is_relative_to(top.resolve()):
            raise BadInput(f"{name} is unsafe to unpack: {path.name} links to {target}, outside its folder")


def _tar(path: Path) -> Iterator[_Member]:
    with tarfile.open(path) as archive:
        for member in archive:
            if member.issym():
                yield member.name, member.mode, member.linkname
            elif content := archive.extractfile(member):
                yield member.name, member.mode, content


def _zip(path: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            mode = member.external_attr >> 16
            if stat.S_ISLNK(mode):
                yield member.filename, mode, os.fsdecode(archive.read(member))
            elif not member.is_dir():
                yield member.filename, mode, archive.open(member)
