"""The login for one registry, from Docker's own config.

docker-py's reader is not used: it waits on a helper for ever, takes a damaged config for an empty one, and
fails on a bad entry of an unrelated registry.
"""

import base64
import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from imgbuild.engine.endpoints import config_file, read_json_object
from imgbuild.errors import BadInput, Unavailable
from imgbuild.redaction import redact

DOCKER_HUB = "docker.io"
HELPER_SECONDS = 60

_HUB_NAMES = (DOCKER_HUB, "index.docker.io", "registry-1.docker.io")
_HUB_KEY = "https://index.docker.io/v1/"


@dataclass(frozen=True)
class Credentials:
    """A login for one registry."""

    username: str = ""
    password: str = field(default="", repr=False)
    identity_token: str = field(default="", repr=False)  # an OAuth refresh token, in place of a password
    origin: str = ""  # the file or helper that they came from

    def __bool__(self) -> bool:
        return bool(self.password or self.identity_token)

    @property
    def basic(self) -> str:
        return base64.b64encode(f"{self.username}:{self.password}".encode()).decode()

    def redact(self, text: str) -> str:
        """Other programs' messages may quote a secret, a proxy's URL, or a signed link to a blob."""
        for secret in (self.basic, self.identity_token, self.password) if self else ():
            text = text.replace(secret, "***") if secret else text
        return redact(text)

    def advice(self, registry: str) -> str:
        """What to tell someone whom the registry has turned away."""
        if not self:
            return f"Docker's config has no login for it; try: docker login {registry}"
        who = f" of {self.username}" if self.password else ""
        return f"the login{who} came from {self.origin}; try: docker login {registry}"


def split_registry(reference: str) -> tuple[str, str]:
    """The registry that a reference names, by Docker's rule, and the rest of it."""
    first, slash, rest = reference.partition("/")
    if not slash or not ("." in first or ":" in first or first == "localhost"):
        first, rest = DOCKER_HUB, reference
    if first in _HUB_NAMES:
        return DOCKER_HUB, rest if "/" in rest else f"library/{rest}"
    return first, rest


def credentials_for(registry: str) -> Credentials:
    """Empty where the user has no login. No other registry's helper is ever run."""
    path = config_file()
    config = read_json_object(path)
    helper = _entry(config, "credHelpers", registry, path) or config.get("credsStore")
    stored = _ask_helper(str(helper), registry, path) if helper else Credentials()
    return stored or _inline(_entry(config, "auths", registry, path) or {}, registry, path)


def _entry(config: dict[str, Any], section: str, registry: str, path: Path) -> Any:
    entries = config.get(section) or {}
    if not isinstance(entries, dict):
        raise BadInput(f"{path}: {section} should map registries to their settings")
    names = _HUB_NAMES if registry == DOCKER_HUB else (registry,)
    # Older clients wrote whole URLs as keys.
    spelled = (value for key, value in entries.items() if key.split("://")[-1].split("/")[0] in names)
    return entries.get(registry) or next(spelled, None)


def _inline(entry: Any, registry: str, path: Path) -> Credentials:
    try:
        username, password = entry.get("username", ""), entry.get("password", "")
        if entry.get("auth"):
            username, password = base64.b64decode(entry["auth"]).decode().split(":", 1)
        return Credentials(str(username), str(password), str(entry.get("identitytoken") or ""), str(path))
    except (AttributeError, TypeError, ValueError):
        message = f"{path}: the login for {registry} is damaged"
        raise BadInput(message, f"try: docker login {registry}") from None


def _ask_helper(name: str, registry: str, path: Path) -> Credentials:
    program = f"docker-credential-{name}"
    server = _HUB_KEY if registry == DOCKER_HUB else registry
    hint = f"{path} names it for {registry}; to see why, run: echo {server} | {program} get"
    try:
        done = subprocess.run(
            [program, "get"], input=server.encode(), capture_output=True, timeout=HELPER_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise Unavailable(f"{program} gave no answer in {HELPER_SECONDS} s", hint) from None
    except OSError as error:
        raise Unavailable(f"cannot run {program}: {error.strerror}", f"{path} names it") from None
    if done.returncode and b"credentials not found" in (done.stdout + done.stderr).lower():
        return Credentials()
    try:
        answer = json.loads(done.stdout)
        username, secret = str(answer["Username"]), str(answer["Secret"])
    except (KeyError, TypeError, ValueError):
        # Its output stays out of the message: it may hold the secret.
        raise Unavailable(f"{program} gave no login (exit code {done.returncode})", hint) from None
    if username == "<token>":
        return Credentials(identity_token=secret, origin=program)
    return Credentials(username, secret, origin=program)
