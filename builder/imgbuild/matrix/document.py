"""Reads a YAML file into nodes, within the limits.

It works from the parser's events: PyYAML's composers recurse, and the C one crashes on deep nesting.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from imgbuild.decoding import SAVE_AS_UTF8, UNDECODED, decode_file
from imgbuild.errors import BadInput
from imgbuild.matrix import limits
from imgbuild.matrix.nodes import Node
from imgbuild.redaction import shown

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TAGS = {None, "!"} | {
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "seq", "map", "merge")
}
_NULLS = ("", "~", "null", "Null", "NULL")
_TOO_DEEP = f"nested deeper than the limit of {limits.DEPTH} levels"


def read_document(path: Path) -> Node:
    text = _decode(_read_bytes(path), path)
    try:
        root = _Composer(str(path)).compose(yaml.parse(text, _LOADER))
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, path) from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # the last two: an escape beyond Unicode
        raise BadInput(f"{path}: not valid YAML: {error}") from None
    if root is None:
        raise BadInput(f"{path}:1: the matrix is empty", "start with: cells: [{cuda: 12.1, torch: 2.4.1}]")
    return root


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise BadInput(f"cannot read the matrix {path}: {error.strerror}") from None
    if len(content) > limits.FILE_BYTES:
        raise BadInput(
            f"{path}: the file is larger than the limit of {limits.FILE_BYTES // 2**20} MiB",
            "a list multiplies, and `defaults:` holds what cells share",
        )
    return content


def _decode(content: bytes, path: Path) -> str:
    """Gives the text, with plain line ends. Legacy bytes may stand in a comment, but not in a value."""
    text = decode_file(content, path).rstrip("\x1a")
    text = re.sub(r"\r+\n?", lambda ends: "\n" if ends[0][-1] == "\n" else "\n" * len(ends[0]), text)
    if control := re.search(r"[\x01-\x08\x0b-\x1f\x7f]", text):
        line = text.count("\n", 0, control.start()) + 1
        raise BadInput(f"{path}:{line}: control character {control[0]!r}", "a matrix is a YAML text file")
    return text


def _syntax_error(error: yaml.MarkedYAMLError, text: str, path: Path) -> BadInput:
    lines = text.rstrip("\n").split("\n")
    number = min(error.problem_mark.line + 1 if error.problem_mark else 1, len(lines))
    # libyaml scans ahead of its events, and its newer releases stop at a depth of their own.
    if "nesting depth" in str(error.problem):
        return BadInput(f"{path}:{number}: {_TOO_DEEP}")
    return BadInput(f"{path}:{number}: not valid YAML: {error.problem}", _syntax_hint(error, lines[:number]))


def _syntax_hint(error: yaml.MarkedYAMLError, lines: list[str]) -> str:
    """Guesses the cure. `lines` end with the one where the parser stopped, which may be below the fault."""
    if re.match(r" *\t", lines[-1]):
        return "indent with spaces, not tabs"
    if lines[-1].startswith("```"):
        return "remove the ``` lines of the Markdown code block"
    for number, line in enumerate(lines, 1):
        if re.match(r"([^#]*[:-])? *\xa0", line[:200]):
            return f"line {number} has a no-break space: type a plain one"
    if error.context and error.context_mark and error.context_mark.line + 1 < len(lines):
        return f"{error.context} that starts on line {error.context_mark.line + 1}"
    return "check brackets and indentation, and quote a value that has any of [ ] { } , : # * @"


@dataclass
class _Open:
    """A collection that has started, and the composer's counts at its start."""

    start: Any
    values: int
    characters: int
    depth: int = 1
    children: list[Node] = field(default_factory=list)


class _Composer:
    """Builds nodes from events. An alias counts against the limits as if it were written out."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.open = [_Open(None, 0, 0)]
        self.anchors: dict[str, tuple[Node, int, int, int]] = {}  # node, values, characters, depth
        self.values = 0
        self.characters = 0

    def compose(self, events: Iterable[Any]) -> Node | None:
        handlers = {
            yaml.ScalarEvent: self._scalar,
            yaml.AliasEvent: self._alias,
            yaml.SequenceStartEvent: self._start,
            yaml.MappingStartEvent: self._start,
            yaml.SequenceEndEvent: self._end,
            yaml.MappingEndEvent: self._end,
        }
        for event in events:
            if handler := handlers.get(type(event)):
                handler(event)
        documents = [node for node in self.open[0].children if node.kind != "empty"]
        if len(documents) > 1:
            raise documents[1].error("a second YAML document", "put every cell under one `cells:`")
        return documents[0] if documents else None

    def _scalar(self, event: Any) -> None:
        self._check_tag(event)
        text = event.value
        if UNDECODED in text:
            raise self._error(event, f"{shown(text)} has a character that is not text", SAVE_AS_UTF8)
        kind = "empty" if text in _NULLS and not event.style else "text"
        node = Node(kind, text, (), self.file, event.start_mark.line + 1)
        self._count(event, 1, len(text))
        self.open[-1].children.append(node)
        if event.anchor:
            self.anchors[event.anchor] = node, 1, len(text), 0

    def _alias(self, event: Any) -> None:
        if event.anchor not in self.anchors:
            raise self._error(
                event,
                f"no anchor {shown('&' + event.anchor)} ends above this alias",
                "define it before its use",
            )
        node, values, characters, depth = self.anchors[event.anchor]
        self._count(event, values, characters)
        self._check_depth(event, depth)
        self._add(node, depth)

    def _start(self, event: Any) -> None:
        self._check_tag(event)
        self._check_depth(event, 1)
        started = _Open(event, self.values, self.characters)
        self._count(event, 1, 0)
        self.open.append(started)

    def _end(self, event: Any) -> None:
        done = self.open.pop()
        kind = "list" if isinstance(event, yaml.SequenceEndEvent) else "mapping"
        node = Node(kind, "", tuple(done.children), self.file, done.start.start_mark.line + 1)
        self._add(node, done.depth)
        if done.start.anchor:
            size = self.values - done.values, self.characters - done.characters
            self.anchors[done.start.anchor] = node, *size, done.depth

    def _add(self, node: Node, depth: int) -> None:
        parent = self.open[-1]
        parent.children.append(node)
        parent.depth = max(parent.depth, depth + 1)

    def _count(self, event: Any, values: int, characters: int) -> None:
        self.values += values
        self.characters += characters
        parent = self.open[-1]
        if len(parent.children) >= limits.CELLS and isinstance(parent.start, yaml.SequenceStartEvent):
            raise self._error(parent.start, f"this list is longer than the limit of {limits.CELLS:,} items")
        if self.values > limits.VALUES or self.characters > limits.CHARACTERS:
            raise self._error(
                event,
                "the matrix is too large with its aliases expanded",
                f"the limit is {limits.VALUES:,} values and {limits.CHARACTERS:,} characters",
            )

    def _check_depth(self, event: Any, more: int) -> None:
        if len(self.open) - 1 + more > limits.DEPTH:
            raise self._error(event, _TOO_DEEP)

    def _check_tag(self, event: Any) -> None:
        if event.tag not in _TAGS:
            raise self._error(event, f"unsupported YAML tag {shown(event.tag)}", "quote a value that starts with !")

    def _error(self, event: Any, message: str, *hints: str) -> BadInput:
        return BadInput(f"{self.file}:{event.start_mark.line + 1}: {message}", *hints)
