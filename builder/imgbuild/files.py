"""Where imgbuild's files live, and how they are written."""

import io
import os
import shutil
import uuid
from pathlib import Path
from typing import IO

import platformdirs

from imgbuild.errors import BadInput


def shipped() -> Path:
    """The folder with the shipped matrix.yaml, locks/ and dockerfiles/: in the wheel, else the checkout."""
    package = Path(__file__).resolve().parent
    return package / "shipped" if (package / "shipped").is_dir() else package.parents[1]


def data_dir() -> Path:
    """Locks made on demand, smoke reports and logs."""
    home = os.environ.get("IMGBUILD_HOME")
    return Path(home).absolute() if home else platformdirs.user_data_path("imgbuild")


def cache_dir() -> Path:
    """Downloads that can be fetched again."""
    if os.environ.get("IMGBUILD_HOME"):
        return data_dir() / "cache"
    return platformdirs.user_cache_path("imgbuild")


def unreadable(path: Path, error: OSError) -> BadInput:
    return BadInput(f"cannot read {path}: {error.strerror}")


def write_atomically(path: Path, content: str | bytes | IO[bytes], mode: int = 0o666) -> None:
    """Writes a file so that readers see the old one or the new one, whatever happens to this process or the disk."""
    data = content.encode() if isinstance(content, str) else content
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
                shutil.copyfileobj(io.BytesIO(data) if isinstance(data, bytes) else data, file)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from error
