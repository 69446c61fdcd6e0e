"""Reads pip's requirements files."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from imgbuild.project.tree import read_text


@dataclass(frozen=True)
class Located:
    """A piece of text, and where it was written."""

    text: str
    file: Path
    line: int


def is_requirement(text: str) -> bool:
    try:
        Requirement(text)
    except InvalidRequirement:
        return False
    return True


def without_comment(line: str) -> str:
    return re.sub(r"(^|\s)#.*", "", line).strip()


def read_requirements(path: Path, including: tuple[str, ...] = ()) -> tuple[Located, ...]:
    """The named requirements of a file and of those that it includes. Options and bare URLs are left out."""
    if os.path.realpath(path) in including or not os.path.isfile(path):
        return ()
    found: list[Located] = []
    start, text = 0, ""
    for number, line in enumerate([*read_text(path).split("\n"), ""], 1):
        start, text = start if text else number, text + without_comment(line)
        if text.endswith("\\"):
            text = text[:-1]
            continue
        if included := re.fullmatch(r"(?:-r|--requirement)[\s=]*(.+)", text):
            found += read_requirements(path.parent / included[1], (*including, os.path.realpath(path)))
        elif is_requirement(requirement := re.split(r"\s+--?[a-z]", text)[0]):
            found.append(Located(requirement, path, start))
        text = ""
    return tuple(found)
