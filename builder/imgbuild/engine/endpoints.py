"""Where an engine may be listening, in the order in which the places are tried."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from imgbuild.errors import BadInput
from imgbuild.files import data_dir

SYSTEM_SOCKET = Path("/var/run/docker.sock")
SYSTEM_PODMAN_SOCKET = Path("/run/podman/podman.sock")


@dataclass(frozen=True)
class Tls:
    """How to reach an engine over TLS."""

    folder: Path  # holds ca.pem, cert.pem and key.pem, each optional
    verify: bool


@dataclass(frozen=True)
class Endpoint:
    """Where an engine may listen, and what named that place."""

    host: str  # as for DOCKER_HOST
    source: str  # why it is tried: "DOCKER_HOST", "the Docker context gpu-box"
    tls: Tls | None = None

    @property
    def socket(self) -> Path | None:
        return Path(self.host.removeprefix("unix://")) if self.host.startswith("unix://") else None


def private_folder() -> Path:
    """The private engine's images, configuration and log."""
    return (data_dir() / "engine").resolve()


def private_run_folder(folder: Path) -> Path:
    """Its sockets, whose paths may have 107 bytes at most. No other user can take a name under /run first."""
    return Path("/run") / f"imgbuild-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:10]}"


def private_endpoint(folder: Path) -> Endpoint:
    return Endpoint(f"unix://{private_run_folder(folder) / 'docker.sock'}", "the private engine")


def demanded() -> Endpoint | None:
    """The engine that the environment names. No other may stand in for it."""
    if host := os.environ.get("DOCKER_HOST", "").strip():
        return Endpoint(host, "DOCKER_HOST", _tls_from_environment())
    name = os.environ.get("DOCKER_CONTEXT")
    return _context(name) if name and name != "default" else None


def candidates() -> list[Endpoint]:
    """The places to try when the environment names none."""
    run = Path(os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}")
    name = os.environ.get("DOCKER_CONTEXT") or _current_context()
    return [
        *([_context(name)] if name != "default" else []),
        Endpoint(f"unix://{SYSTEM_SOCKET}", "Docker's default socket"),
        Endpoint(f"unix://{run / 'docker.sock'}", "rootless Docker"),
        Endpoint(f"unix://{run / 'podman' / 'podman.sock'}", "rootless Podman"),
        Endpoint(f"unix://{SYSTEM_PODMAN_SOCKET}", "Podman"),
        private_endpoint(private_folder()),
    ]


def read_json_object(path: Path) -> dict[str, Any]:
    """One of Docker's configuration files. A missing or empty one has no settings."""
    try:
        content = path.read_bytes()
        value = json.loads(content) if content.strip() else {}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    except json.JSONDecodeError as error:
        raise BadInput(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path}: not valid JSON: it is not UTF-8 text") from error
    if not isinstance(value, dict):
        raise BadInput(f"{path}: expected a JSON object")
    return value


def config_file() -> Path:
    return config_folder() / "config.json"


def config_folder() -> Path:
    return Path(os.environ.get("DOCKER_CONFIG") or os.path.expanduser("~/.docker"))


def _current_context() -> str:
    config = config_file()
    # A run under sudo often leaves a file here that its user cannot read; Docker carries on too.
    settings = read_json_object(config) if os.access(config, os.R_OK) else {}
    return str(settings.get("currentContext") or "default")


def _tls_from_environment() -> Tls | None:
    verify = bool(os.environ.get("DOCKER_TLS_VERIFY"))
    folder = os.environ.get("DOCKER_CERT_PATH")
    if verify or folder or os.environ.get("DOCKER_TLS"):
        return Tls(Path(folder) if folder else config_folder(), verify)
    return None


def _context(name: str) -> Endpoint:
    # docker-py's own reader ignores DOCKER_CONFIG when that folder has no config.json.
    store, key = config_folder() / "contexts", hashlib.sha256(name.encode(errors="replace")).hexdigest()
    meta = store / "meta" / key / "meta.json"
    try:
        endpoint = read_json_object(meta)["Endpoints"]["docker"]
        host, verify = str(endpoint["Host"]), not endpoint.get("SkipTLSVerify")
    except (KeyError, TypeError):
        raise BadInput(
            f"the Docker context {name!r} does not exist or names no engine ({meta})",
            "choose another with `docker context use NAME` or DOCKER_CONTEXT, or set DOCKER_HOST",
        ) from None
    certificates = store / "tls" / key / "docker"
    tls = Tls(certificates, verify) if certificates.is_dir() or not verify else None
    return Endpoint(host, f"the Docker context {name}", tls)
