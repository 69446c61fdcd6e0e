"""Asks before a matrix, which may be someone else's, mounts the user's files or opens a port to the network."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from imgbuild.engine.spec import Bind
from imgbuild.errors import BadInput
from imgbuild.files import data_dir, write_atomically
from imgbuild.matrix.run_section import Published

Ask = Callable[[str], bool]


@dataclass(frozen=True)
class Wish:
    """One thing that a matrix asks for and that needs the user's yes."""

    key: tuple[str | int | bool, ...]  # what a yes is remembered by
    text: str

    @classmethod
    def to_mount(cls, bind: Bind, place: str) -> "Wish":
        how = "read-only" if bind.read_only else "writable"
        key = ("mount", bind.source, bind.target, bind.read_only)
        return cls(key, f"{place}: mount {bind.source!r} at {bind.target!r}, {how}")

    @classmethod
    def to_publish(cls, port: Published) -> "Wish":
        key = ("publish", port.address, port.outside, port.inside, port.protocol)
        return cls(key, f"{port.place}: open port {port.outside}/{port.protocol} to the network at {port.address}")


def require_consent(project: Path, wishes: Sequence[Wish], ask: Ask | None) -> None:
    """Returns once the user has said yes to each wish for this project, now or earlier. None cannot ask."""
    new = {record: wish for wish in wishes if not (record := _record(project, wish)).exists()}
    if not new:
        return
    question = ("the matrix asks for more than this project's folder:", *(wish.text for wish in new.values()))
    if not ask:
        raise BadInput(*question, "to allow that from now on, run this once at a terminal, or with --yes")
    if not ask("\n  ".join(question)):
        raise BadInput("not allowed, so nothing was started", "take those lines out of the matrix's `run:` section")
    for record, wish in new.items():
        write_atomically(record, json.dumps({"project": str(project), "allowed": wish.key}) + "\n")


def _record(project: Path, wish: Wish) -> Path:
    """A file for each yes, so that two runs never overwrite each other's."""
    return data_dir() / "allowed-v1" / hashlib.sha256(json.dumps([str(project), *wish.key]).encode()).hexdigest()
