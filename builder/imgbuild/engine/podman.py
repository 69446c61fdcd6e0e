"""Creates containers through Podman's own API.

Its Docker API turns a request into command-line text and parses that again, which loses CDI devices and
breaks paths that have a comma or a colon. Once the container exists, the Docker API serves.
"""

from collections.abc import Mapping
from typing import Any

from imgbuild.engine.connect import Engine
from imgbuild.engine.spec import RunSpec, shm_bytes


def create(engine: Engine, name: str, spec: RunSpec, labels: Mapping[str, str]) -> None:
    """Raises docker-py's errors."""
    api: Any = engine.api
    request = {"name": name, "labels": labels, **podman_settings(engine, spec)}
    api._raise_for_status(
        api.post(f"{api.base_url}/v4.0.0/libpod/containers/create", json=request, timeout=api.timeout)
    )


def podman_settings(engine: Engine, spec: RunSpec) -> dict[str, Any]:
    network, access = spec.network_mode(engine), spec.gpu_access(engine)
    settings = {
        "image": spec.image,
        "entrypoint": spec.command[:1],
        "command": spec.command[1:],
        "env": spec.variables(access),
        "user": spec.user,
        "work_dir": spec.workdir,
        "create_working_dir": True,
        "terminal": spec.tty,
        "stdin": spec.stdin,
        "init": spec.init,
        "groups": spec.groups,
        "shm_size": shm_bytes(engine),
        "netns": network != "default" and {"nsmode": network},
        "log_configuration": {"driver": "none"},
        "selinux_opts": ["disable"] * spec.unlabelled(engine),
        "mounts": [
            {"type": "bind", "source": m.source, "destination": m.target, "options": ["rbind", *["ro"] * m.read_only]}
            for m in spec.mounts
        ],
        "portmappings": [
            {"host_ip": p.address, "host_port": p.outside, "container_port": p.inside, "protocol": p.protocol}
            for p in spec.published(engine)
        ],
        "devices": [{"path": device} for device in access.devices] if access else [],
    }
    return {name: value for name, value in settings.items() if value}
