"""A project's file: its text, and its name in messages."""

import os
from dataclasses import dataclass
from pathlib import Path

from imgbuild.decoding import wide_encoding
from imgbuild.errors import BadInput
from imgbuild.project.model import Place

MAX_BYTES = 4_000_000


@dataclass(frozen=True)
class ProjectFile:
    path: Path
    root: Path

    @property
    def name(self) -> str:
        return os.path.relpath(self.path, self.root)

    def place(self, line: int = 0) -> Place:
        return Place(self.name, line)

    def sibling(self, relative: str) -> "ProjectFile":
        return ProjectFile(self.path.parent / relative, self.root)

    def exists(self) -> bool:
        return os.path.isfile(self.path)

    def text(self) -> str:
        try:
            with self.path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise BadInput(f"cannot read {self.name}: {error.strerror}") from error
        if len(data) > MAX_BYTES:
            raise BadInput(f"{self.name}: larger than {MAX_BYTES // 10**6} MB, so not a list of dependencies")
        # Names and versions are ASCII: a comment in a legacy code page may be lost without harm.
        text = data.decode(_encoding(data), errors="replace")
        if "\0" in text:
            raise BadInput(f"{self.name}: not a text file")
        text = text.translate({0xFEFF: None, 0x200B: None, 0x1A: None, 0xA0: " "})
        return text.replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str:
    if encoding := wide_encoding(data):
        return encoding
    if data[1:2] == data[3:4] == b"\0":
        return "utf-16-le"
    return "utf-16-be" if data[:1] == data[2:3] == b"\0" else "utf-8"
