"""Joins the volumes and ports of the flags with the matrix's, and fits them to the engine."""

import ipaddress
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from imgbuild.engine.connect import Engine
from imgbuild.engine.spec import Bind, Port
from imgbuild.errors import BadInput
from imgbuild.matrix.run_section import Published, RunSection, Volume, read_ports, read_volume
from imgbuild.run.consent import Wish
from imgbuild.run.request import engine_path, mount_point

T = TypeVar("T")


def from_flags(volumes: Sequence[str], ports: Sequence[str], folder: Path) -> RunSection:
    return RunSection(
        tuple(_read("--volume", lambda text, flag: read_volume(text, folder, flag), volumes)),
        tuple(port for several in _read("--publish", read_ports, ports) for port in several),
    )


def _read(flag: str, reader: Callable[[str, str], T], texts: Sequence[str]) -> list[T]:
    try:
        return [reader(text, flag) for text in texts]
    except ValueError as error:
        raise BadInput(f"{flag}: {error.args[0]}", *error.args[1:]) from None


def joined(
    engine: Engine, folder: Path, flags: RunSection, matrix: RunSection
) -> tuple[tuple[Bind, ...], tuple[Port, ...], list[Wish]]:
    """The mounts, the ports, and those of them that need the user's yes.

    A flag replaces what the matrix says of the same path or port in the container.
    """
    mounts: dict[str, Bind] = {}
    wishes = []
    targets = {volume.target for volume in flags.volumes}
    for volume in (*flags.volumes, *(volume for volume in matrix.volumes if volume.target not in targets)):
        bind = _bind(engine, volume)
        if mounts.setdefault(bind.target, bind) != bind:
            raise BadInput(f"{volume.place}: {mounts[bind.target].source} is already mounted at {bind.target}")
        # Where a link leads on another machine cannot be seen from here.
        if volume.target not in targets and not (engine.local and Path(bind.source).is_relative_to(folder)):
            wishes.append(Wish.to_mount(bind, volume.place))
    taken = {(port.inside, port.protocol) for port in flags.ports}
    listed = [port for port in matrix.ports if (port.inside, port.protocol) not in taken]
    wishes += [Wish.to_publish(port) for port in listed if not ipaddress.ip_address(port.address).is_loopback]
    return tuple(mounts.values()), tuple(_port(engine, port) for port in dict.fromkeys((*flags.ports, *listed))), wishes


def _bind(engine: Engine, volume: Volume) -> Bind:
    source = volume.source
    if engine.local:
        try:
            source = Path(os.path.realpath(source, strict=True))
        except OSError as error:
            raise BadInput(
                f"{volume.place}: cannot mount {source}: {error.strerror}",
                "SRC is a file or folder that exists, and never the name of an engine's volume",
            ) from None
    if not volume.target_given and mount_point(volume.source) != volume.target:
        raise BadInput(
            f"{volume.place}: at its own path, {volume.source} would hide a part of the image",
            f"name a place for it, as in {volume.source}:/mnt/{volume.source.name}",
        )
    return Bind(engine_path(source), volume.target, volume.read_only)


def _port(engine: Engine, port: Published) -> Port:
    if engine.network_mode == "host" and port.outside != port.inside:
        raise BadInput(
            f"{port.place}: this engine's containers share the host's network, "
            f"so port {port.inside} cannot appear as {port.outside}",
            f"pass -p {port.inside}, and have the command itself listen on the port that you want",
        )
    return Port(port.address, port.outside, port.inside, port.protocol)
