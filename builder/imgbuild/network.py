"""What the clients of engines, package indexes and registries share."""

from urllib.parse import urlsplit

from requests.utils import get_auth_from_url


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
