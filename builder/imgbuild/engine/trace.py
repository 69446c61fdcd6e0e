"""Reads a build's progress, in each of the forms that engines send it."""

import base64
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class StepEvent:
    """A change in the state of one of a build's steps."""

    key: str
    name: str
    state: Literal["running", "done", "cached", "failed"]
    error: str = ""


@dataclass(frozen=True)
class Output:
    """Some bytes that a step printed."""

    key: str  # of its step
    data: bytes


Event = StepEvent | Output


def from_protobuf(encoded: str) -> Iterator[Event]:
    """BuildKit's StatusResponse, as in its api/services/control/control.proto."""
    for number, message in _fields(base64.b64decode(encoded)):
        fields = dict(_fields(message))
        if number == 1:
            key, name, error = (fields.get(field, b"").decode(errors="replace") for field in (1, 3, 7))
            yield from _step(key, name, error, cached=4 in fields, started=5 in fields, completed=6 in fields)
        elif number == 3:
            yield Output(fields[1].decode(), fields.get(4, b""))


def from_buildx(status: Mapping[str, Any]) -> Iterator[Event]:
    """The same message, as `--progress=rawjson` prints it."""
    for vertex in status.get("vertexes") or ():
        flags = {flag: bool(vertex.get(flag)) for flag in ("cached", "started", "completed")}
        yield from _step(vertex["digest"], vertex.get("name", ""), vertex.get("error", ""), **flags)
    for log in status.get("logs") or ():
        yield Output(log["vertex"], base64.b64decode(log.get("data") or ""))


class TextTrace:
    """Podman prints text, one step after another."""

    def __init__(self) -> None:
        self._name = ""

    def read(self, text: str) -> Iterator[Event]:
        if found := re.match(r"(?:\[\d+/\d+\] )?STEP \d+/\d+: .*", text):
            yield from self.end()
            self._name = found[0]
            yield StepEvent(self._name, self._name, "running")
        elif text.startswith("--> Using cache"):
            yield StepEvent(self._name, self._name, "cached")
            self._name = ""
        elif self._name:
            yield Output(self._name, text.encode())

    def end(self, error: str = "") -> Iterator[Event]:
        if self._name:
            yield StepEvent(self._name, self._name, "failed" if error else "done", error)
        self._name = ""


def _step(key: str, name: str, error: str, *, cached: bool, started: bool, completed: bool) -> Iterator[StepEvent]:
    if error:
        yield StepEvent(key, name, "failed", error)
    elif cached or completed:
        yield StepEvent(key, name, "cached" if cached else "done")
    elif started:
        yield StepEvent(key, name, "running")


def _fields(message: bytes) -> Iterator[tuple[int, bytes]]:
    """These messages hold only varints and strings. A varint's value is dropped: that it is there says enough."""
    position = 0
    while position < len(message):
        tag, position = _varint(message, position)
        value, position = _varint(message, position)
        length = value if tag & 7 == 2 else 0
        yield tag >> 3, message[position : position + length]
        position += length


def _varint(message: bytes, position: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        byte = message[position]
        value |= (byte & 0x7F) << shift
        position, shift = position + 1, shift + 7
        if byte < 0x80:
            return value, position
