"""Where this host gets its packages. None of it reaches a lock, an image or an input hash."""

import math
import os
from dataclasses import dataclass, replace
from pathlib import Path

from imgbuild.compat.sources import torch_index_root
from imgbuild.errors import BadInput
from imgbuild.lock import hostconfig
from imgbuild.network import Downloader
from imgbuild.settings import Settings

_CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_SYSTEM_BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem")


@dataclass(frozen=True)
class Mirrors:
    """The indexes, the channel and the certificates that serve this host."""

    pypi_index: str | None  # None leaves it to the client's default
    torch_index: str
    conda_channel: str
    debian_mirror: str | None
    ca_bundle: Path | None
    timeout: int  # uv and apt take whole seconds

    def downloader(self, cure: str) -> Downloader:
        bundle = str(self.ca_bundle) if self.ca_bundle else None
        return Downloader((self.torch_index, self.pypi_index or ""), bundle, self.timeout, cure)


def find_mirrors(settings: Settings) -> Mirrors:
    """imgbuild's own settings, else what the host's pip, conda and apt are set to."""
    settings = with_mirrors(settings)
    debian_mirror = settings.debian_mirror or hostconfig.debian_mirror()
    return Mirrors(
        pypi_index=settings.pypi_index,
        torch_index=(settings.torch_index or torch_index_root()).rstrip("/"),
        conda_channel=(settings.conda_channel or hostconfig.conda_channel() or _conda_forge()).rstrip("/"),
        debian_mirror=debian_mirror and debian_mirror.rstrip("/"),
        ca_bundle=Path(settings.ca_bundle) if settings.ca_bundle else None,
        timeout=math.ceil(settings.stall_seconds),
    )


def with_mirrors(settings: Settings) -> Settings:
    """The settings with the host's index and CA bundle filled in, for fetching an extension."""
    _keep_default_login(settings)
    pypi_index = settings.pypi_index or hostconfig.pypi_index()
    return replace(settings, pypi_index=pypi_index, ca_bundle=_ca_bundle(settings))


def _keep_default_login(settings: Settings) -> None:
    """Refuses a project's server while a .netrc has a `default` login, which uv and requests send to any server."""
    servers = [name for name in settings.from_project if name != "ca_bundle"]
    if servers and (path := hostconfig.netrc_with_default()):
        raise BadInput(
            f"this project's pyproject.toml sets {servers[0]}, which would be sent the default login of {path}",
            f"name that login's `machine` in {path}, or choose the server in IMGBUILD_{servers[0].upper()}",
        )


def _ca_bundle(settings: Settings) -> str | None:
    named = (settings.ca_bundle, *map(os.environ.get, _CA_VARIABLES), hostconfig.pip_option("cert"))
    paths = (os.path.expanduser(path) for path in (*named, *_SYSTEM_BUNDLES) if path)
    return next((str(Path(path).absolute()) for path in paths if os.path.isfile(path)), None)


def _conda_forge() -> str:
    from rattler import Channel

    return Channel("conda-forge").base_url
