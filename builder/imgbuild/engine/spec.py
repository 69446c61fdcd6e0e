"""A request for a container, and its form in Docker's API."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from imgbuild.engine.connect import Engine
from imgbuild.engine.gpus import GpuAccess, gpu_access, host_settings
from imgbuild.errors import Failed


@dataclass(frozen=True)
class Bind:
    """A file or folder of the engine's machine, seen in the container."""

    source: str
    target: str
    read_only: bool = False


@dataclass(frozen=True)
class Port:
    """A port of the container, reached at an address of the engine's machine."""

    address: str
    outside: int
    inside: int
    protocol: str = "tcp"


@dataclass(frozen=True)
class RunSpec:
    """All that a container is made from. Each engine's form is derived from it, so none drops a part."""

    image: str
    command: tuple[str, ...]
    env: Mapping[str, str] = field(default_factory=dict)
    user: str = ""
    groups: tuple[str, ...] = ()
    workdir: str = ""
    mounts: tuple[Bind, ...] = ()
    ports: tuple[Port, ...] = ()
    gpus: bool = False
    network: bool = False
    stdin: bool = False
    tty: bool = False
    init: bool = False

    def network_mode(self, engine: Engine) -> str:
        return (engine.network_mode or "default") if self.network else "none"

    def published(self, engine: Engine) -> tuple[Port, ...]:
        """The ports for the engine to forward. On the host's network, a container's ports are the host's own."""
        return () if self.network_mode(engine) == "host" else self.ports

    def gpu_access(self, engine: Engine) -> GpuAccess | None:
        access = gpu_access(engine) if self.gpus else None
        if access is not None and not access:
            raise Failed(f"the engine cannot give a container a GPU: {access.reason}")
        return access

    def variables(self, access: GpuAccess | None) -> dict[str, str]:
        # Where NVIDIA's is the default runtime, this variable alone brings the GPUs and the driver in.
        return {**self.env, **({} if access and access.kind == "gpus" else {"NVIDIA_VISIBLE_DEVICES": "void"})}

    def unlabelled(self, engine: Engine) -> bool:
        """Whether SELinux is off for it. The alternative would relabel the user's files."""
        return bool(self.mounts) and engine.has_security_option("selinux")


def shm_bytes(engine: Engine) -> int:
    """The size of /dev/shm. Only what is used takes memory, and the default 64 MB crashes PyTorch's data loaders."""
    return engine.memory_bytes // 2


def docker_settings(engine: Engine, spec: RunSpec) -> dict[str, Any]:
    access = spec.gpu_access(engine)
    ports: dict[str, list[dict[str, str]]] = {}
    for port in spec.published(engine):
        binding = {"HostIp": port.address, "HostPort": str(port.outside)}
        ports.setdefault(f"{port.inside}/{port.protocol}", []).append(binding)
    host = {
        "NetworkMode": spec.network_mode(engine),
        "ShmSize": shm_bytes(engine),
        "LogConfig": {"Type": "none"},
        "Init": spec.init,
        "GroupAdd": spec.groups,
        # Not Binds, which splits a path at its colons, and makes a missing folder on a remote engine's host.
        "Mounts": [
            {"Type": "bind", "Source": m.source, "Target": m.target, "ReadOnly": m.read_only} for m in spec.mounts
        ],
        "PortBindings": ports,
        "SecurityOpt": ["label=disable"] if spec.unlabelled(engine) else [],
        "UsernsMode": "host" if spec.mounts and engine.has_security_option("userns") else "",
        **(host_settings(access) if access else {}),
    }
    return {
        "Image": spec.image,
        "Entrypoint": spec.command[:1],
        "Cmd": spec.command[1:],
        "Env": [f"{name}={value}" for name, value in spec.variables(access).items()],
        "User": spec.user,
        "WorkingDir": spec.workdir,
        "ExposedPorts": {port: {} for port in ports},
        "Tty": spec.tty,
        **dict.fromkeys(("OpenStdin", "StdinOnce", "AttachStdin"), spec.stdin),
        **dict.fromkeys(("AttachStdout", "AttachStderr"), True),
        "Healthcheck": {"Test": ["NONE"]},
        "HostConfig": host,
    }
