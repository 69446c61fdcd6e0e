"""Writes the project's matrix.yaml."""

import json
import os
import re
from pathlib import Path

from imgbuild.cell import Cell, Extension
from imgbuild.errors import BadInput
from imgbuild.matrix.load import DEFAULT_REPOSITORY, FILE_NAME, VERSION, Matrix, find_matrix, load_matrix
from imgbuild.resolve.contents import ImageContents

_SAY_NOTHING = ("", "base", "root", "null", "env", DEFAULT_REPOSITORY)


def repository_name(*names: str) -> str:
    """The first name that can be a repository's. Never the shipped matrix's, whose cells have the same ids."""
    slugs = (re.sub(r"[^a-z0-9]+", "-", name.lower())[:60].strip("-") for name in names)
    return next((slug for slug in slugs if slug not in _SAY_NOTHING), "my-project")


def matrix_text(cell: Cell, contents: ImageContents, repository: str, root: Path, remarks: list[str]) -> str:
    assert cell.framework
    lines = [
        "# Written by `imgbuild resolve`. Edit it freely, then run `imgbuild build`.",
        *(f"# {_printable(remark)}" for remark in remarks),
        f"version: {VERSION}",
        f"repository: {_quoted(repository)}",
        "cells:",
        f"  - cuda: {_quoted(cell.cuda)}",
        f"    {cell.framework.name}: {_quoted(cell.framework.version)}",
        f"    gcc: {_quoted(cell.gcc)}",
        f"    python: {_quoted(cell.python)}",
    ]
    lists = {
        "gpus": [_quoted(name) for name in cell.gpus],
        "apt": [_quoted(name) for name in contents.apt],
        "packages": [_quoted(text) for text in contents.packages],
        "extensions": [_extension(extension, root) for extension in contents.extensions],
    }
    for key, items in lists.items():
        lines += [f"    {key}:", *(f"      - {item}" for item in items)] if items else []
    return "\n".join(lines) + "\n"


def _extension(extension: Extension, root: Path) -> str:
    location = extension.location
    if extension.kind == "path":
        relative = os.path.relpath(location, root)
        location = relative if relative.startswith(".") else f"./{relative}"
    texts = {
        "name": extension.name,
        extension.kind: location,
        "ref": extension.ref,
        "subdirectory": extension.subdirectory,
    }
    fields = [f"{key}: {_quoted(value)}" for key, value in texts.items() if value]
    switches = ["fix_flags: true"] * extension.fix_flags + ["cuda: false"] * (not extension.cuda)
    return "{" + ", ".join(fields + switches) + "}"


def _quoted(text: str) -> str:
    """Quotes a text as JSON does, which is valid YAML whatever it holds."""
    return json.dumps(text, ensure_ascii=False)


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def write_matrix(root: Path, text: str) -> Matrix:
    """Creates the file or fails, so that nothing is overwritten, even by two runs at once."""
    path = find_matrix(root) or root / FILE_NAME
    try:
        file = path.open("x", encoding="utf-8")
    except FileExistsError:
        raise BadInput(f"{path} exists, and resolve overwrites nothing", "move it away first") from None
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from error
    try:
        with file:
            file.write(text)
        return load_matrix(path)
    except BaseException as error:
        path.unlink()
        if not isinstance(error, BadInput):
            raise
        cause = re.sub(rf"^.*?{re.escape(FILE_NAME)}[:\d]*\s*", "", error.message)  # a line of a file that is gone
        raise BadInput(
            f"nothing was written, since a cell cannot hold what {root} declares: {cause}",
            "give as PATH a file that lists only what the project itself uses",
        ) from error
