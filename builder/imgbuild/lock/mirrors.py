"""Where this host gets its packages. None of it reaches a lock, an image or an input hash."""

import configparser
import os
import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from imgbuild.compat.sources import torch_index_root
from imgbuild.settings import Settings

_CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT")
_SYSTEM_BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem")
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "no_proxy", "all_proxy")


@dataclass(frozen=True)
class Mirrors:
    pypi_index: str | None  # None leaves it to the client's default
    torch_index: str
    conda_channel: str
    debian_mirror: str | None
    ca_bundle: Path | None
    timeout: int


def find_mirrors(settings: Settings) -> Mirrors:
    """imgbuild's own settings, else what the host's pip, conda and apt are set to."""
    bundles = (settings.ca_bundle, *map(os.environ.get, _CA_VARIABLES), *_SYSTEM_BUNDLES)
    debian_mirror = settings.debian_mirror or _apt_mirror()
    return Mirrors(
        pypi_index=settings.pypi_index or _pip_index(),
        torch_index=(settings.torch_index or torch_index_root()).rstrip("/"),
        conda_channel=(settings.conda_channel or _conda_channel()).rstrip("/"),
        debian_mirror=debian_mirror and debian_mirror.rstrip("/"),
        ca_bundle=next((Path(path) for path in bundles if path and os.path.isfile(path)), None),
        timeout=settings.stall_seconds,
    )


def proxies() -> dict[str, str]:
    """In both letter cases, since apt reads only the lower and some tools only the upper."""
    found = {name: os.environ.get(name) or os.environ.get(name.upper()) for name in _PROXY_VARIABLES}
    return {spelling: value for name, value in found.items() if value for spelling in (name, name.upper())}


def _text(path: str | Path) -> str:
    try:
        return Path(path).expanduser().read_text("utf-8-sig", "replace")
    except (OSError, RuntimeError):
        return ""


def _web(url: object) -> str | None:
    """A container cannot see this host's folders."""
    return url if isinstance(url, str) and re.fullmatch(r"https?://\S+", url) else None


def _pip_index() -> str | None:
    for variable in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"):
        if url := _web(os.environ.get(variable)):
            return url
    user = Path(os.environ.get("XDG_CONFIG_HOME", "~/.config"), "pip/pip.conf")
    own = os.environ.get("PIP_CONFIG_FILE", "")
    for path in (own, user, "~/.pip/pip.conf", "/etc/pip.conf", "/etc/xdg/pip/pip.conf"):
        config = configparser.RawConfigParser(strict=False)
        try:
            config.read_string(_text(path))
        except configparser.Error:
            continue
        for section in ("install", "global"):
            if url := _web(config.get(section, "index-url", fallback=None)):
                return url
    return None


def _conda_channel() -> str:
    roots = [os.environ.get("CONDA_CHANNEL_ALIAS")]
    for path in (os.environ.get("CONDARC", ""), "~/.mambarc", "~/.condarc"):
        try:
            config = yaml.safe_load(_text(path))
            roots += [(config.get("custom_channels") or {}).get("conda-forge"), config.get("channel_alias")]
        except (yaml.YAMLError, AttributeError):
            continue
    if root := next(filter(_web, roots), None):
        return f"{root.rstrip('/')}/conda-forge"
    from rattler import Channel

    return Channel("conda-forge").base_url


def _apt_mirror() -> str | None:
    sources = _text("/etc/apt/sources.list") + "\n" + _text("/etc/apt/sources.list.d/debian.sources")
    line = r"^(?:deb\s+(?:\[.*\]\s+)?(https?://\S+/debian)/?\s+\S+\s+main\b|URIs:\s*(https?://\S+/debian)/?\s)"
    found = re.search(line, sources, re.MULTILINE)
    return found and (found[1] or found[2])
