"""Keeps credentials out of errors, logs and locks."""

import re
from urllib.parse import unquote

_SECRETS = (
    # Up to the last @, because a password may hold one.
    (re.compile(r"(?i)(://|%3A%2F%2F)(?:[^\s/\"]*@|(?:(?!%2F)[^\s/\"&])*%40)"), r"\1***@"),
    (re.compile(r"(?i)\b([a-z][a-z0-9+.-]*://[^\s?\"']*)\?[^\s\"']+"), r"\1?***"),
    (re.compile(r"(?i)(\burl: /[^\s?]*)\?\S+"), r"\1?***"),
    (re.compile(r"(?i)\b(authorization[\"']?[:=] ?[\"']?(?:basic|bearer) )[^\s\"']+"), r"\1***"),
    (re.compile(r"(?i)\b(x-registry-(?:auth|config)[\"']?[:=] ?[\"']?)[^\s\"']+"), r"\1***"),
)
# The second branch is for a password with an unescaped slash, as opposed to a port.
_USERINFO = re.compile(r"(?P<scheme>[a-z][\w+.-]{0,20}://)(?P<who>[^/\s]*|[^/:@\s\[]*:(?!\d*/)[^@\s]*)@", re.I)
_QUERY = re.compile(r"(https?://[^?\s]*)\?[^\s'\"]*", re.I)


def redact(text: str) -> str:
    """The text without the credentials and query strings of its URLs, and without authorization headers."""
    for secret, replacement in _SECRETS:
        text = secret.sub(replacement, text)
    return text


def shown(value: object) -> str:
    """A user's value for an error message: on one line, short, and without a URL's password."""
    text = re.sub(r"(?<=://)[^/]*@|^[^/:@]+:[^/@]*@(?!sha256:)", "***@", str(value)[:1000])
    return repr(text if len(text) <= 80 else f"{text[:77]}...")


def public_url(text: str) -> str:
    """Strips each URL in `text` of user, password and query. An ssh user is no secret, and stays."""

    def strip(match: re.Match[str]) -> str:
        user = match["who"].partition(":")[0]
        return f"{match['scheme']}{user}@" if "ssh" in match["scheme"] else match["scheme"]

    return _QUERY.sub(r"\1", _USERINFO.sub(strip, text))


def scrub(text: str, *urls: str) -> str:
    """Another program's message, which may quote the passwords of `urls` outside any URL."""
    text = public_url(text)
    for match in filter(None, map(_USERINFO.search, urls)):
        user, _, password = match["who"].partition(":")
        secret = password or ("" if "ssh" in match["scheme"] else user)
        for spelling in filter(None, (secret, unquote(secret))):
            text = re.sub(rf"(?<!\w){re.escape(spelling)}(?!\w)", "***", text)
    return text
