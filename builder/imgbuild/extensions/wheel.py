"""A wheel of one's own."""

import zipfile
import zlib
from pathlib import Path

from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from imgbuild.cell import Extension
from imgbuild.errors import BadInput
from imgbuild.extensions.fetched import Fetched, SourcePin
from imgbuild.files import unreadable
from imgbuild.project.tree import sha256


def read(extension: Extension) -> Fetched:
    path = Path(extension.location)
    read_metadata(path)
    try:
        version = parse_wheel_filename(path.name)[1]
    except InvalidWheelFilename as error:
        raise BadInput(f"{path} is not named like a wheel", "pip needs NAME-VERSION-PYTHON-ABI-PLATFORM.whl") from error
    return Fetched(SourcePin(sha256(path), str(version)), path.parent, (path.name,))


def read_metadata(path: Path) -> str:
    try:
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                if name.count("/") == 1 and name.endswith(".dist-info/METADATA"):
                    return archive.read(name).decode(errors="replace")
    except OSError as error:
        raise unreadable(path, error) from error
    except (zipfile.BadZipFile, zlib.error) as error:
        raise BadInput(f"{path} is not a wheel: {error}") from error
    raise BadInput(f"{path} is not a wheel: it has no .dist-info/METADATA")
