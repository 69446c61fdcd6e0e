"""What the clients of engines, package indexes and registries share."""

import os
from urllib.parse import urlsplit

from requests.utils import get_auth_from_url


def proxies() -> dict[str, str]:
    """The host's proxy variables. They come in both letter cases, since apt reads only the lower."""
    names = ("http_proxy", "https_proxy", "no_proxy", "all_proxy")
    found = {name: os.environ.get(name) or os.environ.get(name.upper()) for name in names}
    return {spelling: value for name, value in found.items() if value for spelling in (name, name.upper())}


def login_for(url: str, *candidates: str) -> tuple[str, str] | None:
    """The first login among these URLs that is for the same server. It is never lent to another."""
    logins = (get_auth_from_url(other) for other in candidates if _origin(other) == _origin(url))
    return next(filter(any, logins), None)


def root_cause(error: BaseException) -> BaseException:
    """requests wraps urllib3, which wraps the socket's error: only the last says what happened."""
    for _ in range(10):
        inside = (error.__cause__, getattr(error, "reason", None), *error.args)
        inner = next((item for item in inside if isinstance(item, BaseException)), None)
        if inner is None:
            break
        error = inner
    return error


def _origin(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.scheme, parts.netloc.rpartition("@")[2]
