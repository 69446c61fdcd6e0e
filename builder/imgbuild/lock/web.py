"""The few requests that neither uv nor rattler makes for us."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit
from urllib.request import url2pathname

import requests

from imgbuild.errors import Unavailable
from imgbuild.lock.mirrors import Mirrors
from imgbuild.network import login_for, root_cause
from imgbuild.redaction import redact

LOGIN_CURE = "put the login in the mirror's URL: https://user:password@host/..."


def require_answer(url: str, mirrors: Mirrors, cure: str) -> None:
    """Any answer will do but a refused login."""
    if not url.startswith("file:"):
        with _request("HEAD", url, mirrors, cure):
            pass


def sha256(url: str, mirrors: Mirrors, cure: str) -> str:
    digest = hashlib.sha256()
    for block in _blocks(url, mirrors, cure):
        digest.update(block)
    return digest.hexdigest()


def _blocks(url: str, mirrors: Mirrors, cure: str) -> Iterator[bytes]:
    if url.startswith("file:"):
        with open(url2pathname(urlsplit(url).path), "rb") as file:
            yield from iter(lambda: file.read(1 << 20), b"")
        return
    with _request("GET", url, mirrors, cure) as response:
        response.raise_for_status()
        yield from response.iter_content(1 << 20)


@contextmanager
def _request(method: str, url: str, mirrors: Mirrors, cure: str) -> Iterator[requests.Response]:
    try:
        with requests.request(
            method,
            url,
            # uv gives a file's URL without the login of its index.
            auth=login_for(url, url, mirrors.torch_index, mirrors.pypi_index or ""),
            headers={"Accept-Encoding": "identity"},
            stream=True,
            timeout=mirrors.timeout,
            verify=str(mirrors.ca_bundle) if mirrors.ca_bundle else True,
        ) as response:
            if response.status_code == 401:
                raise Unavailable(f"{redact(url)} answered 401 {response.reason}", LOGIN_CURE)
            yield response
    except requests.RequestException as error:
        raise Unavailable(f"cannot reach {redact(url)}", redact(str(root_cause(error))), cure) from None
