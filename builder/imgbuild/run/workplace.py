"""Puts together all that a user's container gets of this machine."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from imgbuild.engine.connect import Engine
from imgbuild.engine.spec import Bind, RunSpec
from imgbuild.matrix.run_section import RunSection
from imgbuild.matrix.select import Selection
from imgbuild.run import access, homes, identity, in_place, mirror
from imgbuild.run.consent import Ask, require_consent
from imgbuild.run.gpus import gets_gpus
from imgbuild.run.links import link_warnings
from imgbuild.run.request import as_mounted, request

# For root, pip would write into the container. Unlike PIP_USER, this leaves pip in a virtual environment working.
_PIP_USER = {"/opt/python/pip.conf": b"[install]\nuser = true\n"}


@dataclass(frozen=True)
class Choices:
    """What the flags ask of a container."""

    access: RunSection = field(default_factory=RunSection)
    env: Mapping[str, str] = field(default_factory=dict)
    fresh: bool = False
    mirror_login: bool = False


@dataclass(frozen=True)
class Workplace:
    """A container to work in, for any image of the cell and any command."""

    spec: RunSpec  # with neither image nor command
    prefixes: Mapping[str, bytes]  # what goes in front of the image's files, by path

    def running(self, image: str, command: Sequence[str]) -> RunSpec:
        return replace(self.spec, image=image, command=identity.with_umask(command))


def prepare(
    engine: Engine, selection: Selection, project: Path, choices: Choices, ask: Ask | None, say: Callable[[str], None]
) -> Workplace:
    """Gets the user's yes where one is needed, and makes the folders. It needs no image, so it precedes a build."""
    cell, settings, project = selection.only(), selection.settings, project.resolve()
    spec = request(engine, "", (), project, {})
    volumes, ports, wishes = access.joined(engine, project, choices.access, selection.matrix.run)
    require_consent(project, wishes, ask)
    mounts = tuple({mount.target: mount for mount in (*spec.mounts, *volumes)}.values())
    prefixes, env = mirror.certificates(settings)
    prefixes |= identity.account_files(spec) | identity.git_files(project)
    prefixes |= in_place.hook_files(selection, mounts, say)
    # Debian's and Ubuntu's prompts show debian_chroot.
    env |= {"USER": identity.user_name(spec), "debian_chroot": cell.id}
    search = _pythonpath(selection, mounts, say)
    own = dict(cell.extras.env)
    if "PIP_INDEX_URL" not in {*own, *choices.env}:
        env |= mirror.index_variables(settings, say, login=choices.mirror_login)
    if engine.local and not choices.fresh:
        mounts += _beside(mounts, homes.home_mounts(engine, project, cell.id))
        env |= homes.VARIABLES
        prefixes |= _PIP_USER if spec.user.startswith("0:") else {}
    if engine.local:
        _make_mount_points(mounts)
    for line in (*settings.notices, *(f"warning: {text}" for text in _warnings(engine, project, mounts, bool(ports)))):
        say(line)
    spec = replace(
        spec,
        env={name: value for name, value in env.items() if name not in own} | search | dict(choices.env),
        mounts=mounts,
        ports=ports,
        gpus=gets_gpus(engine, selection, say),
    )
    # A file that the user mounts is the user's, and is never written to.
    return Workplace(spec, {path: text for path, text in prefixes.items() if not _holder(mounts, path)})


def _pythonpath(selection: Selection, mounts: Sequence[Bind], say: Callable[[str], None]) -> dict[str, str]:
    """The folders of `run:`, in front of those that the image has."""
    folders = []
    for folder in selection.matrix.run.pythonpath:
        inside = as_mounted(Path(os.path.realpath(folder)), mounts)
        if not (inside and os.path.exists(folder)):
            say(f"warning: {folder} is left off PYTHONPATH: it is missing, or not mounted")
        elif ":" in inside:
            say(f"warning: {folder} is left off PYTHONPATH: its path has a colon")
        else:
            folders.append(inside)
    extras = selection.only().extras
    own = [value for name, value in (*extras.prepend, *extras.env) if name == "PYTHONPATH" and value]
    return {"PYTHONPATH": ":".join(folders + own)} if folders else {}


def _warnings(engine: Engine, project: Path, mounts: Sequence[Bind], publishes: bool) -> list[str]:
    if engine.local:
        found = link_warnings(project, [mount.target for mount in mounts])
    else:
        found = [f"the engine may be on another machine; the command sees that machine's {project}, and an empty home"]
    if publishes and engine.network_mode == "host":
        found.append(
            "this engine's containers share the host's network, so the command's own address decides who reaches it: "
            "have it listen on 127.0.0.1, since 0.0.0.0 opens it to the network"
        )
    return found


def _beside(theirs: Sequence[Bind], ours: Sequence[Bind]) -> tuple[Bind, ...]:
    """Our mounts, but for those whose place in the home the user has given to another."""
    in_home = [mount for mount in theirs if Path(mount.target).is_relative_to(homes.HOME)]
    return tuple(mount for mount in ours if not _holder(in_home, mount.target))


def _holder(mounts: Sequence[Bind], path: str) -> Bind | None:
    """The innermost mount that a path of the container lies in."""
    holders = (mount for mount in mounts if Path(path).is_relative_to(mount.target))
    return max(holders, key=lambda mount: len(mount.target), default=None)


def _make_mount_points(mounts: Sequence[Bind]) -> None:
    """Makes the places of mounts that lie inside other mounts. The engine would make them as root."""
    for mount in mounts:
        outer = _holder(mounts, os.path.dirname(mount.target))
        if not outer or outer.read_only:
            continue
        point = Path(os.path.realpath(Path(outer.source, os.path.relpath(mount.target, outer.target))))
        if point.is_relative_to(outer.source) and not os.path.lexists(point):
            with suppress(OSError):  # the engine may be able to, and otherwise says why not
                point.parent.mkdir(parents=True, exist_ok=True)
                (point.mkdir if os.path.isdir(mount.source) else point.touch)()
