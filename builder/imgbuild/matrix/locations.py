"""Where an extension's source is: git URLs, refs and paths. Each reader raises ValueError."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from imgbuild.matrix import values
from imgbuild.redaction import shown

_LONGEST_URL = 2000
_SCHEMES = ("https", "http", "ssh", "git", "file")
_USER = r"[A-Za-z0-9_][\w.-]*@"
_HOST = r"(?:[A-Za-z0-9_][\w.-]*|\[[0-9a-fA-F:]+\])"
_SCP = rf"{_USER}{_HOST}:"
_SERVER = rf"(?:https?|ssh|git)://(?:{_USER})?{_HOST}(?::[0-9]+)?(?:/|$)|file://(?:localhost)?/|{_SCP}"


class GitUrl(NamedTuple):
    """A repository's URL, and what pip's spelling of it adds."""

    url: str
    ref: str | None = None
    subdirectory: str | None = None
    egg: str | None = None


def is_url(text: str) -> bool:
    return bool(re.match(rf"[A-Za-z][A-Za-z0-9+.-]*:[/:]|git\+|{_SCP}", text))


def path(text: str, folder: Path) -> str:
    if not text.strip():
        raise ValueError("the path is empty")
    if is_url(text) and not text.startswith("file:///"):
        raise ValueError(f"{shown(text)} is a URL, not a path", "download it, and give the path of the copy")
    local = unquote(text.removeprefix("file://")) if is_url(text) else os.path.expanduser(text)
    # Only the file system knows where `..` leads from a folder that is a symbolic link.
    normal = os.path.realpath if ".." in Path(values.line(local)).parts else os.path.abspath
    return values.line(normal(folder / local))


def git_url(text: str, folder: Path) -> GitUrl:
    """A URL as git or pip spells it, or the path of a repository."""
    if not is_url(text):
        if not text.startswith((".", "/", "~")):
            raise ValueError(f"{shown(text)} is not a git URL", "start it with https://, or with ./ for a folder")
        return GitUrl(Path(path(text, folder)).as_uri())
    address, _, fragment = text.removeprefix("git+").partition("#")
    server = _server(address)
    repository, at, revision = address[len(server) :].partition("@")
    if not repository.strip("/") or repository.startswith("-"):
        raise ValueError(f"{shown(text)} names no repository")
    if repository.lower().endswith(values.ARCHIVES):
        raise ValueError(
            f"{shown(text)} is an archive, not a git repository",
            "download it, and give the path of the wheel or of the unpacked folder",
        )
    options = _fragment(fragment)
    below = subdirectory(options["subdirectory"]) if "subdirectory" in options else None
    return GitUrl(server + repository, ref(unquote(revision)) if at else None, below, options.get("egg"))


def _server(url: str) -> str:
    """The URL up to its path."""
    if len(url) > _LONGEST_URL:
        raise ValueError(f"the URL is longer than {_LONGEST_URL:,} characters")
    if re.match(r"https?://[^/]*@|[a-z]+://[^/@]*:[^/]*@", url):
        raise ValueError(
            f"{shown(url)} has credentials, which would end up in the lock and the image",
            "leave them to a git credential helper, or use ssh",
        )
    server = re.match(_SERVER, values.line(url))
    if not server or (re.search(r"\s", url) and not url.startswith("file:")):
        raise ValueError(f"{shown(url)} is not a git URL", f"use {', '.join(_SCHEMES)} or git@host:path")
    return server[0]


def _fragment(text: str) -> dict[str, str]:
    options = {}
    for part in filter(None, text.split("&")):
        key, _, value = part.partition("=")
        if key not in ("subdirectory", "egg") or key in options:
            raise ValueError(f"unexpected {shown('#' + part)}", "write URL@ref#subdirectory=folder")
        options[key] = unquote(value)
    return options


def ref(text: str) -> str:
    """A branch, tag or commit: what git-check-ref-format allows, less the shell's punctuation."""
    malformed = re.search(r"\.\.|//|/\.|\.lock(/|$)|[./]$", text)
    if malformed or not re.fullmatch(r"\w[\w.+/@=,-]{0,254}", text):
        raise ValueError(f"{shown(text)} is not a git branch, tag or commit")
    return text


def subdirectory(text: str) -> str | None:
    parts = [part for part in values.line(text).split("/") if part not in ("", ".")]
    normal = "/".join(parts)
    if text.startswith("/") or normal.startswith("-") or ".." in parts:
        raise ValueError(f"{shown(text)} is not a folder inside the source", "no leading / or -, and no ..")
    return normal or None


def mirror_prefix(text: str) -> str:
    if not re.fullmatch(r"[^\s-]\S*", values.line(text)):
        raise ValueError(f"{shown(text)} is not the start of a git URL")
    return text


def mirror(text: str, folder: Path) -> str:
    """Reads the replacement of a URL prefix. git pastes the rest of a URL onto it, so a trailing slash stays."""
    if is_url(text):
        _server(text)
        return text
    return git_url(text, folder).url + ("/" if text.endswith("/") else "")
