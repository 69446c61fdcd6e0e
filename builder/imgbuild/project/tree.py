"""Lists and reads the files of a source tree."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from imgbuild.decoding import decode
from imgbuild.files import unreadable


def list_files(root: Path, skip: Callable[[str, bool], bool] = lambda _name, _is_dir: False) -> tuple[str, ...]:
    """Files and symlinks, sorted and relative to `root`, but for those that `skip(name, is_dir)` rejects."""
    found: list[str] = []
    pending = [""]
    while pending:
        prefix = pending.pop()
        try:
            entries = list(os.scandir(root / prefix))
        except OSError as error:
            raise unreadable(root / prefix, error) from error
        for entry in entries:
            name, is_dir = prefix + entry.name, entry.is_dir(follow_symlinks=False)
            if skip(name, is_dir):
                continue
            if is_dir:
                pending.append(f"{name}/")
            elif entry.is_symlink() or entry.is_file():
                found.append(name)
    return tuple(sorted(found))


def read_text(path: Path) -> str:
    """The text with plain newlines, whatever its encoding: all that matters in it is ASCII."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from error
    return decode(data).replace("\r\n", "\n").replace("\r", "\n")


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()
