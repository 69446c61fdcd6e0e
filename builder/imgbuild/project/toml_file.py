"""A TOML file, with the line numbers that tomllib does not keep."""

import re
from dataclasses import dataclass
from typing import Any

from imgbuild.decoding import parse_toml
from imgbuild.errors import BadInput
from imgbuild.project.file import ProjectFile
from imgbuild.project.model import Place

Table = dict[str, Any]


@dataclass(frozen=True)
class TomlFile:
    """A parsed TOML file, with its text."""

    source: ProjectFile
    text: str
    data: Table

    def table(self, *keys: str) -> Table:
        """The table under these keys; empty where there is none, or something else."""
        found: object = self.data
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else {}

    def place(self, word: str, *after: str) -> Place:
        """The line of a key or a string, looked for behind each of `after` in turn."""
        position = 0
        for text in (*after, word):
            pattern = re.compile(rf"^[^#\n]*?(?<![\w-])({re.escape(text)})(?![\w-])", re.MULTILINE)
            found = pattern.search(self.text, self.text.rfind("\n", 0, position) + 1)
            position = found.start(1) if found else position
        return self.source.place(self.text.count("\n", 0, position) + 1)


def load_toml(source: ProjectFile) -> TomlFile:
    text = source.text()
    try:
        return TomlFile(source, text, parse_toml(text))
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise BadInput(f"{source.place(int(line[1]) if line else 0)}: not valid TOML", str(error)) from error


def strings(value: object) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def tables(value: object) -> list[Table]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
