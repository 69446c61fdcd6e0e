"""Creates containers through Podman's own API.

Its Docker API turns a request into command-line text and parses that again, which loses CDI devices and
breaks paths that have a comma or a colon. Once the container exists, the Docker API serves.
"""

from collections.abc import Mapping
from typing import Any

from imgbuild.engine.connect import Engine


def create(engine: Engine, name: str, settings: Mapping[str, Any]) -> None:
    """`settings` are the Docker API's. Raises docker-py's errors."""
    api: Any = engine.api
    url = f"{api.base_url}/v4.0.0/libpod/containers/create"
    api._raise_for_status(api.post(url, json={"name": name, **_spec(settings)}, timeout=api.timeout))


def _spec(settings: Mapping[str, Any]) -> dict[str, Any]:
    host = settings["HostConfig"]
    network = host["NetworkMode"]
    spec = {
        "image": settings["Image"],
        "entrypoint": settings["Entrypoint"],
        "command": settings.get("Cmd"),
        "env": dict(variable.split("=", 1) for variable in settings.get("Env", ())),
        "labels": settings["Labels"],
        "user": settings.get("User"),
        "work_dir": settings.get("WorkingDir"),
        "create_working_dir": True,
        "terminal": settings.get("Tty"),
        "stdin": settings.get("OpenStdin"),
        "init": host.get("Init"),
        "groups": host.get("GroupAdd"),
        "shm_size": host.get("ShmSize"),
        "netns": network != "default" and {"nsmode": network},
        "log_configuration": {"driver": "none"},
        "selinux_opts": [option.removeprefix("label=") for option in host.get("SecurityOpt", ())],
        "mounts": [
            {"type": "bind", "source": mount["Source"], "destination": mount["Target"], "options": ["rbind"]}
            for mount in host.get("Mounts", ())
        ],
        "devices": [{"path": device} for request in host.get("DeviceRequests", ()) for device in request["DeviceIDs"]],
    }
    return {name: value for name, value in spec.items() if value}
