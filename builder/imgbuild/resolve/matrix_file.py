"""Writes the project's matrix.yaml."""

import json
import os
import re
from pathlib import Path

from imgbuild.cell import Extension
from imgbuild.errors import BadInput
from imgbuild.files import write_atomically
from imgbuild.matrix.load import DEFAULT_REPOSITORY, FILE_NAME, VERSION, Matrix, find_matrix, load_matrix
from imgbuild.platforms import AMD64
from imgbuild.resolve.draft import Draft
from imgbuild.settings import default_platform

_SAY_NOTHING = ("", "base", "root", "null", "env", DEFAULT_REPOSITORY)


def repository_name(*names: str) -> str:
    """The first name that can be a repository's. Never the shipped matrix's, whose cells have the same ids."""
    slugs = (re.sub(r"[^a-z0-9]+", "-", name.lower())[:60].strip("-") for name in names)
    return next((slug for slug in slugs if slug not in _SAY_NOTHING), "my-project")


def matrix_text(draft: Draft, command: str) -> str:
    cell = draft.versions
    assert cell.framework
    versions = {"cuda": cell.cuda, cell.framework.name: cell.framework.version, "gcc": cell.gcc, "python": cell.python}
    versions |= {} if cell.platform == AMD64 == default_platform() else {"platform": cell.platform.oci}
    versions |= {"as_of": str(draft.as_of)} if draft.as_of else {}
    lines = [
        f"# Written by `imgbuild {command}`. Each comment says where its line came from. Edit it freely.",
        *(f"# {_printable(remark)}" for remark in (*draft.compromises, *draft.left)),
        f"version: {VERSION}",
        f"repository: {_quoted(draft.repository)}",
        "cells:",
        *(
            _commented(f"  {'-' if key == 'cuda' else ' '} {key}: {_quoted(value)}", draft.why[key])
            for key, value in versions.items()
        ),
    ]
    lists: dict[str, dict[str, str]] = {
        "gpus": {_quoted(name): "" for name in cell.gpus},
        **{key: {_quoted(value): why for value, why in items.items()} for key, items in draft.lists.items()},
        "extensions": {_extension(extension, draft.root): why for extension, why in draft.extensions.items()},
    }
    for key, items in lists.items():
        lines += [f"    {key}:", *(_commented(f"      - {item}", why) for item, why in items.items())] if items else []
    if draft.pythonpath:
        lines += ["run:", "  pythonpath:"]
        lines += (_commented(f"    - {_quoted(folder)}", why) for folder, why in draft.pythonpath.items())
    return "\n".join(lines) + "\n"


def _commented(line: str, why: str) -> str:
    return f"{line:<40}  # {_printable(why)}" if why else line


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
        "before": extension.before,
    }
    fields = [f"{key}: {_quoted(value)}" for key, value in texts.items() if value]
    if extension.env:
        fields.append(f"env: {json.dumps(dict(extension.env), ensure_ascii=False)}")
    switches = ["fix_flags: true"] * extension.fix_flags + ["cuda: false"] * (not extension.cuda)
    switches += ["in_place: true"] * extension.in_place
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
        return _loaded(path)
    except BaseException:
        path.unlink()
        raise


def replace_matrix(root: Path, text: str) -> Matrix:
    """Replaces the folder's matrix, unless the new one would not load."""
    path, trial = find_matrix(root) or root / FILE_NAME, root / f".{os.getpid()}.{FILE_NAME}"
    write_atomically(trial, text)
    try:
        _loaded(trial)
        trial.replace(path)
    finally:
        trial.unlink(missing_ok=True)
    return load_matrix(path)


def _loaded(path: Path) -> Matrix:
    try:
        return load_matrix(path)
    except BadInput as error:
        cause = re.sub(rf"^.*?{re.escape(FILE_NAME)}[:\d]*\s*", "", error.message)  # a line of a file that is gone
        raise BadInput(
            f"nothing was written, since a cell cannot hold what {path.parent} declares: {cause}",
            "give `imgbuild resolve --write` a file that lists only what the project itself uses",
        ) from error
