"""The download client for package indexes, and what the clients of engines and registries share with it."""

import os
import re
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter, Retry
from requests.utils import get_auth_from_url

from imgbuild.errors import BadInput, Unavailable
from imgbuild.redaction import public_url, scrub

LOGIN_CURE = "put the login in the mirror's URL: https://user:password@host/..."
_RETRY = Retry(total=2, read=0, backoff_factor=0.2, status_forcelist=(502, 503, 504), raise_on_status=False)
_ASKS_FOR_LOGIN = re.compile(rb"(?is)\A\s*<.*(<form|type=.?password|(?<![\w/-])(sign|log)[ -]?in(?![\w-]))")
_LISTS_FILES = re.compile(rb"Links for |\.(whl|zip|tar\.\w+)\b")


@dataclass(frozen=True)
class Downloader:
    """Fetches from a mirror. Every failure is an error that shows no password."""

    mirrors: tuple[str, ...]  # their logins serve their own servers only
    ca_bundle: str | None
    timeout: float
    cure: str  # for a mirror that cannot be reached

    @contextmanager
    def get(self, url: str, accept: str = "*/*", allowed: Container[int] = ()) -> Iterator[requests.Response]:
        """Streams an answer whose status is a success, or is `allowed`."""
        shown = public_url(url)
        try:
            with requests.Session() as session:
                for scheme in ("http://", "https://"):
                    session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
                with session.get(
                    url,
                    headers={"Accept": accept, "Accept-Encoding": "identity"},
                    auth=_login_for(url, url, *self.mirrors),
                    verify=self.ca_bundle,  # REQUESTS_CA_BUNDLE would override a session's
                    timeout=self.timeout,
                    stream=True,
                ) as response:
                    if response.status_code not in allowed:
                        _require_success(response, shown)
                    yield response
        except ValueError:
            raise BadInput(f"{shown} is not an http or https URL", self.cure) from None
        except requests.RequestException as error:
            cause = scrub(str(root_cause(error)), *self.mirrors)
            raise Unavailable(f"cannot reach {shown}", cause, self.cure) from None


def _require_success(response: requests.Response, shown: str) -> None:
    answer = f"{shown} answered {response.status_code} {response.reason}"
    if response.status_code in (404, 410):
        raise BadInput(answer, "check the package's name, and the index")
    if response.status_code in (401, 403):
        raise Unavailable(answer, LOGIN_CURE)
    if not response.ok:
        raise Unavailable(answer)
    page = response.content if "html" in response.headers.get("Content-Type", "") else b""
    if _ASKS_FOR_LOGIN.match(page) and not _LISTS_FILES.search(page):
        raise Unavailable(f"{shown} answered with a login page", LOGIN_CURE)


def proxies() -> dict[str, str]:
    """The host's proxy variables. They come in both letter cases, since apt reads only the lower."""
    names = ("http_proxy", "https_proxy", "no_proxy", "all_proxy")
    found = {name: os.environ.get(name) or os.environ.get(name.upper()) for name in names}
    return {spelling: value for name, value in found.items() if value for spelling in (name, name.upper())}


def _login_for(url: str, *candidates: str) -> tuple[str, str] | None:
    """The first login among these URLs that is for the same server. It is never lent to another."""
    logins = (get_auth_from_url(other) for other in candidates if _origin(other) == _origin(url))
    return next(filter(any, logins), None)


def root_cause(error: BaseException) -> BaseException:
    """The innermost error, which alone says what happened: requests wraps urllib3, which wraps the socket."""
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
