"""Describes a workplace as a dev container, for editors."""

import csv
import hashlib
import io
import itertools
import json
import os
from pathlib import Path
from typing import Any

from imgbuild.engine import images
from imgbuild.engine.connect import Engine
from imgbuild.engine.containers import prefixed_files
from imgbuild.engine.spec import Bind, Port, shm_bytes
from imgbuild.errors import BadInput
from imgbuild.files import data_dir, write_atomically
from imgbuild.network import proxies
from imgbuild.pipeline.plan import Plan
from imgbuild.run import homes
from imgbuild.run.workplace import Workplace

FILE = Path(".devcontainer/devcontainer.json")


def lasting_name(engine: Engine, plan: Plan, reference: str) -> str:
    """The tag of the image's inputs. Another project's cell of the same id would take the plain tag over."""
    image = images.find(engine, reference)
    tags = [tag for tag in (image.tags if image else ()) if tag.endswith(f":{plan.input_tag}")]
    own = images.familiar(plan.reference(plan.input_tag))
    return own if own in tags else min(tags, default=reference)


def describe(engine: Engine, workplace: Workplace, project: Path, cell: str, image: str) -> str:
    """The text of devcontainer.json. The files that it mounts over the image's are written beside the home."""
    spec, access = workplace.spec, workplace.spec.gpu_access(engine)
    workspace, *mounts = spec.mounts
    caches = [mount.source for mount in mounts if mount.target == homes.VARIABLES["CCACHE_DIR"]]
    if engine.local:
        for path, content in prefixed_files(engine, image, workplace.prefixes).items():
            source = homes.folder_of(project, cell).resolve() / "devcontainer" / path.lstrip("/")
            write_atomically(source, content)
            mounts.append(Bind(str(source), path, read_only=True))
    description: dict[str, Any] = {
        "name": cell,
        "image": image,
        "containerUser": spec.user,
        "updateRemoteUserUID": False,
        "init": True,
        "workspaceMount": _mount(workspace),
        "workspaceFolder": spec.workdir,
        "mounts": [_mount(mount) for mount in mounts],
        "containerEnv": dict(spec.env),
        "hostRequirements": {"gpu": "optional"},
        "runArgs": [
            f"--shm-size={shm_bytes(engine) >> 20}m",
            *(f"--group-add={group}" for group in spec.groups),
            *(f"--publish={_port(port)}" for port in spec.published(engine)),
            *["--network=host"] * (spec.network_mode(engine) == "host"),
            *["--security-opt=label=disable"] * spec.unlabelled(engine),
            *["--userns=host"] * engine.has_security_option("userns"),
            *(f"--device={device}" for device in (access.devices if access else ())),
        ],
    }
    if caches:  # `prune` removes the compiler cache
        description["initializeCommand"] = ["mkdir", "-p", *caches]
    if risky := [line.strip() for line in json.dumps(description, indent=0).splitlines() if "${" in line]:
        raise BadInput(f"an editor would put a variable's value in place of the ${{...}} in {risky[0].rstrip(',')}")
    # By name, since a proxy's address may hold a password.
    spellings = {name: name.lower() if os.environ.get(name.lower()) else name.upper() for name in proxies()}
    description["containerEnv"] |= {name: f"${{localEnv:{spelling}}}" for name, spelling in spellings.items()}
    return json.dumps(description, indent=2) + "\n"


def write(project: Path, text: str, *, force: bool) -> Path | None:
    """Writes the file. One that is the user's work stays there, or with `force` gets a new name, which is returned."""
    last = data_dir() / "devcontainers-v1" / hashlib.sha256(os.fsencode(project)).hexdigest()
    path, kept = project / FILE, None
    if not Path(os.path.realpath(path.parent)).is_relative_to(project):
        raise BadInput(f"{FILE.parent} is a link out of this folder, so nothing was written")
    ours = {text.encode(), *([last.read_bytes()] if last.is_file() else [])}
    if os.path.lexists(path) and not (path.is_file() and path.read_bytes() in ours):
        if not force:
            raise BadInput(
                f"{FILE} is not as imgbuild left it", f"--force replaces it, and keeps it as {FILE.name}.kept-N"
            )
        names = (path.with_name(f"{FILE.name}.kept-{number}") for number in itertools.count(1))
        kept = path.rename(next(name for name in names if not os.path.lexists(name))).relative_to(project)
    write_atomically(path, text)
    write_atomically(last, text)
    return kept


def _mount(mount: Bind) -> str:
    """The value of `docker run --mount`, which is a line of CSV."""
    line = io.StringIO()
    fields = ["type=bind", f"source={mount.source}", f"target={mount.target}", *["readonly"] * mount.read_only]
    csv.writer(line).writerow(fields)
    return line.getvalue().removesuffix("\r\n")


def _port(port: Port) -> str:
    address = f"[{port.address}]" if ":" in port.address else port.address
    return f"{address}:{port.outside}:{port.inside}/{port.protocol}"
