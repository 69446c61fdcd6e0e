"""Reads the matrix's `run:` section, and the flags that give volumes and ports as Docker spells them."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path

from imgbuild.matrix.nodes import Node
from imgbuild.redaction import shown

KEYS = ("volumes", "ports", "pythonpath")
LOOPBACK = "127.0.0.1"
# SELinux is off for a container with mounts, so z and Z have nothing to do.
_OPTIONS = {"ro", "rw", "z", "Z"}
_NUMBERS = r"[0-9]{1,5}(?:-[0-9]{1,5})?"
_PORTS = re.compile(
    rf"(?:(?:(?P<address>\[.*\]|[^:]*):)?(?P<outside>{_NUMBERS})?:)?(?P<inside>{_NUMBERS})(?:/(?P<protocol>tcp|udp))?"
)
_MOST_PORTS = 1000


@dataclass(frozen=True)
class Volume:
    """A file or folder to mount, with the flag or line that asks for it."""

    source: Path  # absolute, and not yet followed through links
    target: str
    read_only: bool
    place: str = field(compare=False)
    target_given: bool = field(compare=False)


@dataclass(frozen=True)
class Published:
    """A port to publish, with the flag or line that asks for it."""

    address: str
    outside: int
    inside: int
    protocol: str
    place: str = field(compare=False)


@dataclass(frozen=True)
class RunSection:
    """What a container is to get of this machine. No part of it reaches a cell, a lock or an image."""

    volumes: tuple[Volume, ...] = ()
    ports: tuple[Published, ...] = ()
    pythonpath: tuple[Path, ...] = ()  # absolute, and not yet followed through links


def read_section(node: Node, folder: Path) -> RunSection:
    given = {key: value.few_items(key) for key, value in node.fields("`run:`", KEYS).items()}
    volumes = (
        item.read("volumes", partial(read_volume, folder=folder, place=item.place)) for item in given.get("volumes", ())
    )
    ports = (item.read("ports", partial(read_ports, place=item.place)) for item in given.get("ports", ()))
    folders = (item.read("pythonpath", partial(_folders, start=folder)) for item in given.get("pythonpath", ()))
    return RunSection(tuple(volumes), tuple(chain(*ports)), tuple(chain(*folders)))


def _folders(text: str, start: Path) -> list[Path]:
    if "$" in text or not text.isprintable() or not all(text.split(":")):
        raise ValueError(f"{shown(text)} is not a folder", "list only folders, as in [., src]: no variable is expanded")
    return [Path(os.path.normpath(start / os.path.expanduser(part))) for part in text.split(":")]


def read_volume(text: str, folder: Path, place: str) -> Volume:
    """Reads SRC[:DST][:ro], with SRC relative to `folder`. Raises ValueError(cause, *hints)."""
    source, *rest = text.split(":")
    options = rest.pop().split(",") if rest and _OPTIONS.issuperset(rest[-1].split(",")) else []
    if not source or len(rest) > 1 or not text.isprintable() or {"ro", "rw"} <= {*options}:
        raise ValueError(f"{shown(text)} is not SRC[:DST][:ro]", "for example: /datasets/coco:/data:ro")
    if rest and not rest[0].startswith("/"):
        raise ValueError(f"{shown(rest[0])} is neither an absolute path in the container, nor ro or rw")
    path = Path(os.path.normpath(folder / os.path.expanduser(source)))
    target = "/" + os.path.normpath(rest[0] if rest else path).lstrip("/")
    if target == "/":
        raise ValueError(f"{shown(text)} would hide the whole image", "name another place for it, as in /:/host:ro")
    return Volume(path, target, "ro" in options, place, bool(rest))


def read_ports(text: str, place: str) -> tuple[Published, ...]:
    """Reads [[ADDRESS:]HOST:]PORT[/udp], whose ports may be ranges. Raises ValueError(cause, *hints)."""
    match = _PORTS.fullmatch(text)
    if not match:
        raise ValueError(
            f"{shown(text)} is not [[ADDRESS:]HOST:]PORT[/udp]", "for example: 8888, 9000:8888 or 0.0.0.0:8888:8888"
        )
    try:
        address = str(ipaddress.ip_address((match["address"] or LOOPBACK).strip("[]")))
    except ValueError:
        raise ValueError(f"{shown(match['address'])} is not an IP address") from None
    outside, inside = _range(match["outside"] or match["inside"]), _range(match["inside"])
    if len(outside) != len(inside):
        raise ValueError(f"the two sides of {shown(text)} have different numbers of ports")
    pairs = zip(outside, inside, strict=True)
    return tuple(Published(address, *pair, match["protocol"] or "tcp", place) for pair in pairs)


def _range(text: str) -> range:
    first, _, last = text.partition("-")
    ports = range(int(first), int(last or first) + 1)
    if not ports or ports[0] < 1 or ports[-1] > 65535 or len(ports) > _MOST_PORTS:
        raise ValueError(f"{text} is neither a port from 1 to 65535, nor a rising range of up to {_MOST_PORTS:,}")
    return ports
