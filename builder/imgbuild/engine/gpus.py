"""How to ask an engine for its NVIDIA GPUs."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import yaml

from imgbuild.engine.connect import Engine

CDI_KIND = "nvidia.com/gpu"
PODMAN_CDI_FOLDERS = ("/etc/cdi", "/var/run/cdi")
DRIVER_FILES = ("/proc/driver/nvidia/version", "/dev/nvidiactl", "/dev/dxg")  # the last under WSL
_GENERATE = "`sudo nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml`"


@dataclass(frozen=True)
class GpuAccess:
    """False where the engine has no way to give a container a GPU."""

    kind: Literal["gpus", "cdi"] | None
    reason: str  # how GPUs are asked for, or why they cannot be
    devices: tuple[str, ...] = ()  # CDI names

    def __bool__(self) -> bool:
        return self.kind is not None


def gpu_access(engine: Engine) -> GpuAccess:
    can_request = not engine.podman and _has_toolkit(engine)  # Podman ignores a request without a word
    has_driver = not engine.local or any(map(os.path.exists, DRIVER_FILES))
    # The request comes first because a CDI spec goes stale with each driver update. Rootless, it needs
    # a change to the toolkit's configuration, and CDI does not.
    devices = _cdi_devices(engine)
    if can_request and has_driver and not (devices and engine.rootless):
        return GpuAccess("gpus", "by a --gpus request")
    if devices:
        return GpuAccess("cdi", f"by CDI ({', '.join(devices)})", devices)
    if not has_driver:
        return GpuAccess(None, "this machine has no NVIDIA driver loaded")
    if engine.podman:
        return GpuAccess(None, f"Podman needs a CDI spec for {CDI_KIND}: run {_GENERATE}")
    return GpuAccess(
        None,
        "the engine has neither NVIDIA's runtime nor a CDI spec: install the NVIDIA Container Toolkit, "
        "run `sudo nvidia-ctk runtime configure`, and restart the engine",
    )


def host_settings(access: GpuAccess) -> dict[str, Any]:
    """The part of a container's HostConfig that asks for the GPUs."""
    if access.kind == "gpus":
        return {"DeviceRequests": [{"Driver": "", "Count": -1, "Capabilities": [["gpu"]]}]}
    return {"DeviceRequests": [{"Driver": "cdi", "DeviceIDs": list(access.devices)}]}


def _has_toolkit(engine: Engine) -> bool:
    if "nvidia" in (engine.info.get("Runtimes") or ()):
        return True
    return engine.local and shutil.which("nvidia-container-runtime-hook") is not None


def _cdi_devices(engine: Engine) -> tuple[str, ...]:
    names = {device["ID"] for device in engine.info.get("DiscoveredDevices") or ()}  # Docker 28.2 and later
    if engine.local:
        folders = PODMAN_CDI_FOLDERS if engine.podman else engine.info.get("CDISpecDirs") or ()
        names.update(name for folder in folders for name in _specified(Path(folder)))
    ours = sorted(name for name in names if name.startswith(f"{CDI_KIND}="))
    return (f"{CDI_KIND}=all",) if f"{CDI_KIND}=all" in ours else tuple(ours)


def _specified(folder: Path) -> Iterator[str]:
    for path in (*folder.glob("*.json"), *folder.glob("*.yaml")):
        try:
            text = path.read_text()
            spec = yaml.safe_load(text.expandtabs() if path.suffix == ".json" else text)
            yield from [f"{spec['kind']}={device['name']}" for device in spec["devices"]]
        except (OSError, ValueError, yaml.YAMLError, KeyError, TypeError):
            continue  # the engine skips a damaged spec too
