"""Keeps the credentials in URLs out of locks and messages."""

import re
from urllib.parse import unquote

# The second branch is for a password with an unescaped slash, as opposed to a port.
_USERINFO = re.compile(
    r"(?P<scheme>[a-z][\w+.-]{0,20}://)(?P<who>[^/\s]*|[^/:@\s\[]*:(?!\d*/)[^@\s]*)@", re.I
)
_QUERY = re.compile(r"(https?://[^?\s]*)\?[^\s'\"]*", re.I)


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
