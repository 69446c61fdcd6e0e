"""Reads a folder or one file into a `Project`."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from imgbuild.errors import BadInput
from imgbuild.project.discover import read_file, read_folder
from imgbuild.project.file import ProjectFile
from imgbuild.project.local import with_local_packages
from imgbuild.project.model import Declarations, Option


@dataclass(frozen=True)
class Project:
    """What a repository declares. None of its code has run."""

    root: Path
    written: Declarations  # by its own files, without the folders that these list
    whole_folder: bool  # False where the user named one file

    @property
    def options(self) -> list[Option]:
        """The files and extras that a user may add, each once: Poetry 2 describes one extra in two tables."""
        by_label: dict[str, Option] = {}
        for option in self.written.options:
            first = by_label.setdefault(option.label, option)
            by_label[option.label] = replace(first, declarations=first.declarations + option.declarations)
        return list(by_label.values())

    def declarations(self, option: Option | None = None) -> Declarations:
        """All that an install with this option asks for, the project's local packages included."""
        written = self.written + option.declarations if option else self.written
        return with_local_packages(written, self.root, search=self.whole_folder)


def read_project(path: Path) -> Project:
    whole = Path(os.path.abspath(path))
    if os.path.isdir(path):
        return Project(whole, read_folder(whole), whole_folder=True)
    if os.path.isfile(path):
        return Project(whole.parent, read_file(ProjectFile(whole, whole.parent)), whole_folder=False)
    raise BadInput(f"{path}: no such file or folder", "give a project's folder, or one of its files")
