"""The formats in which a project declares what it needs, and the reader of each."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from imgbuild.project.conda import read_environment
from imgbuild.project.file import ProjectFile
from imgbuild.project.model import Declarations
from imgbuild.project.pyproject import read_pyproject
from imgbuild.project.requirements import read_requirements
from imgbuild.project.setup_files import read_setup_cfg, read_setup_py

Reader = Callable[[ProjectFile], Declarations]


@dataclass(frozen=True)
class Format:
    """A kind of file, and its reader."""

    read: Reader
    suffixes: tuple[str, ...]
    packaging_file: str | None = None  # its name, where pip reads it in order to build a folder


FORMATS = (
    Format(read_environment, (".yml", ".yaml")),
    Format(read_requirements, (".txt",)),
    Format(read_pyproject, (".toml",), "pyproject.toml"),
    Format(read_setup_py, (".py",), "setup.py"),
    Format(read_setup_cfg, (".cfg",), "setup.cfg"),
)


def read_packaging(folder: Path, root: Path) -> list[Declarations]:
    """What each of a folder's packaging files declares, in the order in which they outweigh each other."""
    files = [(ProjectFile(folder / kind.packaging_file, root), kind.read) for kind in FORMATS if kind.packaging_file]
    return [read(file) for file, read in files if file.exists()]
