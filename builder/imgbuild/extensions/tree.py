"""Lists and reads the files of a source tree."""

import codecs
import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from imgbuild.errors import BadInput


def list_files(
    root: Path, skip: Callable[[str, bool], bool] = lambda _name, _is_dir: False
) -> tuple[str, ...]:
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
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if wide else "utf-8-sig", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


def unreadable(path: Path, error: OSError) -> BadInput:
    return BadInput(f"cannot read {path}: {error.strerror}")
