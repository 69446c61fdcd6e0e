"""Reads the mirrors that this host's uv, pip, conda and apt are set to. A broken file counts as empty."""

import configparser
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from imgbuild.decoding import parse_toml

ETC = Path("/etc")


def pypi_index() -> str | None:
    variables = [os.environ.get(name, "") for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")]
    # uv takes name=URL too.
    unnamed = [re.sub(r"^[\w.-]+=", "", value) for value in variables]
    return _first_url([*unnamed, pip_option("index-url"), *_uv_indexes()])


def pip_option(name: str) -> str | None:
    """The value of one of pip's options: from a variable, then [install] in any file, then [global]."""
    if value := os.environ.get(f"PIP_{name.upper().replace('-', '_')}"):
        return value
    configs = [_ini(path) for path in _pip_files()]
    spellings = (name, name.replace("-", "_"))
    values = (
        config.get(section, spelling, fallback=None)
        for section in ("install", "global")
        for config in configs
        for spelling in spellings
    )
    return next(filter(None, values), None)


def conda_channel() -> str | None:
    configs = [_yaml(path) for path in _conda_files()]
    named = _first_url(url for config in configs for url in _conda_forge_urls(config))
    alias = _first_url([os.environ.get("CONDA_CHANNEL_ALIAS"), *(c.get("channel_alias") for c in configs)])
    found = named or (alias and f"{alias.rstrip('/')}/conda-forge")
    return found and os.path.expandvars(found)


def debian_mirror() -> str | None:
    """The source of the host's own Debian release. Other people's repositories can be called /debian too."""
    release = dict(re.findall(r'^(\w+)="?([^"\n]*)', _text(ETC / "os-release"), re.MULTILINE))
    if release.get("ID") != "debian":
        return None
    wanted = {release.get("VERSION_CODENAME"), "stable"}
    return _first_url(
        url
        for url, suites, components in _apt_sources()
        if wanted.intersection(suites) and "main" in components and url.rstrip("/").endswith("/debian")
    )


def netrc_with_default() -> str | None:
    """The .netrc file that has a login for every server, if there is one."""
    paths = (os.environ.get("NETRC", ""), "~/.netrc", "~/_netrc")
    return next(
        (path for path in paths if re.search(r"(?m)^[^#\n]*(?<!\S)default\s+(login|user|password)\s", _text(path))),
        None,
    )


def _first_url(values: Iterable[object]) -> str | None:
    """The first web address among the values. A container cannot see this host's folders."""
    texts = (value.strip() for value in values if isinstance(value, str))
    return next((text for text in texts if re.fullmatch(r"https?://\S+", text)), None)


def _text(path: str | Path) -> str:
    try:
        return Path(path).expanduser().read_text("utf-8-sig", "replace")
    except (OSError, RuntimeError):
        return ""


def _config_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config")


def _pip_files() -> list[str | Path]:
    own = os.environ.get("PIP_CONFIG_FILE", "")
    if own == os.devnull:
        return []
    site = [Path(prefix, "pip.conf") for prefix in (os.environ.get("VIRTUAL_ENV"), sys.prefix) if prefix]
    homes = (_config_home() / "pip", Path("~/Library/Application Support/pip"), Path("~/.pip"))
    user = [] if os.path.isfile(own) else [home / "pip.conf" for home in homes]
    return [own, *site, *user, ETC / "pip.conf", ETC / "xdg/pip/pip.conf"]


def _ini(path: str | Path) -> configparser.RawConfigParser:
    config = configparser.RawConfigParser(strict=False)
    try:
        config.read_string(_text(path))
    except configparser.Error:
        return configparser.RawConfigParser()
    return config


def _uv_indexes() -> Iterator[object]:
    for path in (_config_home() / "uv/uv.toml", ETC / "uv/uv.toml"):
        try:
            config = parse_toml(_text(path))
        except ValueError:
            continue
        indexes = map(_mapping, _list(config.get("index")))
        yield from (index.get("url") for index in indexes if index.get("default"))
        yield config.get("index-url")


def _conda_files() -> list[str | Path]:
    named = [os.environ.get(name, "") for name in ("MAMBARC", "CONDARC")]
    user: list[str | Path] = ["~/.mambarc", "~/.condarc", "~/.conda/.condarc", _config_home() / "conda/.condarc"]
    return [*named, *user, ETC / "conda/.condarc", ETC / "conda/condarc"]


def _yaml(path: str | Path) -> dict[str, Any]:
    try:
        return _mapping(yaml.safe_load(_text(path)))
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}


def _conda_forge_urls(config: dict[str, Any]) -> Iterator[object]:
    for key in ("mirrored_channels", "custom_multichannels"):
        yield from _list(_mapping(config.get(key)).get("conda-forge"))
    if root := _first_url([_mapping(config.get("custom_channels")).get("conda-forge")]):
        yield f"{root.rstrip('/')}/conda-forge"
    yield from (url for url in _list(config.get("channels")) if str(url).rstrip("/").endswith("/conda-forge"))


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _apt_sources() -> Iterator[tuple[str, list[str], list[str]]]:
    """The URL, suites and components of each source, in either of apt's formats."""
    for path in (ETC / "apt/sources.list", ETC / "apt/sources.list.d/debian.list"):
        line = r"^[ \t]*deb[ \t]+(?:\[.*\][ \t]+)?(\S+)[ \t]+(\S+)([^#\n]*)"
        for url, suite, components in re.findall(line, _text(path), re.MULTILINE):
            yield url, [suite], components.split()
    for stanza in re.split(r"\n\s*\n", _text(ETC / "apt/sources.list.d/debian.sources")):
        fields = {key.lower(): value.split() for key, value in re.findall(r"(?m)^(\w+):(.*)", stanza)}
        if fields.get("enabled") != ["no"]:
            for url in fields.get("uris", ()):
                yield url, fields.get("suites", []), fields.get("components", [])
