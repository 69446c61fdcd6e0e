"""Gives the container this host's package index and certificates, and no secret of theirs unasked."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from imgbuild.lock.hostconfig import pip_option
from imgbuild.lock.mirrors import with_mirrors
from imgbuild.redaction import public_url
from imgbuild.settings import Settings

_BUNDLE = "/etc/ssl/certs/ca-certificates.crt"
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----")


def index_variables(settings: Settings, note: Callable[[str], None], *, login: bool) -> dict[str, str]:
    index = _of_host(settings).pypi_index
    if not index or index.startswith("file:"):
        return {}
    if not login and public_url(index) != index:
        note(
            "note: pip gets your mirror without its login, which any code here could read; run --mirror-login passes it"
        )
        index = public_url(index)
    url = urlsplit(public_url(index))
    # pip ignores an index on plain HTTP unless it is told otherwise.
    trusted = url.netloc if url.scheme == "http" else pip_option("trusted-host")
    return {"PIP_INDEX_URL": index, "UV_DEFAULT_INDEX": index, **({"PIP_TRUSTED_HOST": trusted} if trusted else {})}


def certificates(settings: Settings) -> tuple[dict[str, bytes], dict[str, str]]:
    """The addition to the image's bundle, and the variables that lead Python's tools to that bundle.

    Only certificates are taken: a project's pyproject.toml can name any of the user's files as the bundle.
    """
    bundle = _of_host(settings).ca_bundle
    found = _CERTIFICATE.findall(Path(bundle).read_bytes()) if bundle else []
    if not found:
        return {}, {}
    variables = dict.fromkeys(("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"), _BUNDLE)
    return {_BUNDLE: b"".join(certificate + b"\n" for certificate in found)}, variables


def _of_host(settings: Settings) -> Settings:
    # No .netrc goes into the container, so a server that the project names gets no login from one.
    return with_mirrors(replace(settings, from_project=()))
